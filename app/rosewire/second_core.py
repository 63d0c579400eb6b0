"""Finding topics in a process of its own, while the caller's turns them into events."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from typing import TYPE_CHECKING, Self

from rosewire_shared.feed import Feed, FeedBatch
from rosewire_shared.settings.detection import DetectionSettings
from rosewire_shared.v1.pipeline_pb2 import TopicTick

if TYPE_CHECKING:
    from rosewire.topic_finder import TopicFinder

_BATCHES_AHEAD = 12  # Enough to even out stretches of chatter and of events.


def has_second_core() -> bool:
    return (len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1) > 1


class SecondCore:
    """It loads its kernels as soon as it is made, so make it early."""

    def __init__(self) -> None:
        self._pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _follow_parent)
        self._pool.submit(_warm_up)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        # It holds nothing worth waiting for, and may be in the middle of compiling.
        for process in multiprocessing.active_children():
            process.kill()
        self._pool.shutdown(cancel_futures=True)

    def find_topics(
        self, settings: DetectionSettings, batches: Iterable[FeedBatch]
    ) -> Iterator[tuple[Feed, list[TopicTick]]]:
        """Each batch's feed, with what TopicFinder.find makes of the batch."""
        self._pool.submit(_start, settings).result()
        ahead: deque[tuple[Feed, Future[list[TopicTick]]]] = deque()
        for batch in batches:
            ahead.append((batch.feed, self._pool.submit(_find, batch)))
            if len(ahead) > _BATCHES_AHEAD:
                feed, found = ahead.popleft()
                yield feed, found.result()
        for feed, found in ahead:
            yield feed, found.result()


def _follow_parent() -> None:
    """Ctrl-C is the parent's to handle, and nothing outlives it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _warm_up() -> None:
    from rosewire.topic_finder import TopicFinder, feed_batch

    feed = Feed()
    feed.add("1", "Loading kernels", 0, "", "")
    TopicFinder(DetectionSettings(max_topics=1000)).find(feed_batch(feed, 0, flush=True))


_finder: "TopicFinder"


def _start(settings: DetectionSettings) -> None:
    from rosewire.topic_finder import TopicFinder

    global _finder
    _finder = TopicFinder(settings)


def _find(batch: FeedBatch) -> list[TopicTick]:
    return _finder.find(batch)
