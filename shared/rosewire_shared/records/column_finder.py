"""Settles one source's fields: by the options, by the usual names, and by the values of its first rows."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from rosewire_shared.records.fields import Fields, Guess, best_named, choose_fields
from rosewire_shared.records.guessing import guess_fields
from rosewire_shared.records.notice_names import own_notices
from rosewire_shared.records.options import BadRecordError, ReadOptions
from rosewire_shared.records.platforms import platform_items
from rosewire_shared.records.sample import SAMPLE_ROWS, columns_of, spread
from rosewire_shared.records.wrappers import MOST_WRAPPERS, unwrap

# Live input can open with many notices, or have no plain posts at all.
_MOST_LOOKED_AT = 10 * SAMPLE_ROWS


class ColumnFinder:
    """Live input comes a few rows at a time, so the guess is made again until there have been enough."""

    def __init__(self, options: ReadOptions, by_values: bool) -> None:
        self.guess = Guess()
        self.wants_rows = by_values
        self._options = options
        self._rows: list[Mapping[str, Any]] = []
        self._looked_at = 0

    def fields(self, names: tuple[str, ...]) -> Fields:
        return choose_fields(names, self._options, self.guess)

    def look_at(self, records: Sequence[Any]) -> None:
        """Takes some records into the sample. Raises UnclearInputError if the values leave a choice to the user."""
        if not self.wants_rows:
            return
        records = spread(records)
        self._looked_at += len(records)
        if rows := list(islice(self._plain_rows(records, MOST_WRAPPERS), 2 * SAMPLE_ROWS)):
            self._rows += rows
            self.guess = guess_fields(columns_of(self._rows), self._options)
        self.wants_rows = len(self._rows) < SAMPLE_ROWS and self._looked_at < _MOST_LOOKED_AT

    def _plain_rows(self, records: Sequence[Any], depth: int) -> Iterator[Mapping[str, Any]]:
        """Yields the records that no platform's rules explain, out of their wrappers."""
        for record in records:
            with suppress(BadRecordError):
                if not isinstance(record, Mapping) or platform_items(record) is not None:
                    continue
                if depth and not self._has_text(record) and (inner := unwrap(record)) is not None:
                    yield from self._plain_rows(spread(inner), depth - 1)
                elif self._has_text(record) or not own_notices(record):
                    yield record

    def _has_text(self, record: Mapping[str, Any]) -> bool:
        if self._options.text_field:
            return self.fields(tuple(record)).text is not None
        return any(isinstance(record[name], str) for name in best_named("text", tuple(record)))
