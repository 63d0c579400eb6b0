"""The gateway on Kafka. Each replica reads all of the output topics into a store of its own."""

import logging
import secrets
import threading
import time
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from kafka import TopicPartition

from rosewire_gateway.queries.store import Store
from rosewire_gateway.server import GatewayServer
from rosewire_gateway.spare_stores import SpareStores
from rosewire_gateway.store.records import PlacedMessage, Source
from rosewire_gateway.store.writer import StoreWriter
from rosewire_gateway.store_folder import StoreFolder, read_histories, write_histories
from rosewire_gateway.web.pulse import KafkaPulse
from rosewire_shared.records.options import BadRecordError
from rosewire_shared.runtime.kafka import metrics
from rosewire_shared.runtime.kafka.connection import open_admin
from rosewire_shared.runtime.kafka.feed_writer import FeedWriter
from rosewire_shared.runtime.kafka.log_reader import LogReader
from rosewire_shared.runtime.kafka.losses import InputLog, Loss
from rosewire_shared.runtime.kafka.member import Member, Place, Stretch
from rosewire_shared.runtime.kafka.monitor import Monitor
from rosewire_shared.runtime.kafka.outbox import Outbox
from rosewire_shared.runtime.kafka.records import DeadLetter, Record, decode
from rosewire_shared.runtime.kafka.topics import DELETES, GATEWAY, full_name
from rosewire_shared.runtime.stage import Channel
from rosewire_shared.runtime.topology import PUBLIC_MESSAGES
from rosewire_shared.settings.root import Settings
from rosewire_shared.v1.feeds_pb2 import Deletion

_log = logging.getLogger(__name__)


def run_gateway(settings: Settings, monitor: Monitor, stop: threading.Event) -> None:
    with ExitStack() as opened:
        with open_admin(settings.kafka) as admin:
            [events] = admin.describe_topics([full_name(settings.kafka, Channel.EVENTS)])
        folder = StoreFolder(settings, events["topic_id"])
        path = opened.enter_context(folder.claim())
        writer = opened.enter_context(
            StoreWriter(path, settings.detection, settings.gateway.retention, origin=str(folder.topic_id))
        )
        outbox = opened.enter_context(closing(Outbox(settings.kafka, GATEWAY.name)))
        # A group of one: it resumes from its store, and commits only so that its lag can be seen.
        group = f"{GATEWAY.name}.{secrets.token_hex(6)}"
        member = opened.enter_context(
            closing(Member(settings, GATEWAY, group, monitor, max_poll_records=200))
        )
        reader = opened.enter_context(closing(LogReader(settings.kafka)))
        follower = _Follower(settings, member, reader, outbox, writer, path)
        opened.enter_context(SpareStores(settings, folder))
        # No text is stored or shown before the delete notices that were already there.
        while not stop.is_set() and not follower.has_read(DELETES):
            if follower.step():
                monitor.beat()
        feed = opened.enter_context(closing(FeedWriter(settings.kafka)))
        store = opened.enter_context(Store(path, settings.detection.knowledge))
        server = opened.enter_context(
            GatewayServer(store, settings.gateway, feed.write, KafkaPulse(settings, monitor.silence_s))
        )
        server.set_serving(False)
        _log.info(
            "serving gRPC", extra={"address": server.address, "dashboard": server.url, "store": str(path)}
        )

        def report_health() -> None:
            while not stop.wait(0.5):
                server.set_serving(monitor.complaint() is None and follower.has_read(*GATEWAY.inputs))

        threading.Thread(target=report_health, name="health", daemon=True).start()
        while not stop.is_set():
            follower.step()
            follower.commit()  # Not before it serves, or `status` would call it ok too soon.


class _Follower:
    def __init__(
        self,
        settings: Settings,
        member: Member,
        reader: LogReader,
        outbox: Outbox,
        writer: StoreWriter,
        path: Path,
    ) -> None:
        self._member = member
        self._outbox = outbox
        self._writer = writer
        self._path = path
        self._names = {
            TopicPartition(full_name(settings.kafka, name), number): name
            for name in GATEWAY.inputs
            for number in reader.partitions(name)
        }
        self._histories = read_histories(path, list(self._names))
        self._logs = {
            partition: InputLog(reader, name, partition.partition, self._histories[partition])
            for partition, name in self._names.items()
        }
        positions = writer.positions()
        self._first_ends, self._offsets = {}, {}
        for partition, log in self._logs.items():
            held = log.bounds()
            self._first_ends[partition] = held.stop
            # A new store has lost nothing by starting with what Kafka still has.
            offset = positions.get(Source(*partition), held.start)
            loss = log.find_loss(offset, offset)
            self._offsets[partition] = self._skip(partition, loss) if loss else offset
        self._apply([], self._offsets)

    def has_read(self, *names: str) -> bool:
        """Says whether it has come as far in these topics as they reached when it started."""
        return all(
            self._offsets[partition] >= self._first_ends[partition]
            for partition, name in self._names.items()
            if name in names
        )

    def step(self) -> bool:
        """Polls once and stores what came. Says whether anything did."""
        consumer = self._member.consumer
        polled = self._member.poll()
        if polled is None:
            for partition in consumer.assignment():
                self._member.seek(partition, self._offsets[partition])
        else:
            self._store(polled)
        if not self._member.is_joining:
            outputs = [partition for partition in consumer.assignment() if self._names[partition] != DELETES]
            (consumer.resume if self.has_read(DELETES) else consumer.pause)(*outputs)
        return bool(polled)

    def commit(self) -> None:
        places = {each: Place(offset, self._histories[each]) for each, offset in self._offsets.items()}
        if self._member.is_commit_due(places):
            self._member.commit(places)

    def _store(self, polled: dict[Any, Stretch]) -> None:
        started = time.monotonic()
        taken, reached = [], {}
        for partition, stretch in polled.items():
            offset = self._offsets[partition]
            loss = self._logs[partition].explain_jump(stretch.start, offset, offset)
            if loss or stretch.start < offset:
                reached[partition] = self._skip(partition, loss) if loss else offset
                self._member.seek(partition, reached[partition])
            else:
                taken += self._decoded(partition, stretch.records)
                reached[partition] = stretch.next_offset
        self._outbox.flush()
        self._apply(taken, reached)
        if polled:
            metrics.RECORDS_READ.inc(sum(len(stretch.records) for stretch in polled.values()))
            metrics.WORK.observe(time.monotonic() - started)

    def _skip(self, partition: Any, loss: Loss) -> int:
        self._histories[partition].count_loss(loss.records, loss.reason)
        self._first_ends[partition] = min(self._first_ends[partition], self._logs[partition].bounds().stop)
        return loss.next_offset

    def _apply(self, taken: Sequence[PlacedMessage], reached: dict[Any, int]) -> None:
        if reached:
            write_histories(self._path, self._histories)
        self._writer.apply(taken, {Source(*partition): offset for partition, offset in reached.items()})
        self._offsets = self._offsets | reached

    def _decoded(self, partition: Any, records: Sequence[Record]) -> list[PlacedMessage]:
        kind = PUBLIC_MESSAGES.get(self._names[partition], Deletion)
        taken, refusals = [], []
        for record in records:
            try:
                taken.append(PlacedMessage(decode(record, kind), Source(*partition), record.offset))
            except BadRecordError as error:
                self._outbox.send(DeadLetter(record, str(error)))
                refusals.append(str(error))
        self._histories[partition].see(records)
        self._histories[partition].count_reading(len(taken), refusals)
        return taken
