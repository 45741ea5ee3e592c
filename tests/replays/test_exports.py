"""python-chess, sgfmill and PokerKit replay what the server exports, and reach the same result."""

import io
import tomllib

import chess.pgn
import pytest
from pokerkit import HandHistory
from sgfmill import boards, sgf

from harness import error_of, wait_until

AWKWARD = ['a"] [Result "1-0\\', "]C[x](;é漢 # '''"]
PGN_RESULTS = {0: "1-0", 1: "0-1", None: "1/2-1/2"}


def export(api, some_id, **query):
    response = api.get(f"/v1/{'matches' if some_id[0] == 'm' else 'sessions'}/{some_id}/export", params=query)
    assert response.status_code == 200, response.text
    return response


def rolled_out(api, game, seed, **fields):
    return api.rollout(api.create(game, seed=seed, **fields)["id"], seed=seed)["state"]


def read_pgn(text):
    stream = io.StringIO(text)
    games = list(iter(lambda: chess.pgn.read_game(stream), None))
    assert not any(game.errors for game in games)
    return games


def assert_same_chess(game, state):
    board = game.end().board()
    assert board.fen() == state["observation"]["fen"]
    assert game.headers["Result"] == PGN_RESULTS[state["result"]["winner"]]
    if state["result"]["reason"] != "max_plies":
        assert board.result(claim_draw=True) == game.headers["Result"]


def assert_same_go(game, state):
    board = boards.Board(game.get_size())
    for node in game.get_main_sequence()[1:]:
        colour, point = node.get_move()
        if point:
            board.play(*point, colour)
    marks, lines = {"b": "X", "w": "O", None: "."}, range(board.side)
    rows = ["".join(marks[board.get(row, column)] for column in lines) for row in reversed(lines)]
    assert rows == state["observation"]["board"]
    assert len(game.get_main_sequence()) - 1 == state["ply"]
    margin = board.area_score() - game.get_komi()
    assert margin == state["result"]["score"]["margin"]
    assert game.get_root().get("RE") == (f"{'B' if margin > 0 else 'W'}+{abs(margin):g}" if margin else "0")


def replayed_returns(hands):
    """Each seat's winnings, by PokerKit's own dealing and showdowns."""
    returns = [0] * hands[0].seat_count
    for hand in hands:
        *_, end = hand
        assert not end.status
        assert end.stacks == hand.finishing_stacks, hand.dumps()
        for seat, before, after in zip(hand.seats, hand.starting_stacks, end.stacks, strict=True):
            returns[seat - 1] += after - before
    return returns


@pytest.mark.parametrize(
    "config",
    [
        {},
        {"fen": "r3k2r/1P4P1/8/2pP4/8/8/1p4p1/R3K2R w KQkq c6 0 1", "max_plies": 40},
        {"fen": "7k/R7/8/8/8/8/8/4K3 b - - 70 60"},
        {"fen": "7k/5Q2/6K1/8/8/8/8/8 b - - 0 1"},
    ],
)
def test_chess_replays_from_any_start(serve, config):
    for seed in range(5):
        state = serve.api.create("chess", config=config)
        if state["status"] == "active":
            state = serve.api.rollout(state["id"], seed=seed)["state"]
        text = export(serve.api, state["id"]).text
        [game] = read_pgn(text)
        assert_same_chess(game, state)
        assert ("FEN" in game.headers) == bool(config)
        assert text.split("\n\n")[1].split() == game.accept(chess.pgn.StringExporter(headers=False)).split()
        assert max(map(len, text.splitlines())) < 80


def test_a_pgn_is_unterminated_until_a_resignation_ends_it(api):
    state = api.create("chess", agents=["ann", "bo"])
    api.act(state["id"], "e4", "e5", "Nf3")
    assert export(api, state["id"]).text.endswith('[Termination "unterminated"]\n\n1. e4 e5 2. Nf3 *\n\n')
    api.act(state["id"], "resign")
    response = export(api, state["id"], format=" PGN ")
    assert response.headers["content-type"] == "application/x-chess-pgn; charset=utf-8"
    assert response.headers["content-disposition"] == f'attachment; filename="match-{state["id"][-5:]}.pgn"'
    assert response.text == (
        f'[Event "simulate match"]\n[Site "?"]\n[Date "{state["created_at"][:10].replace("-", ".")}"]\n[Round "-"]\n'
        '[White "ann"]\n[Black "bo"]\n[Result "1-0"]\n[Termination "normal"]\n[Reason "resignation"]\n\n'
        "1. e4 e5 2. Nf3 1-0\n\n"
    )


@pytest.mark.parametrize("config", [{}, {"size": 5, "komi": 0}, {"size": 19, "komi": -3.5, "max_moves": 300}])
def test_go_replays_to_the_same_board_and_score(serve, config):
    for seed in range(5):
        state = rolled_out(serve.api, "go", seed, config=config)
        assert_same_go(sgf.Sgf_game.from_bytes(export(serve.api, state["id"], format="sgf").content), state)


