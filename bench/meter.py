"""What every row shares: counting steps against CPU time, and asking a peer for its rate."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from harness import ROOT, Cluster, Json

PEERS = Path(os.environ.get("SIMULATE_SHARED", ROOT.parent / "shared")) / "check/peers.py"
WARM_UP_SECONDS = 1.0

Figures = dict[str, Json]


@dataclass(frozen=True)
class Peer:
    """One case of `peers.py`, and the least ratio to it that we aim for."""

    game: str
    mode: str
    variant: str
    target: float
    name: str = "open_spiel"

    def compare(self, steps_per_cpu_s: float, seconds: float) -> Figures:
        if not PEERS.is_file():
            return {"peer": f"not measured, because {PEERS} is absent"}
        options = {"peer": self.name, "game": self.game, "mode": self.mode, "variant": self.variant, "seconds": seconds}
        command = [sys.executable, str(PEERS), *(f"--{name}={value}" for name, value in options.items())]
        theirs = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
        ratio = steps_per_cpu_s / theirs["steps_per_cpu_s"]
        return {
            "peer": f"{self.name} {theirs['version']}, {self.variant}",
            "peer_steps_per_cpu_s": theirs["steps_per_cpu_s"],
            "ratio": round(ratio, 2),
            "target": self.target,
            "met": ratio >= self.target,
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
    """Measures `work`, which sets up and then yields the steps of each round, and then `peer`."""
    next(work)
    _run_for(work, WARM_UP_SECONDS)
    before, started = cpu_by_role(cluster), time.perf_counter()
    steps = _run_for(work, seconds)
    wall, after = time.perf_counter() - started, cpu_by_role(cluster)
    cpu = {role: after[role] - before[role] for role in after if count_client or role != "client"}
    total = sum(cpu.values())
    return {
        "steps": steps,
        "steps_per_wall_s": round(steps / wall),
        "steps_per_cpu_s": round(steps / total),
        "cpu_share": {role: round(used / total, 2) for role, used in cpu.items()},
        **peer.compare(steps / total, seconds),
    }
