"""Checks both deployments against the API's specification and its recorded games, which this repository lacks.

They are looked for in $SIMULATE_SHARED, or else in `shared` beside the checkout.
"""

import ast
import json
import os
import re
import select
import socket
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from harness import ROOT, Api, Env, Lab
from harness.examples import assert_resembles, examples_in, replies_in, run_bash, run_python

SHARED = Path(os.environ.get("SIMULATE_SHARED", ROOT.parent / "shared"))


@dataclass
class Specification:
    """The specification's examples, pointed at `api`."""

    text: str
    api: Api
    env: Env

    def examples(self, heading: str, language: str) -> list[str]:
        base_url = re.findall(r"Base URL:\W+(https://[\w.]+)", self.text)[0]
        found = [
            example.code
            for example in examples_in(self.text.replace(base_url, self.api.url))
            if heading in example.heading and example.language == language
        ]
        assert found, f"no {language} example under {heading!r}"
        for url in re.findall(r"\w+://[\w.:-]+", "\n".join(found)):
            assert url == self.api.url, f"an example would contact {url}"
        return found


def quick_start(spec: Specification) -> None:
    create, move, _ = spec.examples("Quick start", "bash")
    [state] = replies_in(*run_bash([create], spec.env))
    shown = json.loads(spec.examples("Quick start", "json")[0])
    assert_resembles(state, {**shown, "id": "m_...", "created_at": "...", "updated_at": "..."})
    [reply] = replies_in(*run_bash([move.replace(shown["id"], state["id"])], spec.env))
    assert_resembles(reply, {"applied": 1, "rewards": [0, 0], "state": {"observation": {"last_move": "e2e4"}}})


def four_game_batch(spec: Specification) -> None:
    [reply] = replies_in(*run_bash(spec.examples("Quick start", "bash")[2:], spec.env))
    assert_resembles(reply["summary"], {"operations": 8, "succeeded": 8, "committed": True})
    assert [result["state"]["ply"] for result in reply["results"][4:7]] == [3, 2, 1]
    assert reply["results"][7]["state"]["status"] == "finished"


def stepping_loop(spec: Specification) -> None:
    [code] = spec.examples("stepping many games", "python")
    winners = ast.literal_eval(run_python(code, spec.env))
    assert len(winners) == 64
    assert {0, 1} <= set(winners) <= {0, 1, None}


def fork_example(spec: Specification) -> None:
    [body] = spec.examples("evaluation with fork", "json")
    root = spec.api.create("connect4")["id"]
    results = spec.api.run(**json.loads(body.replace("m_root", root)))
    assert [result["state"]["status"] for result in results if result["op"] == "rollout"] == ["finished"] * 2
    assert spec.api.state(root)["ply"] == 0


def session_loop(spec: Specification) -> None:
    [session] = replies_in(*run_bash(spec.examples("Creating a session", "bash"), spec.env))
    assert_resembles(session, {"id": "s_...", "matches": 4000, "started": 0, "seed": 1})
    [code] = spec.examples("Running a session", "python")
    printed = [line.split(" ", 2) for line in run_python(code, spec.env).splitlines()]
    [(mine, won, interval), (bot, lost, _)] = printed
    low, high = ast.literal_eval(interval)
    assert (mine, bot) == ("mine", "bot:tight")
    assert low < float(won) == -float(lost) < high


def recorded_games(spec: Specification) -> None:
    subprocess.run([sys.executable, SHARED / "check/replay.py", spec.api.url], check=True)


CHECKS: list[Callable[[Specification], None]] = [
    quick_start,
    four_game_batch,
    stepping_loop,
    fork_example,
    session_loop,
    recorded_games,
]


def main() -> None:
    if not SHARED.is_dir():
        print(f"conformance: not run, because {SHARED} is absent")
        return
    text = (SHARED / "spec/match-api.md").read_text()
    # Requests for any host but loopback are sent to this proxy, which never answers.
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        proxy_url = f"http://127.0.0.1:{proxy.getsockname()[1]}"
        env = {"http_proxy": proxy_url, "https_proxy": proxy_url, "no_proxy": "127.0.0.1"}
        env |= {name.upper(): value for name, value in env.items()}
        for kind in ("serve", "cluster"):
            with Lab() as lab:
                spec = Specification(text, lab.deploy(kind).api, env)
                for check in CHECKS:
                    check(spec)
                    assert not select.select([proxy], [], [], 0)[0], f"{check.__name__} tried to leave loopback"
                    print(f"conformance: {check.__name__} passed on {kind}", flush=True)


if __name__ == "__main__":
    main()
