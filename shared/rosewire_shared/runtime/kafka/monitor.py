"""A service's /metrics, /health and /live."""

import socket
import threading
import time
from collections.abc import Callable
from http import HTTPStatus
from http.server import ThreadingHTTPServer
from typing import Self

from prometheus_client import MetricsHandler

from rosewire_shared.runtime.kafka import metrics
from rosewire_shared.runtime.kafka.connection import KafkaSetupError
from rosewire_shared.runtime.kafka.progress import now_ms
from rosewire_shared.settings.service import ServiceSettings


class Monitor:
    """Serves the probes. /health passes while beats keep coming, and /live unless a restart could help.

    `outage` says what is wrong with Kafka just now, if anything is.
    """

    def __init__(self, settings: ServiceSettings, outage: Callable[[], str | None] = lambda: None) -> None:
        self.started_ms = now_ms()
        self.has_beaten = False
        self._unhealthy_s = settings.unhealthy_after.total_seconds()
        self._stall_s = settings.stall_timeout.total_seconds()
        self._outage = outage
        self._beaten_at = self._excused_at = time.monotonic()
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

    def client_id(self, service: str) -> str:
        """Gives the name to join a group under. `status` reads the start and the address back from it."""
        return f"{service}-{self.started_ms}@{self.address}"

    def beat(self) -> None:
        self.has_beaten, self._beaten_at = True, time.monotonic()
        metrics.LAST_PROGRESS.set_to_current_time()

    def silence_s(self) -> float:
        """Gives the time since the last beat."""
        return time.monotonic() - self._beaten_at

    def complaint(self) -> str | None:
        if not self.has_beaten:
            return "starting"
        silent_s = self.silence_s()
        return f"no progress for {silent_s:.0f} s" if silent_s > self._unhealthy_s else None

    def reason_to_restart(self) -> str | None:
        """Says why the loop is stuck, if it is. Time spent waiting for Kafka does not count."""
        if self.silence_s() > self._unhealthy_s and self._outage():
            self._excused_at = time.monotonic()
            return None
        stuck_s = time.monotonic() - max(self._beaten_at, self._excused_at)
        return f"stuck for {stuck_s:.0f} s while Kafka answers" if stuck_s > self._stall_s else None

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
        elif path in ("/health", "/live"):
            monitor = self.server.monitor
            complaint = monitor.complaint() if path == "/health" else monitor.reason_to_restart()
            self.send_response(HTTPStatus.SERVICE_UNAVAILABLE if complaint else HTTPStatus.OK)
            self.send_header("Content-Type", "text/plain")
            self.end_headers()
            self.wfile.write(f"{complaint or 'ok'}\n".encode())
        else:
            self.send_error(HTTPStatus.NOT_FOUND, "there are /health, /live and /metrics")
