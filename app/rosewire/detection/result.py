"""What `detect`, `load` and a `Detector` give."""

import os
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from numbers import Integral
from pathlib import Path
from typing import Any, Self, overload

from rosewire.briefing import brief
from rosewire.detection.keepers import InFolder, InMemory, Keeper
from rosewire.detection.tables import Library, TableName, to_frame
from rosewire.engine.findings import Findings
from rosewire.engine.running import Run
from rosewire.engine.steps import TakenPosts
from rosewire.errors import UserError
from rosewire.outputs.layout import RESUME_FILE, check_results, read_table, stamp_of
from rosewire.outputs.notebook import report_html
from rosewire.outputs.resume_file import read_header
from rosewire.results import (
    Development,
    Event,
    Match,
    Story,
    counted,
    tie_developments,
    to_development,
    to_event,
    to_post,
    to_stories,
)
from rosewire_gateway.queries.paging import MAX_PAGE_SIZE
from rosewire_shared.records.values import string
from rosewire_shared.v1 import gateway_pb2 as api

_SHOWN_EVENTS = 10


@dataclass(frozen=True, repr=False)
class Detection:
    """What was found. Iterating over it gives the events. In a notebook, it shows as the report."""

    events: list[Event]  # The best first. Those that merged into others are in `merged`.
    merged: list[Event]
    developments: list[Development]
    assignments: dict[str, str | None]  # A post's id, and its event's; None for chatter.
    skipped: int  # Records that could not be read, and repeats.
    problems: list[str]  # What was wrong with the first few.
    stories: list[Story]  # The best first.
    keeper: Keeper = field(compare=False)
    library: Library | None = field(default=None, compare=False)  # That of the input, if it was a frame.
    # With `categories`, all that was found, from which a brief takes its stories' whole timelines.
    unfiltered: "Detection | None" = field(default=None, compare=False)

    @classmethod
    def of_run(cls, run: Run, library: Library | None = None) -> Self:
        findings = Findings(run.journal.steps())
        assignments: dict[str, str | None] = {}
        for ids, events in findings.assignments(run.journal.steps_of(TakenPosts)):
            assignments.update(zip(ids, events, strict=True))
        return cls(
            **_gathered(map(to_event, findings.events), map(to_development, findings.developments())),
            assignments=assignments,
            skipped=run.skipped + findings.repeats,
            problems=run.problems,
            keeper=InMemory(run),
            library=library,
        )

    @classmethod
    def of_folder(cls, folder: Path) -> Self:
        check_results(folder)
        stamp = stamp_of(folder)
        run = read_header(folder) if (folder / RESUME_FILE).exists() else None
        keeper = InFolder(folder, stamp, run and run.settings.knowledge)
        with keeper.unchanged():
            events = read_table(folder, "events", to_event)
            return cls(
                **_gathered(events, read_table(folder, "developments", to_development)),
                assignments=dict(read_table(folder, "assignments", lambda row: (row["id"], row["event"]))),
                skipped=run.skipped + run.repeats if run else 0,
                problems=run.problems if run else [],
                keeper=keeper,
            )

    def __iter__(self) -> Iterator[Event]:
        return iter(self.events)

    def __len__(self) -> int:
        return len(self.events)

    @overload
    def __getitem__(self, key: int | str) -> Event: ...

    @overload
    def __getitem__(self, key: slice) -> list[Event]: ...

    def __getitem__(self, key: int | str | slice) -> Event | list[Event]:
        """Gives an event by its rank from 0, or by its id. The id of one that has merged gives its survivor."""
        return self._by_id[key] if isinstance(key, str) else self.events[key]

    @cached_property
    def _by_id(self) -> dict[str, Event]:
        events = {event.id: event for event in self.events}
        return events | {event.id: events[event.merged_into or ""] for event in self.merged}

    @property
    def labels(self) -> list[str | None]:
        """The id of each input row's event, in the rows' order. It is None for chatter and for a skipped row."""
        return [label if label in self._by_id else None for label in self.keeper.labels]

    def to_frame(self, table: TableName = "events", library: Library | None = None) -> Any:
        """Make a data frame of the events, stories, developments, the posts in events, or the assignments.

        It is of the input's library, or else pandas if that is installed, or else polars.
        """
        return to_frame(self, table, library or self.library)

    def search(self, query: str, limit: int = 10, *, words_only: bool = False) -> list[Match]:
        """Find the events whose posts have all these words, and then those that have their meaning."""
        request = api.SearchEventsRequest(query=_text(query), words_only=words_only, page_size=MAX_PAGE_SIZE)
        matches = (
            Match(self[each.event.id], each.by_meaning, to_post(each.post) if each.HasField("post") else None)
            for each in self.keeper.archive.search(request)
            if each.event.id in self._by_id
        )
        return list(islice(matches, _checked(limit)))

    def match(self, text: str, limit: int = 10, *, words_only: bool = False) -> list[Match]:
        """Find the events that a text is about, the likeliest first. Chatter matches none."""
        asked = MAX_PAGE_SIZE if self.unfiltered else min(_checked(limit), MAX_PAGE_SIZE)
        request = api.MatchTextRequest(text=_text(text), limit=asked, words_only=words_only)
        return [
            Match(self[each.event.id], each.by_meaning, similarity=round(each.similarity, 3))
            for each in self.keeper.archive.match(request)
            if each.event.id in self._by_id
        ][: _checked(limit)]

    def brief(self, event: str | Event | Story | None = None, **options: Any) -> str:
        """Tell an event's story, or the top stories, in Markdown. The options are those of `rosewire.brief`."""
        return brief(self, event, **options)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the files of `rosewire detect --out`, with every category. `rosewire.load` reads them."""
        self.keeper.save(Path(folder).expanduser())

    def only(self, categories: Collection[str]) -> Self:
        """Keep the events of these categories, and whatever belongs to them."""
        kept = {event.id: event for event in self if event.category in categories}
        return replace(
            self,
            unfiltered=self,
            events=list(kept.values()),
            stories=[story for story in self.stories if story.id in kept],
            merged=[event for event in self.merged if event.merged_into in kept],
            developments=[each for each in self.developments if each.event in kept],
            assignments={post: event if event in kept else None for post, event in self.assignments.items()},
        )

    def _summary(self) -> str:
        is_untimed = self.events and not any(event.first_time for event in self)
        return (
            f"{counted(len(self), 'event')} in {counted(len(self.stories), 'story', 'stories')}, "
            f"from {counted(len(self.assignments), 'post')}"
            + (" without times" if is_untimed else "")
            + (f"; {self.skipped:,} skipped" if self.skipped else "")
            + ("; see .problems" if self.problems else "")
        )

    def __repr__(self) -> str:
        more = [f"and {len(self) - _SHOWN_EVENTS:,} more"] if len(self) > _SHOWN_EVENTS else []
        return "\n  ".join(
            [f"<Detection: {self._summary()}>", *map(repr, self.events[:_SHOWN_EVENTS]), *more]
        )

    def _repr_html_(self) -> str:
        note = " The report has every category." if self.unfiltered else ""
        return report_html(f"{self._summary()}.{note}", self.keeper.archive.report)


def _gathered(events: Iterable[Event], developments: Iterable[Development]) -> dict[str, Any]:
    events, developments = list(events), list(developments)
    tie_developments(events, developments)
    return {
        "events": sorted(
            (event for event in events if not event.merged_into), key=lambda event: -event.score
        ),
        "merged": [event for event in events if event.merged_into],
        "stories": to_stories(events),
        "developments": developments,
    }


def _text(text: object) -> str:
    if not isinstance(text, str):
        raise UserError(f"give one text, and not a {type(text).__name__}")
    return string(text)


def _checked(limit: object) -> int:
    if not isinstance(limit, Integral) or int(limit) < 1:
        raise UserError(f"limit must be a whole number of 1 or more, and not {limit!r}")
    return int(limit)
