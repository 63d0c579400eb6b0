"""Runs one replica of one service, in this process. It imports that service's code and no other's."""

import logging
import os
import threading
from functools import partial
from pkgutil import resolve_name

from rosewire.engine.profiles import profile_for
from rosewire_shared.runtime.kafka.connection import KafkaAwayError, explained_errors, open_admin, outage
from rosewire_shared.runtime.kafka.monitor import Monitor
from rosewire_shared.runtime.kafka.runner import StageRunner
from rosewire_shared.runtime.kafka.topics import FEEDS, SERVICES, ensure_topics
from rosewire_shared.runtime.topology import MESSAGES
from rosewire_shared.settings.root import Settings

# Services that are no stage. Each is a function of the settings, the monitor and the event that stops it.
LOOPS = {
    "gateway": "rosewire_gateway.kafka_service:run_gateway",
    "alerts": "rosewire_alerts.service:run_alerts",
}
_RETRY_PAUSE_S = 1
_log = logging.getLogger(__name__)


def run_service(name: str, settings: Settings, stop: threading.Event) -> None:
    """Runs the service until `stop` is set. It waits for a Kafka that is away, and says so at every attempt."""
    with Monitor(settings.service, partial(outage, settings.kafka)) as monitor:
        _log.info(
            "starting",
            extra={"brokers": settings.kafka.brokers, "monitor": monitor.address, "pid": os.getpid()},
        )
        while not stop.is_set():
            try:
                with explained_errors(settings.kafka):
                    _run(name, settings, monitor, stop)
                break
            except KafkaAwayError as error:
                if monitor.has_beaten:
                    raise
                _log.error("cannot start yet; trying again", extra={"error": str(error)})
                stop.wait(_RETRY_PAUSE_S)
    _log.info("stopped")


def _run(name: str, settings: Settings, monitor: Monitor, stop: threading.Event) -> None:
    with open_admin(settings.kafka) as admin:
        ensure_topics(admin, settings)
    if name in LOOPS:
        resolve_name(LOOPS[name])(settings, monitor, stop)
        return
    from rosewire_shared.kernels.compiled import load_kernels

    service, new_stage = SERVICES[name], partial(profile_for(settings.detection).build, name)
    new_stage()  # This imports its kernels.
    load_kernels()
    if FEEDS in service.inputs:
        from rosewire_tokenizer.feeds.runner import FeedRunner

        FeedRunner(settings, monitor, new_stage).run(stop)
    else:
        StageRunner(settings, service, monitor, new_stage, MESSAGES[service.inputs[0]]).run(stop)
