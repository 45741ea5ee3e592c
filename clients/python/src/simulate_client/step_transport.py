"""The connection of a `VectorEnv`, where a general HTTP library would cost as much as the games.

Between steps, the arrays push such a library's code out of the processor's cache, and it then takes over a
millisecond a request. Steps therefore go over one kept socket, and their replies through the parser llhttp.
"""

import socket
import ssl
from urllib.parse import urlsplit

import httptools

from .errors import SimulateError
from .plans import Repeat, Response
from .retries import Attempts
from .transport import CONNECT_TIMEOUT_SECONDS, Transport

READ_BYTES = 4 << 20


class _Reply:
    """What the parser has found so far."""

    def __init__(self) -> None:
        self.headers: dict[str, str] = {}
        self.chunks: list[bytes] = []
        self.complete = False

    def on_header(self, name: bytes, value: bytes) -> None:
        self.headers[name.decode("latin-1").lower()] = value.decode("latin-1")

    def on_body(self, chunk: bytes) -> None:
        self.chunks.append(chunk)

    def on_message_complete(self) -> None:
        self.complete = True


class StepTransport(Transport):
    """For one thread. Only posts that may be repeated freely take the short way, so any fault just costs a retry."""

    def _open(self, timeout: float) -> None:
        super()._open(timeout)
        self._timeout, self._address = timeout, urlsplit(self.url)
        self._socket: socket.socket | None = None
        self._buffer = memoryview(bytearray(READ_BYTES))

    def _try(self, attempts: Attempts) -> Response | SimulateError:
        request = attempts.request
        if request.method != "POST" or request.repeat is not Repeat.FREELY:
            return super()._try(attempts)
        headers = {"host": self._address.netloc, **self._headers, **attempts.headers}
        lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        head = f"POST {self._address.path}{request.path} HTTP/1.1\r\n{lines}content-length: {len(request.body)}\r\n\r\n"
        # It is put back only after a whole reply, so that an interrupted step leaves nothing for the next to read.
        connection, self._socket = self._socket, None
        try:
            connection = connection or self._connect()
            response = self._exchange(connection, head.encode("latin-1") + request.body)
            if response.headers.get("connection", "").lower() != "close":
                connection, self._socket = None, connection
            return response
        except (OSError, httptools.HttpParserError) as error:
            return self._failure(error, was_sent=connection is not None)
        finally:
            if connection:
                connection.close()

    def _connect(self) -> socket.socket:
        host, is_secure = self._address.hostname, self._address.scheme == "https"
        port = self._address.port or (443 if is_secure else 80)
        connection = socket.create_connection((host, port), min(self._timeout, CONNECT_TIMEOUT_SECONDS))
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        connection.settimeout(self._timeout)
        return ssl.create_default_context().wrap_socket(connection, server_hostname=host) if is_secure else connection

    def _exchange(self, connection: socket.socket, message: bytes) -> Response:
        connection.sendall(message)
        reply = _Reply()
        parser = httptools.HttpResponseParser(reply)
        while not reply.complete:
            if not (size := connection.recv_into(self._buffer)):
                raise ConnectionResetError("the connection was closed")
            parser.feed_data(self._buffer[:size])
        return Response(parser.get_status_code(), reply.headers, b"".join(reply.chunks))

    def close(self) -> None:
        if self._socket:
            self._socket.close()
        super().close()
