"""Reads files as `detect` does, and keeps the columns that it has no use for."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain, count
from pathlib import Path
from typing import Any

from rosewire.errors import UserError
from rosewire.readers.files import file_inputs
from rosewire.readers.finding import suffix_of
from rosewire.readers.inputs import PostInput
from rosewire_shared.records.fields import Fields, listed, plain_name
from rosewire_shared.records.keys import value_under
from rosewire_shared.records.options import BadRecordError, UnclearInputError
from rosewire_shared.records.platforms import platform_items
from rosewire_shared.records.read_batch import ReadBatch
from rosewire_shared.records.reader import RecordReader
from rosewire_shared.records.sites import Site
from rosewire_shared.records.statuses import PlatformStatus
from rosewire_shared.records.values import string, strings
from rosewire_shared.records.wrappers import unwrap

MAX_COLUMNS = 500
_NESTED = (dict, list, tuple)

# By name, a cell for each post of a batch.
Cells = dict[str, list[str]]


class InputColumns:
    """Keeps the `wanted` columns or, given none, every plain one that is not the id, time, author, text or url."""

    def __init__(self, wanted: Sequence[str]) -> None:
        self.wanted = tuple(dict.fromkeys(wanted))
        self.names: dict[str, None] = dict.fromkeys(wanted)  # Those kept so far.
        self.latest: Cells = {}  # Of the batch that was read last.
        self._met: dict[str, None] = {}
        self._found: set[str] = set()

    def inputs(self, paths: Sequence[Path]) -> Iterator[PostInput]:
        return (replace(given, read=partial(_read_keeping, given, self)) for given in file_inputs(paths))

    def check(self) -> None:
        """Raises UserError if no post had one of the wanted columns."""
        if missing := [name for name in self.wanted if name not in self._found]:
            raise UserError(
                f"no post has a value under {listed(missing)}; the input has {listed(list(self._met))}"
            )

    def keep(
        self, names: Sequence[str], shown: set[str | None], column: Callable[[str], Sequence[Any]]
    ) -> None:
        """Takes the cells of a batch. `column` gives each post's value under one of `names`."""
        self.latest = {}
        if len(self._met) <= MAX_COLUMNS:
            self._met |= dict.fromkeys(names)
        for name in self.wanted:
            if (own := _match(name, names)) is not None:
                path = name if name.startswith(f"{own}.") else own
                self.latest[name] = [_cell(value_under({own: value}, path)) for value in column(own)]
                self._found.update([name] if any(self.latest[name]) else [])
        for name in () if self.wanted else names:
            if name not in shown:
                values = column(name)
                kinds = set(map(type, values))
                cells = strings(values) if kinds <= {str, int, type(None)} else list(map(_cell, values))
                if any(cells) or (kinds <= {str} and name):
                    self.latest[name], self.names[name] = cells, None
        if len(self.names) > MAX_COLUMNS:
            raise UserError(f"the input has over {MAX_COLUMNS} columns; choose some with --column")


def _match(wanted: str, names: Sequence[str]) -> str | None:
    """Finds the column that is meant, or that holds it. As in the other options, case and punctuation may differ."""
    exact = (name for name in (wanted, wanted.partition(".")[0]) if name in names)
    alike = (name for name in names if plain_name(name) == plain_name(wanted))
    return next(exact, None) or next(alike, None)


def _cell(value: Any) -> str:
    """An object is never written out whole, as it can hold another post, which may have been deleted."""
    if isinstance(value, list | tuple):
        return ", ".join(_cell(each) for each in value if not isinstance(each, _NESTED))
    return "" if isinstance(value, dict) else string(value)


def _read_keeping(given: PostInput, columns: InputColumns, reader: RecordReader) -> Iterator[ReadBatch]:
    return given.read(_KeepingReader(reader, columns, is_parquet=suffix_of(given.name) == ".parquet"))


class _KeepingReader(RecordReader):
    """Stands in for a reader, and shares with it all that it learns."""

    def __init__(self, reader: RecordReader, columns: InputColumns, is_parquet: bool) -> None:
        self.__dict__ = reader.__dict__
        self._kept, self._is_parquet, self._is_in_records = columns, is_parquet, False
        self._header: tuple[str, ...] = ()

    def choose(self, names: tuple[str, ...]) -> Fields:
        self._header = names
        # Of Parquet only the chosen columns are loaded, unless none is. Whole rows then come to `read`.
        return super().choose(() if self._is_parquet and not self._is_in_records else names)

    def read_columns(
        self,
        fields: Fields,
        column: Callable[[str], Sequence[Any]],
        places: Sequence[int],
        sites: Sequence[Site | None] = (),
    ) -> ReadBatch:
        batch = super().read_columns(fields, column, places, sites)
        if not self._is_in_records:
            rows = list(map(dict(zip(places, count())).__getitem__, batch.places))
            try:
                self._kept.keep(
                    self._header, _shown(fields), lambda name: list(map(column(name).__getitem__, rows))
                )
            except KeyError:
                raise UnclearInputError("to export its other columns, end its name in .parquet") from None
        return batch

    def read(self, records: Sequence[Any], places: Sequence[int] | None = None) -> ReadBatch:
        self._is_in_records = True
        batch = super().read(records, places)
        by_place: defaultdict[int, list[Any]] = defaultdict(list)
        for place, record in zip(places or count(), records, strict=False):
            by_place[place].append(record)
        posts = [
            post
            for place, size in Counter(batch.places).items()
            for post in self._posts(by_place[place], size)
        ]
        shapes, shown = dict.fromkeys(map(tuple, posts)), set()
        for shape in shapes:
            with suppress(UnclearInputError):  # A platform's record is read whatever its names.
                shown |= _shown(self.choose(shape))
        names = tuple(dict.fromkeys(chain.from_iterable(shapes)))
        self._kept.keep(names, shown, lambda name: [post.get(name) for post in posts])
        self._is_in_records = False
        return batch

    def _posts(self, records: list[Any], size: int) -> list[Mapping[str, Any]]:
        """Gives the objects of the `size` posts that these records held."""
        found = [each for record in records for each in self._opened(record)]
        if len(found) != size:
            found = [each for each in found if RecordReader.read(self, [each]).feed]
        objects = [each.record if isinstance(each, PlatformStatus) else each for each in found]
        if len(objects) != size:  # Better no cells than another post's.
            objects = [None] * size
        return [each if isinstance(each, Mapping) else {} for each in objects]

    def _opened(self, record: Any) -> list[Any]:
        if not isinstance(record, dict):
            return [record]
        try:
            items = platform_items(record)
        except BadRecordError:
            return []
        if items is not None:
            return [each for each in items if isinstance(each, PlatformStatus)]
        is_post = isinstance(value_under(record, self.choose(tuple(record)).text), str)
        inner = None if is_post else unwrap(record)
        return [record] if inner is None else [each for wrapped in inner for each in self._opened(wrapped)]


def _shown(fields: Fields) -> set[str | None]:
    """Gives the columns that an export has under names of its own."""
    return {fields.id, fields.time, fields.author, fields.text, fields.url}
