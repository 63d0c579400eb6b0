"""One figure as one post gives it."""

from typing import NamedTuple

from rosewire_shared.v1.event_pb2 import Figure

DEAD, INJURED, MISSING, MAGNITUDE = Figure.DEAD, Figure.INJURED, Figure.MISSING, Figure.MAGNITUDE

# What a claim weighs: one that is hedged or about only some of the victims, a plain one, and a toll given as such.
WEAK, PLAIN, TOLL = 0.5, 1.0, 1.5
MOST_PEOPLE = 1_000_000  # Larger numbers are history or hyperbole.
MAGNITUDES = (2.0, 9.6)  # A weaker quake is not felt, and a stronger one has never been measured.


class Claim(NamedTuple):
    kind: Figure.Kind
    value: float
    weight: float
    is_rough: bool  # "More than 200" is, and so agrees with 232.
    clause: str  # The words around it, which may say where it happened.


def is_possible(kind: Figure.Kind, value: float) -> bool:
    if kind == MAGNITUDE:
        return MAGNITUDES[0] <= value <= MAGNITUDES[1]
    return 1 <= value <= MOST_PEOPLE and value == int(value)