@pytest.mark.parametrize(("actions", "result"), [(["D4"], None), (["D4", "resign"], "B+R"), (["pass"] * 2, "0")])
def test_an_sgf_gives_each_kind_of_result(serve, actions, result):
    match = serve.api.create("go", config={"komi": 0})["id"]
    serve.api.act(match, *actions)
    root = sgf.Sgf_game.from_bytes(export(serve.api, match).content).get_root()
    assert (root.get("RE") if root.has_property("RE") else None) == result


@pytest.mark.parametrize(
    "config",
    [
        {"hands": 130, "reset_stacks": True},
        {"players": 9, "hands": 25, "reset_stacks": True},
        {"stacks": [9, 30, 17, 200], "button": 2, "small_blind": 2, "big_blind": 5, "hands": 80, "reset_stacks": True},
        {"players": 5, "hands": 40},
        # The blinds put both all-in, so these hands have no actions at all.
        {"stacks": [1, 1], "hands": 110, "reset_stacks": True},
    ],
)
def test_every_hand_of_a_poker_match_replays_to_the_same_stacks(serve, config):
    state = serve.api.create("poker", config=config, seed=3)
    if state["status"] == "active":
        state = serve.api.rollout(state["id"], seed=3)["state"]
    hands = list(HandHistory.loads_all(export(serve.api, state["id"], format="phh").text))
    assert [hand.hand for hand in hands] == list(range(1, state["result"]["hands_played"] + 1))
    assert replayed_returns(hands) == state["returns"]


def test_one_hand_is_a_phh_file_once_it_is_over(api):
    deal = {"hole": [["As", "Ad"], ["Kc", "Kh"]], "board": ["2c", "7d", "9h", "Js", "3s"]}
    match = api.create("poker", config={"deal": deal})["id"]
    api.act(match, "raise:6", "call", "check")
    assert error_of(api.get(f"/v1/matches/{match}/export")) == (400, "invalid_request")
    api.act(match, "allin", "call")
    hand = HandHistory.loads(export(api, match).text)
    assert hand.actions == [
        *("d dh p1 KcKh", "d dh p2 AsAd", "p2 cbr 6", "p1 cc", "d db 2c7d9h", "p1 cc", "p2 cbr 194", "p1 cc"),
        *("p1 sm KcKh", "p2 sm AsAd", "d db Js", "d db 3s"),
    ]
    assert replayed_returns([hand]) == [200, -200]
    assert list(HandHistory.loads_all(export(api, match, format="phhs").text)) == [hand]


def test_a_reshuffled_fork_exports_its_own_cards_and_no_unfinished_hand(serve):
    api = serve.api
    match = api.create("poker", config={"hands": 50, "reset_stacks": True}, seed=1)["id"]
    api.act(match, "call", "check")
    fork = api.fork(match, reshuffle_seed=5)["id"]
    api.act(fork, "allin", "call", "allin", "call", "call")
    hands = list(HandHistory.loads_all(export(api, fork).text))
    state = api.state(fork, history=True)
    boards = ["".join(action[5:] for action in hand.actions if action.startswith("d db")) for hand in hands]
    assert boards == ["".join(hand["board"]) for hand in state["history"]]
    assert (len(hands), replayed_returns(hands)) == (2, state["returns"])


def test_names_stay_names(serve):
    files = {
        game: export(serve.api, rolled_out(serve.api, game, 1, agents=AWKWARD)["id"])
        for game in ("chess", "go", "poker")
    }
    assert '[White "a\\"] [Result \\"1-0\\\\"]\n' in files["chess"].text
    assert len(read_pgn(files["chess"].text)) == 1
    [game] = map(sgf.Sgf_game.from_coarse_game_tree, sgf.sgf_grammar.parse_sgf_collection(files["go"].content))
    assert [game.get_player_name(colour) for colour in "bw"] == AWKWARD
    assert tomllib.loads(files["poker"].text)["players"] == AWKWARD[::-1]


@pytest.mark.filterwarnings("ignore:There is no reason for this player to fold")
def test_a_forfeit_is_told_in_each_format(serve):
    api, limit = serve.api, {"on_illegal": {"limit": 1, "then": "forfeit"}}
    matches = {}
    for game, first in [("chess", "e4"), ("go", "D4"), ("poker", "call")]:
        matches[game] = api.create(game, **limit)["id"]
        api.act(matches[game], first)
        api.post(f"/v1/matches/{matches[game]}/actions", {"action": "nonsense"})
    [game] = read_pgn(export(api, matches["chess"]).text)
    assert [game.headers[tag] for tag in ("Result", "Termination")] == ["1-0", "rules infraction"]
    assert "RE[B+F]" in export(api, matches["go"]).text
    hand = HandHistory.loads(export(api, matches["poker"]).text)
    assert hand.actions[-1] == "p1 f # forfeit: illegal_actions"
    assert replayed_returns([hand]) == [2, -2]
    assert api.call("GET", f"/v1/matches/{matches['poker']}/positions")["positions"][-1]["action"] == "fold"

    for game, told in [("chess", '[Result "0-1"]\n[Termination "time forfeit"]'), ("go", "RE[W+T]")]:
        match = api.create(game, move_timeout_ms=100)["id"]
        wait_until(lambda match=match: api.state(match)["status"] == "finished", "the clock runs out")
        assert told in export(api, match).text


