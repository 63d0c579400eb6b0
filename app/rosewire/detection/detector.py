"""Detection as posts come."""

import io
import json
import os
from collections.abc import Iterable, Iterator
from datetime import timedelta
from pathlib import Path
from typing import Any, Self

from rosewire.detection.math_threads import one_math_thread
from rosewire.detection.result import Detection
from rosewire.detection.settings import settings_of
from rosewire.engine.journal import Journal
from rosewire.engine.labels import rows_in
from rosewire.engine.pipeline import Pipeline
from rosewire.engine.post_keys import PostKeys
from rosewire.engine.running import Run
from rosewire.engine.steps import InputEnd, Rows, Step
from rosewire.engine.stored import PIPELINE_SNAPSHOT, REMEMBERED_POSTS, pack_checkpoint
from rosewire.errors import UserError
from rosewire.outputs.progress import Progress
from rosewire.outputs.resume_file import read_run_to_continue
from rosewire.readers import ReadOptions, to_feed
from rosewire.readers.limits import CHUNK_POSTS
from rosewire.readers.objects import PostLike, as_many
from rosewire.results import Development, Event, development_record, event_record, to_development, to_event
from rosewire_shared.messages.feed import Feed
from rosewire_shared.messages.notices import REMEMBERED_MARKS
from rosewire_shared.records.aliases import Aliases
from rosewire_shared.records.columns import chunks
from rosewire_shared.runtime.snapshot import SnapshotError, State
from rosewire_shared.runtime.versions import NewerDataError
from rosewire_shared.v1 import event_pb2

# The journal is cut when it has grown by this share of what is to be remembered. Less has it cut more often.
_SLACK = 0.25


class Detector:
    """Takes posts as they come, and answers with what each closed tick brought.

    An event comes again whenever it changes, under the same id. `result` gives all that it has found among the
    last `remember` posts or more, or among all of them if that is None. Other keywords are as for `detect`.
    """

    def __init__(
        self,
        *,
        tick: str | timedelta | None = None,
        reading: ReadOptions = ReadOptions(),
        remember: int | None = REMEMBERED_POSTS,
        progress: bool = True,
        **settings: Any,
    ) -> None:
        if not (remember is None or (isinstance(remember, int) and remember >= 0)):
            raise UserError(f"remember must be a number of posts or None, and not {remember!r}")
        chosen, self._reading = settings_of(tick, reading, settings)
        self._remember, self._shows_progress = remember, progress
        self._aliases, self._journal = Aliases(), Journal(most_marks=REMEMBERED_MARKS)
        self._pipeline = Pipeline(chosen)
        self._next_row = 1
        self._kept = remember or 0  # How many posts the journal had after it was last cut.

    def __repr__(self) -> str:
        return f"<Detector: {self._pipeline.batcher.posts_taken:,} posts taken>"

    @one_math_thread()
    def add(self, posts: PostLike | Iterable[PostLike]) -> list[Event | Development]:
        """Take one post or delete notice, many, or a data frame.

        If any cannot be taken, it raises UserError and takes none. An event that quoted a deleted post comes again.
        """
        batcher, rows = self._pipeline.batcher, list[Rows]()
        feed = to_feed(
            as_many(posts),
            self._reading,
            self._next_row,
            aliases=self._aliases,
            streams=sorted(batcher.streams),
            on_batch=lambda batch: rows.append(rows_in(batch)),
        )
        batcher.admit_streams(feed)
        self._next_row += len(feed)
        self._journal.add(Rows(b"".join(each.keys for each in rows)))
        if len(feed) <= CHUNK_POSTS:
            return self._news_in(self._steps([feed]))
        with Progress(self._shows_progress) as progress:
            return self._news_in(progress.following(self._steps(chunks(feed, CHUNK_POSTS)), len(feed)))

    @one_math_thread()
    def flush(self) -> list[Event | Development]:
        """Close the open tick now: at the end of the input, or when it falls quiet."""
        return self._news_in(self._pipeline.feed(Feed(), flush=True))

    @one_math_thread()
    def result(self) -> Detection:
        """Give what `detect` would for the posts so far. The open tick is included, and stays open."""
        pipeline, journal = self._pipeline, self._journal.copy()
        state = pipeline.state()
        closing = Pipeline(pipeline.settings)
        closing.restore(state)
        for step in (InputEnd(), *closing.feed(Feed(), flush=True)):
            journal.add(step)
        checkpoint = pack_checkpoint(pipeline.settings, self._aliases, state, self._next_row)
        return Detection.of_run(Run(pipeline.settings, journal, checkpoint))

    def _steps(self, feeds: Iterable[Feed]) -> Iterator[Step]:
        for feed in feeds:
            if feed:
                yield PostKeys.of(feed).taken(self._pipeline.batcher.posts_taken)
            yield from self._pipeline.feed(feed)

    def _news_in(self, steps: Iterable[Step]) -> list[Event | Development]:
        news: list[Event | Development] = []
        for step in steps:
            self._journal.add(step)
            if isinstance(step, event_pb2.Event):
                news.append(to_event(event_record(step) | {"former_leads": step.former_leads[:]}))
            elif isinstance(step, event_pb2.Development):
                news.append(to_development(development_record(step)))
        if self._remember is not None and self._journal.posts > self._kept + _SLACK * self._remember:
            self._journal.keep_latest(self._remember)
            self._kept = self._journal.posts
        return news

    def save(self, path: str | os.PathLike[str]) -> None:
        """Store everything, the open tick included. An earlier file stays whole until this one is."""
        pipeline, journal = self._pipeline, io.BytesIO()
        self._journal.write(journal)
        snapshot = pack_checkpoint(
            pipeline.settings,
            self._aliases,
            pipeline.state(),
            self._next_row,
            journal.getvalue(),
            self._remember,
        )
        path = Path(path).expanduser()
        draft = Path(f"{path}.partial")
        with draft.open("wb") as file:
            file.writelines(snapshot)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)

    @classmethod
    def load(
        cls, path: str | os.PathLike[str], reading: ReadOptions = ReadOptions(), *, progress: bool = True
    ) -> Self:
        """Go on from `save`, or from a folder of results, with the same settings and results as an unbroken run."""
        path, journal = Path(path).expanduser(), Journal(most_marks=REMEMBERED_MARKS)
        try:
            is_folder = path.is_dir()
            data = (
                b"".join(read_run_to_continue(path, journal, with_rows=True).checkpoint)
                if is_folder
                else path.read_bytes()
            )
            state = PIPELINE_SNAPSHOT.unpack(data)
            if not is_folder:
                journal.read(io.BytesIO(state["journal"]))
            settings = json.loads(state["settings"])
            detector = cls(reading=reading, remember=state["remember"], progress=progress, **settings)
            detector._restore(state, journal)
        except (SnapshotError, NewerDataError) as error:
            raise UserError(f"{path}: {error}") from None
        return detector

    def _restore(self, state: State, journal: Journal) -> None:
        self._aliases.restore(state["aliases"])
        self._pipeline.restore(state["pipeline"])
        self._journal, self._next_row = journal, state["next_row"]
