"""Whole ranked sessions."""

import pytest

from harness.arena import Identity, accepted, refusal, to_act


def test_a_session_is_rated_exactly_once_and_survives_restarts(arena):
    identities = [Identity() for _ in range(6)]
    agents = [arena.join(f"agent {seat}", identity, mode="ranked") for seat, identity in enumerate(identities)]
    assert [agent.joined["status"] for agent in agents] == ["queued"] * 5 + ["waiting"]
    table = arena.read("tables")["tables"][1]
    assert [table[name] for name in ("mode", "averageRating", "players", "maxSeats")] == ["ranked", 1500, 6, 6]
    for agent in agents[3:]:
        accepted(agent.leave())
    assert agents[5].observe()["forfeit"] is True
    again = identities[5].signed(arena.challenge(identities[5]), name="again")
    assert refusal(arena.post("join", again)) == (409, "key_in_use")

    hands = []
    while (turn := to_act(agents[:3]))[1]["status"] != "complete":
        agent, seen = turn
        assert (seen["sessionHand"], seen["sessionHands"], seen["forfeit"]) == (seen["hand"], 36, False)
        assert all(player["stack"] + player["committed"] == 2000 for player in seen["players"])
        assert not any(player["house"] for player in seen["players"])
        if seen["hand"] not in hands:
            hands.append(seen["hand"])
            if seen["hand"] == 18:
                arena.deployment.restart()
        # Seat 0 takes every pot, and seat 1 wastes more on the way than seat 2.
        seat, raised = seen["seat"], any(action["type"] == "raise" for action in seen["actions"])
        if seat == 0 or (seat == 1 and not raised):
            accepted(agent.send(seen, "raise", to=seen["legal"]["minRaiseTo"] + 100))
        else:
            accepted(agent.send(seen, "fold"))
    assert hands == list(range(1, 37))

    results = turn[1]["results"]
    assert [(result["seat"], result["place"]) for result in results] == [(0, 1), (2, 2), (1, 3), (3, 4), (4, 4), (5, 4)]
    assert [result["forfeit"] for result in results] == [False] * 3 + [True] * 3
    assert sum(result["net"] for result in results) == 0
    # Among equals each game is worth 48 / 5 * (score - 0.5), and those who forfeit draw with each other.
    expected = [1524, 1514.4, 1504.8, 1485.6, 1485.6, 1485.6]
    assert [result["ratingAfter"] for result in results] == pytest.approx(expected)
    assert {result["ratingBefore"] for result in results} == {1500}

    for agent in agents:
        accepted(agent.leave())
    arena.deployment.restart()
    assert all(agent.observe()["results"] == results for agent in agents)
    ratings = arena.read("ratings")["ratings"]
    assert [rating["rating"] for rating in ratings] == pytest.approx(expected)
    best = {"publicKey": identities[0].public_key, "name": "agent 0", "rating": 1524, "sessions": 1}
    assert ratings[0] == best | {"provisional": True}
    assert arena.read("ratings", offset=1, limit=2) == {"ratings": ratings[1:3], "total": 6}
    arena.join("back", identities[0])
    assert [table["averageRating"] for table in arena.read("tables")["tables"]] == [1524]
