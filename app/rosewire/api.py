"""Detection from Python: all at once, or as posts come."""

import json
import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import timedelta
from pathlib import Path
from typing import Any, Self

from pydantic import ValidationError

from rosewire.briefing import brief
from rosewire.categories import chosen_categories
from rosewire.engine.chain import Result
from rosewire.engine.findings import Findings
from rosewire.engine.pipeline import Pipeline
from rosewire.engine.profiles import Profile, profile_for
from rosewire.engine.running import run_source
from rosewire.engine.stored import PIPELINE_SNAPSHOT
from rosewire.engine.tick_choice import with_tick_for
from rosewire.errors import UserError
from rosewire.post import Post
from rosewire.readers import PostSource, ReadOptions, open_posts, to_feed
from rosewire.readers.objects import PostLike
from rosewire.results import (
    Development,
    Event,
    Story,
    development_record,
    event_record,
    to_development,
    to_event,
    to_stories,
)
from rosewire_shared.messages.feed import Feed
from rosewire_shared.records.aliases import Aliases
from rosewire_shared.runtime.snapshot import SnapshotError
from rosewire_shared.runtime.versions import NewerDataError
from rosewire_shared.settings.detection import DetectionSettings
from rosewire_shared.v1 import event_pb2


@dataclass(frozen=True)
class Detection:
    """What `detect` found. Iterating over it gives the events."""

    events: list[Event]  # The best first. Those that merged into others are in `merged`.
    merged: list[Event] = field(repr=False)
    developments: list[Development] = field(repr=False)
    assignments: dict[str, str | None] = field(repr=False)  # A post's id, and its event's; None for chatter.
    skipped: int  # Records that could not be read, and repeats.
    problems: list[str]  # What was wrong with the first few.
    stories: list[Story] = field(default_factory=list, repr=False)  # The best first.
    # With `categories`, all that was found, from which a brief takes its stories' whole timelines.
    unfiltered: "Detection | None" = field(default=None, repr=False, compare=False)

    def __iter__(self) -> Iterator[Event]:
        return iter(self.events)

    def __len__(self) -> int:
        return len(self.events)

    def __getitem__(self, rank: int) -> Event:
        return self.events[rank]

    def brief(self, event: str | Event | Story | None = None, **options: Any) -> str:
        """Tell an event's story, or the top stories, in Markdown. The options are those of `rosewire.brief`."""
        return brief(self, event, **options)


def detect(
    posts: Any,
    *,
    tick: str | timedelta | None = None,
    reading: ReadOptions = ReadOptions(),
    categories: str | Iterable[str] | None = None,
    **settings: Any,
) -> Detection:
    """Find the events in an iterable of posts, mappings or strings, in a data frame, or in files.

    Given `categories`, the result has only their events, and the posts of other events count as chatter.
    Its stories are then those whose lead has one of the categories, with all their events.
    Other keywords are detection settings, such as `detail`, `dictionary` and `stop_words`.
    """
    chosen, wanted = _settings(tick, settings), chosen_categories(categories)
    with open_posts(posts, reading) as source:
        found = detect_in(source, profile_for(with_tick_for(source, chosen)))
    return _only(found, wanted) if wanted else found


def _only(found: Detection, categories: Collection[str]) -> Detection:
    """Keeps the events of these categories, and whatever belongs to them."""
    kept = {event.id: event for event in found if event.category in categories}
    return replace(
        found,
        unfiltered=found,
        events=list(kept.values()),
        stories=[story for story in found.stories if story.id in kept],
        merged=[event for event in found.merged if event.merged_into in kept],
        developments=[each for each in found.developments if each.event in kept],
        assignments={post: event if event in kept else None for post, event in found.assignments.items()},
    )


def detect_in(source: PostSource, profile: Profile) -> Detection:
    """Does the work of `detect`, with the parts that this profile chooses."""
    findings, ids = Findings(), []
    for step in run_source(source, profile, findings):
        if isinstance(step, Feed):
            ids += step.ids
    events = list(map(to_event, findings.events))
    return Detection(
        events=sorted((event for event in events if not event.merged_into), key=lambda event: -event.score),
        stories=to_stories(events),
        merged=[event for event in events if event.merged_into],
        developments=list(map(to_development, findings.developments())),
        assignments=dict(zip(*findings.assigner().assign(ids), strict=True)),
        skipped=source.skipped + findings.repeats,
        problems=source.problems,
    )


class Detector:
    """Takes posts as they come, and answers with what each closed tick brought.

    An event comes again whenever it changes, under the same id. Keywords are detection settings.
    """

    def __init__(
        self, *, tick: str | timedelta | None = None, reading: ReadOptions = ReadOptions(), **settings: Any
    ) -> None:
        self._reading = reading
        self._aliases = Aliases()
        self._pipeline = Pipeline(_settings(tick, settings))

    def add(self, posts: PostLike | Iterable[PostLike]) -> list[Event | Development]:
        """Take one post or delete notice, many, or a data frame.

        If any cannot be taken, it raises UserError and takes none. An event that quoted a deleted post comes again.
        """
        many = [posts] if isinstance(posts, str | Post | Mapping) else posts
        pipeline = self._pipeline
        feed = to_feed(
            many,
            self._reading,
            pipeline.batcher.posts_taken + 1,
            aliases=self._aliases,
            streams=sorted(pipeline.batcher.streams),
        )
        return _news(pipeline.feed(feed))

    def flush(self) -> list[Event | Development]:
        """Close the open tick now: at the end of the input, or when it falls quiet."""
        return _news(self._pipeline.feed(Feed(), flush=True))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Store everything, the open tick included. An earlier file stays whole until this one is."""
        state = {
            "settings": self._pipeline.settings.model_dump_json(),
            "aliases": self._aliases.state(),
            "pipeline": self._pipeline.state(),
        }
        draft = Path(f"{os.fspath(path)}.partial")
        with draft.open("wb") as file:
            file.write(PIPELINE_SNAPSHOT.pack(state))
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)

    @classmethod
    def load(cls, path: str | os.PathLike[str], reading: ReadOptions = ReadOptions()) -> Self:
        """Go on from `save`, with the same settings and the same results as an unbroken run."""
        try:
            state = PIPELINE_SNAPSHOT.unpack(Path(path).read_bytes())
            detector = cls(reading=reading, **json.loads(state["settings"]))
            detector._aliases.restore(state["aliases"])
            detector._pipeline.restore(state["pipeline"])
        except (SnapshotError, NewerDataError) as error:
            raise UserError(f"{path}: {error}") from None
        return detector


def _settings(tick: str | timedelta | None, others: dict[str, Any]) -> DetectionSettings:
    try:
        return DetectionSettings.model_validate(others if tick is None else others | {"tick": tick})
    except ValidationError as error:
        faults = (
            f"{'.'.join(map(str, fault['loc'])) or 'settings'}: {fault['msg']}" for fault in error.errors()
        )
        raise UserError("; ".join(faults)) from None


def _news(results: Iterable[Result]) -> list[Event | Development]:
    return [
        to_event(event_record(result) | {"former_leads": result.former_leads[:]})
        if isinstance(result, event_pb2.Event)
        else to_development(development_record(result))
        for result in results
        if isinstance(result, event_pb2.Event | event_pb2.Development)
    ]
