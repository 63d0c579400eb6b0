"""One stage on one consumer group.

1. Read records, and hand them to their partition's worker.
2. Send its outputs.
3. Wait until every output is acknowledged.
4. Commit the input offsets.
5. Now and then, save the state together with the offset that it covers.

A new owner restores step 5 and replays, in silence up to step 4's offset. See docs/guarantees.md.
"""

import logging
import threading
import time
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Generic

from rosewire_shared.kafka import metrics
from rosewire_shared.kafka.connection import KafkaSetupError
from rosewire_shared.kafka.log_reader import LogReader
from rosewire_shared.kafka.member import Member, Place
from rosewire_shared.kafka.monitor import Monitor
from rosewire_shared.kafka.outbox import Outbox
from rosewire_shared.kafka.records import Record
from rosewire_shared.kafka.retries import patiently
from rosewire_shared.kafka.snapshots import Saved, SnapshotStore
from rosewire_shared.kafka.topics import Service
from rosewire_shared.kafka.worker import Input, StageWorker, Worker
from rosewire_shared.settings.root import Settings
from rosewire_shared.stage import Stage

# A snapshot waits until a replay would cost this many times as much: overhead against time to recover.
WORK_PER_SNAPSHOT = 15
# Little work is saved after this long all the same, well before its input expires.
_MAX_UNSAVED_S = 3600
_log = logging.getLogger(__name__)


@dataclass
class Owned:
    """One input partition. The three offsets are each the first not yet so dealt with."""

    worker: Worker
    handled: int = 0
    delivered: int = 0
    saved: int = 0
    saved_at: float = field(default_factory=time.monotonic)
    snapshot_cost_s: float = 0.0
    unsaved_work_s: float = 0.0


