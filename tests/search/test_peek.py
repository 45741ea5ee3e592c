"""`peek`: states after lines, and playouts from them."""

import os
from fractions import Fraction
from functools import cache

import chess
import pytest

from harness import error_codes, error_of

GAMES = ["chess", "go", "poker", "connect4"]


def peek(api, match_id, **fields):
    return api.call("POST", f"/v1/matches/{match_id}/peek", fields)


def means(reply):
    return [(line["mean_returns"], line["moves"]) for line in reply["lines"]]


def position(state):
    return {name: value for name, value in state.items() if name not in ("id", "parent", "created_at", "updated_at")}


@pytest.mark.parametrize("game", GAMES)
def test_a_line_gives_the_state_that_playing_it_would_and_changes_nothing(api, game):
    match_id = api.create(game, seed=3, config={"hands": 9, "reset_stacks": True} if game == "poker" else {})["id"]
    actions = api.rollout(api.fork(match_id)["id"], steps=6, seed=1)["actions"]
    before = api.state(match_id, history=True)
    lines = [actions[:depth] for depth in range(7)]

    reply = peek(api, match_id, lines=lines, playouts=3)

    assert api.state(match_id, history=True) == before
    assert (reply["id"], reply["truncated"]) == (match_id, False)
    played = [api.state(match_id)] + [api.act(match_id, action)["state"] for action in actions]
    assert [position(line["state"]) for line in reply["lines"]] == [position(state) for state in played]


def test_chess_lines_reach_the_positions_of_python_chess(api):
    board, lines, fens = chess.Board(), [], []
    for first in list(board.legal_moves):
        board.push(first)
        for second in list(board.legal_moves):
            board.push(second)
            lines.append([first.uci(), second.uci()])
            fens.append(board.fen())
            board.pop()
        board.pop()
    reply = peek(api, api.create("chess")["id"], lines=lines)
    assert [line["state"]["observation"]["fen"] for line in reply["lines"]] == fens
    assert means(reply) == [(None, 0)] * 400


def test_playouts_average_to_the_exact_value_of_random_play(api):
    fen, depth, playouts = "7k/8/6K1/8/8/8/8/R7 w - - 0 1", 3, 40_000

    @cache
    def value(fen, plies):
        board = chess.Board(fen)
        if board.is_checkmate():
            return Fraction(-1 if board.turn else 1)
        if board.is_game_over() or not plies:
            return Fraction(0)
        total = Fraction(0)
        for move in board.legal_moves:
            board.push(move)
            total += value(board.fen(), plies - 1)
            board.pop()
        return total / board.legal_moves.count()

    match_id = api.create("chess", config={"fen": fen, "max_plies": depth})["id"]
    [line] = peek(api, match_id, playouts=playouts, seed=1)["lines"]
    exact = float(value(fen, depth))
    assert exact > 0.05
    assert line["mean_returns"] == pytest.approx([exact, -exact], abs=4 * (exact / playouts) ** 0.5)
    assert playouts < line["moves"] < depth * playouts
    assert line["playouts"] == playouts


def test_a_line_that_ends_the_match_has_its_returns_and_costs_no_playout_moves(api):
    reply = peek(api, api.create("connect4")["id"], lines=[[0, 1, 0, 1, 0, 1, 0]], playouts=2**64 - 1)
    assert means(reply) == [([1.0, -1.0], 0)]
    assert reply["lines"][0]["state"]["status"] == "finished"
    assert not reply["truncated"]


def test_a_seeded_line_gives_the_same_result_whatever_stands_beside_it(api):
    match_id = api.create("connect4")["id"]
    together = means(peek(api, match_id, lines=[["3"], ["4", "4"]], playouts=1000, seed=7))
    assert together == [means(peek(api, match_id, lines=[line], playouts=1000, seed=7))[0] for line in ([3], [4, 4])]
    assert together != means(peek(api, match_id, lines=[["3"], ["4", "4"]], playouts=1000, seed=8))
    assert len({str(means(peek(api, match_id, playouts=1000))) for _ in range(4)}) > 1


def test_results_do_not_depend_on_the_number_of_cores(lab, serve):
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        one_core = lab.serve()
    finally:
        os.sched_setaffinity(0, cores)
    for game, playouts in {"chess": 200, "go": 1000, "poker": 30_000, "connect4": 30_000}.items():
        first, second = (
            means(peek(api, api.create(game, seed=1)["id"], lines=[[], []], playouts=playouts, seed=5))
            for api in (one_core.api, serve.api)
        )
        assert first == second


def test_a_faulty_line_fails_the_peek_and_is_named(api):
    match_id = api.create("connect4")["id"]
    for lines, error, where in [
        ([[1], [3] * 7], (422, "illegal_action"), "lines[1][6]: column 3 is full"),
        ([[0, 1, 0, 1, 0, 1, 0, 1]], (409, "game_over"), "lines[0][7]"),
        (["3"], (400, "invalid_request"), "lines[0]"),
    ]:
        response = api.post(f"/v1/matches/{match_id}/peek", {"lines": lines})
        assert error_of(response) == error
        assert where in response.json()["error"]["message"]


def test_a_peek_in_a_batch_sees_earlier_operations_and_takes_no_steps(api):
    reply = api.batch(
        [
            {"op": "create", "game": "connect4", "label": "m"},
            {"op": "act", "id": "@m", "action": 3},
            {"op": "peek", "id": "@m", "lines": [[3]], "playouts": 5000},
            {"op": "peek", "id": "@m", "lines": []},
            {"op": "act", "id": "@m", "action": 3, "expect_ply": 1},
        ],
        observation=False,
    )
    assert error_codes(reply) == [None] * 5
    [line] = reply["results"][2]["lines"]
    assert line["state"]["ply"] == 2
    assert "observation" not in line["state"]
    assert line["moves"] > 20_000
    assert reply["results"][3]["lines"] == []
    assert reply["summary"]["steps"] == 2
