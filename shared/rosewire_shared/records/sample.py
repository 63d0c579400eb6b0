"""Keeps some of a source's first rows, by whose values its columns are judged."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

SAMPLE_ROWS = 100
# Fewer rows than this do not show whether a column's values differ.
LEAST_ROWS = 3
_MOST_COLUMNS = 500
_DEEPEST_KEY = 3

Value = TypeVar("Value")
Columns = Mapping[str, Sequence[Any]]  # All of one length, with None for a blank.


def spread(values: Sequence[Value]) -> Sequence[Value]:
    """Picks about SAMPLE_ROWS of the values, evenly."""
    return values[:: max(len(values) // SAMPLE_ROWS, 1)]


def are_most(flags: Sequence[bool]) -> bool:
    """Tells whether something holds for a column, but for a few odd rows."""
    return bool(flags) and sum(flags) >= 0.75 * len(flags)


def given(values: Iterable[Any]) -> list[Any]:
    return [value for value in values if value is not None]


def columns_of(rows: Sequence[Mapping[str, Any]]) -> Columns:
    """Turns records into columns. A nested key has dots in its name, and lists are left out."""
    columns: dict[str, list[Any]] = {}
    for number, row in enumerate(rows):
        for name, value in _leaves(row, "", _DEEPEST_KEY):
            if name not in columns and len(columns) < _MOST_COLUMNS:
                columns[name] = [None] * len(rows)
            is_blank = (isinstance(value, str) and not value.strip()) or (
                isinstance(value, float) and value != value
            )
            if name in columns and not is_blank:
                columns[name][number] = value
    return columns


def _leaves(record: Mapping[str, Any], path: str, depth: int) -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if not isinstance(key, str):
            continue
        if isinstance(value, dict):
            yield from _leaves(value, f"{path}{key}.", depth - 1) if depth > 1 else ()
        elif isinstance(value, str) or not isinstance(value, Iterable):
            yield path + key, value
