"""Writes a small store of each kind with the built binary, and the replies that it must give for ever."""

import argparse
import json
from pathlib import Path

from harness import Json, Lab, wait_until

from . import dumps
from .kinds import KINDS, send

KEPT = Path(__file__).parent / "kept"
# Messages may change, and the rest depends on when a probe is sent.
UNSTABLE = {"message", "elapsed_ms", "serverTime", "startsAt"}
UNSTABLE_AFTER_A_CHANGE = UNSTABLE | {"updated_at"}


def without(fields: set[str], value: Json) -> Json:
    if isinstance(value, dict):
        return {name: without(fields, item) for name, item in value.items() if name not in fields}
    return [without(fields, item) for item in value] if isinstance(value, list) else value


def record(lab: Lab, kind: str) -> tuple[list[str], list[Json]]:
    server, redis = dumps.start(lab, kind)

    def dump() -> list[str]:
        return dumps.dump_redis(redis) if redis else dumps.dump_embedded(server)

    def records(lines: list[str]) -> int:
        return sum(line.startswith(("RPUSH", 'INSERT INTO "log"')) for line in lines)

    writers = [write(server.api) for write in KINDS]
    for writer in writers:
        next(writer)
    wait_until(lambda: records(dump()) == 0, "the logs to be trimmed")
    probes = [probe for writer in writers for probe in next(writer)]
    lines = dump()
    assert records(lines) >= len(KINDS), "snapshots came too soon: run this again"
    # The replies are those of the process that wrote the store, and owe nothing to reading it back.
    for probe in probes:
        probe |= without(UNSTABLE if probe["method"] == "GET" else UNSTABLE_AFTER_A_CHANGE, send(server.api, probe))
    return lines, probes


def keep(folder: Path) -> None:
    folder.mkdir(parents=True)
    for kind, name in dumps.FILES.items():
        with Lab() as lab:
            lines, probes = record(lab, kind)
        (folder / name).write_text("\n".join(lines) + "\n")
        replies = "".join(json.dumps(probe, separators=(",", ":")) + "\n" for probe in probes)
        (folder / name).with_suffix(".jsonl").write_text(replies)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", help=f"the name of a new folder in {KEPT}")
    keep(KEPT / parser.parse_args().release)
