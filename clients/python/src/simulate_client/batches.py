"""Sends a list of operations in as many requests as the server's limits need, with the meaning that one would have."""

from collections.abc import Hashable, Iterable, Mapping

from .errors import ApiError, BatchInterrupted, BatchTooLarge, SimulateError
from .plans import Json, Plan, Repeat, Request, encode

# The server's defaults. One with lower limits refuses, and is then sent less.
MAX_OPERATIONS = 1000
MAX_STEPS = 20_000
MAX_BODY_BYTES = (8 << 20) - 1024
LONGEST_BOARD_GAME = 2000

MAKERS = ("create", "fork", "create_session")
READERS = ("get", "peek", "session", "results")
OVER_BUDGET = ("step_budget_exceeded", "batch_too_large")
ID_FIELDS = ("id", "session")


class _Operation:
    def __init__(self, index: int, fields: Mapping[str, Json], labels: Mapping[str, "_Operation"]) -> None:
        if not isinstance(fields, Mapping):
            raise TypeError(f"operation {index} must be a dict, not a {type(fields).__name__}")
        self.index = index
        self.fields = dict(fields)
        self.name = self.fields.get("op")
        self.result: Json = None
        self.id_field = next((field for field in ID_FIELDS if isinstance(self.fields.get(field), str)), None)
        named = self.fields[self.id_field] if self.id_field else ""
        self.maker = labels.get(named[1:]) if named.startswith("@") else None
        self.target: Hashable = self.maker or named.strip()

    def encode(self) -> bytes:
        """A label that an earlier request bound gives way to its id."""
        if self.id_field and self.maker and self.maker.result and self.maker.result["ok"]:
            return encode({**self.fields, self.id_field: self.maker.result["id"]})
        return encode(self.fields)

    def steps(self) -> tuple[int, int]:
        """The steps that it certainly asks for, and the most that it is likely to take."""
        actions, steps = self.fields.get("actions"), self.fields.get("steps")
        if self.name == "act":
            count = len(actions) if hasattr(actions, "__len__") and actions is not None else 1
            return count, count
        if self.name == "rollout":
            return 0, steps if isinstance(steps, int) and steps > 0 else LONGEST_BOARD_GAME
        return 0, 0

    def depends_on(self, targets: set[Hashable]) -> bool:
        """Whether its order matters beside operations on `targets`. Any match may belong to a session."""
        return self.target in targets or (self.id_field == "session" and bool(targets))


def _read(operations: Iterable[Mapping[str, Json]]) -> list[_Operation]:
    labels: dict[str, _Operation] = {}
    read = []
    for index, fields in enumerate(operations):
        read.append(operation := _Operation(index, fields, labels))
        if operation.name in MAKERS and isinstance(label := fields.get("label"), str):
            labels[label] = operation
    return read


def _next_chunk(pending: list[_Operation], most: int) -> dict[_Operation, bytes]:
    """Past the step budget the server refuses moves and still runs the rest, so nothing may wait on such a move."""
    chunk: dict[_Operation, bytes] = {}
    at_risk: set[Hashable] = set()
    size = certain_steps = likely_steps = 0
    for operation in pending[:most]:
        body, (certain, likely) = operation.encode(), operation.steps()
        size, certain_steps, likely_steps = size + len(body) + 1, certain_steps + certain, likely_steps + likely
        waits = not likely and operation.depends_on(at_risk)
        if chunk and (size > MAX_BODY_BYTES or certain_steps > MAX_STEPS or waits):
            break
        if likely and likely_steps > MAX_STEPS:
            at_risk.add(operation.target)
        chunk[operation] = body
    return chunk


def _request(chunk: Mapping[_Operation, bytes], options: Mapping[str, bool]) -> Request:
    body = b'{"operations":[' + b",".join(chunk.values()) + b"]," + encode(options)[1:]
    repeat = Repeat.FREELY if all(operation.name in READERS for operation in chunk) else Repeat.WITH_KEY
    return Request("POST", "/v1/batch", body, {"content-type": "application/json"}, repeat)


def _settle(chunk: list[_Operation], results: list[Json]) -> list[_Operation]:
    """Keeps the results, and returns the operations that a new request's budget would let run, in their order."""
    again: list[_Operation] = []
    overtaken: set[Hashable] = set()
    session_was_used = False
    for operation, result in zip(reversed(chunk), reversed(results), strict=True):
        refused = not result["ok"] and result["error"]["code"] in OVER_BUDGET
        if refused and operation is not chunk[0] and not session_was_used and operation.target not in overtaken:
            again.append(operation)
            continue
        operation.result = {**result, "index": operation.index}
        if not refused:
            overtaken.add(operation.target)
            session_was_used |= operation.id_field == "session"
    return again[::-1]


def send_batch(operations: Iterable[Mapping[str, Json]], atomic: bool, **options: bool) -> Plan[Json]:
    everything = _read(operations)
    if atomic:
        whole = {operation: operation.encode() for operation in everything}
        try:
            return (yield _request(whole, {"atomic": True, **options})).json()
        except BatchTooLarge as error:
            error.add_note("An atomic batch is one request, so it is never split.")
            raise

    pending, most, summaries = everything, MAX_OPERATIONS, list[Json]()
    while pending:
        chunk = _next_chunk(pending, most)
        try:
            reply = (yield _request(chunk, options)).json()
        except SimulateError as error:
            if isinstance(error, BatchTooLarge) and len(chunk) > 1:
                most = len(chunk) // 2
                continue
            if not summaries:
                raise
            raise BatchInterrupted([operation.result for operation in everything]) from error
        summaries.append(reply["summary"])
        pending = _settle(list(chunk), reply["results"]) + pending[len(chunk) :]
    return _joined([operation.result for operation in everything], summaries)


def _joined(results: list[Json], summaries: list[Json]) -> Json:
    succeeded = sum(result["ok"] for result in results)
    summary = {"operations": len(results), "succeeded": succeeded, "failed": len(results) - succeeded}
    totals = {field: sum(part[field] for part in summaries) for field in ("steps", "elapsed_ms")}
    return {"results": results, "summary": {**summary, "committed": True, **totals}}


def raise_first_failure(reply: Json) -> None:
    for result in reply["results"]:
        if not result["ok"]:
            error = ApiError.from_json(result)
            error.reply = reply
            error.add_note(f"In operation {result['index']} ({result['op']}). All the results are in `reply`.")
            raise error
