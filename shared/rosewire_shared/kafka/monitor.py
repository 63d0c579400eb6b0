"""A service's /metrics and /health."""

import socket
import threading
import time
from http import HTTPStatus
from http.server import ThreadingHTTPServer
from typing import Self

from prometheus_client import MetricsHandler

from rosewire_shared.kafka import metrics
from rosewire_shared.kafka.connection import KafkaSetupError
from rosewire_shared.settings.service import ServiceSettings


class Monitor:
    """Unhealthy until the first `beat`, and again when beats stop."""

    def __init__(self, settings: ServiceSettings) -> None:
        self._stall_s = settings.stall_timeout.total_seconds()
        self._last_beat: float | None = None
        host = settings.monitor_host
        try:
            self._server = _Server((host, settings.monitor_port), _Handler)
        except OSError as error:
            raise KafkaSetupError(
                f"cannot listen on {host}:{settings.monitor_port} ({error}); set service.monitor_port"
            ) from error
        self._server.monitor = self
        self.address = f"{socket.gethostname() if host == '0.0.0.0' else host}:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, name="monitor", daemon=True).start()

    def beat(self) -> None:
        self._last_beat = time.monotonic()
        metrics.LAST_PROGRESS.set_to_current_time()

    def complaint(self) -> str | None:
        if self._last_beat is None:
            return "starting"
        silent_s = time.monotonic() - self._last_beat
        return f"no progress for {silent_s:.0f} s" if silent_s > self._stall_s else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()


class _Server(ThreadingHTTPServer):
    monitor: Monitor


class _Handler(MetricsHandler):
    server: _Server
    timeout = 10

    def do_GET(self) -> None:  # noqa: N802
        path = self.path.partition("?")[0]
        if path == "/metrics":
            super().do_GET()
        elif path == "/health":
            complaint = self.server.monitor.complaint()
            self.send_response(HTTPStatus.SERVICE_UNAVAILABLE if complaint else HTTPStatus.OK)
            self.send_header("Content-Type", "text/plain")
            self.end_headers()
            self.wfile.write(f"{complaint or 'ok'}\n".encode())
        else:
            self.send_error(HTTPStatus.NOT_FOUND, "there are /health and /metrics")
