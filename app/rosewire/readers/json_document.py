"""Reads JSON that is not one value a line: an array of any size, or objects spread over lines."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from rosewire.readers.encoding import DAMAGE, as_text
from rosewire.readers.limits import CHUNK_POSTS, LINE_TOO_LONG, MAX_LINE_BYTES
from rosewire_shared.records.json_text import NOT_TEXT, TOO_DEEP, not_json
from rosewire_shared.records.options import UnclearInputError
from rosewire_shared.records.read_batch import ReadBatch
from rosewire_shared.records.reader import RecordReader

_decode = json.JSONDecoder(strict=False).raw_decode
_skip_gap = re.compile(r"[\s,;]*").match
_FIRST_KEY = re.compile(r'\{\s*"[^"]{0,100}"')
# An error this near the end of what has been read may only mean that more is to come.
_LONGEST_TOKEN = 16


def read_json_document(
    blocks: Iterable[bytes], reader: RecordReader, is_in_object: bool = False
) -> Iterator[ReadBatch]:
    """`is_in_object` says that the blocks start at an array within an object, whose later keys are passed over."""
    scanner = _Scanner(as_text(blocks), is_in_object)
    while scanner.read_more():
        records, places, refused = scanner.values()
        for start in range(0, len(records) or 1, CHUNK_POSTS):
            part = slice(start, start + CHUNK_POSTS)
            yield reader.read(records[part], places[part]).also_refusing([] if start else refused)


class _Scanner:
    """Takes an array's values one at a time. After a broken one it goes on where another opens alike."""

    def __init__(self, texts: Iterator[str], is_in_object: bool) -> None:
        self._is_in_object = is_in_object
        self._texts = texts
        self._text = ""
        self._line = 1
        self._is_final = False
        self._in_array = False
        self._opening = ""
        self._is_lost = False

    def read_more(self) -> bool:
        if self._is_final:
            return False
        if len(self._text) > MAX_LINE_BYTES:
            raise UnclearInputError(
                f"the value at line {self._line}: {LINE_TOO_LONG}; save the posts as an array"
            )
        # Doubling keeps the tries at one long value in proportion to its length.
        pieces, wanted = [self._text], min(len(self._text), MAX_LINE_BYTES - len(self._text))
        for piece in self._texts:
            pieces.append(piece)
            if (wanted := wanted - len(piece)) < 0:
                break
        else:
            self._is_final = True
        self._text = "".join(pieces)
        return True

    def values(self) -> tuple[list[Any], list[int], list[tuple[int, str]]]:
        """Returns the whole values read so far, their lines, and the lines and faults of broken ones."""
        text, position, counted = self._text, 0, 0
        records, places, refused = [], [], []
        while True:
            if self._is_lost:
                found = text.find(self._opening, position) if self._opening else -1
                if found < 0:
                    position = max(position, len(text) - len(self._opening))
                    break
                position, self._is_lost = found, False
            start = _skip_gap(text, position).end()  # type: ignore[union-attr]
            if start == len(text):
                position = max(position, start - _LONGEST_TOKEN)
                break
            if text[start] == ("]" if self._in_array else "["):
                position, self._in_array = start + 1, not self._in_array
                continue
            is_after_array = self._is_in_object and not self._in_array
            if is_after_array and text[start] in ":}":
                position, self._is_in_object = start + 1, text[start] == ":"
                continue
            if not self._opening:
                self._opening = _opening(text, position, start)
            self._line += text.count("\n", counted, start)
            counted = start
            try:
                record, position = _decode(text, start)
            except (ValueError, RecursionError) as error:
                if not self._is_final and _may_be_unfinished(error):
                    position = start
                    break
                refused.append((self._line, _describe(error)))
                # Within one line, the values nested in a deep one would each be tried in turn.
                if not self._opening or (isinstance(error, RecursionError) and self._opening[0] != "\n"):
                    raise UnclearInputError(f"line {self._line}: {_describe(error)}") from None
                position, self._is_lost = start + 1, True
                continue
            if DAMAGE in text[start:position]:
                refused.append((self._line, NOT_TEXT))
            elif not is_after_array:
                records.append(record)
                places.append(self._line)
        self._line += text.count("\n", counted, position)
        self._text = text[position:]
        return records, places, refused


def _opening(text: str, gap_start: int, start: int) -> str:
    """Returns the text that marks the start of values like this one: its indentation, or else its first key."""
    newline = text.rfind("\n", gap_start, start)
    if newline >= 0 or (start == 0 and text.startswith("{\n")):
        return text[newline : start + 1] if newline >= 0 else "\n{"
    first_key = _FIRST_KEY.match(text, start)
    return first_key[0] if first_key else ""


def _may_be_unfinished(error: Exception) -> bool:
    return isinstance(error, json.JSONDecodeError) and (
        error.pos >= len(error.doc) - _LONGEST_TOKEN or error.msg.startswith("Unterminated string")
    )


def _describe(error: Exception) -> str:
    return TOO_DEEP if isinstance(error, RecursionError) else not_json(error)
