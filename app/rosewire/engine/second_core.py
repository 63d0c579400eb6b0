"""Finds trees in a process of its own, while the caller's turns them into events."""

import os
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future
from pathlib import Path
from typing import NamedTuple, Self

from rosewire.engine.chain import Chain
from rosewire.engine.other_process import OtherProcess
from rosewire.engine.profiles import Profile
from rosewire.engine.rehearsal import rehearse_events, rehearse_telling, rehearse_words
from rosewire.process import tune_memory
from rosewire_shared.messages.feed import FeedBatch
from rosewire_shared.records.columns import characters
from rosewire_shared.runtime.stage import Output
from rosewire_shared.runtime.topology import steps_until

# The steps that the other process takes. They are about half of the work.
FIRST_STEPS = steps_until("mvbrt")
# The other process gets this far ahead: enough to work on while the caller starts, and to even out the load.
_CHARACTERS_AHEAD = 16_000_000
_POST_CHARACTERS = 30  # What a post costs beside its text.
_SMALL_BYTES = 1_000_000  # Smaller input is done before another process has paid for its start.


def is_worth_second_core(files: list[Path]) -> bool:
    """Says whether there is a second core, and enough for it to do: large input, or the first run's compiling."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    is_small = all(map(Path.is_file, files)) and sum(file.stat().st_size for file in files) < _SMALL_BYTES
    return cores > 1 and not (is_small and _are_trees_compiled())


class _Job(NamedTuple):
    batch: FeedBatch
    characters: int
    outputs: Future[list[Output]]


class SecondCore:
    """Runs the first steps in another process. That loads its kernels at once, so make it early."""

    def __init__(self) -> None:
        self._other = OtherProcess()
        self._other.submit(_warm_up)
        self._ahead: deque[_Job] = deque()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        # It holds nothing worth waiting for, and may be in the middle of compiling.
        self._other.kill()

    def run(
        self, profile: Profile, batches: Iterator[FeedBatch], snapshots: dict[str, bytes]
    ) -> Iterator[tuple[FeedBatch, list[Output]]]:
        """Gives each batch, with what the first steps make of it. Work on the first few begins at once."""
        if not _are_trees_compiled():
            rehearse_events()
        started = self._other.submit(_start, profile, snapshots)
        for batch in batches:
            self._hand_over(batch)
            if self._is_far_ahead():
                break
        return self._results(profile, batches, started)

    def take(self, batch: FeedBatch) -> tuple[FeedBatch, list[Output]]:
        """Does one more batch, once `run` has given all of its own."""
        self._hand_over(batch)
        return self._take_back()

    def snapshots(self) -> dict[str, bytes]:
        return self._other.submit(_snapshots).result()

    def _results(
        self, profile: Profile, batches: Iterator[FeedBatch], started: Future[None]
    ) -> Iterator[tuple[FeedBatch, list[Output]]]:
        started.result()
        analyser = profile.analyser()
        for batch in batches:
            # Instead of waiting for the other process, this one takes some of its work.
            is_behind = batch.feed and self._ahead and not self._ahead[0].outputs.done()
            self._hand_over(
                batch._replace(analysis=analyser.analyse(batch.feed.texts)) if is_behind else batch
            )
            while self._is_far_ahead() and len(self._ahead) > 1:
                yield self._take_back()
        while self._ahead:
            yield self._take_back()

    def _hand_over(self, batch: FeedBatch) -> None:
        size = characters(batch.feed) + _POST_CHARACTERS * (len(batch.feed) + len(batch.feed.deletions))
        self._ahead.append(_Job(batch, size, self._other.submit(_feed, batch)))

    def _is_far_ahead(self) -> bool:
        return sum(job.characters for job in self._ahead) > _CHARACTERS_AHEAD

    def _take_back(self) -> tuple[FeedBatch, list[Output]]:
        job = self._ahead.popleft()
        return job.batch, job.outputs.result()


def _warm_up() -> None:
    tune_memory()
    if _are_trees_compiled():
        rehearse_words(FIRST_STEPS)
    else:
        # On the first run, the caller's process compiles the steps in between. Both halves take about as long.
        rehearse_words(steps_until("lda"))
        rehearse_telling()


def _are_trees_compiled() -> bool:
    # Importing numba at the top would hold up the other process's start.
    from rosewire_shared.kernels.compiled import is_compiled
    from rosewire_shared.kernels.neighbours import nearest

    return is_compiled(nearest)


_chain: Chain  # In the other process.


def _start(profile: Profile, snapshots: dict[str, bytes]) -> None:
    global _chain
    _chain = Chain(profile, FIRST_STEPS)
    _chain.restore(snapshots)


def _snapshots() -> dict[str, bytes]:
    return _chain.snapshots()


def _feed(batch: FeedBatch) -> list[Output]:
    return list(_chain.feed(batch))
