"""Figures as users read them: by the names of their kinds, and with whole numbers as integers."""

from typing import Literal, get_args

from rosewire_shared.v1.event_pb2 import Event, Figure

FigureKind = Literal["dead", "injured", "missing", "magnitude"]
FIGURE_KINDS: tuple[FigureKind, ...] = get_args(FigureKind)
_NAMES = {Figure.Kind.Value(name.upper()): name for name in FIGURE_KINDS}


def named_figures(event: Event) -> dict[FigureKind, Figure]:
    """Gives an event's figures by kind. One of a kind from a newer release is left out."""
    return {_NAMES[figure.kind]: figure for figure in event.figures if figure.kind in _NAMES}


def plain_number(value: float) -> int | float:
    """Gives a whole number as an integer, so that it is written without a point."""
    return int(value) if value.is_integer() else value
