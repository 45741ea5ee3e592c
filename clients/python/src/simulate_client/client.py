"""The two clients, which have the same methods."""

from collections.abc import Sequence

from .calls import CatalogueCalls, MatchCalls, SessionCalls
from .evaluation import EvaluationCalls, Opponent, Policy
from .exports import ExportCalls
from .plans import Json
from .transport import AsyncTransport, Transport
from .vectors import VectorCalls


class _Calls(CatalogueCalls, MatchCalls, SessionCalls, EvaluationCalls, ExportCalls, VectorCalls):
    pass


class Client(_Calls, Transport):
    """A blocking client. Threads may share one."""


class AsyncClient(_Calls, AsyncTransport):
    """A client whose methods are awaited. Tasks of one event loop may share one."""


def evaluate(
    policy: Policy,
    game: str,
    opponent: Opponent | Sequence[Opponent] = "bot:random",
    matches: int = 100,
    *,
    url: str | None = None,
    **options: Json,
) -> Json:
    """`Client.evaluate` on a client of its own."""
    with Client(url) as client:
        return client.evaluate(policy, game, opponent, matches, **options)
