"""An outage costs nobody a token, a card, a chip, a place in the queue or a decision."""

import time

import pytest

from harness import wait_until
from harness.arena import accepted, all_dealt_in, to_act

DECISION_MS = 6000
CLOCKS = ("serverTime", "deadline")


def arena_shard(cluster):
    """Only the arena's partition has ever been written to."""
    store = cluster.redis.client
    written = [number for number in cluster.owners() if int(store.hget(f"simulate:{number}:state", "head") or 0)]
    assert len(written) == 1
    return next(shard for shard in cluster.shards if shard.advertised == cluster.owners()[written[0]])


def outlast(seen):
    wait_until(lambda: time.time() * 1000 > seen["deadline"] + 500, "the old deadline to pass")


def kill_the_shard(cluster, _):
    arena_shard(cluster).kill()


def stall_redis(cluster, seen):
    cluster.redis.pause()
    outlast(seen)
    cluster.redis.resume()


def kill_the_gateways(cluster, seen):
    for gateway in cluster.gateways:
        gateway.kill()
    outlast(seen)
    for gateway in cluster.gateways:
        gateway.start()


def kill_the_server(server, seen):
    server.kill()
    outlast(seen)
    server.start()


@pytest.mark.parametrize("outage", [kill_the_shard, stall_redis, kill_the_gateways, kill_the_server])
def test_the_hand_goes_on_where_it_stopped(open_arena, outage):
    arena = open_arena(
        "serve" if outage is kill_the_server else "cluster", POKER_MAX_TABLES=1, POKER_DECISION_MS=DECISION_MS
    )
    agents = [arena.join(f"agent {seat}") for seat in range(9)]
    queued = [arena.join(), arena.join()]
    all_dealt_in(agents)
    actor, seen = to_act(agents)
    accepted(actor.send(seen, "raise", to=100))
    actor, seen = to_act(agents)
    before, service = [agent.observe() for agent in agents], arena.read("status")["serviceId"]

    outage(arena.deployment, seen)

    resumed = wait_until(lambda: (response := actor.look()).ok and response.json(), "the arena to be back")
    assert resumed["deadline"] > seen["deadline"]
    assert 0 < resumed["deadline"] - resumed["serverTime"] <= DECISION_MS
    for agent, old in zip(agents, before, strict=True):
        assert agent.observe() | dict.fromkeys(CLOCKS) == old | dict.fromkeys(CLOCKS)
    actor.call(resumed)
    assert [agent.observe()["queuePosition"] for agent in queued] == [1, 2]
    if outage in (kill_the_shard, kill_the_server):
        assert arena.read("status")["serviceId"] != service


def test_a_second_outage_keeps_what_the_first_excused(open_arena):
    arena = open_arena("cluster", POKER_MAX_TABLES=1, POKER_DECISION_MS=60_000)
    agents = [arena.join() for _ in range(6)]
    all_dealt_in(agents)
    actor, seen = to_act(agents)
    for frozen in ([arena.deployment.redis], arena.gateways):
        for each in frozen:
            each.pause()
        time.sleep(3.2)
        for each in frozen:
            each.resume()
        # Long enough for the outage to be over.
        time.sleep(1)
    assert actor.observe()["deadline"] > seen["deadline"] + 5000


def test_nothing_is_stored_until_somebody_asks_and_no_token_ever_is(open_arena):
    arena = open_arena("cluster")
    store = arena.deployment.redis.client
    assert not any(int(store.hget(key, "head") or 0) for key in store.keys("simulate:*:state"))
    agent = arena.join("A name to look for")
    agent.call(agent.turn())
    folder = arena.deployment.lab.folder
    written = b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
    assert b"A name to look for" in written
    assert agent.joined["token"].encode() not in written
