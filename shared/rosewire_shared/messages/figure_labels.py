"""A figure as users read it: the name of its kind, and its number."""

from typing import Literal, cast

from rosewire_shared.v1.event_pb2 import Figure

FigureKind = Literal["dead", "injured", "missing", "magnitude"]


def kind_of(figure: Figure) -> FigureKind:
    return cast(FigureKind, Figure.Kind.Name(figure.kind).lower())


def plain_number(value: float) -> int | float:
    """Gives a whole number as an integer, so that it is written without a point."""
    return int(value) if value.is_integer() else value
