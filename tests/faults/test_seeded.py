"""Writers on overlapping matches, while processes are killed, paused and cut off on a seeded schedule."""

import pytest

from faults.rig.schedule import ACTIONS, shake_cluster, shake_server, waves
from faults.rig.wired import SPREAD, Wired, one_on_each_shard
from faults.rig.writers import Writers

EVERY_FAULT = sum(map(len, ACTIONS.values()))
FEW_ACTORS = ["--max-actors", "8"]

with_and_without_keys = pytest.mark.parametrize(("keyed", "seed"), [(False, 1), (True, 2)], ids=["plain", "keyed"])


def assert_sound(ledger, deployment, keyed):
    assert ledger.audit(deployment) == []
    assert any(status != 200 for request in ledger.requests for status in request.statuses), "no fault hit a request"
    if keyed:
        assert set(ledger.outcomes()) == {"acknowledged"}


@with_and_without_keys
def test_a_cluster_keeps_its_promises_under_every_kind_of_fault(lab, ledger, keyed, seed):
    with Wired(lab, shards=3, gateways=2, shard_flags=FEW_ACTORS) as cluster:
        with Writers(ledger, [gateway.url for gateway in cluster.gateways], seed, keyed) as writers:
            assert len(one_on_each_shard(cluster, ledger.matches)) == 3
            shake_cluster(cluster, writers, seed, EVERY_FAULT)
        assert_sound(ledger, cluster, keyed)


@with_and_without_keys
def test_serve_keeps_its_promises_under_kill_9(lab, ledger, keyed, seed):
    server = lab.serve(*SPREAD, *FEW_ACTORS)
    with Writers(ledger, [server.url], seed, keyed) as writers:
        shake_server(server, writers, seed, 8)
    assert_sound(ledger, server, keyed)


def test_a_seed_fixes_a_schedule_that_has_every_kind_of_fault():
    schedule = list(waves(5, EVERY_FAULT, 3, 2))
    assert schedule == list(waves(5, EVERY_FAULT, 3, 2)) != list(waves(6, EVERY_FAULT, 3, 2))
    assert len({fault.name for wave in schedule for fault in wave}) == EVERY_FAULT
