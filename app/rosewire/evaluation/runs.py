"""What `rosewire detect` and `rosewire developments` wrote, read back."""

from collections.abc import Container, Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple, TypeVar

import msgspec

from rosewire.errors import UserError
from rosewire.evaluation.labels import LabelledPost
from rosewire.results import Keyword

Record = TypeVar("Record")


class Announcement(msgspec.Struct):
    id: str
    detect_time: datetime | None = None
    merged_into: str | None = None
    words: tuple[Keyword, ...] = ()


class Answer(msgspec.Struct):
    id: str
    topic: str
    novelty: float
    new: bool


class _Assignment(msgspec.Struct):
    id: str
    event: str | None


class Run(NamedTuple):
    assignments: dict[str, str | None]
    events: list[Announcement]  # Merged ones too.


def read_run(folder: Path) -> Run:
    assignments = {row.id: row.event for row in _read(folder / "assignments.jsonl", _Assignment, "detect")}
    return Run(assignments, _read(folder / "events.jsonl", Announcement, "detect"))


def read_answers(path: Path) -> dict[str, Answer]:
    """Of a repeated post, the first."""
    return {answer.id: answer for answer in reversed(_read(path, Answer, "developments"))}


def count_missing(posts: Sequence[LabelledPost], answered: Container[str]) -> int:
    missing = sum(post.id not in answered for post in posts)
    if missing == len(posts):
        raise UserError("no labelled post has its id in the results; read them with the run's own options")
    return missing


def _read(path: Path, record: type[Record], command: str) -> list[Record]:
    try:
        return msgspec.json.Decoder(record).decode_lines(path.read_bytes())
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}") from None
    except (msgspec.DecodeError, UnicodeError) as error:
        raise UserError(f"{path} is not what `rosewire {command}` writes: {error}") from None
