"""Files, folders and standard input."""

import gzip
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from rosewire.readers.inputs import Input
from rosewire.readers.json_lines import read_json_lines
from rosewire.readers.limits import BLOCK_BYTES
from rosewire_shared.records.reader import Reading, RecordReader


def file_inputs(paths: list[Path]) -> list[Input]:
    return [Input(str(path), partial(_read, path), is_repeatable=path.is_file()) for path in paths]


def _read(path: Path, reader: RecordReader) -> Iterator[Reading]:
    if path == Path("-"):
        raw = getattr(sys.stdin.buffer, "raw", sys.stdin.buffer)
        yield from read_json_lines(iter(partial(raw.read, BLOCK_BYTES), b""), reader)
        return
    with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
        yield from read_json_lines(iter(partial(file.read, BLOCK_BYTES), b""), reader)
