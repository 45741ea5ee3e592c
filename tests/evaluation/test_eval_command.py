"""`simulate eval`, with real engines and with one that misbehaves."""

import json
import os
import pty
import re
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from harness.process import binary, environment, free_address, run_simulate, wait_until

BOTS = ["--game", "connect4", "--agent", "bot:greedy", "--agent", "bot:random"]
SHORT_GAMES = ["--config", '{"max_plies": 6}']


def fake(behaviour, *log):
    return "fake=uci:" + shlex.join([sys.executable, str(Path(__file__).with_name("fake_engine.py")), behaviour, *log])


def against_a_bot(engine, game="chess"):
    return ["--game", game, "--agent", engine, "--agent", "bot:greedy"]


def evaluate(*flags):
    ran = run_simulate("eval", "--json", *flags, timeout=240)
    assert ran.returncode == 0, ran.stderr
    return json.loads(ran.stdout), ran.stderr


def refusal(*flags):
    ran = run_simulate("eval", *flags)
    assert ran.returncode != 0
    assert not ran.stdout
    return ran.stderr


def starts(api, session):
    """The FEN and the moves of the first match of each deal."""
    results = api.call("GET", f"/v1/sessions/{session['id']}/results")["results"]
    states = [api.state(result["id"], history=True) for result in results if result["rotation"] == 0]
    return [(state["config"].get("fen"), [move["action"] for move in state["history"]]) for state in states]


def test_stockfish_beats_the_greedy_bot():
    session, _ = evaluate(*against_a_bot("uci:stockfish"), "--matches=6", "--opening-plies=2", "--depth=6", "--seed=1")
    stockfish = session["report"]["agents"][0]
    assert (session["status"], stockfish["agent"], stockfish["wins"]) == ("finished", "uci:stockfish", 6)


def test_gnu_go_beats_the_greedy_bot():
    session, _ = evaluate(*against_a_bot("gtp:gnugo --level 1", "go"), "--matches=4", "--opening-plies=2", "--seed=1")
    gnugo = session["report"]["agents"][0]
    assert gnugo["wins"] == 4
    assert not any(gnugo["forfeits"].values())


def test_the_same_seed_gives_the_same_report_in_process_and_on_a_cluster(cluster):
    flags = [*BOTS, "--matches", "300", "--opening-plies", "4", "--seed", "5"]
    (here, _), (there, _) = evaluate(*flags), evaluate(*flags, "--url", cluster.url + "/")
    assert here["report"] == there["report"] == cluster.api.call("GET", f"/v1/sessions/{there['id']}")["report"]
    assert here["finished"] == 300


def test_the_table_shows_the_report():
    flags = ["--game", "poker", "--agent", "bot:tight", "--agent", "bot:maniac", "--agent", "bot:tight"]
    flags += ["--seed", "1"]
    session, _ = evaluate(*flags)
    rows = [re.split(r"\s*\|\s*", line)[1:4] for line in run_simulate("eval", *flags).stdout.splitlines()[4:]]
    assert rows == [[agent["agent"], "102", f"{agent['bb_per_100']:+.2f}"] for agent in session["report"]["agents"]]
    assert rows[2][0] == "bot:tight#2"


def test_sprt_stops_early_and_says_why():
    table = run_simulate("eval", *BOTS, "--matches=5000", "--opening-plies=4", "--sprt=0,50", "--seed=1").stdout
    assert int(re.match(r"connect4: (\d+) of 5000", table)[1]) < 1000
    assert "SPRT: accepted H1, Elo 50" in table


def test_a_terminal_gets_a_progress_bar():
    terminal, device = pty.openpty()
    command = [binary(), "eval", *against_a_bot(fake("slow")), *SHORT_GAMES, "--matches=4"]
    subprocess.run(command, env=environment({"TERM": "xterm"}), stderr=device, stdout=subprocess.DEVNULL, check=True)
    assert re.search(r"\d/4 matches", os.read(terminal, 1 << 16).decode())


@pytest.mark.parametrize(
    ("behaviour", "reason", "message"),
    [
        ("crash", "crash", "fake exited (exit status: 3), and forfeits"),
        ("hang", "timeout", "fake did not answer within 5s 50ms, and forfeits"),
        ("illegal", "illegal_actions", "fake played an illegal move: "),
    ],
)
def test_an_engine_that_fails_forfeits(behaviour, reason, message):
    # More matches than players, so that an engine is started again.
    matches = 2 if behaviour == "hang" else 4
    flags = [f"--matches={matches}", "--concurrency=2", "--engine-timeout=5s"]
    session, errors = evaluate(*against_a_bot(fake(behaviour)), *flags)
    engine = session["report"]["agents"][0]
    assert engine["losses"] == engine["forfeits"][reason] == errors.count(message) == matches


