"""Starts real simulate and Redis processes on loopback, and always stops them.

    with Lab() as lab:                        # in a test, the `lab` fixture
        server = lab.serve("--max-steps", "10")
        match = server.api.create("chess")
        server.restart()

        cluster = lab.cluster(shards=3, gateways=2, shard_flags=["--match-ttl", "3s"])
        cluster.shards[0].kill()
        cluster.wait_balanced()

Tests that need no settings or faults of their own share the `api`, `serve` and `cluster` fixtures.
"""

from .api import Api, Json, error_codes, error_of
from .lab import PARTITIONS, Cluster, Deployment, Lab, Redis, Server, Shard
from .process import ROOT, Env, Process, binary, free_address, run_simulate, wait_until

__all__ = [
    "PARTITIONS",
    "ROOT",
    "Api",
    "Cluster",
    "Deployment",
    "Env",
    "Json",
    "Lab",
    "Process",
    "Redis",
    "Server",
    "Shard",
    "binary",
    "error_codes",
    "error_of",
    "free_address",
    "run_simulate",
    "wait_until",
]
