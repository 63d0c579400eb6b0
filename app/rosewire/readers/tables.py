"""Reads rows of cells under a header, from a CSV file or a sheet."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

from rosewire_shared.records.fields import likeness_to_header, listed
from rosewire_shared.records.options import ReadOptions, UnclearInputError
from rosewire_shared.records.read_batch import ReadBatch
from rosewire_shared.records.reader import RecordReader
from rosewire_shared.records.sample import spread
from rosewire_shared.records.time_columns import is_written_time

# How far down titles and notes may push the header.
HEADER_ROWS = 50

_LONG_NUMBER = re.compile(r"\s*'?\d{9,}(?:\.\d+)?'?\s*|\d\.\d+[eE]\+\d\d")  # An id, or a time.

Cells = list[Any]


class Header(NamedTuple):
    names_text: bool
    roles: int
    sureness: int
    width: int
    rows_above: int
    cells: Cells

    @property
    def likeness(self) -> tuple[int, ...]:
        return self.names_text, self.roles, self.sureness, self.width, -self.rows_above


def find_header(rows: Iterable[Cells], options: ReadOptions) -> Header | None:
    candidates = (
        Header(*likeness_to_header(names, options), len(names) + _lacks_first_name(row), index, row)
        for index, row in enumerate(rows)
        if (names := [str(cell) for cell in row if str(cell).strip()])
    )
    return max(candidates, key=lambda header: header.likeness, default=None)


def _lacks_first_name(row: Cells) -> bool:
    """pandas leaves the name of its index blank."""
    return not str(row[0]).strip()


def is_numbered(header: Header, options: ReadOptions) -> bool:
    """Tells whether there is no header: the user names columns by number, or the likeliest row holds a post."""
    asked = options.text_field or ""
    if not asked and not header.names_text:
        return any(is_written_time(cell) or _LONG_NUMBER.fullmatch(str(cell)) for cell in header.cells)
    return asked.isdecimal() and not (asked in map(str, header.cells) and header.roles > 1)


def _is_empty(row: Iterable[Any]) -> bool:
    return not any(str(cell).strip() for cell in row)


class PostTable:
    def __init__(self, header: Cells | None, width: int, reader: RecordReader, separator: str = "") -> None:
        """Names the columns after the header or, with none, 1, 2, 3 and so on."""
        self._header = header
        self._reader = reader
        self._separator = separator
        self._columns: dict[str, int] = {}
        for index, cell in enumerate(header or range(1, width + 1)):
            name = str(cell).strip()
            self._columns[f"{name} ({index + 1})" if name in self._columns else name] = index
        self._width = len(self._columns)

    def _choose(self, rows: list[Cells]) -> None:
        if self._reader.columns.wants_rows:
            usable = [row for row in spread(rows) if row != self._header and not _is_empty(row)]
            self._reader.columns.look_at([dict(zip(self._columns, row, strict=False)) for row in usable])
        self._fields = self._reader.choose(tuple(self._columns))
        for chosen in self._fields:
            if isinstance(chosen, str) and chosen not in self._columns:
                raise UnclearInputError(f"there is no {chosen!r} among {listed(list(self._columns))}")

    def read(self, rows: list[Cells], places: Sequence[int]) -> ReadBatch:
        self._choose(rows)
        refused: list[tuple[int, str]] = []
        passed: set[int] = set()
        if set(map(len, rows)) != {self._width} or self._header in rows:
            # A blank line is no row, but one of empty cells is.
            passed = {
                place for row, place in zip(rows, places, strict=True) if len(row) > 1 or not _is_empty(row)
            }
            rows, places, refused = self._straighten(rows, places)
            passed.difference_update(places, dict(refused))
        batch = self._reader.read_columns(
            self._fields, lambda name: list(map(itemgetter(self._columns[name]), rows)), places
        )
        batch.refused = [
            (place, reason)
            for place, reason in batch.refused
            if not _is_empty(rows[bisect_left(places, place)])
        ]
        return batch.also_refusing(refused).also_passing(passed)

    def _straighten(
        self, rows: list[Cells], places: Sequence[int]
    ) -> tuple[list[Cells], list[int], list[tuple[int, str]]]:
        width = self._width
        ends_in_text = self._columns.get(self._fields.text or "") == width - 1
        kept, kept_places, refused = [], [], []
        for row, place in zip(rows, places, strict=True):
            if row == self._header or _is_empty(row):
                continue
            if len(row) > width and any(map(str.strip, row[width:])):
                if not ends_in_text:
                    refused.append((place, f"it has {len(row)} cells where the header has {width}"))
                    continue
                row = [*row[: width - 1], self._separator.join(row[width - 1 :])]
            kept.append(row + [""] * (width - len(row)))
            kept_places.append(place)
        return kept, kept_places, refused
