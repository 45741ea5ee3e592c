import pytest

from harness import Cluster, free_address


@pytest.fixture
def watched(lab):
    """Starts a gateway and two shards, each with `--metrics-listen`."""

    def start(env=None, shard_flags=(), gateway_flags=()):
        cluster = Cluster(lab, lab.redis(), ["--creates-per-partition", "1", *gateway_flags], shard_flags, env)
        for add in (cluster.add_shard, cluster.add_shard, cluster.add_gateway):
            add("--metrics-listen", free_address(), wait=False)
        cluster.wait_balanced()
        return cluster

    return start
