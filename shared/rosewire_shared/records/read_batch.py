"""Defines the result of reading some records."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import tzinfo
from typing import Any, NamedTuple, Self

from rosewire_shared.messages.feed import Feed
from rosewire_shared.records.fields import Fields
from rosewire_shared.records.ids import IdClock


class Taken(NamedTuple):
    """Says where a batch's posts came from, so that the user can be told."""

    fields: Fields
    zone: tzinfo  # Of the times that name none.
    written_times: Sequence[Any]
    clock: IdClock | None  # Set if ids gave times.
    passed_over: tuple[str, ...]  # Columns that look like times, where none is taken.
    is_platforms: bool = False  # Then `fields` has only what the options name.


@dataclass
class ReadBatch:
    """Holds the posts of some records, and why others were refused. A post with no id has "" until numbered."""

    feed: Feed = field(default_factory=Feed)
    places: Sequence[int] = ()  # Of each post's record.
    refused: list[tuple[int, str]] = field(default_factory=list)  # A place, and why.
    # For each row that gave no post, how many posts came before it. Such a row still has a number.
    gaps: list[int] = field(default_factory=list)
    # The edition of each post that is an edit, by its index.
    editions: dict[int, str] = field(default_factory=dict)
    taken: Taken | None = None

    @property
    def rows(self) -> int:
        return len(self.feed) + len(self.gaps)

    def numbers(self, first: int) -> Sequence[int]:
        """Returns the number of each post's row."""
        if not self.gaps:
            return range(first, first + len(self.feed))
        return [first + index + bisect_right(self.gaps, index) for index in range(len(self.feed))]

    def also_refusing(self, refused: list[tuple[int, str]]) -> Self:
        self.refused = sorted(self.refused + refused)
        return self.also_passing(place for place, _ in refused)

    def also_passing(self, places: Iterable[int]) -> Self:
        """Counts rows that were not offered to the reader."""
        self.gaps = sorted(self.gaps + [bisect_left(self.places, place) for place in places])
        return self
