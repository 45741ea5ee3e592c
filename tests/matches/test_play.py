"""`act` and `rollout`."""

import pytest

from harness import error_of

FOOLS_MATE = ["f3", "e5", "g4", "Qh4#"]


def refused(api, match_id, **body):
    """The status and code of an `act`, which must leave the match as it was."""
    before = api.state(match_id, history=True, view="all")
    error = error_of(api.post(f"/v1/matches/{match_id}/actions", body))
    assert api.state(match_id, history=True, view="all") == before
    return error


def test_an_action_returns_the_saved_state(api):
    match_id = api.create("chess")["id"]
    reply = api.call("POST", f"/v1/matches/{match_id}/actions", {"action": "e2e4"})
    assert reply == {"id": match_id, "state": api.state(match_id), "rewards": [0, 0], "applied": 1, "bot_actions": []}
    assert (reply["state"]["ply"], reply["state"]["current_player"]) == (1, 1)


@pytest.mark.parametrize(
    ("game", "actions", "winner", "reason", "rewards"),
    [
        ("chess", FOOLS_MATE, 1, "checkmate", [-1, 1]),
        ("chess", ["Nf3", "Nf6", "Ng1", "Ng8"] * 2, None, "threefold_repetition", [0, 0]),
        ("go", ["E5", "pass", "pass"], 0, "two_passes", [1, -1]),
        ("go", ["E5", "resign"], 0, "resignation", [1, -1]),
        ("connect4", [0, 1, 0, 1, 0, 1, 0], 0, "four_in_a_row", [1, -1]),
        ("poker", ["raise:10", "raise:30", "fold"], 1, "hands_complete", [-10, 10]),
    ],
)
def test_the_last_action_pays_the_rewards(api, game, actions, winner, reason, rewards):
    reply = api.act(api.create(game)["id"], *actions)
    state = reply["state"]
    assert (reply["applied"], state["ply"]) == (len(actions), len(actions))
    assert reply["rewards"] == state["returns"] == rewards
    assert (state["result"]["winner"], state["result"]["reason"]) == (winner, reason)
    assert (state["status"], state["current_player"], state["legal_actions"]) == ("finished", None, [])


def test_rewards_are_this_requests_and_returns_the_matchs(api):
    match_id = api.create("poker", config={"hands": 3})["id"]
    assert api.act(match_id, "fold")["rewards"] == [-1, 1]
    reply = api.act(match_id, "raise:6", "fold")
    assert (reply["rewards"], reply["state"]["returns"]) == ([-2, 2], [-3, 3])


def test_actions_are_all_or_nothing(api):
    match_id = api.create("chess")["id"]
    assert refused(api, match_id, actions=["e4", "e5", "Ke3"]) == (422, "illegal_action")
    assert refused(api, match_id, actions=[*FOOLS_MATE, "a3"]) == (409, "game_over")


def test_expect_ply_makes_a_repeated_request_harmless(api):
    match_id = api.create("connect4")["id"]
    api.act(match_id, 3, 3, expect_ply=0)
    assert refused(api, match_id, actions=[3, 3], expect_ply=0) == (409, "ply_mismatch")
    assert refused(api, match_id, action=3, expect_ply=3) == (409, "ply_mismatch")
    assert api.act(match_id, 3, expect_ply=2)["state"]["ply"] == 3


@pytest.mark.parametrize(("first", "second"), [({"player": 0}, {"player": 1}), ({"agent": "a"}, {"agent": "b"})])
def test_player_and_agent_must_own_every_action(api, first, second):
    match_id = api.create("connect4", agents=["a", "b"])["id"]
    assert refused(api, match_id, action=3, **second) == (409, "not_your_turn")
    assert refused(api, match_id, actions=[3, 3], **first) == (409, "not_your_turn")
    api.act(match_id, 3, **first)
    api.act(match_id, 3, **second)


def test_a_seat_may_send_its_consecutive_actions_together(api):
    match_id = api.create("poker")["id"]
    api.act(match_id, "call", player=0)
    assert api.act(match_id, "check", "check", player=1)["applied"] == 2


