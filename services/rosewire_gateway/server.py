"""The gateway's servers: their addresses and TLS, and gRPC's token check, health and reflection."""

import socket
import ssl
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Self, cast

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from rosewire_gateway.access import Access, listening_host
from rosewire_gateway.errors import SetupError
from rosewire_gateway.queries.store import Readable
from rosewire_gateway.servicer import MAX_PUBLISHERS, Publish, Servicer
from rosewire_gateway.web.server import Pulse, WebServer
from rosewire_shared.settings.gateway import GatewaySettings
from rosewire_shared.v1 import gateway_pb2, gateway_pb2_grpc

SERVICE_NAME = gateway_pb2.DESCRIPTOR.services_by_name["Gateway"].full_name
MAX_REQUEST_BYTES = 4 * 1024 * 1024
_QUERY_THREADS = 16
# Calls that may wait for a thread; more are refused at once.
_WAITING_CALLS = 256
_OPTIONS = (
    ("grpc.so_reuseport", 0),  # Or two servers on one port would each get some of the calls.
    ("grpc.max_receive_message_length", MAX_REQUEST_BYTES),
    ("grpc.keepalive_time_ms", 60_000),  # Frees the place of a watcher that has vanished.
    ("grpc.http2.min_ping_interval_without_data_ms", 10_000),  # Lets clients check on us in turn.
)


class GatewayServer:
    """Serves gRPC and the dashboard, at once and on threads of its own, until `stop`. Raises SetupError if it cannot.

    `publish` is given checked posts, from several threads at once. It returns once they are acknowledged, and
    raises if they are not. `pulse` gives the dashboard its strip of the services' state.
    """

    def __init__(
        self,
        store: Readable,
        settings: GatewaySettings,
        publish: Publish | None = None,
        pulse: Pulse | None = None,
    ) -> None:
        access, host = Access(settings), listening_host(settings)
        credentials, tls = _credentials(settings)
        threads = _QUERY_THREADS + MAX_PUBLISHERS + settings.max_watchers
        self._threads = ThreadPoolExecutor(threads, "gateway")
        self._server = grpc.server(
            self._threads,
            interceptors=[_TokenCheck(access)],
            options=_OPTIONS,
            maximum_concurrent_rpcs=threads + _WAITING_CALLS,
        )
        self._servicer = Servicer(store, settings.max_watchers, publish)
        self._health = health.HealthServicer()
        gateway_pb2_grpc.add_GatewayServicer_to_server(cast(Any, self._servicer), self._server)
        health_pb2_grpc.add_HealthServicer_to_server(self._health, self._server)
        reflection.enable_server_reflection(
            (SERVICE_NAME, health.SERVICE_NAME, reflection.SERVICE_NAME), self._server
        )
        # Loads the kernels and dictionaries now, rather than within the first search's deadline.
        with store.reading() as reading:
            for term in reading.store.analyse("warm 热身").tokens["term"].tolist():
                reading.store.thesaurus.alike(term)
        # Tried first with a plain socket, whose error names the cause.
        _listen(host, settings.port, "port").close()
        listener = _listen(host, settings.dashboard_port, "web_port")
        try:
            self.address = _bind(self._server, host, settings.port, credentials)
        except SetupError:
            listener.close()
            raise
        self.url = f"{'https' if tls else 'http'}://{_address(host, listener.getsockname()[1])}/"
        self._web = WebServer(store, access, listener, tls, pulse)
        self.set_serving(True)
        self._server.start()

    def set_serving(self, serving: bool) -> None:
        """Sets what health checks answer. Calls are served either way."""
        statuses = health_pb2.HealthCheckResponse
        for service in ("", SERVICE_NAME):
            self._health.set(service, statuses.SERVING if serving else statuses.NOT_SERVING)

    def stop(self, grace_s: float = 5) -> None:
        """Tells watchers to resume elsewhere, and gives other calls `grace_s` to finish. The store stays open."""
        self._health.enter_graceful_shutdown()
        self._servicer.stopping.set()
        stopped = self._server.stop(grace_s)
        self._web.stop()
        stopped.wait()
        self._threads.shutdown()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()


class _TokenCheck(grpc.ServerInterceptor):
    def __init__(self, access: Access) -> None:
        self._access = access

    def intercept_service(self, continuation: Callable[[Any], Any], handler_call_details: Any) -> Any:
        # Probes carry no token, and learn nothing of the data.
        is_probe = handler_call_details.method == f"/{health.SERVICE_NAME}/Check"
        if is_probe or self._access.allows(
            dict(handler_call_details.invocation_metadata).get("authorization", "")
        ):
            return continuation(handler_call_details)
        # As a streaming call, it is refused without waiting for a request.
        return grpc.stream_stream_rpc_method_handler(_refuse)


def _refuse(_: object, context: grpc.ServicerContext) -> None:
    context.abort(
        grpc.StatusCode.UNAUTHENTICATED, "send the gateway's token as `authorization: Bearer TOKEN`"
    )


def _credentials(
    settings: GatewaySettings,
) -> tuple[grpc.ServerCredentials, ssl.SSLContext] | tuple[None, None]:
    certificate, key = settings.tls_certificate, settings.tls_key
    if certificate is None and key is None:
        return None, None
    if certificate is None or key is None:
        raise SetupError("TLS needs both tls_certificate and tls_key")
    try:
        tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        tls.load_cert_chain(certificate, key, password="")
        return grpc.ssl_server_credentials([(key.read_bytes(), certificate.read_bytes())]), tls
    except OSError as error:
        raise SetupError(
            f"{certificate} and {key} are not a PEM certificate and its plain key: {error}"
        ) from error


def _address(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def _listen(host: str, port: int, setting: str) -> socket.socket:
    # As gRPC does, take IPv4 too on "::".
    both = host == "::" and socket.has_dualstack_ipv6()
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, dualstack_ipv6=both)
    except (OSError, OverflowError) as error:
        raise SetupError(
            f"cannot listen on {_address(host, port)}: {error}; choose another host or {setting}"
        ) from error


def _bind(server: grpc.Server, host: str, port: int, credentials: grpc.ServerCredentials | None) -> str:
    """Binds the server, and gives the address as HOST:PORT."""
    address = _address(host, port)
    try:
        bound = (
            server.add_secure_port(address, credentials) if credentials else server.add_insecure_port(address)
        )
    except RuntimeError as error:
        raise SetupError(f"cannot listen on {address}: {error}") from error
    return _address(host, bound)
