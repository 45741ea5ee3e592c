"""An OTLP receiver, and a reader of `--metrics-listen`."""

import gzip
import re
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

from opentelemetry.proto.collector.metrics.v1.metrics_service_pb2 import ExportMetricsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from .api import Api
from .process import Process


@dataclass(frozen=True)
class Span:
    service: str
    name: str
    trace_id: str
    span_id: str
    parent_id: str


def _service(resource: Any) -> str:
    return str(next(pair.value.string_value for pair in resource.attributes if pair.key == "service.name"))


class Collector(ThreadingHTTPServer):
    """Keeps every export's path and body."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.exports: list[tuple[str, bytes]] = []
        self.url = f"http://127.0.0.1:{self.server_port}"

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def bodies(self, signal: str) -> list[bytes]:
        return [body for path, body in self.exports if path == f"/v1/{signal}"]

    def spans(self) -> list[Span]:
        return [
            Span(
                _service(group.resource), span.name, span.trace_id.hex(), span.span_id.hex(), span.parent_span_id.hex()
            )
            for body in self.bodies("traces")
            for group in ExportTraceServiceRequest.FromString(body).resource_spans
            for scope in group.scope_spans
            for span in scope.spans
        ]

    def metrics(self) -> set[tuple[str, str]]:
        """Each metric's service and name."""
        return {
            (_service(group.resource), metric.name)
            for body in self.bodies("metrics")
            for group in ExportMetricsServiceRequest.FromString(body).resource_metrics
            for scope in group.scope_metrics
            for metric in scope.metrics
        }


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    server: Collector

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["content-length"]))
        self.server.exports.append((self.path, gzip.decompress(body) if self.headers["content-encoding"] else body))
        self.send_response(200)
        self.send_header("content-length", "0")
        self.end_headers()

    def log_message(self, *_: Any) -> None:
        pass


def metrics_address(process: Process) -> str:
    return process.command[process.command.index("--metrics-listen") + 1]


def scrape(process: Process) -> str:
    return Api(f"http://{metrics_address(process)}").get("/metrics").text


def total(processes: list[Process], name: str, **labels: str) -> float:
    """The sum of a metric's series that have these labels."""
    series = re.findall(rf"^{name}(\{{.*\}})? (\S+)$", "".join(map(scrape, processes)), re.MULTILINE)
    return sum(float(value) for found, value in series if all(f'{k}="{v}"' in found for k, v in labels.items()))
