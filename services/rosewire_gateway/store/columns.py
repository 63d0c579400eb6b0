"""What a version of an event puts in its row, for filters and orders to read."""

from typing import NamedTuple, Self

from rosewire_shared.messages.categories import category_number
from rosewire_shared.v1.event_pb2 import Event


class EventColumns(NamedTuple):
    status: int | None  # None until a version of the event has arrived.
    category: int
    size: int
    first_ms: int
    last_ms: int
    country: str | None
    lat: float | None
    lon: float | None
    languages: str

    @classmethod
    def of(cls, event: Event) -> Self:
        place = event.place if event.HasField("place") else None
        return cls(
            status=event.status,
            category=category_number(event),
            size=event.size,
            first_ms=event.first_time.ToMilliseconds(),
            last_ms=event.last_time.ToMilliseconds(),
            country=place.country if place else None,
            lat=place.lat if place else None,
            lon=place.lon if place else None,
            languages=f" {' '.join(event.languages)} ",
        )