@pytest.mark.parametrize(
    ("game", "query", "told"),
    [
        ("connect4", "", "connect4 has no file format"),
        ("connect4", "format=pgn", "connect4 has no file format"),
        ("chess", "format=sgf", "use pgn for chess"),
        ("poker", "format=pgn", "use phh for poker"),
        ("go", "format=docx", "no format 'docx'"),
        ("go", "fromat=sgf", "fromat"),
    ],
)
def test_a_wrong_format_is_refused_with_the_right_one(serve, session_of, game, query, told):
    session, [match, _] = session_of(serve.api, game, ["bot:random", "bot:random#2"], 2)
    for path in (f"matches/{match['id']}", f"sessions/{session}"):
        response = serve.api.get(f"/v1/{path}/export?{query}")
        assert error_of(response) == (400, "invalid_request")
        assert told in response.json()["error"]["message"]


def test_a_board_session_exports_every_game_with_its_opening(api, session_of):
    agents = ["bot:greedy", "bot:random"]
    session, states = session_of(api, "chess", agents, 6, opening_plies=4)
    games = read_pgn(export(api, session).text)
    for number, (game, state) in enumerate(zip(games, states, strict=True), 1):
        assert_same_chess(game, state)
        assert [game.headers[tag] for tag in ("Round", "White", "Black")] == [str(number), *state["agents"]]

    session, states = session_of(api, "go", agents, 6, opening_plies=3)
    trees = sgf.sgf_grammar.parse_sgf_collection(export(api, session).content)
    for tree, state in zip(trees, states, strict=True):
        assert_same_go(sgf.Sgf_game.from_coarse_game_tree(tree), state)


def test_a_poker_session_exports_every_hand(api, session_of):
    session, states = session_of(api, "poker", ["bot:tricky", "bot:maniac", "bot:random"], 90)
    response = export(api, session, format="phh")
    assert response.headers["content-disposition"].endswith('.phhs"')
    assert session not in response.text
    for hand, state in zip(HandHistory.loads_all(response.text), states, strict=True):
        assert replayed_returns([hand]) == state["returns"]
        assert hand.players == [state["agents"][seat - 1] for seat in hand.seats]


def test_a_running_poker_session_match_is_never_given_out(api, session_of):
    session, [first, second] = session_of(api, "poker", ["a", "b"], 2)
    for route in ("export", "positions", "positions?view=current", "positions?view=public"):
        assert error_of(api.get(f"/v1/matches/{first['id']}/{route}")) == (403, "hidden_information")
    assert export(api, session).text == ""
    api.act(second["id"], "fold")
    assert list(tomllib.loads(export(api, session).text)) == ["2"]
    assert tomllib.loads(export(api, second["id"]).text)["hand"] == 2


def test_deleted_matches_are_left_out_and_counted(api, session_of):
    session, states = session_of(api, "poker", ["bot:tight", "bot:maniac"], 4)
    assert export(api, session).headers["simulate-missing-matches"] == "0"
    api.call("DELETE", f"/v1/matches/{states[1]['id']}")
    response = export(api, session)
    assert (list(tomllib.loads(response.text)), response.headers["simulate-missing-matches"]) == (["1", "3", "4"], "1")
    assert error_of(api.get(f"/v1/matches/{states[1]['id']}/export")) == (404, "not_found")
    api.call("DELETE", f"/v1/sessions/{session}")
    assert error_of(api.get(f"/v1/sessions/{session}/export")) == (404, "not_found")


def test_a_large_session_is_refused_whole_and_given_in_pages_after_a_restart(lab, session_of):
    server = lab.serve("--max-export-matches", "8", "--max-export-bytes", "4000")
    api = server.api
    session, _ = session_of(api, "poker", ["bot:tight", "bot:maniac"], 20)
    server.restart()
    for query in ("", "offset=11", "limit=9"):
        response = api.get(f"/v1/sessions/{session}/export?{query}")
        assert error_of(response) == (413, "batch_too_large")
        assert "limit=8" in response.json()["error"]["message"]
    pages = [export(api, session, offset=offset, limit=8).text for offset in (0, 8, 16, 2**64 - 1)]
    assert list(tomllib.loads("".join(pages))) == [str(number) for number in range(1, 21)]

    session, _ = session_of(api, "chess", ["bot:random", "bot:random#2"], 8)
    assert error_of(api.get(f"/v1/sessions/{session}/export")) == (413, "batch_too_large")
    assert len(read_pgn(export(api, session, limit=1).text)) == 1
