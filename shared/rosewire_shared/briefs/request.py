"""What a brief is asked to cover."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from rosewire_shared.messages.categories import Category
from rosewire_shared.messages.place_labels import place_label
from rosewire_shared.v1.event_pb2 import Place

TOP_STORIES = 5
# The most points in the timeline of a story that is briefed alone, and in that of one among several.
POINTS_ALONE, POINTS_AMONG_OTHERS = 50, 10


@dataclass(frozen=True)
class NamedArea:
    label: str
    country: str
    contains: Callable[[str, str, float, float], bool]  # It takes a place's name, country, lat and lon.


@dataclass(frozen=True)
class BriefRequest:
    """Asks for the story of one event, or else for the top stories. Raises ValueError if it makes no sense."""

    event: str | None = None
    top: int | None = None
    categories: tuple[Category, ...] = ()
    place: str | None = None
    points: int | None = None

    def __post_init__(self) -> None:
        for name, count in (("top", self.top), ("points", self.points)):
            if count is not None and not (isinstance(count, int) and count >= 1):
                raise ValueError(f"{name} must be a whole number of 1 or more, and not {count!r}")
        if self.event is not None and (self.top or self.categories or self.place):
            raise ValueError("give an event, or choose stories by top, category and place, but not both")

    @property
    def most_stories(self) -> int:
        return self.top or TOP_STORIES

    @property
    def most_points(self) -> int:
        return self.points or (POINTS_ALONE if self.event else POINTS_AMONG_OTHERS)

    def area(self, knowledge: Path | None) -> NamedArea | None:
        """Looks up the place that was asked for, if any. Raises ValueError if it is not known."""
        if not self.place:
            return None
        # These load numba, which other briefs need not wait for.
        from rosewire_shared.knowledge.files import load_gazetteer
        from rosewire_shared.places.areas import area_named

        area = area_named(load_gazetteer(knowledge), self.place)

        @cache
        def contains(name: str, country: str, lat: float, lon: float) -> bool:
            return area.contains(Place(name=name, country=country, lat=lat, lon=lon))

        return NamedArea(place_label(area.place), area.place.country, contains)
