"""Every store that a release wrote must open, and give the replies that it gave then."""

import json

import pytest

from stored import dumps
from stored.keep import KEPT
from stored.kinds import send


def restricted(actual, expected):
    """`actual` without the fields that `expected` lacks, since later releases may add some."""
    if isinstance(actual, dict) and isinstance(expected, dict):
        return {name: restricted(value, expected[name]) for name, value in actual.items() if name in expected}
    if isinstance(actual, list) and isinstance(expected, list) and len(actual) == len(expected):
        return list(map(restricted, actual, expected))
    return actual


@pytest.mark.parametrize("release", sorted(folder.name for folder in KEPT.iterdir()))
def test_a_kept_store_opens_and_plays_on(lab, kind, release):
    dump = KEPT / release / dumps.FILES[kind]
    server, _ = dumps.start(lab, kind, dump)
    probes = [json.loads(line) for line in dump.with_suffix(".jsonl").read_text().splitlines()]
    assert probes
    for probe in probes:
        expected = {"status": probe["status"], "reply": probe["reply"]}
        assert restricted(send(server.api, probe), expected) == expected, probe["path"]
