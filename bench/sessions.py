"""A poker session between two bots, and its report."""

import statistics
import time
from collections.abc import Callable
from functools import partial

from harness import Cluster
from harness.sessions import Session
from meter import Figures, cpu_by_role

HANDS = 100_000
CPU_TARGET_S = 10.0
REPORT_TARGET_MS = 50.0


def poker_session(agents: list[str], cluster: Cluster, _seconds: float) -> Figures:
    """`next` returns full states, 1,000 at a time. The CPU time is that of gateway, shard and Redis."""
    before = cpu_by_role(cluster)
    session = Session(cluster.api, "poker", agents, HANDS, seed=1).run()
    cpu = sum(used - before[role] for role, used in cpu_by_role(cluster).items() if role != "client")
    samples_ms = []
    for _ in range(21):
        started = time.perf_counter()
        first = session.report()["agents"][0]
        samples_ms.append((time.perf_counter() - started) * 1000)
    report_ms = statistics.median(samples_ms)
    return {
        "hands": first["hands"],
        "bb_per_100": first["bb_per_100"],
        "bb_per_100_ci95": first["bb_per_100_ci95"],
        "server_cpu_s": round(cpu, 2),
        "target_cpu_s": CPU_TARGET_S,
        "report_median_ms": round(report_ms, 1),
        "target_report_ms": REPORT_TARGET_MS,
        "met": cpu < CPU_TARGET_S and report_ms < REPORT_TARGET_MS,
    }


ROWS: dict[str, Callable[[Cluster, float], Figures]] = {
    "poker-session": partial(poker_session, ["bot:tight", "bot:calling_station"]),
    # Every hand is all-in before the flop, so every hand's equity is worked out.
    "poker-session-all-in": partial(poker_session, ["bot:maniac", "bot:maniac#2"]),
}
