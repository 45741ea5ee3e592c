"""Creating, reading, forking and deleting a match through its own routes."""

import re
from datetime import UTC, datetime, timedelta

import pytest

from harness import error_of, wait_until

GAMES = ["chess", "go", "poker", "connect4"]
STATE_FIELDS = {
    "id",
    "game",
    "status",
    "ply",
    "current_player",
    "num_players",
    "result",
    "returns",
    "observation",
    "legal_actions",
    "config",
    "seed",
    "parent",
    "created_at",
    "updated_at",
}


def without(state, *fields):
    return {field: value for field, value in state.items() if field not in fields}


def wait_past(timestamp):
    later = datetime.fromisoformat(timestamp) + timedelta(milliseconds=2)
    wait_until(lambda: datetime.now(UTC) > later, "the clock to move")


@pytest.mark.parametrize("game", GAMES)
def test_a_new_match_has_exactly_the_documented_fields(api, game):
    created = api.create(game)
    assert set(created) == STATE_FIELDS | {"bot_actions"}
    assert re.fullmatch(r"m_[A-Za-z0-9]{16,}", created["id"])
    assert without(created, "id", "observation", "legal_actions", "created_at", "updated_at") == {
        "game": game,
        "status": "active",
        "ply": 0,
        "current_player": 0,
        "num_players": 2,
        "result": None,
        "returns": [0, 0],
        "config": {},
        "seed": None,
        "parent": None,
        "bot_actions": [],
    }
    assert all(isinstance(total, float) for total in created["returns"])
    assert api.state(created["id"]) == without(created, "bot_actions")


def test_a_new_chess_match_shows_the_start_position(api):
    state = api.create("chess")
    assert state["observation"] == {
        "fen": "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1",
        "board": ["rnbqkbnr", "pppppppp", *["........"] * 4, "PPPPPPPP", "RNBQKBNR"],
        "turn": "white",
        "in_check": False,
        "last_move": None,
        "fullmove_number": 1,
        "halfmove_clock": 0,
    }
    pawn_moves = [f"{file}2{file}{rank}" for file in "abcdefgh" for rank in "34"]
    assert state["legal_actions"] == sorted([*pawn_moves, "b1a3", "b1c3", "g1f3", "g1h3"])


def test_only_a_move_changes_updated_at(api):
    created = api.create("chess")
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z", created["created_at"])
    assert abs(datetime.now(UTC) - datetime.fromisoformat(created["created_at"])) < timedelta(minutes=5)
    wait_past(created["created_at"])
    api.fork(created["id"])
    assert api.state(created["id"])["updated_at"] == created["created_at"]
    moved = api.act(created["id"], "e4")["state"]
    assert moved["updated_at"] > moved["created_at"] == created["created_at"]


@pytest.mark.parametrize("seed", [0, 7, 2**53 + 1, 2**64 - 1])
def test_config_and_seed_are_echoed_as_given(api, seed):
    state = api.state(api.create("go", config={"size": 13}, seed=seed)["id"])
    assert (state["config"], state["seed"]) == ({"size": 13}, seed)
    assert len(state["observation"]["board"]) == 13


def test_a_terminal_fen_makes_a_finished_match(api):
    state = api.create("chess", config={"fen": "R5k1/5ppp/8/8/8/8/8/6K1 b - - 0 1"})
    assert (state["status"], state["current_player"], state["legal_actions"]) == ("finished", None, [])
    assert (state["result"], state["returns"]) == ({"winner": 0, "reason": "checkmate"}, [1, -1])


def test_agents_name_the_seats(api):
    names = ['a "quoted" \\ <name>', "é" * 64]
    state = api.create("connect4", agents=names)
    assert (state["agents"], state["current_agent"]) == (names, names[0])
    assert api.act(state["id"], 0)["state"]["current_agent"] == names[1]
    assert api.rollout(state["id"])["state"]["current_agent"] is None


def test_poker_takes_its_seat_count_from_the_agents(api):
    assert api.create("poker", agents=["a", "b", "c"])["num_players"] == 3


@pytest.mark.parametrize(
    ("game", "typed", "canonical"),
    [
        ("chess", ["e4", "E7E5", "Nf3"], ["e2e4", "e7e5", "g1f3"]),
        ("go", ["e5", "PASS", "c3"], ["E5", "pass", "C3"]),
        ("connect4", [3, "4", 0], ["3", "4", "0"]),
    ],
)
def test_history_lists_canonical_moves_only_when_asked(api, game, typed, canonical):
    match_id = api.create(game)["id"]
    assert api.state(match_id, history=True)["history"] == []
    api.act(match_id, *typed)
    assert api.state(match_id, history=True)["history"] == [
        {"ply": ply, "player": ply % 2, "action": action} for ply, action in enumerate(canonical)
    ]
    assert "history" not in api.state(match_id, history=False)


def test_history_follows_the_seat_to_move_in_a_fen(api):
    match_id = api.create("chess", config={"fen": "4k3/4p3/8/8/8/8/4P3/4K3 b - - 0 1"})["id"]
    api.act(match_id, "e5")
    assert api.state(match_id, history=True)["history"] == [{"ply": 0, "player": 1, "action": "e7e5"}]


@pytest.mark.parametrize("game", GAMES)
def test_a_fork_copies_the_match_and_then_goes_its_own_way(api, game):
    parent_id = api.create(game, seed=3, agents=["a", "b"], config={"hands": 5} if game == "poker" else {})["id"]
    api.rollout(parent_id, steps=1, seed=1)
    parent = api.state(parent_id, history=True)
    fork = api.fork(parent_id)
    assert set(fork) == STATE_FIELDS | {"agents", "current_agent"}
    assert fork["parent"] == parent_id != fork["id"]
    own = ("id", "parent", "created_at", "updated_at")
    assert without(api.state(fork["id"], history=True), *own) == without(parent, *own)

    finished = api.rollout(fork["id"])["state"]
    assert api.state(parent_id, history=True) == parent
    api.call("DELETE", f"/v1/matches/{parent_id}")
    assert api.state(fork["id"]) == finished


def test_a_fork_of_a_finished_match_keeps_its_result(api):
    match_id = api.create("chess")["id"]
    api.act(match_id, "resign")
    fork = api.fork(match_id, reshuffle_seed=1)
    assert (fork["result"], fork["returns"]) == ({"winner": 1, "reason": "resignation"}, [-1, 1])


def test_a_deleted_match_is_gone_from_every_route(api):
    match_id = api.create("go")["id"]
    path = f"/v1/matches/{match_id}"
    assert api.call("DELETE", path) == {"id": match_id, "deleted": True}
    for response in (
        api.get(path),
        api.post(f"{path}/actions", {"action": "E5"}),
        api.post(f"{path}/rollout"),
        api.post(f"{path}/fork"),
        api.delete(path),
    ):
        assert error_of(response) == (404, "not_found")


def test_an_id_that_is_nearly_right_finds_nothing(api):
    match_id = api.create("go")["id"]
    other_end = "A" if match_id[-1] != "A" else "B"
    for wrong in (match_id[:-1], match_id + "A", match_id[:-1] + other_end, match_id.swapcase(), "m_", "é", "x" * 500):
        assert error_of(api.get(f"/v1/matches/{wrong}")) == (404, "not_found"), wrong
