"""`rosewire up`: every service on this machine."""

import logging
import re
import shlex
import socket
import threading
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rosewire.commands.kafka_options import kafka_settings, on_stop_signals
from rosewire.commands.options import Config
from rosewire.errors import UserError
from rosewire.process import use_one_thread
from rosewire.stopping import abort

if TYPE_CHECKING:
    from rosewire_shared.settings.gateway import GatewaySettings
    from rosewire_shared.settings.root import Settings

_MAX_REPLICAS = 64
_log = logging.getLogger(__name__)


def up(
    kafka: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", help="Use this Kafka, and start none here.")
    ] = None,
    scale: Annotated[
        list[str] | None, typer.Option(metavar="SERVICE=N", help="Replicas, such as lda=2. May be repeated.")
    ] = None,
    tick: Annotated[
        str | None, typer.Option(metavar="LENGTH", help="How often results go out; 10s unless set.")
    ] = None,
    shards: Annotated[
        int | None, typer.Option(help="LDA shards: the most lda replicas that can share the work.")
    ] = None,
    data: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where the local Kafka and the gateway keep their data."),
    ] = None,
    broker_port: Annotated[int, typer.Option(min=1, max=65535, help="Of the local Kafka.")] = 9092,
    config: Config = None,
) -> None:
    """Run all services as local processes, with a local Apache Kafka unless you name one."""
    use_one_thread()
    from rosewire.cluster.broker import LocalBroker
    from rosewire.cluster.supervisor import Supervisor
    from rosewire.cluster.warm_up import warming_up
    from rosewire_alerts.service import check_alerts_can_run
    from rosewire_shared.runtime.kafka.connection import open_admin
    from rosewire_shared.runtime.kafka.logs import start_logging
    from rosewire_shared.runtime.kafka.topics import ALERTS, GATEWAY, ensure_topics
    from rosewire_shared.settings.root import CONFIG_VARIABLE, load_settings, variable_of

    counts = _parse_scale(scale or [])
    options: dict[str, dict[str, object]] = {
        "detection": {"tick": tick, "shards": shards},
        "service": {"data_dir": data},
    }
    stop, hurry = threading.Event(), threading.Event()
    with kafka_settings(config, kafka, **options) as asked, ExitStack() as running:
        broker = None
        if "brokers" not in asked.kafka.model_fields_set:
            broker = LocalBroker(asked.service.data_dir / "kafka", broker_port)
        options["kafka"] = {"brokers": broker.address if broker else kafka}
        if "log_format" not in asked.service.model_fields_set:
            options["service"]["log_format"] = "text"
        options["gateway"] = _page_options(asked.gateway, counts.get(GATEWAY.name, 1))
        settings = load_settings(config, options)
        if counts.setdefault(ALERTS.name, int(bool(settings.alerts.rules))):
            check_alerts_can_run(settings)
        running.enter_context(_claim(settings.service.data_dir))
        start_logging("up", settings.service)
        _note_spare_replicas(settings, counts)
        on_stop_signals(abort)
        _log.info(
            "preparing; the first time, kernels compile for a minute or so",
            extra={"data": str(settings.service.data_dir)},
        )
        with warming_up():
            if broker:
                running.enter_context(broker)
            with open_admin(settings.kafka) as admin:
                ensure_topics(admin, settings)
        on_stop_signals(lambda: (hurry if stop.is_set() else stop).set())
        variables = {
            variable_of(section, name): str(value)
            for section, fields in options.items()
            for name, value in fields.items()
            if value is not None
        }
        variables |= {CONFIG_VARIABLE: str(config)} if config else {}
        next_steps = _next_steps(settings, config)
        Supervisor(settings, variables, counts, broker).run(stop, hurry, lambda: typer.echo(next_steps))


def _page_options(gateway: "GatewaySettings", replicas: int) -> dict[str, object]:
    """Gives the settings that make the dashboard's address known before it starts, unless it is set or cannot be."""
    from rosewire.cluster.broker import free_port
    from rosewire_gateway.access import listening_host

    # Replicas count up from a port that is set, and the ports above a free one may be taken.
    port = gateway.dashboard_port or (free_port() if replicas == 1 else 0)
    if gateway.page_url or not replicas or not port:
        return {}
    host = listening_host(gateway)
    host = socket.gethostname() if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    return {
        "web_port": port,
        "page_url": f"{'https' if gateway.tls_certificate else 'http'}://{host}:{port}/",
    }


def _next_steps(settings: "Settings", config: Path | None) -> str:
    publish = ["rosewire", "publish", *(["--config", str(config.resolve())] if config else [])]
    if settings.kafka.brokers != type(settings.kafka).model_fields["brokers"].default:
        publish += ["--kafka", settings.kafka.brokers]
    page = f"The dashboard is at {settings.gateway.page_url}\n" if settings.gateway.page_url else ""
    return f"\n{page}To publish posts, in another terminal: {shlex.join(publish)} FILE"


def _claim(folder: Path) -> AbstractContextManager[object]:
    """Holds the data folder for this `up` alone. The system lets go of it however the process ends."""
    from filelock import FileLock, Timeout

    try:
        return FileLock(folder / "up.lock").acquire(blocking=False)
    except Timeout:
        raise UserError(
            f"another `rosewire up` is running on {folder}; stop it, or give this one its own --data"
        ) from None
    except OSError as error:
        raise UserError(f"cannot keep data in {folder}: {error.strerror}") from None


def _parse_scale(typed: list[str]) -> dict[str, int]:
    from rosewire_shared.runtime.kafka.topics import ALL_SERVICES

    counts = {}
    for entry in (entry for each in typed for entry in each.split(",")):
        match = re.fullmatch(r"\s*(\w+)\s*=\s*(\d{1,9})\s*", entry)
        if not match or match[1] not in ALL_SERVICES or int(match[2]) > _MAX_REPLICAS:
            raise UserError(
                f"--scale {entry!r}: write SERVICE=N, with N up to {_MAX_REPLICAS} "
                f"and SERVICE one of {', '.join(ALL_SERVICES)}"
            )
        counts[match[1]] = int(match[2])
    return counts


def _note_spare_replicas(settings: "Settings", counts: dict[str, int]) -> None:
    if counts.get("lda", 1) > settings.detection.shards:
        _log.warning(
            "lda has more replicas than shards, so some only stand by; --shards sets them, on new topics"
        )
