"""Reading a stretch of one partition, outside any group."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from kafka import TopicPartition

from rosewire_shared.kafka.connection import new_consumer
from rosewire_shared.kafka.records import TYPE_HEADER, Kind, Record, decode, header, parse, type_name
from rosewire_shared.kafka.retries import patiently, poll_records
from rosewire_shared.kafka.topics import CHUNKS, full_name, partitions_of
from rosewire_shared.records.options import BadRecordError
from rosewire_shared.settings.kafka import KafkaSettings
from rosewire_shared.v1.feeds_pb2 import ChunkList


class LogReader:
    def __init__(self, kafka: KafkaSettings) -> None:
        self._kafka = kafka

    @cached_property
    def _consumer(self) -> Any:
        # The read ahead past a stretch's end must not hold up the next stretch for long.
        return patiently(lambda: new_consumer(self._kafka, fetch_max_wait_ms=20))

    def partitions(self, name: str) -> list[int]:
        return [
            each.partition for each in patiently(lambda: partitions_of(self._consumer, self._kafka, name))
        ]

    def bounds(self, name: str, number: int) -> range:
        """The offsets that the partition holds now."""
        partition = TopicPartition(full_name(self._kafka, name), number)
        start = patiently(lambda: self._consumer.beginning_offsets([partition]))
        end = patiently(lambda: self._consumer.end_offsets([partition]))
        return range(start[partition], end[partition])

    def read(self, name: str, number: int, offsets: range) -> Iterator[Record]:
        """Whatever is still there of these offsets, the last of which must have been written."""
        partition = TopicPartition(full_name(self._kafka, name), number)
        self._consumer.assign([partition])
        self._consumer.seek(partition, offsets.start)
        position = offsets.start
        while position < offsets.stop:
            records = poll_records(self._consumer, 1000).get(partition, [])
            yield from (record for record in records if record.offset in offsets)
            position = records[-1].offset + 1 if records else max(position, self.bounds(name, number).start)

    def message(self, record: Record, kind: type[Kind]) -> Kind:
        """Like `decode`, and also for a record that only lists its chunks."""
        if header(record, TYPE_HEADER) != type_name(ChunkList):
            return decode(record, kind)
        listing = decode(record, ChunkList)
        wanted = set(listing.offsets)
        if not wanted or max(wanted) not in self.bounds(CHUNKS, listing.partition):
            raise BadRecordError("its chunks are not there")
        stretch = self.read(CHUNKS, listing.partition, range(min(wanted), max(wanted) + 1))
        chunks = [chunk.value or b"" for chunk in stretch if chunk.offset in wanted]
        if len(chunks) < len(wanted):
            raise BadRecordError("some of its chunks have expired")
        return parse(b"".join(chunks), kind)

    def close(self) -> None:
        if "_consumer" in vars(self):
            self._consumer.close()
