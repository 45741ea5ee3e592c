"""Which poker cards a reply shows, and how seeds and forks decide the cards."""

import json

import pytest

from harness import error_of

HOLE = [["As", "Ah"], ["Ks", "Kh"], ["Qs", "Qh"]]
THREE_SEATS = {"players": 3, "deal": {"hole": HOLE, "board": ["2c", "7d", "9c", "3d", "4c"]}}
CHECK_DOWN = ["call", *["check"] * 7]


def cards(state):
    return [player["cards"] for player in state["observation"]["players"]]


def assert_shows(reply, seats):
    """The whole reply holds these seats' cards and no others."""
    assert cards(reply.get("state", reply)) == [HOLE[seat] if seat in seats else None for seat in range(3)]
    hidden = [card for seat in range(3) if seat not in seats for card in HOLE[seat]]
    assert [card for card in hidden if f'"{card}"' in json.dumps(reply)] == []


@pytest.mark.parametrize(("view", "seats"), [("all", {0, 1, 2}), ("public", set()), (2, {2}), ("0", {0}), (0, {0})])
def test_every_operation_takes_a_view(api, view, seats):
    created = api.create("poker", config=THREE_SEATS, view=view)
    assert_shows(created, seats)
    assert_shows(api.state(created["id"], view=view, history=True), seats)
    assert_shows(api.run([{"op": "get", "id": created["id"], "view": view}])[0], seats)
    assert_shows(api.fork(created["id"], view=view), seats)
    assert_shows(api.act(created["id"], "call", view=view), seats)
    assert_shows(api.rollout(created["id"], steps=1, view=view), seats)


def test_the_default_view_follows_the_seat_to_act_until_the_end(api):
    created = api.create("poker", config=THREE_SEATS)
    assert created["config"] == {"players": 3}
    assert_shows(created, {0})
    assert_shows(api.act(created["id"], "call"), {1})
    assert_shows(api.state(created["id"], view="current"), {1})
    assert_shows(api.act(created["id"], "allin", "call", "call"), {0, 1, 2})


def test_folded_cards_are_in_history_only_for_the_all_view(api):
    match_id = api.create("poker", config={**THREE_SEATS, "hands": 2})["id"]
    api.act(match_id, "fold", "fold")
    for view in ("current", "public", 0, "all"):
        state = api.state(match_id, view=view, history=True)
        [hand] = state["history"]
        assert hand == state["observation"]["last_hand"]
        assert hand.get("hole_cards") == (HOLE if view == "all" else None)
        assert hand["showdown"] == []


def test_history_keeps_the_last_hundred_hands(api):
    match_id = api.create("poker", config={"hands": 200})["id"]
    api.act(match_id, *["fold"] * 130)
    assert [hand["hand_number"] for hand in api.state(match_id, history=True)["history"]] == list(range(31, 131))


@pytest.mark.parametrize("view", [2, "2", -1, 1.5, "mine", True, 2**64])
def test_a_view_that_does_not_exist_is_refused_and_changes_nothing(api, view):
    match_id = api.create("poker")["id"]
    path = f"/v1/matches/{match_id}"
    assert error_of(api.get(path, params={"view": view})) == (400, "invalid_request")
    assert error_of(api.post(f"{path}/actions", {"action": "call", "view": view})) == (400, "invalid_request")
    assert error_of(api.post(f"{path}/rollout", {"view": view})) == (400, "invalid_request")
    assert error_of(api.post("/v1/matches", {"game": "poker", "view": view})) == (400, "invalid_request")
    assert api.state(match_id)["ply"] == 0


def test_a_board_game_looks_the_same_in_every_view(api):
    match_id = api.create("go")["id"]
    assert [api.state(match_id, view=view) for view in ("all", "public", 1)] == [api.state(match_id)] * 3


def test_the_seed_decides_the_cards_and_no_seed_is_random(api):
    creates = [
        {"op": "create", "game": "poker", "config": {"players": 9}, "view": "all", "seed": seed}
        for seed in (0, 0, 1, None, None)
    ]
    deals = [str(cards(result["state"])) for result in api.run(creates)]
    assert deals[0] == deals[1]
    assert len(set(deals)) == 4


def test_reshuffle_seed_changes_only_the_cards_not_yet_dealt(api):
    root = api.create("poker", config={"hands": 2}, seed=1)["id"]
    at_flop = api.act(root, *CHECK_DOWN[:2], view="all")["state"]

    def run_out(**fields):
        fork = api.fork(root, view="all", **fields)
        assert fork["observation"] == at_flop["observation"]
        state = api.act(fork["id"], *CHECK_DOWN[2:], view="all")["state"]
        return state["observation"]["last_hand"]["board"], cards(state)

    board, next_hand = run_out()
    assert run_out() == (board, next_hand)
    new_board, new_next_hand = run_out(reshuffle_seed=0)
    assert new_board[:3] == board[:3]
    assert new_board[3:] != board[3:]
    assert new_next_hand != next_hand
    assert run_out(reshuffle_seed=0) == (new_board, new_next_hand) != run_out(reshuffle_seed=1)
