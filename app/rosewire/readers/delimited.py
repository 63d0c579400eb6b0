"""Reads CSV and other tables of text, whatever their separator. Spaces after a separator are skipped."""

import csv
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from rosewire.readers.encoding import DAMAGE, MARK_DAMAGE
from rosewire.readers.limits import LINE_TOO_LONG, MAX_LINE_BYTES, MAX_QUOTED_CHARACTERS
from rosewire.readers.lines import OVERLONG, whole_lines
from rosewire.readers.tables import HEADER_ROWS, Cells, PostTable, find_header, is_numbered
from rosewire_shared.records.guessing import guess_fields
from rosewire_shared.records.json_text import NOT_TEXT
from rosewire_shared.records.options import ReadOptions
from rosewire_shared.records.read_batch import ReadBatch
from rosewire_shared.records.reader import RecordReader
from rosewire_shared.records.sample import LEAST_ROWS, are_most, columns_of

_SEPARATORS = ",\t;|"


class Dialect(NamedTuple):
    separator: str
    header: Cells | None
    width: int
    lines_to_skip: int


def find_dialect(head: bytes, options: ReadOptions, is_table: bool) -> Dialect | None:
    """Finds the separator under which some early line reads most like a header. Returns None for plain text."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
    lines = [line.decode(errors="surrogateescape") for line in head.splitlines()[:HEADER_ROWS]]
    tables = {separator: [_cells(line, separator) for line in lines] for separator in _SEPARATORS}
    headers = {mark: header for mark, rows in tables.items() if (header := find_header(rows, options))}
    if not headers:
        return None
    separator = max(headers, key=lambda mark: headers[mark].likeness)
    header = headers[separator]
    if is_numbered(header, options):
        widths = {mark: sorted(len(row) for row in rows if row) for mark, rows in tables.items()}
        separator = max(widths, key=lambda mark: widths[mark][len(widths[mark]) // 4])
        width = max(set(widths[separator]), key=widths[separator].count)
        is_sure = is_table or options.text_field or _holds_posts(tables[separator], width)
        return Dialect(separator, None, width, 0) if is_sure else None
    # A line of prose can have a word such as "post" between commas.
    is_plain = header.roles < 2 and not (
        header.names_text and header.sureness >= -1 and not header.rows_above
    )
    if is_plain and not is_table and not options.text_field:
        below = tables[separator][header.rows_above + 1 :]
        if not _holds_posts(below, len(header.cells)):
            return None
    return Dialect(separator, header.cells, len(header.cells), header.rows_above + 1)


def _holds_posts(rows: list[Cells], width: int) -> bool:
    """Tells a table from lines of prose: its rows are alike, with a column of texts and one of times or ids."""
    rows = [row for row in rows if row]
    if width < 2 or len(rows) < LEAST_ROWS or not are_most([len(row) == width for row in rows]):
        return False
    numbered = [{str(number): cell for number, cell in enumerate(row, 1)} for row in rows]
    guess = guess_fields(columns_of(numbered), ReadOptions())
    return bool(guess.text and (guess.time or guess.id))


def _cells(line: str, separator: str) -> Cells:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def read_delimited(blocks: Iterable[bytes], dialect: Dialect, reader: RecordReader) -> Iterator[ReadBatch]:
    table = PostTable(dialect.header, dialect.width, reader, dialect.separator)
    lines: list[str] = []  # Those not yet parsed.
    number = 1  # Of the first of them.
    for more in chain(whole_lines(blocks), [[]]):
        lines += [line.decode(errors=MARK_DAMAGE) + "\n" for line in more]
        if number <= dialect.lines_to_skip:
            skipped = min(len(lines), dialect.lines_to_skip + 1 - number)
            lines, number = lines[skipped:], number + skipped
        if lines:
            rows, places, used = _split(lines, number, dialect, is_final=not more)
            yield _read_rows(rows, places, table, is_damaged=DAMAGE in "".join(lines))
            lines, number = lines[used:], number + used


def _read_rows(rows: list[Cells], places: list[int], table: PostTable, is_damaged: bool) -> ReadBatch:
    refused = []
    if is_damaged:
        faults = [_damage(row) for row in rows]
        refused = [(place, fault) for place, fault in zip(places, faults, strict=True) if fault]
        rows = [[] if fault else row for row, fault in zip(rows, faults, strict=True)]
    return table.read(rows, places).also_refusing(refused)


def _damage(row: Cells) -> str | None:
    if row == [OVERLONG.decode(errors=MARK_DAMAGE)]:
        return LINE_TOO_LONG
    return NOT_TEXT if DAMAGE in "".join(row) else None


def _split(
    lines: list[str], number: int, dialect: Dialect, is_final: bool
) -> tuple[list[Cells], list[int], int]:
    """Returns the whole rows in these lines, the line that each starts on, and how many lines they took."""
    rows, starts = [], [number]
    while (used := starts[-1] - number) < len(lines):
        first = starts[-1]
        remaining = map(lines.__getitem__, range(used, len(lines))) if used else lines
        parser = csv.reader(remaining, delimiter=dialect.separator, skipinitialspace=True, strict=True)
        try:
            for row in parser:
                rows.append(row)
                starts.append(first + parser.line_num)
        except csv.Error as error:
            used = starts[-1] - number
            is_open = "end of data" in str(error)
            if is_open and not is_final and sum(map(len, lines[used:])) <= MAX_QUOTED_CHARACTERS:
                break
            rows.append(_misquoted(lines[used].removesuffix("\n"), dialect))
            starts.append(starts[-1] + 1)
    return rows, starts[:-1], used


def _misquoted(line: str, dialect: Dialect) -> Cells:
    """Splits a line whose quotes break the rules. It is a row by itself, so it cannot swallow later lines."""
    literal = line.split(dialect.separator)
    if '\\"' in line:
        return _cells(line.replace('\\"', '""'), dialect.separator)
    if len(literal) == dialect.width and not line.startswith('"'):
        return literal
    lenient = _cells(line, dialect.separator)
    return lenient if len(lenient) == dialect.width else literal
