"""Measures each row on a new cluster: one gateway, one shard and a Redis that syncs every write."""

import argparse
import json
import os
from collections.abc import Callable
from pathlib import Path

import arena
import json_api
import research_api
import search
import sessions
import telemetry
import vectors
from chart import chart
from harness import Cluster, Lab
from meter import Figures

ROWS: dict[str, Callable[[Cluster, float], Figures]] = {
    "chess-batches": json_api.chess_batches,
    "single-move": json_api.single_move,
    "telemetry": telemetry.cost,
    "arena": arena.full_arena,
    **research_api.ROWS,
    **search.ROWS,
    **sessions.ROWS,
    **vectors.ROWS,
}
SETTINGS = {"arena": arena.SETTINGS}


def show(name: str, figures: Figures) -> None:
    print(name)
    for field, value in figures.items():
        print(f"  {field:<22}{value:,}" if type(value) is int else f"  {field:<22}{value}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS), help="the rows to measure (default all)")
    parser.add_argument("--seconds", type=float, default=12, help="timed seconds for each row and each peer")
    parser.add_argument("--json", action="store_true", help="print one JSON object a row")
    parser.add_argument("--chart", type=Path, metavar="FILE", help="also draw the ratios, as SVG")
    arguments = parser.parse_args()
    measured: dict[str, Figures] = {}
    for name in arguments.rows:
        with Lab() as lab:
            figures = ROWS[name](lab.cluster(shards=1, env=SETTINGS.get(name)), arguments.seconds)
        figures |= {"cores": len(os.sched_getaffinity(0)), "load_1m": round(os.getloadavg()[0], 2)}
        measured[name] = figures
        if arguments.json:
            print(json.dumps({"row": name, **figures}), flush=True)
        else:
            show(name, figures)
    if arguments.chart:
        arguments.chart.write_text(chart(measured))


if __name__ == "__main__":
    main()
