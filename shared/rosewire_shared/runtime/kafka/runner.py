"""Runs one stage on one consumer group.

1. Read records, and hand them to their partition's worker.
2. Send its outputs.
3. Wait until every output is acknowledged.
4. Commit the input offsets.
5. Now and then, save the state together with the offset that it covers.

A new owner restores step 5 and replays, in silence up to step 4's offset. See docs/reference/guarantees.md.
If input or the snapshot is gone, or the release or settings have changed, a replay would not give the same state.
It then skips the replay, tells the worker, and does step 5 before it sends anything more.
"""

import hashlib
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
from importlib.metadata import version
from typing import Any, Generic

from rosewire_shared.runtime.kafka import metrics
from rosewire_shared.runtime.kafka.deletes import latest_marks
from rosewire_shared.runtime.kafka.log_reader import LogReader, LostChunksError
from rosewire_shared.runtime.kafka.losses import InputLog, Loss
from rosewire_shared.runtime.kafka.member import Member, Place, Stretch
from rosewire_shared.runtime.kafka.monitor import Monitor
from rosewire_shared.runtime.kafka.outbox import Outbox
from rosewire_shared.runtime.kafka.progress import History, parse_note
from rosewire_shared.runtime.kafka.records import Record
from rosewire_shared.runtime.kafka.retries import patiently
from rosewire_shared.runtime.kafka.snapshots import LostSnapshotError, Saved, SnapshotStore
from rosewire_shared.runtime.kafka.topics import Service
from rosewire_shared.runtime.kafka.worker import Input, StageWorker, Worker
from rosewire_shared.runtime.stage import Aftermath, Stage
from rosewire_shared.settings.root import Settings

# A snapshot waits until a replay would cost this many times as much: overhead against time to recover.
WORK_PER_SNAPSHOT = 15
# Little work is saved all the same after this many times the cost, so that deleted text soon leaves the snapshots.
_WAIT_PER_SNAPSHOT = 100
_log = logging.getLogger(__name__)


@dataclass
class Owned:
    """One input partition that this replica owns. Each offset is the first not yet handled, delivered or saved."""

    worker: Worker
    history: History
    handled: int = 0
    delivered: int = 0
    saved: int = 0
    saved_at: float = field(default_factory=time.monotonic)
    snapshot_cost_s: float = 0.0
    unsaved_work_s: float = 0.0
    snapshot_due_at: float | None = None
    sent_at: float = 0.0  # When it last had an output.

    @property
    def reached(self) -> int:
        return max(self.handled, self.delivered)


