"""Reads one file, frame or iterable, and words its faults for the user."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from rosewire.errors import UserError
from rosewire_shared.messages.feed import refusal
from rosewire_shared.records.fields import ROLES, listed
from rosewire_shared.records.json_text import NOT_TEXT
from rosewire_shared.records.options import DateOrder, ReadOptions, UnclearInputError
from rosewire_shared.records.read_batch import ReadBatch
from rosewire_shared.records.reader import RecordReader
from rosewire_shared.records.times import UnclearDateError

SHOWN_PROBLEMS = 10
WHOLE_INPUT = 0  # The place of a fault that is in no one line.
# With this many bad records and no good one, the rest is not worth waiting for.
_HOPELESS = 10_000
# A live stream has no end at which to say that a field was never there.
_ENOUGH_FOR_NAMES = 1000
_BLANK = refusal("", "", "", "")


@dataclass
class RowBatch(ReadBatch):
    """A batch of a frame or a list, whose places are the numbers of rows. Every row counts, whatever it holds."""

    span: range = range(0)


def of_rows(batch: ReadBatch, span: range) -> RowBatch:
    return RowBatch(**vars(batch), span=span)


def rows_of(batch: ReadBatch) -> tuple[int, Sequence[int]]:
    """Gives how many rows a batch was read from, and which of them, from 0, gave each post."""
    if isinstance(batch, RowBatch):
        return len(batch.span), [place - batch.span.start for place in batch.places]
    return batch.rows, batch.numbers(0)


@dataclass
class Skips:
    skipped: int = 0
    problems: list[str] = field(default_factory=list)

    def note(self, problem: str) -> None:
        if len(self.problems) < SHOWN_PROBLEMS:
            self.problems.append(problem)


def _count_faults(batch: ReadBatch) -> int:
    """Counts the refusals that suggest a misreading. In a frame or a list, a blank row is ordinary."""
    is_of_rows = isinstance(batch, RowBatch)
    return sum(not (is_of_rows and reason == _BLANK) for _, reason in batch.refused)


@dataclass
class PostInput:
    name: str
    read: Callable[[RecordReader], Iterator[ReadBatch]]
    unit: str = "line"
    is_repeatable: bool = True

    def batches(self, options: ReadOptions, skips: Skips) -> Iterator[ReadBatch]:
        good, bad, notices, first_problem = 0, 0, 0, ""
        skipped_before = skips.skipped
        try:
            self._reader = RecordReader(options)
            for batch in self._batches():
                for place, reason in batch.refused[:SHOWN_PROBLEMS]:
                    where = f"{self.unit} {place}" if place != WHOLE_INPUT else "at its end"
                    advice = "; --encoding names another" if reason == NOT_TEXT else ""
                    skips.note(f"{self.name}, {where}: {reason}{advice}")
                    first_problem = first_problem or f"{where}: {reason}{advice}"
                skips.skipped += len(batch.refused)
                good, bad = good + len(batch.feed), bad + _count_faults(batch)
                notices += len(batch.feed.deletions) + len(batch.feed.aliases)
                if good + skips.skipped - skipped_before >= _ENOUGH_FOR_NAMES and not (
                    good and self.is_repeatable
                ):
                    self._check_names()
                if bad >= _HOPELESS and not good + notices:
                    break
                yield batch
            if good or not notices or bad > notices:  # Notices have none of a post's fields.
                self._check_names()
            if bad > good + (0 if good else notices):
                raise UnclearInputError(f"{bad:,} of {good + bad:,} records cannot be read; {first_problem}")
        except UnclearInputError as error:
            raise UserError(f"{self.name}: {error}") from None
        except OSError as error:
            raise UserError(f"{self.name}: {error.strerror or error}") from None

    def _batches(self) -> Iterator[ReadBatch]:
        done = 0
        try:
            for batch in self.read(self._reader):
                yield batch
                done += 1
        except UnclearDateError:
            order = self._proven_date_order() if self.is_repeatable else None
            if order is None:
                raise
            self._reader = RecordReader(replace(self._reader.options, date_order=order))
            yield from islice(self.read(self._reader), done, None)

    def _proven_date_order(self) -> DateOrder | None:
        """Looks through the whole input for a date that can be read only one way."""
        reader = RecordReader(self._reader.options)
        reader.times.skips_unclear = True
        return next((reader.times.date_order for _ in self.read(reader) if reader.times.date_order), None)

    def _check_names(self) -> None:
        reader = self._reader
        for role in ROLES:
            asked = getattr(reader.options, f"{role}_field")
            if reader.names and role not in reader.found and (asked or role == "text"):
                missing = f"there is no {asked!r}" if asked else "no name says which holds the text"
                raise UnclearInputError(
                    f"{missing} among {listed(list(reader.names))}; choose with --{role}-field"
                )
