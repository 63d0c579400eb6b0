"""Reads back what `rosewire detect` and `rosewire developments` wrote."""

from collections.abc import Container, Sequence
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

import msgspec

from rosewire.errors import UserError
from rosewire.evaluation.labels import LabelledPost
from rosewire.outputs.layout import read_table
from rosewire.results import Keyword


class Announcement(msgspec.Struct):
    id: str
    detect_time: datetime | None = None
    merged_into: str | None = None
    words: tuple[Keyword, ...] = ()
    story: str = ""  # Empty if it is a story of its own.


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
    rows = read_table(folder, "assignments", partial(msgspec.convert, type=_Assignment))
    assignments = {row.id: row.event for row in rows}
    return Run(assignments, list(read_table(folder, "events", partial(msgspec.convert, type=Announcement))))


def read_answers(path: Path) -> dict[str, Answer]:
    """Reads the answers by post id. A repeated post keeps its first."""
    try:
        answers = msgspec.json.Decoder(Answer).decode_lines(path.read_bytes())
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}") from None
    except (msgspec.DecodeError, UnicodeError) as error:
        raise UserError(f"{path} is not what `rosewire developments` writes: {error}") from None
    return {answer.id: answer for answer in reversed(answers)}


def count_missing(posts: Sequence[LabelledPost], answered: Container[str]) -> int:
    missing = sum(post.id not in answered for post in posts)
    if missing == len(posts):
        raise UserError("no labelled post has its id in the results; read them with the run's own options")
    return missing
