"""Finds the fenced examples of a Markdown page, and runs them."""

import json
import re
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass

from .api import Json
from .process import Env, environment

_HEADING_OR_FENCE = re.compile(r"^#+ (?P<heading>[^\n]+)$|^```(?P<language>\w*)\n(?P<code>.*?)^```$", re.M | re.S)

# Any HTTP error ends the script, and each reply ends its line.
_BASH_PRELUDE = """set -euo pipefail
curl() { command curl --show-error --fail-with-body "$@" && echo; }
"""
_END_OF_BLOCK = "\x1e"


@dataclass(frozen=True)
class Example:
    heading: str
    language: str
    code: str


def examples_in(markdown: str) -> list[Example]:
    heading, examples = "", []
    for found in _HEADING_OR_FENCE.finditer(markdown):
        if found["heading"]:
            heading = found["heading"]
        else:
            examples.append(Example(heading, found["language"], found["code"]))
    return examples


def _output_of(command: list[str], env: Env | None) -> str:
    done = subprocess.run(command, env=environment(env), capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, f"exit status {done.returncode}\n{done.stdout[-2000:]}\n{done.stderr[-2000:]}"
    return done.stdout


def run_python(code: str, env: Env | None = None) -> str:
    return _output_of([sys.executable, "-c", code], env)


def run_bash(blocks: Sequence[str], env: Env | None = None) -> list[str]:
    """Runs the blocks in one shell, as a reader would, and returns what each printed."""
    script = _BASH_PRELUDE + "".join(f"{block}\nprintf '{_END_OF_BLOCK}'\n" for block in blocks)
    return _output_of(["bash", "-c", script], env).split(_END_OF_BLOCK)[:-1]


def replies_in(output: str) -> list[Json]:
    """The JSON objects that a block printed, one a line."""
    return [json.loads(line) for line in output.splitlines() if line.startswith("{") and line.endswith("}")]


def assert_resembles(actual: Json, shown: Json, path: str = "reply") -> None:
    """Checks a reply against a page's shortened copy, which may leave out fields and cut anything with `...`."""
    if isinstance(shown, str) and shown.endswith("..."):
        assert str(actual).startswith(shown.removesuffix("...")), f"{path} is {actual!r}, not {shown!r}"
    elif isinstance(shown, dict):
        for field in shown.keys() - {"..."}:
            assert field in actual, f"{path} has no {field!r}"
            assert_resembles(actual[field], shown[field], f"{path}.{field}")
    elif isinstance(shown, list):
        if shown[-1:] == ["..."]:
            shown, actual = shown[:-1], actual[: len(shown) - 1]
        assert len(actual) == len(shown), f"{path} has {len(actual)} items, not {len(shown)}"
        for index, item in enumerate(shown):
            assert_resembles(actual[index], item, f"{path}[{index}]")
    else:
        assert actual == shown, f"{path} is {actual!r}, not {shown!r}"
