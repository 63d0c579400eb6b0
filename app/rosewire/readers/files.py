"""Chooses the reader for a file, more by its first bytes than by its name."""

import re
import tempfile
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO

from rosewire.readers.compression import Unpacked
from rosewire.readers.delimited import find_dialect, read_delimited
from rosewire.readers.encoding import as_utf8
from rosewire.readers.event_stream import is_event_stream, read_event_stream
from rosewire.readers.finding import FoundFile, find_files, suffix_of
from rosewire.readers.first_look import after_first_look
from rosewire.readers.frames import read_parquet
from rosewire.readers.inputs import WHOLE_INPUT, PostInput
from rosewire.readers.json_document import read_json_document
from rosewire.readers.json_lines import read_json_lines
from rosewire.readers.news_feeds import is_markup, read_news_feed
from rosewire.readers.text_lines import read_text_lines
from rosewire.readers.workbooks import read_workbook
from rosewire_shared.records.options import UnclearInputError
from rosewire_shared.records.read_batch import ReadBatch
from rosewire_shared.records.reader import RecordReader


def _read_parquet(file: IO[bytes], reader: RecordReader) -> Iterator[ReadBatch]:
    return after_first_look(partial(read_parquet, file), reader)


_BINARY_READERS = {b"PAR1": _read_parquet, b"PK\x03\x04": read_workbook, b"\xd0\xcf\x11\xe0": read_workbook}
# Comment lines, and the JavaScript assignment of Twitter's archive.
_PREAMBLE = re.compile(rb"(?:(?://|# |```)[^\n]*\n)*(?:\s{0,99}(?:var )?[\w.]+ *= *(?=\[))?")
# An array, or an object spread over lines.
_DOCUMENT = re.compile(rb'\s*(?:\[\s*(?:[{"\]]|\Z)|\{[ \t]*[\r\n]|\{[^\r\n]*[,\[{] *[\r\n]+[ \t])')
# What Telegram writes above a chat's messages, which may be more than one value can hold.
_CHAT_OPENING = re.compile(
    rb'\s*\{\s*(?:"name": ?(?:null|"(?:[^"\\]|\\.)*+"),\s*)?"type": ?"\w+",\s*"id": ?-?\d+,\s*"messages": ?(?=\[)'
)
_JSON_LINE = re.compile(rb'(?m)^[ \t]*\{\s*"')
_HEAD_BYTES = 1 << 16


def file_inputs(paths: Iterable[Path]) -> Iterator[PostInput]:
    for path in paths:
        for file in find_files(path):
            is_sheet = suffix_of(file.name).startswith((".xls", ".ods", ".parquet"))
            yield PostInput(
                file.name, partial(_read, file), "row" if is_sheet else "line", file.is_repeatable
            )


def _read(file: FoundFile, reader: RecordReader) -> Iterator[ReadBatch]:
    with file.open() as stream:
        unpacked = Unpacked(stream, is_live=not file.is_repeatable)
        first, blocks = _with_start(iter(unpacked))
        if read_binary := _BINARY_READERS.get(first[:4]):
            # These formats are read from their end, which a pipe or a compressed file does not allow.
            with tempfile.TemporaryFile(prefix="rosewire-") as copy:
                copy.writelines(blocks)
                copy.seek(0)
                yield from read_binary(copy, reader)
        elif is_markup(first):
            yield from read_news_feed(blocks, reader)
        else:
            yield from _read_text(as_utf8(blocks, reader.options.encoding), suffix_of(file.name), reader)
        if unpacked.is_cut_short:
            yield ReadBatch(
                refused=[(WHOLE_INPUT, "the compressed file is cut short; the rest of it is lost")]
            )


def _with_start(blocks: Iterator[bytes]) -> tuple[bytes, Iterator[bytes]]:
    """Returns enough of the start to judge the format by, and all the blocks, of which the first holds that start."""
    start = bytearray()
    for block in blocks:
        start += block
        if len(start) >= _HEAD_BYTES or b"\n" in start.lstrip():
            break
    return bytes(start[:_HEAD_BYTES]), chain([bytes(start)], blocks)


def _read_text(blocks: Iterator[bytes], suffix: str, reader: RecordReader) -> Iterator[ReadBatch]:
    head, blocks = _with_start(blocks)
    if not head.strip() and len(head) < _HEAD_BYTES:
        return iter(())
    if is_event_stream(head):
        return read_event_stream(blocks, reader)
    if chat := _CHAT_OPENING.match(head):
        return read_json_document(_without_start(blocks, chat.end()), reader, is_in_object=True)
    is_table = suffix in (".csv", ".tsv", ".tab")
    is_json = suffix in (".json", ".jsonl", ".ndjson", ".js")
    prefix = preamble.end() if (preamble := _PREAMBLE.match(head)) else 0
    opens_document = _DOCUMENT.match(head, prefix)
    if opens_document and (is_json or (not is_table and re.match(rb'\s*(\[\s*([{"]|\Z)|\{)', head[prefix:]))):
        return read_json_document(_without_start(blocks, prefix), reader)
    if is_json or 2 * len(_JSON_LINE.findall(head)) >= max(1, len(re.findall(rb"[^\r\n]+", head))):
        return read_json_lines(blocks, reader)
    if head.count(b"\0") > len(head) // 1000 + 1 or head.startswith(b"%PDF"):
        raise UnclearInputError("it is not text, a workbook or Parquet")
    if dialect := find_dialect(head, reader.options, is_table):
        return read_delimited(blocks, dialect, reader)
    return read_text_lines(blocks, reader)


def _without_start(blocks: Iterator[bytes], length: int) -> Iterator[bytes]:
    """Drops the start of the first block, but for its line ends, so that lines keep their numbers."""
    first = next(blocks)
    return chain([b"\n" * first.count(b"\n", 0, length) + first[length:]], blocks)
