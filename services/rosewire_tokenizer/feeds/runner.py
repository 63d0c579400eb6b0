"""The tokenizer's loop, with the two duties that involve other partitions.

lda holds a partition's posts until every other partition's clock has passed them. So quiet partitions get
idle marks while any posts are waiting, and a partition far ahead of the slowest is paused.
"""

import time
from collections.abc import Callable
from functools import partial
from typing import Any, cast

from kafka import OffsetSpec
from kafka.errors import KafkaError

from rosewire_shared.durations import milliseconds
from rosewire_shared.runtime.kafka.connection import open_admin
from rosewire_shared.runtime.kafka.monitor import Monitor
from rosewire_shared.runtime.kafka.progress import parse_note
from rosewire_shared.runtime.kafka.records import encode
from rosewire_shared.runtime.kafka.retries import patiently
from rosewire_shared.runtime.kafka.runner import Runner
from rosewire_shared.runtime.kafka.topics import FEEDS, SERVICES, partitions_of
from rosewire_shared.settings.root import Settings
from rosewire_shared.v1.feeds_pb2 import IdleMark
from rosewire_tokenizer.feeds.idle_marks import SLOW_S, IdleMarker, LogEnd, WrittenMark
from rosewire_tokenizer.feeds.worker import FeedWorker

# A partition is paused this many posts ahead. More costs lda memory; less stalls, as others report once a second.
MAX_POSTS_AHEAD = 50_000
_TENDING_INTERVAL_S = 0.4


class FeedRunner(Runner):
    def __init__(self, settings: Settings, monitor: Monitor, new_stage: Callable[[], Any]) -> None:
        # Waiting a little for company makes batches, and each batch has a fixed cost in every stage.
        fetching = {"max_poll_records": 2000, "fetch_min_bytes": 256 * 1024, "fetch_max_wait_ms": 100}
        super().__init__(settings, SERVICES["tokenizer"], monitor, **fetching)
        self._partitions = partitions_of(self.member.consumer, settings.kafka, FEEDS)
        self._admin = self._opened.enter_context(patiently(partial(open_admin, settings.kafka)))
        idle_ms = milliseconds(settings.detection.idle)
        self._marker = IdleMarker(idle_ms, self._log_ends, self._write_marks, time.monotonic)
        self._clocks_ms = dict.fromkeys(self._partitions, 0)
        self._tended_at = 0.0
        self._new_stage = new_stage

    def new_worker(self, partition: int) -> FeedWorker:
        return FeedWorker(self.settings, partition, len(self._partitions), self._new_stage())

    def tend(self) -> None:
        workers = {partition: cast(FeedWorker, owned.worker) for partition, owned in self.owned.items()}
        if workers and time.monotonic() - self._tended_at >= _TENDING_INTERVAL_S:
            self._tended_at = time.monotonic()
            self._marker.tend(max(worker.last_post_clock_ms for worker in workers.values()))
            self._learn_other_clocks(workers)
        self._clocks_ms |= {partition: worker.clock_ms for partition, worker in workers.items()}
        slowest_ms = min(self._clocks_ms.values())
        for partition, worker in workers.items():
            if worker.posts_ahead(slowest_ms) > MAX_POSTS_AHEAD:
                self.member.consumer.pause(partition)
            else:
                self.member.consumer.resume(partition)

    def _log_ends(self) -> list[LogEnd] | None:
        wanted = dict.fromkeys(self._partitions, OffsetSpec.LATEST)
        try:
            ends = self._admin.list_partition_offsets(wanted, timeout_ms=SLOW_S * 1000)
        except KafkaError:  # The consumer raises those that waiting cannot mend.
            return None
        return [LogEnd(ends[each].offset, ends[each].leader_epoch) for each in self._partitions]

    def _write_marks(self, numbers: list[int]) -> list[WrittenMark]:
        sent = [self.outbox.write(FEEDS, None, *encode(IdleMark()), number) for number in numbers]
        return [WrittenMark(place.offset, place.timestamp) for place in (future.get() for future in sent)]

    def _learn_other_clocks(self, workers: dict[Any, FeedWorker]) -> None:
        """Reads the other replicas' clocks from their commits, once a partition here is well ahead."""
        slowest_ms = min(self._clocks_ms.values())
        if all(worker.posts_ahead(slowest_ms) < MAX_POSTS_AHEAD // 10 for worker in workers.values()):
            return
        for partition in self._clocks_ms.keys() - workers.keys():
            if committed := patiently(partial(self.member.consumer.committed, partition, metadata=True)):
                self._clocks_ms[partition] = max(
                    self._clocks_ms[partition], parse_note(committed.metadata).clock_ms
                )
