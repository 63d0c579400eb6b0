"""A place as a terminal or a chat message names it."""

from typing import Protocol


class _Place(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def country(self) -> str: ...


def place_label(place: _Place) -> str:
    return f"{place.name} ({place.country})"
