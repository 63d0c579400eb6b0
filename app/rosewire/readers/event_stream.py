"""Reads server-sent events, which is how Mastodon streams over HTTP."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

from rosewire.readers.limits import LINE_TOO_LONG, MAX_LINE_BYTES
from rosewire.readers.lines import OVERLONG, numbered_lines
from rosewire_shared.records.json_text import decode_json
from rosewire_shared.records.mastodon import STREAM_EVENTS
from rosewire_shared.records.options import BadRecordError
from rosewire_shared.records.read_batch import ReadBatch
from rosewire_shared.records.reader import RecordReader

# Heartbeats and other comments, and then an event. A live stream may have sent only its first line so far.
_OPENING = re.compile(
    rb"(?:\s*+(?::[^\r\n]*+|(?:id|retry): ?\S*+(?=[\r\n])))*+\s*+"
    rb"(?:event: ?[\w.-]+[ \t]*[\r\n]+(?:data:|id:|\Z)|data: ?\{)"
    rb"|(?::(?:\)|thump|ok)?[\r\n]+)++\Z"
)


class Messages(NamedTuple):
    records: list[Any]
    places: list[int]  # The line of each record's data.
    refused: list[tuple[int, str]]


def is_event_stream(head: bytes) -> bool:
    return bool(_OPENING.match(head))


def read_event_stream(blocks: Iterable[bytes], reader: RecordReader) -> Iterator[ReadBatch]:
    for records, places, refused in event_messages(blocks):
        yield reader.read(records, places).also_refusing(refused)


def event_messages(blocks: Iterable[bytes]) -> Iterator[Messages]:
    """Yields the records of the events that each block completes, for a `RecordReader`.

    An event of Mastodon's becomes {"event": NAME, "payload": ...}, as over its WebSocket. Any other gives its data.
    """
    name, data, place = "", bytearray(), 0
    for lines in chain(numbered_lines(blocks), [[(0, b"")]]):
        messages = Messages([], [], [])
        for number, line in lines:
            if line.startswith(b"data:"):
                place = place or number
                if len(data) <= MAX_LINE_BYTES:
                    data += line[5:]
                    data += b"\n"
            elif line == OVERLONG:
                messages.refused.append((number, LINE_TOO_LONG))
            elif not line or line.isspace() or line.startswith(b"event:"):
                if place:
                    _add(messages, name, bytes(data), place)
                    data, place = bytearray(), 0
                name = line[6:].decode(errors="replace").strip() if line else ""
        yield messages


def _add(messages: Messages, name: str, data: bytes, place: int) -> None:
    try:
        if len(data) > MAX_LINE_BYTES:
            raise BadRecordError(LINE_TOO_LONG)
        if name not in STREAM_EVENTS:
            record = decode_json(data)
        elif data.lstrip().startswith(b"{"):
            record = {"event": name, "payload": decode_json(data)}
        else:
            record = {"event": name, "payload": data.decode(errors="replace").strip()}
    except BadRecordError as error:
        messages.refused.append((place, str(error)))
    else:
        messages.records.append(record)
        messages.places.append(place)
