"""The examples and the manual's snippets run, and the agents in them are as good as is claimed."""

import re
import subprocess
import sys

import numpy as np
import pytest

from harness import ROOT
from harness.examples import examples_in, replies_in, run_bash, run_python
from simulate_client import VectorEnv
from train_connect4 import tensors

PACKAGE = {"PYTHONPATH": str(ROOT / "clients/python/src")}
DEFAULT_URL = "http://127.0.0.1:8080"


def score_of(script, *arguments):
    command = [sys.executable, ROOT / "examples" / script, *arguments]
    done = subprocess.run(command, env=PACKAGE, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return float(re.search(r"^score (\S+) ", done.stdout, re.M)[1])


def test_a_short_training_run_beats_the_random_bot(serve):
    assert score_of("train_connect4.py", "--url", serve.url, "--updates", "12", "--matches", "200") > 0.8


def test_the_policy_is_measured_on_the_tensors_that_it_was_trained_on(serve):
    match_id = serve.api.create("connect4")["id"]
    with VectorEnv(serve.url, "connect4", 1) as env:
        env.reset()
        for column in [3, 3, 3, 3, 3, 3, 0, 1, 1]:
            observation, mask = tensors(serve.api.act(match_id, column)["state"])
            assert np.array_equal(observation, env.step([column])[0][0])
            assert np.array_equal(mask, env.action_masks()[0])


def test_tree_search_beats_the_random_bot(serve):
    arguments = ["--url", serve.url, "--opponent", "bot:random", "--matches", "8", "--rounds", "5"]
    assert score_of("tree_search.py", *arguments) > 0.8


@pytest.mark.parametrize("page", ["docs/python.md", "docs/search.md", "clients/python/README.md"])
def test_the_snippets_of_a_page_run_in_order(serve, page):
    examples = examples_in((ROOT / page).read_text().replace(DEFAULT_URL, serve.url))
    python = "\n".join(example.code for example in examples if example.language == "python")
    assert run_python(python, {**PACKAGE, "SIMULATE_URL": serve.url})
    for output in run_bash([example.code for example in examples if example.code.startswith("curl")]):
        assert [reply["summary"]["failed"] for reply in replies_in(output)] == [0]
