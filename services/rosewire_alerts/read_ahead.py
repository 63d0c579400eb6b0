"""Reads the events that the group has not committed yet, in every partition, whichever replica owns it."""

import asyncio
from collections.abc import AsyncIterator
from concurrent.futures import Executor
from contextlib import suppress
from functools import cached_property
from typing import Any

from rosewire_shared.records.options import BadRecordError
from rosewire_shared.runtime.kafka.connection import new_consumer
from rosewire_shared.runtime.kafka.log_reader import LogReader
from rosewire_shared.runtime.kafka.records import decode
from rosewire_shared.runtime.kafka.retries import patiently
from rosewire_shared.runtime.kafka.topics import ALERTS, full_name, partitions_of
from rosewire_shared.runtime.stage import Channel
from rosewire_shared.settings.kafka import KafkaSettings
from rosewire_shared.v1.event_pb2 import Event

# Records held at once. Events carry embeddings and trees.
_STRETCH = 512


class ReadAhead:
    """Lets a replica know a story's latest records although their owner is down or behind."""

    def __init__(self, kafka: KafkaSettings, thread: Executor) -> None:
        """`thread` does the calls that block, one at a time."""
        self._kafka, self._thread = kafka, thread
        self._reader = LogReader(kafka)
        self._next_offsets: dict[int, int] = {}

    async def events(self) -> AsyncIterator[Event]:
        """Yields those up to the present ends that it has not yielded before."""
        for number, unread in (await asyncio.wrap_future(self._thread.submit(self._unread))).items():
            for start in range(0, len(unread), _STRETCH):
                stretch = unread[start : start + _STRETCH]
                for event in await asyncio.wrap_future(self._thread.submit(self._read, number, stretch)):
                    yield event
                self._next_offsets[number] = stretch.stop

    def close(self) -> None:
        self._reader.close()
        if "_group" in vars(self):
            self._group.close(autocommit=False)

    @cached_property
    def _group(self) -> Any:
        """Gives a consumer that only asks for the group's offsets, and never joins it."""
        return patiently(lambda: new_consumer(self._kafka, group_id=full_name(self._kafka, ALERTS.name)))

    def _unread(self) -> dict[int, range]:
        def ask() -> dict[int, range]:
            ends = self._group.end_offsets(partitions_of(self._group, self._kafka, Channel.EVENTS))
            unread = {}
            for each, end in ends.items():
                if (start := self._next_offsets.get(each.partition, 0)) != end:
                    committed = self._group.committed(each) or 0
                    # A partition that has become shorter has lost records, which may be written anew.
                    unread[each.partition] = range(max(start, committed) if start < end else committed, end)
            return unread

        return patiently(ask)

    def _read(self, number: int, offsets: range) -> list[Event]:
        events = []
        for record in self._reader.read(Channel.EVENTS, number, offsets):
            with suppress(BadRecordError):  # The partition's owner buries it.
                events.append(decode(record, Event))
        return events
