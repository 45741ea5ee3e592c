"""What every row shares: counting steps against CPU time, and asking a peer for its rate."""

import json
import os
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from harness import ROOT, Cluster, Json

PEERS = Path(os.environ.get("SIMULATE_SHARED", ROOT.parent / "shared")) / "check/peers.py"
WARM_UP_SECONDS = 1.0
ROUNDS = 3

Figures = dict[str, Json]


@dataclass(frozen=True)
class Peer:
    """One case of `peers.py`, and the least ratio to it that we aim for."""

    game: str
    mode: str
    variant: str
    target: float
    name: str = "open_spiel"

    def measure(self, seconds: float) -> Json:
        options = {"peer": self.name, "game": self.game, "mode": self.mode, "variant": self.variant, "seconds": seconds}
        command = [sys.executable, str(PEERS), *(f"--{name}={value}" for name, value in options.items())]
        return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)

    def compare(self, ours: list[float], theirs: list[Json]) -> Figures:
        """Takes each round's rate, and the peer's report from just after it."""
        if not theirs:
            return {"peer": f"not measured, because {PEERS} is absent"}
        rates = [report["steps_per_cpu_s"] for report in theirs]
        ratios = [own / other for own, other in zip(ours, rates, strict=True)]
        return {
            "peer": f"{self.name} {theirs[0]['version']}, {self.variant}",
            "peer_steps_per_cpu_s": round(statistics.median(rates)),
            "ratio": round(statistics.median(ratios), 2),
            "ratio_range": [round(min(ratios), 2), round(max(ratios), 2)],
            "target": self.target,
            "met": statistics.median(ratios) >= self.target,
        }


def cpu_by_role(cluster: Cluster) -> dict[str, float]:
    return {
        "client": time.process_time(),
        "gateway": sum(gateway.cpu_seconds() for gateway in cluster.gateways),
        "shard": sum(shard.cpu_seconds() for shard in cluster.shards),
        "redis": cluster.redis.cpu_seconds(),
    }


def _run_for(work: Iterator[int], seconds: float) -> int:
    steps, deadline = 0, time.perf_counter() + seconds
    while time.perf_counter() < deadline:
        steps += next(work)
    return steps


def throughput(
    cluster: Cluster, work: Iterator[int], seconds: float, peer: Peer, count_client: bool = False
) -> Figures:
    """Measures `work`, which sets up and then yields the steps of each request, and `peer`.

    They take turns, since a shared machine's speed drifts. Servers are charged for the peer's turns too, in which
    they write their snapshots.
    """
    next(work)
    _run_for(work, WARM_UP_SECONDS)
    steps, wall, rates, theirs = 0, 0.0, [], []
    cpu: defaultdict[str, float] = defaultdict(float)
    for _ in range(ROUNDS):
        before, started = cpu_by_role(cluster), time.perf_counter()
        made = _run_for(work, seconds / ROUNDS)
        steps, wall = steps + made, wall + time.perf_counter() - started
        if PEERS.is_file():
            theirs.append(peer.measure(seconds / ROUNDS))
        used = {
            role: now - before[role] for role, now in cpu_by_role(cluster).items() if count_client or role != "client"
        }
        rates.append(made / sum(used.values()))
        for role, more in used.items():
            cpu[role] += more
    return {
        "steps": steps,
        "steps_per_wall_s": round(steps / wall),
        "steps_per_cpu_s": round(statistics.median(rates)),
        "cpu_share": {role: round(used / sum(cpu.values()), 2) for role, used in cpu.items()},
        **peer.compare(rates, theirs),
    }
