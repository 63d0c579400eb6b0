"""One replica: a Faust agent that feeds the dispatcher, and a loop that commits what is settled."""

import asyncio
import logging
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from tempfile import TemporaryDirectory
from typing import Any

import aiohttp

from rosewire_alerts.alert import Alert
from rosewire_alerts.dispatcher import Dispatcher, Offsets
from rosewire_alerts.faust_app import new_app
from rosewire_alerts.ledger import Ledger
from rosewire_alerts.look_back import event_before
from rosewire_alerts.offsets import Group, place_first_start
from rosewire_alerts.read_ahead import ReadAhead
from rosewire_alerts.state_log import StateLog
from rosewire_shared.runtime.kafka import metrics
from rosewire_shared.runtime.kafka.deletes import DeletesFollower
from rosewire_shared.runtime.kafka.log_reader import LogReader
from rosewire_shared.runtime.kafka.member import COMMIT_INTERVAL_S
from rosewire_shared.runtime.kafka.monitor import Monitor
from rosewire_shared.runtime.kafka.records import Record
from rosewire_shared.runtime.kafka.topics import ALERTS, full_name
from rosewire_shared.settings.root import Settings
from rosewire_shared.v1.event_pb2 import Event

_STOP_CHECK_S = 0.1
_log = logging.getLogger(__name__)


async def serve(settings: Settings, monitor: Monitor, stop: threading.Event) -> None:
    place_first_start(settings.kafka)
    thread = ThreadPoolExecutor(1, "kafka")  # For kafka-python, whose calls block.
    with (
        closing(StateLog(settings.kafka, thread)) as log,
        closing(ReadAhead(settings.kafka, thread)) as ahead,
        closing(DeletesFollower(settings.kafka)) as deletes,
        closing(LogReader(settings.kafka)) as reader,
        thread,
        TemporaryDirectory(prefix="rosewire-alerts-") as folder,
    ):

        async def scrub(alert: Alert) -> None:
            for message in (alert.subject, *([alert.background] if alert.background.id else [])):
                await asyncio.wrap_future(thread.submit(deletes.scrub, message, alert.record.timestamp))

        async def look_back(event_id: str, development: Record) -> Event | None:
            return await asyncio.wrap_future(thread.submit(event_before, reader, event_id, development))

        app = new_app(settings, monitor.client_id(ALERTS.name), folder)
        topics = app.topic(*(full_name(settings.kafka, name) for name in ALERTS.inputs), acks=False)
        try:
            async with (
                aiohttp.ClientSession(cookie_jar=aiohttp.DummyCookieJar()) as http,
                asyncio.TaskGroup() as tasks,
            ):
                dispatcher = Dispatcher(settings, Ledger(settings, log, ahead), scrub, look_back, http, tasks)
                replica = _Replica(app, dispatcher, monitor)
                app.agent(topics, name=ALERTS.name)(replica.read)
                app.on_partitions_revoked.connect(replica.release)
                await app.start()
                await replica.run(stop)
        finally:
            await app.stop()


class _Replica:
    def __init__(self, app: Any, dispatcher: Dispatcher, monitor: Monitor) -> None:
        self._app = app
        self._dispatcher = dispatcher
        self._monitor = monitor
        self._group = Group(app, monitor.started_ms)
        self._turn = asyncio.Lock()  # Records, commits and changes of ownership go one at a time.
        self._generation: int | None = None  # Of the group, for which the dispatcher has begun.
        self._released: int | None = None  # Faust may still hold records of this one.
        self._is_stopping = False
        self._error: Exception | None = None

    async def read(self, stream: Any) -> None:
        try:
            async for event in stream.noack().events():
                await self._take(event.message)
        except Exception as error:
            self._error = error  # Faust would start the agent again, at the next record.

    async def run(self, stop: threading.Event) -> None:
        committed_at = 0.0
        while not stop.is_set():
            if error := self._error or self._app.crash_reason:
                raise error
            if not self._app.rebalancing and time.monotonic() - committed_at >= COMMIT_INTERVAL_S:
                async with self._turn:
                    if await self._own():
                        await self._commit(self._dispatcher.settled_offsets())
                committed_at = time.monotonic()
            await asyncio.sleep(_STOP_CHECK_S)
        self._is_stopping = True
        await self.release()

    async def release(self, *_: object, **__: object) -> None:
        async with self._turn:
            offsets = await self._dispatcher.end()
            self._released, self._generation = self._app.consumer_generation_id, None
            if offsets:
                await self._commit(offsets)

    async def _take(self, message: Any) -> None:
        while message.generation_id == self._app.consumer_generation_id and self._may_own():
            async with self._turn:
                if await self._own() and message.generation_id == self._generation:
                    place = (message.topic, message.partition, message.offset, int(message.timestamp * 1000))
                    headers = list(message.headers or ())
                    record = Record(*place, message.key, message.value, headers)
                    if self._dispatcher.is_past_gap(record):
                        [(partition, held)] = (await self._group.bounds([place[:2]])).items()
                        self._dispatcher.pass_expired(partition, min(held.start, record.offset))
                    return await self._dispatcher.take(record)
            await asyncio.sleep(1)

    def _may_own(self) -> bool:
        return not self._is_stopping and self._app.consumer_generation_id != self._released

    async def _own(self) -> bool:
        """Begins on the partitions of the present generation, if need be. False if that must wait."""
        generation = self._app.consumer_generation_id
        if not self._may_own():
            return False
        if generation != self._generation:
            await self._dispatcher.end()
            try:
                starts = await self._group.starts()
            except ConnectionError as error:
                _log.info("waiting for Kafka", extra={"error": str(error)})
                return False
            await self._dispatcher.begin(starts, self._group.histories, self._group.share())
            self._generation = generation
            _log.info("partitions assigned", extra={"partitions": sorted(f"{t}/{n}" for t, n in starts)})
            metrics.REBALANCES.inc()
            metrics.PARTITIONS.set(len(starts))
        return True

    async def _commit(self, offsets: Offsets) -> None:
        try:
            await self._group.commit(offsets)
            metrics.LAG.set(await self._group.lag(offsets))
        except ConnectionError as error:
            _log.warning("offsets were not committed", extra={"error": str(error)})
        else:
            self._monitor.beat()
