"""What telemetry costs: chess batches with every request traced and metrics pushed, against the same without."""

import time

from harness import Cluster
from harness.telemetry import Collector
from json_api import step_batches
from meter import Figures, cpu_by_role

TARGET_PERCENT = 5.0
WARM_UP_BATCHES = 20


def server_cpu(cluster: Cluster) -> float:
    return sum(used for role, used in cpu_by_role(cluster).items() if role != "client")


def cost(plain: Cluster, seconds: float) -> Figures:
    """The two clusters take batches in turn, so that a machine whose speed drifts slows both alike."""
    with Collector() as collector:
        env = {"OTEL_EXPORTER_OTLP_ENDPOINT": collector.url, "OTEL_METRIC_EXPORT_INTERVAL": "5000"}
        clusters = [plain, plain.lab.cluster(shards=1, env=env)]
        rounds = zip(*(step_batches(cluster.api) for cluster in clusters), strict=True)
        for _ in range(WARM_UP_BATCHES):
            next(rounds)
        before, steps, deadline = list(map(server_cpu, clusters)), 0, time.perf_counter() + 2 * seconds
        while time.perf_counter() < deadline:
            steps += next(rounds)[0]
        off, on = (steps / (server_cpu(cluster) - used) for cluster, used in zip(clusters, before, strict=True))
        percent = 100 * (1 - on / off)
        return {
            "spans": len(collector.spans()),
            "off_steps_per_cpu_s": round(off),
            "on_steps_per_cpu_s": round(on),
            "cost_percent": round(percent, 1),
            "target_percent": TARGET_PERCENT,
            "met": percent < TARGET_PERCENT,
        }
