"""Judges what clients were told against what the matches hold in the end.

Every move carries a tag that no other move has, so a match's history says which requests reached it, and in what order.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import NamedTuple

Histories = Mapping[str, Sequence[int] | None]
"""Each match's tags in order, or `None` for a match that cannot be read."""

Edge = tuple[Hashable, Hashable]


class Step(NamedTuple):
    match: str
    tag: int | None
    """`None` for a read."""


@dataclass(eq=False)
class Request:
    number: int
    steps: list[Step]
    key: str | None = None
    sent_at: float = 0
    statuses: list[int | None] = field(default_factory=list)
    """One for each copy that was sent: `None` when no reply came."""
    lengths: list[int] | None = None
    """Once it is acknowledged, how many moves the reply said that each step left its match with."""
    answered_at: float = 0
    error: str | None = None
    """A reply that no fault excuses."""

    @property
    def tags(self) -> list[int]:
        return [step.tag for step in self.steps if step.tag is not None]

    @property
    def outcome(self) -> str:
        if self.lengths is not None:
            return "acknowledged"
        return "refused" if all(status == 503 for status in self.statuses) else "unknown"


class Violation(NamedTuple):
    kind: str
    detail: str


def check(requests: Sequence[Request], histories: Histories) -> list[Violation]:
    violations = [Violation("unreadable", match) for match, tags in histories.items() if tags is None]
    violations += [Violation("bad reply", f"request {it.number}: {it.error}") for it in requests if it.error]
    readable = {match: tags or [] for match, tags in histories.items()}
    violations += _check_counts(requests, readable)
    # An order means something only when each move is there once, where its reply said.
    return violations or list(_check_order(requests, readable))


def _check_counts(requests: Sequence[Request], histories: Mapping[str, Sequence[int]]) -> Iterator[Violation]:
    found = Counter(Step(match, tag) for match, tags in histories.items() for tag in tags)
    sent = {step for request in requests for step in request.steps}
    for step, count in found.items():
        if step not in sent:
            yield Violation("invented", str(step))
        elif count > 1:
            yield Violation("doubled", str(step))
    for request in requests:
        name = f"request {request.number}, statuses {request.statuses}, steps {request.steps}"
        applied = [step in found for step in request.steps if step.tag is not None]
        if any(applied) and not all(applied):
            yield Violation("half applied", name)
        if request.outcome == "refused" and any(applied):
            yield Violation("applied after 503", name)
        if request.lengths is None:
            continue
        if not all(applied):
            yield Violation("lost", name)
        elif not all(_fits(*pair, histories) for pair in zip(request.steps, request.lengths, strict=True)):
            yield Violation("misreported", name)


def _fits(step: Step, length: int, histories: Mapping[str, Sequence[int]]) -> bool:
    tags = histories[step.match]
    return length <= len(tags) and (step.tag is None or (length > 0 and tags[length - 1] == step.tag))


def _check_order(requests: Sequence[Request], histories: Mapping[str, Sequence[int]]) -> Iterator[Violation]:
    """There must be one order of whole requests that explains every history and reply, and respects the clock."""
    edges = list(_data_edges(requests, histories))
    if cycle := _cycle(edges):
        yield Violation("interleaved", f"requests {cycle}")
    elif cycle := _cycle([*edges, *_clock_edges(requests)]):
        yield Violation("stale", f"requests {cycle}")


def _data_edges(requests: Sequence[Request], histories: Mapping[str, Sequence[int]]) -> Iterator[Edge]:
    sender = {tag: request.number for request in requests for tag in request.tags}
    for tags in histories.values():
        yield from pairwise(sender[tag] for tag in tags)
    for request in requests:
        for step, length in zip(request.steps, request.lengths or [], strict=False):
            tags = histories[step.match]
            if length > 0:
                yield sender[tags[length - 1]], request.number
            if length < len(tags):
                yield request.number, sender[tags[length]]


def _clock_edges(requests: Sequence[Request]) -> Iterator[Edge]:
    """A request comes before every one that was sent after its reply. A chain of moments keeps the edges few."""
    moments = set()
    for request in requests:
        moments.add(sent := (request.sent_at,))
        yield sent, request.number
        if request.outcome == "acknowledged":
            moments.add(answered := (request.answered_at,))
            yield request.number, answered
    yield from pairwise(sorted(moments))


def _cycle(edges: Sequence[Edge]) -> list[int]:
    earlier: dict[Hashable, set[Hashable]] = defaultdict(set)
    for first, second in edges:
        if first != second:
            earlier[second].add(first)
    try:
        TopologicalSorter(earlier).prepare()
    except CycleError as error:
        return [node for node in error.args[1] if isinstance(node, int)]
    return []
