"""The gateway on Kafka. Each replica reads all of the output topics into a store of its own."""

import itertools
import logging
import secrets
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from rosewire_gateway.queries.store import Store
from rosewire_gateway.server import GatewayServer
from rosewire_gateway.store import records as stored
from rosewire_gateway.store.writer import StoreWriter
from rosewire_gateway.web.pulse import KafkaPulse
from rosewire_shared.kafka import metrics
from rosewire_shared.kafka.connection import open_admin
from rosewire_shared.kafka.feed_writer import FeedWriter
from rosewire_shared.kafka.member import Member, Place
from rosewire_shared.kafka.monitor import Monitor
from rosewire_shared.kafka.outbox import Outbox
from rosewire_shared.kafka.records import DeadLetter, Record, decode
from rosewire_shared.kafka.topics import DELETES, GATEWAY, PUBLIC_MESSAGES, full_name, partitions_of
from rosewire_shared.records.options import BadRecordError
from rosewire_shared.settings.root import Settings
from rosewire_shared.stage import Channel
from rosewire_shared.v1.feeds_pb2 import Deletion

_log = logging.getLogger(__name__)


def run_gateway(settings: Settings, monitor: Monitor, stop: threading.Event) -> None:
    with ExitStack() as opened:
        path = opened.enter_context(_claimed_store(settings))
        writer = opened.enter_context(StoreWriter(path, settings.detection, settings.gateway.retention))
        outbox = opened.enter_context(closing(Outbox(settings.kafka, GATEWAY.name)))
        # A group of one: it resumes from its store, and commits only so that its lag can be seen.
        group = f"{GATEWAY.name}.{secrets.token_hex(6)}"
        member = opened.enter_context(
            closing(Member(settings, GATEWAY, group, monitor, max_poll_records=200))
        )
        follower = _Follower(settings, member, writer, outbox)
        # No text is stored or shown before the delete notices that were already there.
        while not stop.is_set() and not follower.has_read(DELETES):
            follower.step()
        feed = opened.enter_context(closing(FeedWriter(settings.kafka)))
        store = opened.enter_context(Store(path))
        server = opened.enter_context(
            GatewayServer(store, settings.gateway, feed.write, KafkaPulse(settings))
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


@contextmanager
def _claimed_store(settings: Settings) -> Iterator[Path]:
    """The first store that no other replica has open. Its offsets hold for one topic id alone."""
    with open_admin(settings.kafka) as admin:
        [topic] = admin.describe_topics([full_name(settings.kafka, Channel.EVENTS)])
    folder = settings.service.data_dir / "gateway"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for number in itertools.count():
        path = folder / f"{settings.kafka.prefix}-{topic['topic_id']}-{number}.db"
        try:
            claim = FileLock(path.with_suffix(".lock")).acquire(blocking=False)
        except Timeout:
            continue
        with claim:
            yield path
        return


class _Follower:
    def __init__(self, settings: Settings, member: Member, writer: StoreWriter, outbox: Outbox) -> None:
        self._member = member
        self._writer = writer
        self._outbox = outbox
        consumer = member.consumer
        self._names = {
            partition: name
            for name in GATEWAY.inputs
            for partition in partitions_of(consumer, settings.kafka, name)
        }
        self._first_ends = consumer.end_offsets(list(self._names))
        positions = writer.positions()
        self._places = {
            partition: Place(max(start, positions.get(stored.Source(*partition), 0)))
            for partition, start in consumer.beginning_offsets(list(self._names)).items()
        }

    def has_read(self, *names: str) -> bool:
        """Whether it has come as far in these topics as they reached when it started."""
        return all(
            self._places[partition].next_offset >= self._first_ends[partition]
            for partition, name in self._names.items()
            if name in names
        )

    def step(self) -> None:
        consumer = self._member.consumer
        polled = self._member.poll()
        if polled is None:
            for partition in consumer.assignment():
                consumer.seek(partition, self._places[partition].next_offset)
        else:
            self._store(polled)
        if self._member.is_joining:
            return
        outputs = [partition for partition in consumer.assignment() if self._names[partition] != DELETES]
        if self.has_read(DELETES):
            consumer.resume(*outputs)
        else:
            consumer.pause(*outputs)
        if self._member.is_commit_due(self._places):
            self._member.commit(self._places)

    def _store(self, polled: dict[Any, list[Record]]) -> None:
        started = time.monotonic()
        taken = [each for partition, records in polled.items() for each in self._decoded(partition, records)]
        self._outbox.flush()
        reached = {partition: records[-1].offset + 1 for partition, records in polled.items()}
        self._writer.apply(
            taken, {stored.Source(*partition): offset for partition, offset in reached.items()}
        )
        self._places = self._places | {partition: Place(offset) for partition, offset in reached.items()}
        if polled:
            metrics.RECORDS_READ.inc(sum(map(len, polled.values())))
            metrics.WORK.observe(time.monotonic() - started)

    def _decoded(self, partition: Any, records: Sequence[Record]) -> Iterator[stored.Record]:
        kind = PUBLIC_MESSAGES.get(self._names[partition], Deletion)
        for record in records:
            try:
                message = decode(record, kind)
            except BadRecordError as error:
                self._outbox.send(DeadLetter(record, str(error)))
                continue
            if isinstance(message, Deletion):
                message = stored.Delete(message.stream, message.id)
            yield stored.Record(message, stored.Source(*partition), record.offset)
