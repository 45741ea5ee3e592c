"""Calls without I/O, so that each is written once for blocking and for async code.

A plan is a generator. It yields a `Request` and is sent its `Response`, or has the request's error raised in it:

    class Games:
        @operation
        def games(self) -> Plan[Json]:
            return (yield Request("GET", "/v1/games")).json()

    class Sync(Games, Transport): ...        # Sync(url).games()
    class Async(Games, AsyncTransport): ...  # await Async(url).games()
"""

import enum
import functools
import json
from collections.abc import Callable, Coroutine, Generator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Concatenate, Generic, ParamSpec, TypeAlias, TypeVar, overload
from urllib.parse import quote, urlencode

if TYPE_CHECKING:
    from .transport import AsyncTransport, Transport

Json: TypeAlias = Any
Result = TypeVar("Result")
Arguments = ParamSpec("Arguments")


class Repeat(enum.Enum):
    """What makes it safe to send a request again when its reply is lost."""

    WITH_KEY = enum.auto()
    """A `POST` carries an `Idempotency-Key`, so the server keeps its reply and runs it once."""
    FREELY = enum.auto()
    """It changes nothing, or carries a guard of its own such as `expect_step`. The server keeps no reply."""
    NEVER = enum.auto()
    """Nothing does. It is sent again only when it certainly was not applied."""


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    body: bytes = b""
    headers: Mapping[str, str] = field(default_factory=dict)
    repeat: Repeat = Repeat.WITH_KEY


@dataclass(frozen=True)
class Response:
    status: int
    headers: Mapping[str, str]
    body: bytes

    def json(self) -> Json:
        return json.loads(self.body)


Plan: TypeAlias = Generator[Request, Response, Result]


def encode(value: Json) -> bytes:
    return json.dumps(value, separators=(",", ":"), default=_plain).encode()


def _plain(value: Any) -> Json:
    """Policies return NumPy's numbers and arrays as often as Python's."""
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"a {type(value).__name__} cannot be sent as JSON")


def given(**fields: Json) -> dict[str, Json]:
    return {name: value for name, value in fields.items() if value is not None}


def path(*segments: str, **query: Json) -> str:
    """`path("v1", "matches", match_id, history=True)`. An id stays one segment, whatever it holds."""
    pairs = {name: str(value).lower() if isinstance(value, bool) else value for name, value in given(**query).items()}
    escaped = (quote(segment, safe="").replace(".", "%2E") for segment in segments)
    return "/" + "/".join(escaped) + ("?" + urlencode(pairs) if pairs else "")


def post(target: str, body: Json, repeat: Repeat = Repeat.WITH_KEY) -> Request:
    return Request("POST", target, encode(body), {"content-type": "application/json"}, repeat)


def fetch(request: Request) -> Plan[Json]:
    """The plan of one request with a JSON reply."""
    return (yield request).json()


class operation(Generic[Arguments, Result]):
    """Turns a method that returns a plan into one that runs it: blocking on a `Transport`, else awaitable."""

    def __init__(self, plan: Callable[Concatenate[Any, Arguments], Plan[Result]]) -> None:
        self.plan = plan

    @overload
    def __get__(self, transport: "Transport", owner: type) -> Callable[Arguments, Result]: ...
    @overload
    def __get__(self, transport: "AsyncTransport", owner: type) -> Callable[Arguments, Coroutine[Any, Any, Result]]: ...
    @overload
    def __get__(self, transport: None, owner: type) -> Callable[Concatenate[Any, Arguments], Plan[Result]]: ...
    def __get__(self, transport: Any, owner: type) -> Any:
        if transport is None:
            return self.plan
        plan = self.plan.__get__(transport)
        return functools.wraps(plan)(lambda *arguments, **options: transport.run(plan(*arguments, **options)))
