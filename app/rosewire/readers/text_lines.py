"""Reads plain text, one post a line."""

from collections.abc import Iterable, Iterator

from rosewire.readers.limits import LINE_TOO_LONG
from rosewire.readers.lines import OVERLONG, numbered_lines
from rosewire_shared.records.json_text import NOT_TEXT
from rosewire_shared.records.read_batch import ReadBatch
from rosewire_shared.records.reader import RecordReader


def read_text_lines(blocks: Iterable[bytes], reader: RecordReader) -> Iterator[ReadBatch]:
    for lines in numbered_lines(blocks):
        texts, places, refused = [], [], []
        for number, line in lines:
            try:
                if text := line.decode().strip():
                    texts.append(text)
                    places.append(number)
            except UnicodeDecodeError:
                refused.append((number, LINE_TOO_LONG if line == OVERLONG else NOT_TEXT))
        fields = reader.choose(("text",))
        batch = reader.read_columns(fields, {"text": texts}.__getitem__, places)
        batch.taken = batch.taken and batch.taken._replace(fields=fields._replace(text=None))
        yield batch.also_refusing(refused)
