"""A fault at each point between writing snapshots and trimming the log."""

import pytest

from faults.rig.proxy import has_records
from faults.rig.storage import id_bytes, partition_of, storage_of, wait_trimmed
from faults.rig.wired import Wired
from harness import error_of, wait_until

IDS_IN_ONE_CALL = 2000


@pytest.fixture
def cluster(lab):
    """One shard, and all of a gateway's matches in one partition."""
    with Wired(lab, shards=1, gateway_flags=["--creates-per-partition", "60000"]) as cluster:
        yield cluster


def trap_checkpoint(cluster, stage, wanted):
    return cluster.proxies[cluster.shards[0]].trap("checkpoint", stage, wanted)


@pytest.mark.parametrize("stage", ["call", "reply"], ids=["before", "after"])
def test_a_shard_that_dies_at_a_snapshot_loses_no_move_and_revives_no_match(cluster, ledger, stage):
    api, storage = cluster.api, storage_of(cluster)
    [match] = ledger.create(api, 1)
    doomed = api.create("go")["id"]
    wait_trimmed(cluster)
    trap = trap_checkpoint(cluster, stage, lambda arguments: id_bytes(doomed) in arguments)
    ledger.play(api, [match])
    api.call("DELETE", f"/v1/matches/{doomed}")
    trap.wait()
    assert (storage.snapshot(doomed) is None) == (stage == "reply")
    assert ledger.play(api, [match]) == [2]
    cluster.shards[0].restart()
    trap.drop()
    assert ledger.play(api, [match]) == [3]
    wait_trimmed(cluster)
    assert ledger.audit(cluster) == []
    assert error_of(api.get(f"/v1/matches/{doomed}")) == (404, "not_found")
    assert storage.counts() == (0, 1, 1)


@pytest.mark.parametrize("sender", ["died", "gave up"])
def test_a_late_snapshot_cannot_replace_a_newer_one(cluster, ledger, sender):
    trap = trap_checkpoint(cluster, "call", lambda _: True)
    [match] = ledger.create(cluster.api, 1)
    trap.wait()
    if sender == "died":
        cluster.shards[0].restart()
    ledger.play(cluster.api, [match])
    wait_trimmed(cluster)
    assert trap.deliver().startswith(b"-FENCED")
    assert ledger.audit(cluster) == []


def test_a_shard_that_dies_with_some_snapshots_written_and_the_log_untrimmed_applies_nothing_twice(lab):
    flags = ["--creates-per-partition", "60000", "--max-operations", "5000"]
    with Wired(lab, shards=1, gateways=1, gateway_flags=flags) as cluster:
        api, storage = cluster.api, storage_of(cluster)
        ids = [result["id"] for result in api.run([{"op": "create", "game": "connect4"}] * (IDS_IN_ONE_CALL + 100))]
        assert len(set(map(partition_of, ids))) == 1
        wait_trimmed(cluster)
        before = [storage.snapshot(match) for match in ids]
        calls = iter([False, True])
        trap = trap_checkpoint(cluster, "call", lambda _: next(calls))
        api.run({"op": "act", "id": match, "action": 3} for match in ids)
        trap.wait()
        cluster.shards[0].kill()
        trap.drop()
        assert sum(storage.snapshot(match) != old for match, old in zip(ids, before, strict=True)) == IDS_IN_ONE_CALL
        assert storage.log(ids[0])
        cluster.shards[0].start()
        assert {result["state"]["ply"] for result in api.run({"op": "get", "id": match} for match in ids)} == {1}


def test_trimming_stops_at_a_record_whose_outcome_the_shard_has_not_heard(cluster, ledger, background):
    (far, near), storage = cluster.gateways, storage_of(cluster)
    unheard, later = ledger.create(near.api, 2)
    assert partition_of(unheard) == partition_of(later)
    wait_trimmed(cluster)
    before = storage.snapshot(unheard), storage.snapshot(later)

    trap = cluster.proxies[near].trap("commit", "reply", has_records)
    background(ledger.send, ledger.prepare([unheard]), near.api)
    trap.wait()
    cluster.proxies[near].cut()
    ledger.play(far.api, [later])
    wait_until(lambda: storage.snapshot(later) != before[1], "the later move's snapshot")
    assert storage.snapshot(unheard) == before[0], "a snapshot holds only what is known to be committed"
    assert len(storage.log(unheard)) == 2

    cluster.shards[0].restart()
    assert ledger.play(far.api, [], [unheard, later]) == [1, 1]
    cluster.proxies[near].mend()
    assert ledger.audit(cluster) == []
