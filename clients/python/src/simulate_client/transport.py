"""The only I/O in the package: connections that send requests and run plans.

The blocking one uses urllib3, which reads a body in one piece. httpx takes five times the CPU for a megabyte frame.
"""

import asyncio
import os
import ssl
import time
from collections.abc import Mapping
from typing import Self

import httpx
import urllib3

from .errors import ConnectionFailed, SimulateError
from .plans import Plan, Request, Response, Result
from .retries import Attempts, unknown_outcome

DEFAULT_URL = "http://127.0.0.1:8080"
CONNECT_TIMEOUT_SECONDS = 5.0
KEPT_CONNECTIONS = 64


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
        parts = urllib3.util.parse_url(self.url)
        if parts.scheme not in ("http", "https") or not parts.host or parts.auth or parts.query:
            raise ValueError(f"the server's URL must be like {DEFAULT_URL}, with any credentials in `headers`")
        self.retry_for = retry_for
        self._headers = dict(headers or {})
        self._open(timeout)

    def _open(self, timeout: float) -> None:
        raise NotImplementedError

    def _failure(self, error: Exception, was_sent: bool) -> SimulateError:
        cause = str(error) or type(error).__name__
        if was_sent:
            return unknown_outcome(f"no reply from {self.url} ({cause})")
        return ConnectionFailed(f"cannot reach {self.url} ({cause}): is the server running there?")


class Transport(_Settings):
    """Blocking connections to a server. Threads may share one."""

    def _open(self, timeout: float) -> None:
        limits = urllib3.Timeout(connect=min(timeout, CONNECT_TIMEOUT_SECONDS), read=timeout)
        self._http = urllib3.PoolManager(maxsize=KEPT_CONNECTIONS, timeout=limits, retries=False)

    def send(self, request: Request) -> Response:
        """A successful reply, after any retries. Bodies are bytes both ways, and are not looked into."""
        attempts = Attempts(request, self.retry_for)
        while not isinstance(verdict := attempts.judge(self._try(attempts)), Response):
            time.sleep(verdict)
        return verdict

    def _try(self, attempts: Attempts) -> Response | SimulateError:
        request = attempts.request
        try:
            reply = self._http.urlopen(
                request.method,
                self.url + request.path,
                body=request.body or None,
                headers=self._headers | attempts.headers,
                redirect=False,
            )
        except urllib3.exceptions.HTTPError as error:
            # A refused connection is a `ConnectTimeoutError` too.
            unsent = isinstance(error, urllib3.exceptions.ConnectTimeoutError)
            distrusted = any(isinstance(cause, ssl.SSLCertVerificationError) for cause in error.args)
            return self._failure(error, was_sent=not (unsent or distrusted))
        return Response(reply.status, reply.headers, reply.data)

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
        self._http.clear()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncTransport(_Settings):
    """`Transport` for asyncio. Tasks of one event loop may share one."""

    def _open(self, timeout: float) -> None:
        # As the blocking one does, it connects directly and trusts the system's certificates.
        self._http = httpx.AsyncClient(
            headers=self._headers,
            timeout=httpx.Timeout(timeout, connect=min(timeout, CONNECT_TIMEOUT_SECONDS), pool=None),
            limits=httpx.Limits(max_connections=KEPT_CONNECTIONS, max_keepalive_connections=KEPT_CONNECTIONS),
            verify=ssl.create_default_context(),
            trust_env=False,
        )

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
            return self._failure(error, was_sent=not isinstance(error, httpx.ConnectError | httpx.ConnectTimeout))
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
