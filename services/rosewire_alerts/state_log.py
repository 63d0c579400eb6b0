"""The alerts service's writes to Kafka, and its reads of `state.alerts`."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import Executor

from rosewire_alerts.entries import Entry, encode_entry
from rosewire_shared.runtime.kafka.log_reader import LogReader
from rosewire_shared.runtime.kafka.outbox import Outbox
from rosewire_shared.runtime.kafka.records import DeadLetter, Record
from rosewire_shared.runtime.kafka.topics import ALERTS
from rosewire_shared.settings.kafka import KafkaSettings


class StateLog:
    """Writes through the Outbox, which raises if Kafka refuses a record. Faust's tables would not.

    A write returns once Kafka has it.
    """

    def __init__(self, kafka: KafkaSettings, thread: Executor) -> None:
        """`thread` does the calls that block, one at a time."""
        self._outbox = Outbox(kafka, ALERTS.name)
        self._reader = LogReader(kafka)
        self._thread = thread

    async def read_from(self, offset: int) -> list[Record]:
        def read() -> list[Record]:
            held = self._reader.bounds(ALERTS.state, 0)
            # A topic that has become shorter has lost records, and is read anew.
            unread = range(offset if held.start <= offset <= held.stop else held.start, held.stop)
            return list(self._reader.read(ALERTS.state, 0, unread)) if unread else []

        return await asyncio.wrap_future(self._thread.submit(read))

    async def append(self, entries: Sequence[Entry]) -> None:
        await self._send(
            lambda: [self._outbox.write(ALERTS.state, *encode_entry(each), 0) for each in entries]
        )

    async def bury(self, letter: DeadLetter) -> None:
        await self._send(lambda: self._outbox.send(letter))

    def close(self) -> None:
        self._outbox.close()
        self._reader.close()

    async def _send(self, write: Callable[[], object]) -> None:
        def write_and_wait() -> None:
            write()
            self._outbox.flush()

        await asyncio.wrap_future(self._thread.submit(write_and_wait))