class Runner(ABC):
    def __init__(
        self, settings: Settings, service: Service, monitor: Monitor, **consumer_options: Any
    ) -> None:
        self.settings = settings
        self.service = service
        self.owned: dict[Any, Owned] = {}
        with ExitStack() as opened:
            self.reader = opened.enter_context(closing(LogReader(settings.kafka)))
            self.outbox = opened.enter_context(closing(Outbox(settings.kafka, service.name)))
            self.member = opened.enter_context(
                closing(Member(settings, service, service.name, monitor, **consumer_options))
            )
            self._opened = opened.pop_all()
        self._snapshots = SnapshotStore(settings.kafka, service, self.outbox, self.reader)

    @abstractmethod
    def new_worker(self, partition: int) -> Worker: ...

    def tend(self) -> None:  # noqa: B027
        """Called between polls, for what does not follow from a record."""

    def run(self, stop: threading.Event) -> None:
        """Until `stop` is set. An error ends it with nothing more committed or saved."""
        with self._opened:
            while not stop.is_set():
                polled = self.member.poll()
                if polled is None:
                    self._take_assignment()
                    continue
                for partition, records in polled.items():
                    self._handle(partition, records)
                if not self.member.is_joining:
                    self.tend()
                if self.member.is_commit_due(self._places()):
                    self._checkpoint(self._is_snapshot_due)
            self._checkpoint(lambda _: True)

    def _take_assignment(self) -> None:
        consumer = self.member.consumer
        assigned = consumer.assignment()
        # State that we hold stays right, whoever has had the partition meanwhile.
        self.owned = {partition: owned for partition, owned in self.owned.items() if partition in assigned}
        for partition in sorted(assigned):
            committed = patiently(partial(consumer.committed, partition)) or 0
            owned = self.owned.get(partition) or self._restore(partition, committed)
            owned.delivered = max(owned.delivered, committed)
            if not self.service.has_snapshots:
                owned.handled = max(owned.handled, owned.delivered)
            self.owned[partition] = owned
            consumer.seek(partition, owned.handled)

    def _restore(self, partition: Any, committed: int) -> Owned:
        owned = Owned(self.new_worker(partition.partition))
        started = time.monotonic()
        if self.service.has_snapshots and (saved := self._snapshots.load(partition.partition)):
            owned.worker.restore(saved.state)
            owned.handled = owned.delivered = owned.saved = saved.next_offset
            owned.snapshot_cost_s = time.monotonic() - started
            replayed = max(committed - saved.next_offset, 0)
            _log.info("restored", extra={"partition": partition.partition, "to_replay": replayed})
        if max(owned.handled, committed) > self._bounds(partition).stop:
            raise self._broken(partition, "ends before the offset already reached, so Kafka has lost records")
        return owned

    def _handle(self, partition: Any, records: Sequence[Record]) -> None:
        owned = self.owned[partition]
        if records[0].offset != owned.handled:
            self._check_jump(partition, owned, records[0].offset)
        started = time.monotonic()
        fresh = bisect_left(records, owned.delivered, key=lambda record: record.offset)
        deque(owned.worker.handle(records[:fresh]), maxlen=0)
        for outgoing in owned.worker.handle(records[fresh:]):
            self.outbox.send(outgoing)
        owned.handled = records[-1].offset + 1
        spent_s = time.monotonic() - started
        owned.unsaved_work_s += spent_s
        metrics.WORK.observe(spent_s)
        metrics.RECORDS_READ.inc(len(records) - fresh)

    def _check_jump(self, partition: Any, owned: Owned, offset: int) -> None:
        if offset < owned.handled:
            raise self._broken(partition, "has gone back, so Kafka has lost records")
        expired = min(self._bounds(partition).start, offset) - owned.handled
        is_new_group = not self.service.has_snapshots and owned.handled == 0
        if expired <= 0 or is_new_group:  # Transactions leave gaps, too.
            return
        if self.service.needs_every_record:
            raise self._broken(partition, f"let {expired:,} records expire unread")
        _log.error("records expired unread", extra={"partition": partition.partition, "count": expired})
        metrics.LOST_RECORDS.inc(expired)

    def _bounds(self, partition: Any) -> range:
        return self.reader.bounds(self.service.inputs[0], partition.partition)

    def _broken(self, partition: Any, fault: str) -> KafkaSetupError:
        return KafkaSetupError(
            f"partition {partition.partition} of {partition.topic} {fault}; take a new kafka.prefix"
        )

    def _places(self) -> dict[Any, Place]:
        return {
            partition: Place(max(owned.handled, owned.delivered), owned.worker.clock_ms)
            for partition, owned in self.owned.items()
        }

    def _checkpoint(self, is_due: Callable[[Owned], bool]) -> None:
        self.outbox.flush()
        self.member.commit(self._places())
        for partition, owned in self.owned.items():
            if self.service.has_snapshots and owned.handled > owned.saved and is_due(owned):
                self._save(partition.partition, owned)

    def _is_snapshot_due(self, owned: Owned) -> bool:
        waited_s = time.monotonic() - owned.saved_at
        is_worth_it = owned.unsaved_work_s >= WORK_PER_SNAPSHOT * owned.snapshot_cost_s
        return waited_s >= min(_MAX_UNSAVED_S, self.settings.kafka.retention.total_seconds() / 4) or (
            is_worth_it and waited_s >= self.settings.service.snapshot_interval.total_seconds()
        )

    def _save(self, partition: int, owned: Owned) -> None:
        started = time.monotonic()
        state = owned.worker.snapshot()
        self._snapshots.save(partition, Saved(owned.handled, state))
        owned.saved, owned.saved_at, owned.unsaved_work_s = owned.handled, time.monotonic(), 0.0
        owned.snapshot_cost_s = owned.saved_at - started
        metrics.SNAPSHOT_BYTES.set(len(state))
        metrics.SNAPSHOT_SECONDS.inc(owned.snapshot_cost_s)


class StageRunner(Runner, Generic[Input]):
    def __init__(
        self,
        settings: Settings,
        service: Service,
        monitor: Monitor,
        new_stage: Callable[[], Stage[Input]],
        kind: type[Input],
    ) -> None:
        # Few records a poll, as one can be a whole tick's work.
        super().__init__(settings, service, monitor, max_poll_records=50)
        self._new_stage: Callable[[], Stage[Input]] = new_stage
        self._kind: type[Input] = kind

    def new_worker(self, partition: int) -> Worker:
        return StageWorker(self._new_stage(), self._kind, self.reader)
