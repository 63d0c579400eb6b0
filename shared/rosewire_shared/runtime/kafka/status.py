"""Works out each service's lag and health, from what Kafka knows of its group."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any

from kafka import OffsetSpec, TopicPartition

from rosewire_shared.durations import MINUTE_MS, milliseconds
from rosewire_shared.runtime.kafka.connection import KafkaSetupError, open_admin
from rosewire_shared.runtime.kafka.progress import REFUSING_LEAD, now_ms, parse_note
from rosewire_shared.runtime.kafka.retries import patiently
from rosewire_shared.runtime.kafka.topics import (
    ALERTS,
    ALL_SERVICES,
    DEAD_LETTERS,
    GATEWAY,
    Service,
    full_name,
)
from rosewire_shared.settings.root import Settings
from rosewire_shared.v1.feeds_pb2 import Tally

# A service that has refused nothing for this long is ok again, even if it has had nothing else to read.
_REFUSING_FOR_MS = 15 * MINUTE_MS
_GRAVEST_FIRST = ("stalled", "starting", "refusing")


@dataclass(frozen=True)
class Trouble:
    """How often one kind of thing has gone wrong, and when and why it last did."""

    count: int
    time_ms: int
    reason: str


@dataclass(frozen=True)
class ServiceStatus:
    service: str
    health: str  # ok, refusing, starting, stalled or down.
    lag: int  # Records not yet dealt with. For the gateway, by its slowest replica.
    replicas: list[str]  # The address of each one's /metrics and /health.
    started_ms: list[int]  # When each one started.
    reason: str | None  # Why it is not ok.
    losses: Trouble | None  # Records that were gone when it needed them.
    refusals: Trouble | None  # Its dead letters.
    heard_ms: int | None  # When its most silent partition last reported or, if it is down, when any did.

    def is_running(self, replicas: int, since_ms: int) -> bool:
        """Says whether that many replicas have started since then and all are at work, if only refusing input."""
        started = sum(started_ms >= since_ms for started_ms in self.started_ms)
        return self.health in ("ok", "refusing") and started >= replicas


@dataclass(frozen=True)
class Status:
    services: list[ServiceStatus]
    dead_letters: int


def read_status(admin: Any, settings: Settings) -> Status:
    attempts = count()

    def attempt() -> Status:
        if next(attempts) == 0:
            return _read_status(admin, settings)
        # A client never forgets where it found a group, though the group may have moved.
        with open_admin(settings.kafka) as fresh:
            return _read_status(fresh, settings)

    # A broker that has just started needs a moment before it knows of any group.
    return patiently(attempt, patience_s=20)


def _read_status(admin: Any, settings: Settings) -> Status:
    kafka = settings.kafka
    gateways = [
        group["group_id"]
        for group in admin.list_groups()
        if group["group_id"].rpartition(".")[0] == full_name(kafka, GATEWAY.name)
    ]
    names = {
        name: gateways if service is GATEWAY else [full_name(kafka, name)]
        for name, service in ALL_SERVICES.items()
    }
    every = [group for groups in names.values() for group in groups]
    described = admin.describe_groups(every)
    # Offsets before bounds, so that a lag of 0 means that all outputs were written before this call ended.
    committed = admin.list_group_offsets(every)
    bounds = _bounds(admin, settings)
    services = [
        _summary(
            settings, ALL_SERVICES[name], [(described[group], committed[group]) for group in groups], bounds
        )
        for name, groups in names.items()
        if name != ALERTS.name or settings.alerts.rules or described[groups[0]]["members"]
    ]
    return Status(services, len(bounds[TopicPartition(full_name(kafka, DEAD_LETTERS), 0)]))


def _bounds(admin: Any, settings: Settings) -> dict[Any, range]:
    names = {DEAD_LETTERS, *(name for service in ALL_SERVICES.values() for name in service.inputs)}
    partitions = []
    for topic in admin.describe_topics([full_name(settings.kafka, name) for name in sorted(names)]):
        if not topic["partitions"]:
            raise KafkaSetupError(f"there is no topic {topic['name']}; `rosewire up` or `run` creates it")
        partitions += [TopicPartition(topic["name"], number) for number in range(len(topic["partitions"]))]
    starts, ends = (
        admin.list_partition_offsets(dict.fromkeys(partitions, spec))
        for spec in (OffsetSpec.EARLIEST, OffsetSpec.LATEST)
    )
    return {partition: range(starts[partition].offset, ends[partition].offset) for partition in partitions}


def _summary(
    settings: Settings, service: Service, groups: list[tuple[Any, Any]], bounds: dict[Any, range]
) -> ServiceStatus:
    topics = {full_name(settings.kafka, name) for name in service.inputs}
    inputs = {partition: held for partition, held in bounds.items() if partition.topic in topics}
    live = [(group, offsets) for group, offsets in groups if group["members"]]
    # Each gateway replica is a group of its own. Those of earlier runs count only if none is running.
    counted = [offsets for _, offsets in live or groups]
    lags = [_lag(inputs, offsets) for offsets in counted or [{}]]
    notes = [[parse_note(offset.metadata) for offset in offsets.values()] for offsets in counted]
    faults = (fault for group, offsets in live for fault in _faults(settings, group, offsets, inputs))
    health, reason = min(faults, key=lambda fault: _GRAVEST_FIRST.index(fault[0]), default=("ok", None))
    replicas = sorted(_replica(member) for group, _ in live for member in group["members"])
    reports_ms = [note.time_ms for each in notes for note in each if note.time_ms]
    return ServiceStatus(
        service.name,
        health if live else "down",
        max(lags) if live else min(lags),
        [address for address, _ in replicas],
        [started_ms for _, started_ms in replicas],
        reason if live else "no replica is running",
        _worst([note.losses for note in each] for each in notes),
        _worst([note.refusals for note in each] for each in notes),
        (min if live else max)(reports_ms, default=None),
    )


def _faults(
    settings: Settings, group: Any, offsets: dict[Any, Any], inputs: Iterable[Any]
) -> Iterator[tuple[str, str]]:
    """Yields each fault of a running group, as a word for its health and a reason."""
    if group["group_state"] != "Stable":
        yield "starting", "its replicas are sharing out the partitions"
        return
    running = {_replica(member)[1] for member in group["members"]}
    for partition in inputs:
        place = f"{partition.topic}/{partition.partition}"
        note = parse_note(offsets[partition].metadata) if partition in offsets else None
        if note is None or note.started_ms not in running:
            yield "starting", f"the new owner of {place} has not reported yet"
        elif (silent_ms := now_ms() - note.time_ms) > milliseconds(settings.service.unhealthy_after):
            yield "stalled", f"the owner of {place} has not reported for {silent_ms // 1000:,} s"
        elif note.refusal_lead >= REFUSING_LEAD and now_ms() - note.refusals.time_ms < _REFUSING_FOR_MS:
            yield "refusing", f"most of what it last read from {place} was refused: {note.refusals.reason}"


def _replica(member: Any) -> tuple[str, int]:
    """Gives the address of a group's member, and when it started."""
    name, _, address = member["client_id"].partition("@")
    started = re.search(r"-(\d{1,18})$", name)
    return address, int(started[1]) if started else 0


def _worst(groups: Iterable[list[Tally]]) -> Trouble | None:
    """Sums each group's tallies over its partitions, and gives the greatest sum."""
    tallies = max(groups, key=lambda each: sum(tally.count for tally in each), default=[])
    if not (total := sum(tally.count for tally in tallies)):
        return None
    latest = max(tallies, key=lambda tally: tally.time_ms)
    return Trouble(total, latest.time_ms, latest.reason)


def _lag(inputs: dict[Any, range], offsets: dict[Any, Any]) -> int:
    return sum(
        len(range(max(held.start, offsets[partition].offset if partition in offsets else 0), held.stop))
        for partition, held in inputs.items()
    )
