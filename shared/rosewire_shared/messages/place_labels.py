"""A place as users read it: a label in a line of text, or fields in JSON."""

from typing import Protocol

from rosewire_shared.v1.event_pb2 import Place


class _Place(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def country(self) -> str: ...


def place_label(place: _Place) -> str:
    return f"{place.name} ({place.country})"


def place_fields(place: Place) -> dict[str, str | float]:
    """Gives every field, even one that is zero, with degrees to about ten metres."""
    return {
        "name": place.name,
        "country": place.country,
        "lat": round(place.lat, 4),
        "lon": round(place.lon, 4),
    }
