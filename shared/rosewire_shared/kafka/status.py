"""Each service's lag and health, from what Kafka knows of its group."""

import time
from dataclasses import dataclass
from typing import Any

from kafka import OffsetSpec, TopicPartition

from rosewire_shared.durations import milliseconds
from rosewire_shared.kafka.connection import KafkaSetupError
from rosewire_shared.kafka.member import progress_of
from rosewire_shared.kafka.retries import patiently
from rosewire_shared.kafka.topics import ALERTS, ALL_SERVICES, DEAD_LETTERS, GATEWAY, Service, full_name
from rosewire_shared.settings.root import Settings


@dataclass(frozen=True)
class ServiceStatus:
    service: str
    health: str  # ok, starting, stalled or down.
    lag: int  # Records not yet dealt with. For the gateway, by its slowest replica.
    replicas: list[str]  # The address of each one's /metrics and /health.


@dataclass(frozen=True)
class Status:
    services: list[ServiceStatus]
    dead_letters: int


def read_status(admin: Any, settings: Settings) -> Status:
    # A broker that has just started needs a moment before it knows of any group.
    return patiently(lambda: _read_status(admin, settings), patience_s=20)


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
    if not live:
        return ServiceStatus(
            service.name,
            "down",
            min((_lag(inputs, offsets) for _, offsets in groups), default=_lag(inputs, {})),
            [],
        )
    stale_ms = time.time() * 1000 - milliseconds(settings.service.stall_timeout)
    if any(group["group_state"] != "Stable" or inputs.keys() - offsets.keys() for group, offsets in live):
        health = "starting"
    elif any(progress_of(offset).time_ms < stale_ms for _, offsets in live for offset in offsets.values()):
        health = "stalled"
    else:
        health = "ok"
    replicas = [member["client_id"].partition("@")[2] for group, _ in live for member in group["members"]]
    return ServiceStatus(
        service.name, health, max(_lag(inputs, offsets) for _, offsets in live), sorted(replicas)
    )


def _lag(inputs: dict[Any, range], offsets: dict[Any, Any]) -> int:
    return sum(
        len(range(max(held.start, offsets[partition].offset if partition in offsets else 0), held.stop))
        for partition, held in inputs.items()
    )
