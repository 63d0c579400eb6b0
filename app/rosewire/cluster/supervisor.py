"""Runs the services as local processes, restarts any that die, and stops them in the order of the flow."""

import logging
import os
import sys
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from kafka.errors import KafkaError

from rosewire.cluster.broker import LocalBroker
from rosewire.cluster.child import Child
from rosewire.errors import UserError
from rosewire_shared.runtime.kafka.connection import KafkaSetupError, open_admin
from rosewire_shared.runtime.kafka.progress import now_ms
from rosewire_shared.runtime.kafka.status import ServiceStatus, read_status
from rosewire_shared.runtime.kafka.topics import ALL_SERVICES, FEEDS, GATEWAY
from rosewire_shared.settings.root import Settings, variable_of

# All services together get this long to work off their backlog. The rest waits in Kafka for the next start.
_DRAIN_S = 20
_EXIT_S = 60
_HURRIED_EXIT_S = 3
_RESTART_PAUSE_S = 5
_log = logging.getLogger(__name__)


@dataclass
class _Replica:
    service: str
    environment: dict[str, str]
    process: Child = field(init=False)
    started_at: float = field(init=False)

    def start(self) -> None:
        self.started_at = time.monotonic()
        self.process = Child(
            [sys.executable, "-P", "-m", "rosewire", "run", self.service], env=self.environment
        )

    def wait_or_kill(self, hurry: threading.Event) -> None:
        """Waits for the replica to stop, and kills it in the end. Without Kafka it would wait for ever to save."""
        asked_at = time.monotonic()
        while self.process.poll() is None:
            if time.monotonic() - asked_at > (_HURRIED_EXIT_S if hurry.is_set() else _EXIT_S):
                _log.error(f"{self.service} did not stop; killing it, which loses nothing")
                self.process.kill()
            time.sleep(0.05)


class Supervisor:
    """Starts and watches the replicas. `variables` give them the settings that the environment lacks."""

    def __init__(
        self,
        settings: Settings,
        variables: Mapping[str, str],
        scale: Mapping[str, int],
        broker: LocalBroker | None,
    ) -> None:
        self._settings = settings
        self._broker = broker
        self._counts = {name: scale.get(name, 1) for name in ALL_SERVICES}
        self._replicas: list[_Replica] = []
        self._environment = {**os.environ, **variables}

    def run(self, stop: threading.Event, hurry: threading.Event, when_up: Callable[[], None]) -> None:
        """Keeps the services running until `stop` is set. `hurry` cuts the draining short."""
        is_up, started_ms = False, now_ms()
        try:
            self._start()
            while not stop.wait(0.5):
                self._revive(is_up)
                if not is_up and (is_up := self._is_up(started_ms)):
                    _log.info(
                        "all services are up; Ctrl-C stops them",
                        extra={"brokers": self._settings.kafka.brokers},
                    )
                    when_up()
        finally:
            self._stop(time.monotonic() + (_DRAIN_S if is_up else 0), hurry)

    def _start(self) -> None:
        for name, count in self._counts.items():
            for number in range(count):
                replica = _Replica(name, self._environment | self._ports(name, number))
                replica.start()
                self._replicas.append(replica)

    def _ports(self, name: str, number: int) -> dict[str, str]:
        """Gives the variables for a replica's ports. Replicas count up from any port that is set."""
        steps = {("service", "monitor_port"): len(self._replicas)}
        if name == GATEWAY.name:
            steps |= {("gateway", "port"): number, ("gateway", "web_port"): number}
        return {
            variable_of(section, setting): str(port + step)
            for (section, setting), step in steps.items()
            if (port := getattr(getattr(self._settings, section), setting))
        }

    def _revive(self, was_up: bool) -> None:
        if self._broker and self._broker.process.poll() is not None:
            _log.error("the local Kafka exited; restarting it")
            self._broker.start()
        for replica in self._replicas:
            if replica.process.poll() is None:
                continue
            if not was_up:
                raise UserError(f"{replica.service} could not start; its own message is above")
            if time.monotonic() - replica.started_at > _RESTART_PAUSE_S:
                _log.error(
                    f"{replica.service} exited; restarting it", extra={"code": replica.process.returncode}
                )
                replica.start()

    def _statuses(self) -> dict[str, ServiceStatus]:
        """Gives each service's status, or nothing if Kafka cannot say."""
        try:
            with open_admin(self._settings.kafka) as admin:
                return {each.service: each for each in read_status(admin, self._settings).services}
        except (KafkaError, KafkaSetupError):
            return {}

    def _is_up(self, started_ms: int) -> bool:
        """Says whether all replicas are at work. Those of a killed run linger in their groups, and do not count."""
        statuses = self._statuses()
        return bool(statuses) and all(
            statuses[name].is_running(count, started_ms) for name, count in self._counts.items() if count
        )

    def _stop(self, deadline: float, hurry: threading.Event) -> None:
        _log.info("stopping; Ctrl-C again to leave the backlog in Kafka")
        for name in ALL_SERVICES:
            replicas = [replica for replica in self._replicas if replica.service == name]
            # The tokenizer stops at once, as its input may never end.
            while replicas and FEEDS not in ALL_SERVICES[name].inputs and time.monotonic() < deadline:
                status = self._statuses().get(name)
                if status is None or status.lag == 0 or hurry.wait(0.2):
                    break
            for replica in replicas:
                replica.process.terminate()
            for replica in replicas:
                replica.wait_or_kill(hurry)
