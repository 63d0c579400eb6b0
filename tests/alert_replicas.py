"""Replicas of the alerts service in one process, with `state.alerts` in a list."""

import asyncio
import time
from collections import Counter, defaultdict
from contextlib import asynccontextmanager
from unittest.mock import AsyncMock, MagicMock

import aiohttp

from rosewire_alerts.dispatcher import Dispatcher
from rosewire_alerts.entries import encode_entry
from rosewire_alerts.ledger import Ledger
from rosewire_shared.runtime.kafka.records import Record, encode
from rosewire_shared.v1.event_pb2 import Event

PLACES = [("rosewire.events", 0), ("rosewire.developments", 0)]


class MemoryLog:
    """Lets other tasks run during each call, as Kafka would."""

    def __init__(self):
        self.records = []
        self.unread = []  # Events that Kafka has, and no replica has read.
        self.bury = AsyncMock()

    async def events(self):
        for event in self.unread:
            yield event

    async def read_from(self, offset):
        await asyncio.sleep(0.001)
        return self.records[offset:]

    async def append(self, entries):
        await asyncio.sleep(0.001)
        for entry in entries:
            self.records.append(
                Record("state", 0, len(self.records), int(time.time() * 1000), *encode_entry(entry))
            )


class Replica:
    def __init__(self, dispatcher):
        self.dispatcher = dispatcher
        self._offsets = Counter()

    async def read(self, *messages):
        for message in messages:
            place = ("rosewire.events" if isinstance(message, Event) else "rosewire.developments", 0)
            await self.dispatcher.take(Record(*place, self._offsets[place], 0, None, *encode(message)))
            self._offsets[place] += 1

    def is_settled(self):
        return Counter(self.dispatcher.settled_offsets()) == self._offsets

    async def settle(self):
        await until(self.is_settled)


async def until(condition):
    async with asyncio.timeout(20):
        while not condition():
            await asyncio.sleep(0.01)


@asynccontextmanager
async def replica(settings, log, share=1):
    """It starts from the first offsets. Leaving it stops it with whatever is still waiting."""
    async with aiohttp.ClientSession() as http, asyncio.TaskGroup() as tasks:
        look_back = AsyncMock(return_value=None)
        dispatcher = Dispatcher(settings, Ledger(settings, log, log), AsyncMock(), look_back, http, tasks)
        await dispatcher.begin(dict.fromkeys(PLACES, 0), defaultdict(MagicMock), share)
        yield Replica(dispatcher)
        await dispatcher.end()
