"""The areas that alert rules name, and whether an event's place lies in one."""

from dataclasses import dataclass, field

import numpy as np

from rosewire_shared.kernels.compiled import Array
from rosewire_shared.places.distance import kilometres, point_at
from rosewire_shared.places.gazetteer import COUNTRY, REGION, TOWN, Gazetteer, described, terms_of
from rosewire_shared.v1 import event_pb2

_OUTSKIRTS_KM = 20.0  # A town's area reaches this far beyond its radius.
_SAME_POINT = 5e-5  # In Earth radii, a little more than the rounding of a place's degrees.


@dataclass(frozen=True)
class Area:
    gazetteer: Gazetteer = field(repr=False, compare=False)
    number: int

    @property
    def place(self) -> event_pb2.Place:
        return described(self.gazetteer, self.number)

    def contains(self, place: event_pb2.Place) -> bool:
        """Says whether the place is this one or lies inside it. A town includes the towns around it."""
        own, places = self.place, self.gazetteer.places
        kind, radius_km = places["kind"][self.number], places["radius_km"][self.number]
        if place.country != own.country or kind == COUNTRY:
            return bool(place.country == own.country)
        if kind == REGION:
            return bool(places["region"][self._number_of(place)] == self.number)
        is_near = kilometres(own.lat, own.lon, place.lat, place.lon) <= radius_km + _OUTSKIRTS_KM
        if not is_near:
            return False
        # A country or a wide region is not in a town that happens to lie at its middle.
        found = places[self._number_of(place)]
        return bool(found["kind"] == TOWN or found["radius_km"] <= radius_km + _OUTSKIRTS_KM)

    def _number_of(self, place: event_pb2.Place) -> int:
        """Finds a place of this area's country. One from another gazetteer is taken for the nearest town."""
        places = self.gazetteer.places
        numbers = np.flatnonzero(places["country"] == places["country"][self.number])
        distances = np.linalg.norm(places["point"][numbers] - point_at(place.lat, place.lon), axis=1)
        for number in numbers[distances < _SAME_POINT].tolist():
            if described(self.gazetteer, number).name == place.name:
                return int(number)
        return int(numbers[np.argmin(distances + (places["kind"][numbers] != TOWN))])


def area_named(gazetteer: Gazetteer, name: str) -> Area:
    """Finds a country by its code, or any place by its name, as in "JP", "東京" or "Paris, Texas".

    Of several places with a name, it takes the most prominent. Raises ValueError if there is none.
    """
    places = gazetteer.places
    # A country's own name may have a comma.
    numbers = _places_named(gazetteer, name)
    if not len(numbers) or "," in name:
        first, *qualifiers = name.replace("，", ",").split(",")
        inside = _places_named(gazetteer, first)
        for qualifier in qualifiers:
            outer = _places_named(gazetteer, qualifier)
            inside = inside[
                np.isin(places["region"][inside], outer) | np.isin(places["country"][inside], outer)
            ]
        numbers = inside if len(inside) else numbers
    if not len(numbers):
        raise ValueError(
            f"no place is known as {name!r}: give a country's code, or the name of a country, a region or a town "
            "of 5,000 people or more, as in 'JP' or 'Paris, Texas'"
        )
    return Area(gazetteer, int(numbers[0]))


def _places_named(gazetteer: Gazetteer, name: str) -> Array:
    """Gives the country that has this code, if any, and then the name's readings."""
    names, places, numbers = gazetteer.names, gazetteer.places, []
    if len(code := name.strip().upper()) == 2:
        countries = np.flatnonzero(places["kind"] == COUNTRY).tolist()
        numbers = [number for number in countries if described(gazetteer, number).country == code]
    for found in np.flatnonzero(names["term"][:-1] == terms_of([name])[0]).tolist():
        start, end = names["first_reading"][found : found + 2]
        numbers += gazetteer.readings["place"][start:end].tolist()
    return np.array(numbers, np.int64)
