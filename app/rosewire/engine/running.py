"""Drives the stages over a source of posts, from the start or from where an earlier run's input ended."""

import math
import threading
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from rosewire.engine.batches import Batcher
from rosewire.engine.chain import Chain
from rosewire.engine.earlier_posts import EarlierPosts
from rosewire.engine.journal import Journal
from rosewire.engine.labels import rows_in
from rosewire.engine.post_keys import PostKeys
from rosewire.engine.profiles import Profile
from rosewire.engine.second_core import FIRST_STEPS, SecondCore
from rosewire.engine.steps import InputEnd, Rows, Step
from rosewire.engine.stored import PIPELINE_SNAPSHOT, pack_checkpoint, stream_times
from rosewire.errors import UserError
from rosewire.readers import PostSource
from rosewire.readers.intake import Intake
from rosewire.readers.live import until_stopped
from rosewire_shared.messages.feed import Feed, FeedBatch
from rosewire_shared.records.aliases import Aliases
from rosewire_shared.runtime.stage import Channel, Output
from rosewire_shared.runtime.topology import STEPS
from rosewire_shared.settings.detection import DetectionSettings


@dataclass
class Run:
    """Holds all that a run leaves: enough to write its results, and to carry on."""

    settings: DetectionSettings
    journal: Journal = field(default_factory=Journal)
    checkpoint: Sequence[bytes] = ()  # The stages as they were when the input ended, in pieces.
    skipped: int = 0  # Records that did not reach the stages.
    problems: list[str] = field(default_factory=list)


class Runner:
    """Takes one source through the stages, and adds what happens to `run`."""

    def __init__(self, source: PostSource, run: Run) -> None:
        self.run = run
        self._source = source
        self._is_prepared = False
        self._batcher, self._aliases, self._intake = Batcher(), Aliases(), Intake()
        self._stages: dict[str, bytes] = {}
        self.earlier: EarlierPosts | None = None
        self._rows: deque[Rows] = deque()  # Live input is read on another thread.

    def prepare(self) -> None:
        """Lets the run give labels, leave a checkpoint and start from one. Call it before entering the source."""
        self._is_prepared = True
        if self.run.checkpoint:
            state = PIPELINE_SNAPSHOT.unpack(b"".join(self.run.checkpoint))
            pipeline, times_ms = state["pipeline"], stream_times(state["pipeline"])
            self._stages = pipeline["stages"]
            self._batcher.posts_taken, self._batcher.streams = pipeline["posts_taken"], set(times_ms)
            self._aliases.restore(state["aliases"])
            self._intake = Intake(state["next_row"], times_ms)
            self.earlier = EarlierPosts(self.run.journal, state["next_row"], times_ms, self.run.settings.tick)
            self._source.name_posts = self.earlier.name_posts
        self._source.join_longer_input(self._intake, self._aliases)
        self._source.on_batch = lambda batch: self._rows.append(rows_in(batch))

    def steps(
        self, profile: Profile, second_core: SecondCore | None = None, stop: threading.Event | None = None
    ) -> Iterator[Step]:
        """Yields each step as it is added. `stop` ends live input as if it had run out.

        If live input fails, the run is finished before the error is raised.
        """
        self.run.settings, failure = profile.settings, None
        batches = self._batches(stop)
        inputs = second_core.run(profile, batches, self._stages) if second_core else map(_unstarted, batches)
        chain = Chain(profile, STEPS[len(FIRST_STEPS) :] if second_core else STEPS)
        chain.restore(self._stages)
        self._stages = {}
        try:
            for batch, outputs in inputs:
                yield from self._noted(self._steps_of(batch, outputs, chain))
        except UserError as error:
            if not self._source.is_live:
                raise
            failure = error
        start = second_core.take if second_core else _unstarted
        # The stages may have forgotten a post that was deleted late, and so cannot know its reposts by themselves.
        if notices := self.run.journal.wording_notices():
            yield from self._noted(
                self._steps_of(*start(self._batcher.batch(Feed(deletions=notices))), chain)
            )
        self._end_input(chain, second_core)
        yield from self._noted([InputEnd()])
        yield from self._noted(self._steps_of(*start(self._batcher.batch(Feed(), flush=True)), chain))
        if failure:
            raise failure

    def _batches(self, stop: threading.Event | None) -> Iterator[FeedBatch]:
        feeds = until_stopped(self._source.feeds(), stop) if stop else self._source.feeds()
        if self.earlier:
            feeds = map(self.earlier.without_repeats, feeds)
        idle_s = self.run.settings.idle.total_seconds() if self._source.is_live else math.inf
        return self._batcher.open_batches(feeds, idle_s)

    def _steps_of(self, batch: FeedBatch, outputs: list[Output], chain: Chain) -> Iterator[Step]:
        yield from self._waiting_rows()
        if batch.feed:
            yield PostKeys.of(batch.feed).taken(batch.sequences[0])
        yield from (leaving.message for output in outputs for leaving in chain.route(output))

    def _waiting_rows(self) -> list[Rows]:
        return [self._rows.popleft() for _ in range(len(self._rows))]

    def _noted(self, steps: Iterable[Step]) -> Iterator[Step]:
        for step in steps:
            self.run.journal.add(step)
            yield step

    def _end_input(self, chain: Chain, second_core: SecondCore | None) -> None:
        run = self.run
        for rows in self._waiting_rows():
            run.journal.add(rows)
        run.skipped += self._source.skipped + (self.earlier.repeats if self.earlier else 0)
        run.problems = self._source.problems
        if self._is_prepared:
            stages = (second_core.snapshots() if second_core else {}) | chain.snapshots()
            pipeline = {"posts_taken": self._batcher.posts_taken, "stages": stages}
            row = self._intake.next_number
            next_row = self.earlier.number_for(row) if self.earlier else row
            run.checkpoint = pack_checkpoint(run.settings, self._aliases, pipeline, next_row)


def _unstarted(batch: FeedBatch) -> tuple[FeedBatch, list[Output]]:
    return batch, [Output(Channel.FEEDS, "", batch)]
