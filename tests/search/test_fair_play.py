"""Searching from the matches of a session."""

import pytest

from harness import error_of


def start(api, game, **fields):
    body = {"game": game, "agents": ["me", "bot:random"], "matches": 2, "seed": 1, **fields}
    session_id = api.call("POST", "/v1/sessions", body, status=201)["id"]
    return session_id, api.call("POST", f"/v1/sessions/{session_id}/next")["matches"][0]


@pytest.mark.parametrize("verb", ["peek", "fork"])
def test_a_running_poker_match_needs_resample_for_the_seat_to_act(api, verb):
    _, state = start(api, "poker")
    route, seat = f"/v1/matches/{state['id']}/{verb}", state["current_player"]
    for body in ({}, {"resample": {"seat": 1 - seat}}):
        response = api.post(route, body)
        assert error_of(response) == (403, "hidden_information")
        assert f'{{"seat": {seat}}}' in response.json()["error"]["message"]
    assert error_of(api.post(route, {"resample": {"seat": 5}})) == (400, "invalid_request")
    assert api.post(route, {"resample": {"seat": seat}}).ok
    api.act(state["id"], "fold")
    assert api.post(route, {}).ok


def test_a_resampled_copy_of_a_session_match_is_that_of_any_match_that_looks_alike(api):
    _, state = start(api, "poker")
    hole = [player["cards"] for player in state["observation"]["players"]]
    alike = api.create("poker", agents=state["agents"], config={"deal": {"hole": hole}})

    def played_out(match_id, seed):
        copy = api.fork(match_id, resample={"seat": 0, "seed": seed}, view="all")
        assert "session" not in copy
        seen = [copy["observation"]]
        while copy["status"] == "active":
            copy = api.act(copy["id"], "call" if "call" in copy["legal_actions"] else "check", view="all")["state"]
            seen.append(copy["observation"])
        return seen

    for seed in range(10):
        assert played_out(state["id"], seed) == played_out(alike["id"], seed)
    assert api.state(state["id"]) == state


def test_the_earlier_positions_of_a_copy_do_not_show_the_opponents_real_cards(api):
    _, state = start(api, "poker", agents=["me", "you"])
    state = api.act(state["id"], "call")["state"]
    copy = api.fork(state["id"], resample={"seat": 1})["id"]
    for view, shown in {"all": [False, True], "current": [False, False], "0": [False, False]}.items():
        first = api.call("GET", f"/v1/matches/{copy}/positions?view={view}")["positions"][0]
        assert [player["cards"] is not None for player in first["observation"]["players"]] == shown


def test_resampling_reseeds_the_bots_of_a_board_game_and_is_restored(lab, kind):
    deployment = lab.deploy(kind)
    api = deployment.api
    worlds = [api.create("go", agents=["me", "bot:random"], seed=seed)["id"] for seed in (1, 2)]
    copies = [api.fork(world, resample={"seat": 0, "seed": 3})["id"] for world in worlds]

    def replies(match_id):
        return api.act(match_id, *["pass"] * 5)["bot_actions"]

    before = replies(copies[0])
    deployment.restart()
    assert replies(copies[1]) == before
    assert replies(worlds[0]) != replies(worlds[1])


def test_lines_name_the_bots_moves_too_and_illegal_ones_are_not_counted(api):
    session_id, state = start(api, "connect4", on_illegal={"limit": 1, "then": "forfeit"})
    route = f"/v1/matches/{state['id']}/peek"
    lines = api.call("POST", route, {"lines": [[3], [0, 1, 0, 1, 0, 1, 0]], "playouts": 10})["lines"]
    assert [(line["state"]["ply"], line["state"]["current_agent"]) for line in lines] == [(1, "bot:random"), (7, None)]
    assert error_of(api.post(route, {"lines": [[9]]})) == (422, "illegal_action")
    session = api.call("GET", f"/v1/sessions/{session_id}")
    assert (session["finished"], session["report"]["agents"][0]["illegal_actions"]) == (0, 0)
