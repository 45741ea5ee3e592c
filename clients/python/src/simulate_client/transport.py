"""The only I/O in the package: connections that send requests and run plans."""

import asyncio
import os
import time
from collections.abc import Mapping
from typing import Any, Self

import httpx

from .errors import ConnectionFailed, SimulateError
from .plans import Plan, Request, Response, Result
from .retries import Attempts, unknown_outcome

DEFAULT_URL = "http://127.0.0.1:8080"
CONNECT_TIMEOUT_SECONDS = 5.0


class _Settings:
    def __init__(
        self,
        url: str | None = None,
        *,
        timeout: float = 60.0,
        retry_for: float = 30.0,
        headers: Mapping[str, str] | None = None,
    ) -> None:
        """
        Args:
            url: The server. By default `$SIMULATE_URL`, or else http://127.0.0.1:8080.
            timeout: Seconds of silence after which a reply counts as lost.
            retry_for: Seconds for which a request is sent again after its first failure.
            headers: Sent with every request.
        """
        url = (url or os.environ.get("SIMULATE_URL") or DEFAULT_URL).strip().rstrip("/").removesuffix("/v1")
        self.url = url if "://" in url else f"http://{url}"
        if not self.url.lower().startswith(("http://", "https://")):
            raise ValueError(f"the server's URL must begin with http:// or https://, not {url!r}")
        self.retry_for = retry_for
        self._open(headers=headers, timeout=httpx.Timeout(timeout, connect=CONNECT_TIMEOUT_SECONDS, pool=None))

    def _open(self, **options: Any) -> None:
        raise NotImplementedError

    def _failure(self, error: httpx.TransportError) -> SimulateError:
        cause = str(error) or type(error).__name__
        if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout):
            return ConnectionFailed(f"cannot reach {self.url} ({cause}): is the server running there?")
        return unknown_outcome(f"no reply from {self.url} ({cause})")


class Transport(_Settings):
    """Blocking connections to a server. Threads may share one."""

    def _open(self, **options: Any) -> None:
        self._http = httpx.Client(**options)

    def send(self, request: Request) -> Response:
        """A successful reply, after any retries. Bodies are bytes both ways, and are not looked into."""
        attempts = Attempts(request, self.retry_for)
        while not isinstance(verdict := attempts.judge(self._try(attempts)), Response):
            time.sleep(verdict)
        return verdict

    def _try(self, attempts: Attempts) -> Response | SimulateError:
        request = attempts.request
        try:
            reply = self._http.request(
                request.method, self.url + request.path, content=request.body, headers=attempts.headers
            )
        except httpx.TransportError as error:
            return self._failure(error)
        return Response(reply.status_code, reply.headers, reply.content)

    def run(self, plan: Plan[Result]) -> Result:
        try:
            request = next(plan)
            while True:
                try:
                    response = self.send(request)
                except SimulateError as error:
                    request = plan.throw(error)
                else:
                    request = plan.send(response)
        except StopIteration as done:
            result: Result = done.value
            return result
        finally:
            plan.close()

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncTransport(_Settings):
    """`Transport` for asyncio. Tasks of one event loop may share one."""

    def _open(self, **options: Any) -> None:
        self._http = httpx.AsyncClient(**options)

    async def send(self, request: Request) -> Response:
        attempts = Attempts(request, self.retry_for)
        while not isinstance(verdict := attempts.judge(await self._try(attempts)), Response):
            await asyncio.sleep(verdict)
        return verdict

    async def _try(self, attempts: Attempts) -> Response | SimulateError:
        request = attempts.request
        try:
            reply = await self._http.request(
                request.method, self.url + request.path, content=request.body, headers=attempts.headers
            )
        except httpx.TransportError as error:
            return self._failure(error)
        return Response(reply.status_code, reply.headers, reply.content)

    async def run(self, plan: Plan[Result]) -> Result:
        try:
            request = next(plan)
            while True:
                try:
                    response = await self.send(request)
                except SimulateError as error:
                    request = plan.throw(error)
                else:
                    request = plan.send(response)
        except StopIteration as done:
            result: Result = done.value
            return result
        finally:
            plan.close()

    async def close(self) -> None:
        await self._http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
