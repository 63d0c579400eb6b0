"""Sends everything that a service writes, and waits for Kafka to acknowledge it."""

import logging
import math
from contextlib import suppress
from typing import Any

from kafka.errors import KafkaTimeoutError
from kafka.partitioner.default import murmur2

from rosewire_shared.runtime.kafka import metrics
from rosewire_shared.runtime.kafka.connection import MAX_PUBLIC_RECORD_BYTES, new_producer
from rosewire_shared.runtime.kafka.records import CHUNK_BYTES, DeadLetter, Headers, encode, pieces
from rosewire_shared.runtime.kafka.retries import patiently
from rosewire_shared.runtime.kafka.topics import CHUNKS, DEAD_LETTERS, DELETES, full_name
from rosewire_shared.runtime.stage import Channel, Output
from rosewire_shared.runtime.topology import PUBLIC_MESSAGES
from rosewire_shared.settings.kafka import KafkaSettings
from rosewire_shared.v1.feeds_pb2 import ChunkList

Outgoing = Output | DeadLetter

# Past this much unacknowledged, a service waits, so a slow broker costs time and not memory.
_MAX_PENDING_BYTES = 16 * 1024 * 1024
_MAX_PENDING_RECORDS = 10_000
_MAX_PUBLIC_VALUE_BYTES = MAX_PUBLIC_RECORD_BYTES - 128 * 1024  # Headers need room too.
_log = logging.getLogger(__name__)


class Outbox:
    def __init__(self, kafka: KafkaSettings, service: str) -> None:
        self._kafka = kafka
        self._service = service
        # Giving up on one record and delivering the next would leave a gap that no replay fills.
        self._producer = new_producer(kafka, delivery_timeout_ms=math.inf)
        self._pending: list[Any] = []
        self._pending_bytes = 0
        self._refused: list[str] = []
        self._partition_counts: dict[str, int] = {}

    def send(self, outgoing: Outgoing) -> str | None:
        """Queues an output or a dead letter. Gives the reason if it went out as a dead letter."""
        match outgoing:
            case Output(channel, key, message, route) if channel in PUBLIC_MESSAGES:
                value, headers = encode(message, self._kafka.output_format == "json")
                return self._send_public(
                    channel, key.encode(), value, headers, self._partition(channel, route)
                )
            case Output(Channel.DELETES, key, message):
                self.write(DELETES, key.encode(), *encode(message))
            case Output(channel, key, message):
                partition = int(key) if channel == Channel.TERMS else None
                self._send_internal(channel, key.encode(), *encode(message), partition)
            case DeadLetter(record, reason, part):
                value, headers = (record.value or b"", record.headers) if part is None else encode(part)
                origin = f"{record.topic}/{record.partition}/{record.offset}"
                self._bury(record.key, value, headers, origin, reason)
                return reason
        return None

    def write(
        self, name: str, key: bytes | None, value: bytes, headers: Headers, partition: int | None = None
    ) -> Any:
        """Queues one record, and gives its future. `flush` waits for it in any case."""
        if self._pending_bytes > _MAX_PENDING_BYTES or len(self._pending) > _MAX_PENDING_RECORDS:
            self.flush()
        # The first record for a topic needs an answer from Kafka before it can even be queued.
        future = patiently(
            lambda: self._producer.send(full_name(self._kafka, name), value, key, headers, partition)
        )
        if future.failed():
            raise future.exception
        self._pending.append(future)
        self._pending_bytes += len(value)
        metrics.RECORDS_WRITTEN.labels(name).inc()
        return future

    def flush(self) -> None:
        """Waits until all is acknowledged, however long Kafka is away. Raises if anything was refused."""
        if self._pending:
            self._producer.flush()
        for future in self._pending:
            future.get()
        self._pending, self._pending_bytes = [], 0
        if self._refused:
            _log.warning("dead letters", extra={"count": len(self._refused), "first": self._refused[0]})
            self._refused = []

    def close(self) -> None:
        """Closes without waiting. What was not flushed was not committed either."""
        with suppress(KafkaTimeoutError):
            self._producer.close(timeout=0)

    def _partition(self, name: str, route: str) -> int | None:
        """Gives the partition that a record with `route` as its key would go to, or None to go by its own key."""
        if not route:
            return None
        if name not in self._partition_counts:
            topic = full_name(self._kafka, name)
            self._partition_counts[name] = len(patiently(lambda: self._producer.partitions_for(topic)))
        partition: int = (murmur2(route.encode()) & 0x7FFFFFFF) % self._partition_counts[name]
        return partition

    def _send_public(
        self, name: str, key: bytes, value: bytes, headers: Headers, partition: int | None
    ) -> str | None:
        if len(value) <= _MAX_PUBLIC_VALUE_BYTES:
            self.write(name, key, value, headers, partition)
            return None
        reason = f"it has {len(value):,} bytes, too many for a record; these are the first"
        self._bury(key, value, headers, full_name(self._kafka, name), reason)
        return reason

    def _send_internal(
        self, name: str, key: bytes, value: bytes, headers: Headers, partition: int | None
    ) -> None:
        if len(value) > CHUNK_BYTES:
            # The pieces are safe before their list is written, so a reader never meets half a message.
            sent = [
                self.write(CHUNKS, key, value[start : start + CHUNK_BYTES], []) for start in pieces(value)
            ]
            self.flush()
            places = [future.get() for future in sent]
            listing = ChunkList(partition=places[0].partition, offsets=[place.offset for place in places])
            value, headers = encode(listing)
        self.write(name, key, value, headers, partition)

    def _bury(self, key: bytes | None, value: bytes, headers: Headers, origin: str, reason: str) -> None:
        notes = {"rosewire-origin": origin, "rosewire-reason": reason, "rosewire-service": self._service}
        kept = [(name, text or b"") for name, text in headers if name not in notes]
        if len(key or b"") + sum(len(name) + len(text) for name, text in kept) > 32 * 1024:
            key, kept = None, []  # Or the dead letter itself could be refused, again and again.
        added = [(name, note.encode(errors="replace")) for name, note in notes.items()]
        self.write(DEAD_LETTERS, key, value[:_MAX_PUBLIC_VALUE_BYTES], kept + added)
        metrics.DEAD_LETTERS.inc()
        self._refused.append(f"{origin}: {reason}")
