"""Reads JSON objects as posts, as in a file, except that none sways how another is read."""

from typing import Any

from rosewire_shared.messages.feed import NO_TIME
from rosewire_shared.records.options import ReadOptions, UnclearInputError
from rosewire_shared.records.read_batch import ReadBatch
from rosewire_shared.records.reader import RecordReader

# A clock that says 1970 is broken, which is not the same as a post without a time.
BROKEN_TIME_MS = 1
_OPTIONS = ReadOptions(timezone="UTC")


def read_json_posts(objects: list[dict[str, Any]], places: list[int]) -> list[ReadBatch]:
    """Reads the objects at once, or in halves if one of them fails or could sway how the others are read."""
    if not objects:
        return []
    reader = RecordReader(_OPTIONS, by_values=False)
    try:
        batch = reader.read(objects, places)
        if len(objects) == 1 or not (reader.times.date_order or reader.parent_ids.has_rounded):
            if "time" in reader.found and NO_TIME in batch.feed.times_ms:
                _mark_broken_times(batch, dict(zip(places, objects, strict=True)), reader)
            return [batch]
    except Exception as error:  # Whatever a record provokes, it must not stop its partition for ever.
        if len(objects) == 1:
            return [ReadBatch(refused=[(places[0], _reason(error))])]
    half = len(objects) // 2
    return read_json_posts(objects[:half], places[:half]) + read_json_posts(objects[half:], places[half:])


def _reason(error: Exception) -> str:
    if isinstance(error, UnclearInputError):
        return str(error).rpartition(";")[0] or str(error)  # What follows is advice for the command line.
    return f"it cannot be read as a post ({type(error).__name__})"


def _mark_broken_times(batch: ReadBatch, objects: dict[int, dict[str, Any]], reader: RecordReader) -> None:
    for index, place in enumerate(batch.places):
        if batch.feed.times_ms[index] == NO_TIME:
            written = objects[place].get(reader.choose(tuple(objects[place])).time or "")
            if any(map(str.isdigit, str(written))):
                batch.feed.times_ms[index] = BROKEN_TIME_MS
