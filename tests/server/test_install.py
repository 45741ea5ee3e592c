"""`cargo install` gives a binary that needs nothing from the checkout."""

import shutil
import subprocess

import pytest

from harness import ROOT, Server, free_address

TARGET = ROOT / "target"

pytestmark = pytest.mark.builds


def from_checkout(_folder):
    return ["--path", ROOT / "cli"]


def from_git(folder):
    """A repository of the working tree, so that uncommitted work is tested and ignored files are not."""
    shutil.copytree(ROOT, folder, ignore=shutil.ignore_patterns("target", ".*_cache", ".venv", ".tools", ".git"))
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false"]
    for arguments in (["init"], ["add", "--all"], ["commit", "--message", "Snapshot"]):
        subprocess.run([*git, *arguments], check=True)
    # Cargo compiles a git source afresh, and optimising it again would show nothing more.
    return ["--git", folder.as_uri(), "simulate", "--config", ROOT / "scripts/quick.toml"]


@pytest.mark.parametrize("source", [from_checkout, from_git])
def test_an_installed_binary_serves_a_match_and_its_pages_from_any_folder(lab, tmp_path, source):
    command = ["cargo", "install", "--locked", "--root", tmp_path, "--target-dir", TARGET, *source(tmp_path / "source")]
    try:
        subprocess.run(command, cwd=tmp_path, check=True)
    finally:
        # Sharing `target` saves building the dependencies again, but cargo may move the binary out of it.
        subprocess.run(["cargo", "build", "--locked", "--release", "--target-dir", TARGET], cwd=ROOT, check=True)

    address = free_address()
    api = lab.start(Server, "installed", address, [tmp_path / "bin/simulate", "serve", "--listen", address]).api
    assert api.act(api.create("chess")["id"], "f3", "e5", "g4", "Qh4#")["rewards"] == [-1, 1]
    for path, words in {"/": "Quick start", "/llms.txt": "Quick start", "/reference": "swagger"}.items():
        assert words in api.get(path).text
    assert "/v1/batch" in api.call("GET", "/openapi.json")["paths"]