def test_options_and_limits_reach_the_engine(tmp_path):
    log = tmp_path / "log"
    flags = ["--matches=2", "--concurrency=1", "--nodes=77", "--uci-option", "fake:skill level = 5", *SHORT_GAMES]
    evaluate(*against_a_bot(fake("good", str(log))), *flags)
    commands = log.read_text().splitlines()
    assert commands[:2] == ["uci", "setoption name skill level value 5"]
    assert (commands.count("ucinewgame"), commands.count("go nodes 77")) == (2, 6)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_resumes_and_counts_each_match_once(tmp_path, stop):
    log = tmp_path / "log"
    log.touch()
    flags = [*against_a_bot(fake("slow", str(log))), *SHORT_GAMES, "--matches=20", "--concurrency=2"]
    env = environment({"TMPDIR": str(tmp_path)})
    with subprocess.Popen([binary(), "eval", *flags], env=env, stderr=subprocess.PIPE, text=True) as first:
        wait_until(lambda: log.read_text().count("go ") >= 8, "some moves")
        engines = psutil.Process(first.pid).children()
        first.send_signal(stop)
        hint = re.search(r"add (--resume .*)", first.stderr.read())[1]
    assert len(engines) == 2
    wait_until(lambda: all(not it.is_running() or it.status() == "zombie" for it in engines), "the engines to end")
    session, _ = evaluate(*flags, *shlex.split(hint))
    assert (session["finished"], session["report"]["agents"][0]["matches"]) == (20, 20)
    assert not any(session["report"]["agents"][0]["forfeits"].values())
    assert "give the same --game and --agent" in refusal(*BOTS, *shlex.split(hint))


def test_a_finished_run_leaves_no_folder(tmp_path):
    assert run_simulate("eval", *BOTS, env={"TMPDIR": str(tmp_path)}, cwd=tmp_path).returncode == 0
    assert not list(tmp_path.iterdir())


AFTER_E4 = "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq -"
ENDGAME = "4k3/8/8/8/8/8/4P3/4K3 w - -"
EPD = f'# Two positions\n{AFTER_E4} bm e5; id "one";\n\n{ENDGAME} hmvc 7; fmvn 40;\n'
PGN = f'[Event "Caf\xe9"]\n\n1. e4 {{best}} (1. d4) c5 2. Nf3 $1 *\n\n[FEN "{ENDGAME} 0 1"]\n\n1. e4 Ke7 2. e5 1-0\n'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_openings_files_are_read_however_they_were_saved(serve, tmp_path, encoding, newline):
    def played(name, text):
        (tmp_path / name).write_text(text, encoding=encoding, newline=newline)
        flags = ["--openings", tmp_path / name, "--opening-plies=2", "--matches=4", "--url", serve.address]
        return starts(serve.api, evaluate(*against_a_bot("bot:random"), *SHORT_GAMES, *flags)[0])

    assert [fen for fen, _ in played("book.epd", EPD)] == [f"{AFTER_E4} 0 1", f"{ENDGAME} 7 40"]
    (no_fen, moves), (fen, _) = played("book.txt", PGN)
    assert (no_fen, moves[:2], fen) == (None, ["e2e4", "c7c5"], "8/4k3/8/8/4P3/8/8/4K3 w - - 1 2")


def test_an_engine_is_told_of_the_opening(tmp_path):
    (tmp_path / "book").write_text(f"{ENDGAME} 0 1\n1.e4 e5\n")
    flags = ["--openings", tmp_path / "book", "--matches=4", *SHORT_GAMES]
    session, _ = evaluate(*against_a_bot(fake("good")), *flags)
    assert not any(session["report"]["agents"][0]["forfeits"].values())


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"e4 e5\ne4 e4\n", "book, line 2: "),
        (b"[Event '']\n\n1. f3 e5 2. g4 Qh4# 0-1", "game 1: the game is over (checkmate)"),
        (b"# nothing\n", "holds no openings"),
        (EPD.encode("utf-16"), "save it as UTF-8"),
    ],
)
def test_a_bad_openings_file_is_refused_with_the_place(tmp_path, content, message):
    (tmp_path / "book").write_bytes(content)
    assert message in refusal(*against_a_bot("bot:random"), "--openings", tmp_path / "book")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (against_a_bot("uci:no-such-engine"), "uci:no-such-engine cannot be started"),
        (against_a_bot("uci:true"), "uci:true exited"),
        (against_a_bot("uci:stockfish", "go"), "uci:stockfish plays chess, not go"),
        (against_a_bot("stockfish"), "expected bot:NAME, uci:COMMAND or gtp:COMMAND"),
        (against_a_bot("bot:clever"), "chess has no bot 'bot:clever'"),
        ([*against_a_bot("uci:stockfish"), "--uci-option", "Hsah=1"], "has no option 'Hsah'"),
        ([*against_a_bot("uci:stockfish"), "--uci-option", "v7:Hash=1"], "names no agent"),
        ([*BOTS, "--matches", "3"], "multiple of the 2 seats"),
        ([*BOTS, "--resume", "s_1"], "--resume needs the --url or --data-dir"),
        ([*BOTS, "--url", free_address()], "no simulate server answers at"),
    ],
)
def test_mistakes_are_named(flags, message):
    assert message in refusal(*flags)