def test_faults_are_reported_in_the_documented_order(api):
    active, finished, deleted = (api.create("chess")["id"] for _ in range(3))
    api.act(finished, *FOOLS_MATE)
    api.delete(f"/v1/matches/{deleted}")
    faults = {"action": "nonsense", "player": 1, "expect_ply": 99}
    assert error_of(api.post(f"/v1/matches/{deleted}/actions", {**faults, "view": []})) == (400, "invalid_request")
    assert error_of(api.post(f"/v1/matches/{deleted}/actions", faults)) == (404, "not_found")
    assert refused(api, finished, **faults) == (409, "ply_mismatch")
    assert refused(api, finished, action="nonsense", player=1) == (409, "game_over")
    assert refused(api, active, action="nonsense", player=1) == (409, "not_your_turn")
    assert refused(api, active, action="nonsense") == (422, "illegal_action")


@pytest.mark.parametrize(
    ("game", "actions", "words"),
    [
        ("chess", ["e2e5"], ["e2e5"]),
        ("go", ["E5", "E5"], ["E5", "occupied"]),
        ("connect4", [3] * 7, ["column 3", "full"]),
        ("poker", ["raise:5", "raise:6"], ["raise", "8"]),
    ],
)
def test_an_illegal_action_is_explained(api, game, actions, words):
    response = api.post(f"/v1/matches/{api.create(game)['id']}/actions", {"actions": actions})
    assert error_of(response) == (422, "illegal_action")
    assert [word for word in words if word not in response.json()["error"]["message"]] == []


@pytest.mark.parametrize("game", ["chess", "go", "poker", "connect4"])
def test_any_unreadable_text_is_an_illegal_action(api, game):
    match_id = api.create(game)["id"]
    for text in ("", " ", "é", "\0", '"\\', "♞f3", "raise:-1", "raise:" + "9" * 40, "9" * 40, "A0", "é" * 5000):
        assert refused(api, match_id, action=text) == (422, "illegal_action"), text


@pytest.mark.parametrize("game", ["chess", "go", "poker", "connect4"])
def test_a_rollout_plays_to_the_end_and_its_actions_replay(api, game):
    rolled, replayed, again = (api.create(game, seed=5)["id"] for _ in range(3))
    reply = api.rollout(rolled, seed=0)
    assert {"id", "state", "rewards", "actions", "truncated"} <= set(reply)
    assert (reply["state"]["status"], reply["truncated"]) == ("finished", False)
    assert (len(reply["actions"]), reply["rewards"]) == (reply["state"]["ply"], reply["state"]["returns"])
    replay = api.act(replayed, *reply["actions"])["state"]
    assert (replay["observation"], replay["result"]) == (reply["state"]["observation"], reply["state"]["result"])
    assert api.rollout(again, seed=0)["actions"] == reply["actions"]
    assert error_of(api.post(f"/v1/matches/{rolled}/rollout")) == (409, "game_over")


def test_a_rollout_that_stops_at_its_steps_is_not_truncated(api):
    reply = api.rollout(api.create("go")["id"], steps=7)
    assert (len(reply["actions"]), reply["state"]["ply"], reply["truncated"]) == (7, 7, False)


def test_rollouts_differ_without_a_seed_or_with_another(api):
    root = api.create("go", config={"size": 19}, seed=1)["id"]
    operations = []
    for seed in (None, None, 1, 2):
        operations += [
            {"op": "fork", "id": root, "label": "copy"},
            {"op": "rollout", "id": "@copy", "steps": 10, "seed": seed},
        ]
    lines = [tuple(result["actions"]) for _ in range(2) for result in api.run(operations)[1::2]]
    assert lines[2:4] == lines[6:8]
    assert len(set(lines)) == 6


def test_a_seed_gives_the_same_match_on_any_server(serve, cluster):
    operations = [
        {"op": "create", "game": "poker", "config": {"players": 6, "hands": 10}, "seed": 11, "label": "m"},
        {"op": "rollout", "id": "@m", "seed": 12},
    ]
    alone, clustered = (deployment.api.run(operations)[1] for deployment in (serve, cluster))
    assert alone["actions"] == clustered["actions"]
    assert alone["state"]["observation"] == clustered["state"]["observation"]