class Runner(ABC):
    def __init__(
        self, settings: Settings, service: Service, monitor: Monitor, **consumer_options: Any
    ) -> None:
        self.settings = settings
        self.service = service
        self.owned: dict[Any, Owned] = {}
        setup = f"{version('rosewire')} {settings.kafka.max_streams} {settings.detection.model_dump_json()}"
        self._setup = hashlib.sha256(setup.encode()).hexdigest()[:16]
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
        """Runs the loop until `stop` is set. An error ends it with nothing more committed or saved."""
        with self._opened:
            while not stop.is_set():
                polled = self.member.poll()
                if polled is None:
                    self._take_assignment()
                    continue
                for partition, stretch in polled.items():
                    self._handle(partition, stretch)
                if not self.member.is_joining:
                    self.tend()
                if self.member.is_commit_due(self._places()):
                    self._checkpoint(self._is_snapshot_due)
            self._checkpoint(lambda _: True)

    def _take_assignment(self) -> None:
        assigned = self.member.consumer.assignment()
        self.owned = {partition: owned for partition, owned in self.owned.items() if partition in assigned}
        for partition in sorted(assigned):
            self._take(partition)

    def _take(self, partition: Any) -> None:
        committed = patiently(partial(self.member.consumer.committed, partition, metadata=True))
        progress = parse_note(committed.metadata if committed else None)
        owned, lost_snapshot = self.owned.get(partition), None
        # State that we hold stays right, unless another owner has been through a loss meanwhile.
        if owned is None or progress.losses.count > owned.history.progress.losses.count:
            owned = self.owned[partition] = Owned(self.new_worker(partition.partition), History(*partition))
            try:
                self._restore(partition, owned, committed.offset if committed else 0)
            except LostSnapshotError as error:
                lost_snapshot = str(error)
        # An offset from before our last loss may lie in a part of the log that is gone.
        if committed and progress.losses.count >= owned.history.progress.losses.count:
            owned.delivered = max(owned.delivered, committed.offset)
            owned.history.adopt(progress)
        if not self.service.has_snapshots:
            owned.handled = owned.reached
        loss = self._log_of(partition).find_loss(owned.handled, owned.reached)
        if lost_snapshot:
            next_offset = loss.next_offset if loss else owned.reached
            loss = Loss(max(next_offset, 1), lost_snapshot, next_offset)
        elif loss and not committed:
            loss = loss._replace(
                reason=f"{loss.reason}, unless they were read before the group's offsets expired"
            )
        elif (
            not loss and owned.handled < owned.reached and progress.time_ms and progress.setup != self._setup
        ):
            reason = "records could not be replayed, as the release or settings changed after a crash"
            loss = Loss(owned.reached - owned.handled, reason, owned.reached)
        owned.history.progress.setup = self._setup
        if loss:
            self._carry_on(partition, owned, loss)
        else:
            self.member.seek(partition, owned.handled)

    def _restore(self, partition: Any, owned: Owned, committed: int) -> None:
        started = time.monotonic()
        if self.service.has_snapshots and (saved := self._snapshots.load(partition.partition)):
            owned.worker.restore(saved.state)
            owned.history.adopt(saved.progress)
            owned.handled = owned.delivered = owned.saved = saved.next_offset
            owned.snapshot_cost_s = time.monotonic() - started
            replayed = max(committed - saved.next_offset, 0)
            _log.info("restored", extra={"partition": partition.partition, "to_replay": replayed})

    def _log_of(self, partition: Any) -> InputLog:
        return InputLog(
            self.reader, self.service.inputs[0], partition.partition, self.owned[partition].history
        )

    def _carry_on(self, partition: Any, owned: Owned, loss: Loss) -> None:
        """Skips past a loss and saves the state at once, since a replay across it would give other outputs."""
        self.outbox.flush()
        owned.history.count_loss(loss.records, loss.reason)
        times = owned.history.progress.losses.times
        owned.worker.carry_on_after_loss(Aftermath(times, partial(latest_marks, self.reader)))
        owned.handled = owned.delivered = loss.next_offset
        if self.service.has_snapshots:
            self._save(partition.partition, owned)
        self.member.seek(partition, owned.handled)

    def _handle(self, partition: Any, stretch: Stretch) -> None:
        owned = self.owned[partition]
        if loss := self._log_of(partition).explain_jump(stretch.start, owned.handled, owned.reached):
            return self._carry_on(partition, owned, loss)
        if stretch.start < owned.handled:
            return self.member.seek(partition, owned.handled)
        try:
            self._work(owned, stretch.records)
            owned.handled = stretch.next_offset
        except LostChunksError as error:
            next_offset = max(error.offset + 1, owned.delivered)
            self._carry_on(partition, owned, Loss(next_offset - error.offset, str(error), next_offset))

    def _work(self, owned: Owned, records: Sequence[Record]) -> None:
        started = time.monotonic()
        owned.history.see(records)
        fresh = bisect_left(records, owned.delivered, key=lambda record: record.offset)
        deque(owned.worker.handle(records[:fresh]), maxlen=0)
        accepted = owned.worker.accepted
        outcomes = list(map(self.outbox.send, owned.worker.handle(records[fresh:])))
        owned.history.count_reading(owned.worker.accepted - accepted, list(filter(None, outcomes)))
        if outcomes:
            owned.sent_at = time.monotonic()
        spent_s = time.monotonic() - started
        owned.unsaved_work_s += spent_s
        metrics.WORK.observe(spent_s)
        metrics.RECORDS_READ.inc(len(records) - fresh)

    def _places(self) -> dict[Any, Place]:
        return {
            partition: Place(owned.reached, owned.history, owned.worker.clock_ms)
            for partition, owned in self.owned.items()
        }

    def _checkpoint(self, is_due: Callable[[Owned], bool]) -> None:
        self.outbox.flush()
        self.member.commit(self._places())
        for partition, owned in self.owned.items():
            if self.service.has_snapshots and owned.handled > owned.saved and is_due(owned):
                self._save(partition.partition, owned)

    def _is_snapshot_due(self, owned: Owned) -> bool:
        """A snapshot holds up the stage. So it waits for the next output, after which the next tick is furthest off."""
        now, interval_s = time.monotonic(), self.settings.service.snapshot_interval.total_seconds()
        waited_s = now - owned.saved_at
        is_worth_it = (
            owned.unsaved_work_s >= WORK_PER_SNAPSHOT * owned.snapshot_cost_s
            or waited_s >= _WAIT_PER_SNAPSHOT * owned.snapshot_cost_s
        )
        if owned.snapshot_due_at is None and is_worth_it and waited_s >= interval_s:
            owned.snapshot_due_at = now
        due_at = owned.snapshot_due_at
        is_good_moment = due_at is not None and (owned.sent_at >= due_at or now - due_at >= interval_s / 2)
        return is_good_moment or waited_s >= self.settings.kafka.retention.total_seconds() / 4

    def _save(self, partition: int, owned: Owned) -> None:
        started = time.monotonic()
        state = owned.worker.snapshot()
        self._snapshots.save(partition, Saved(owned.handled, state, owned.history.progress))
        owned.saved, owned.saved_at, owned.unsaved_work_s = owned.handled, time.monotonic(), 0.0
        owned.snapshot_cost_s, owned.snapshot_due_at = owned.saved_at - started, None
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
