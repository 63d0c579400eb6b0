"""Lets a frame's columns be found by their values, although only the columns that are chosen get read."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from rosewire_shared.records.fields import Fields
from rosewire_shared.records.options import UnclearInputError
from rosewire_shared.records.read_batch import ReadBatch
from rosewire_shared.records.reader import RecordReader


class _Sampler(RecordReader):
    """Chooses no column, and so is handed whole rows, which it keeps."""

    rows: Sequence[Any] = ()

    def choose(self, names: tuple[str, ...]) -> Fields:
        return super().choose(())

    def read(self, records: Sequence[Any], places: Sequence[int] | None = None) -> ReadBatch:
        self.rows = records
        return ReadBatch()


def after_first_look(
    read: Callable[[RecordReader], Iterator[ReadBatch]], reader: RecordReader
) -> Iterator[ReadBatch]:
    """Shows the reader the first rows with all their columns, and then reads from the start."""
    sampler = _Sampler()
    with suppress(UnclearInputError):  # If the fault is in a column that is needed, it will come again.
        next(read(sampler), None)
    reader.columns.look_at(sampler.rows)
    return read(reader)
