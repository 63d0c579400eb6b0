"""An output folder as stored data: its files, its version, and the steps that bring an older one up to date.

The version covers the JSON Lines files; the database and the resume file carry their own. Readers upgrade each
record as they read it, so opening a folder never changes it.
"""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, get_args

import msgspec

from rosewire.errors import UserError
from rosewire_shared.records.json_text import decode_json
from rosewire_shared.runtime.versions import NewerDataError, upgraded

Table = Literal["events", "assignments", "developments"]
_Fields = dict[str, Any]
_Tables = dict[Table, Iterator[_Fields]]
Row = TypeVar("Row")

TABLE_FILES: dict[Table, str] = {table: f"{table}.jsonl" for table in get_args(Table)}
VERSION_FILE = "rosewire-output.json"
RESUME_FILE = "rosewire.resume"


def _add_descriptions(tables: _Tables) -> _Tables:
    """Gives each event the category `other`, no place, report or figures, and its own story or its survivor's."""

    def described(event: _Fields) -> _Fields:
        story = event.get("merged_into") or event["id"]
        about = {"category": "other", "place": None, "names": [], "languages": [], "story": story}
        return about | {"first_report": None, "sources": 0, "figures": {}} | event

    return tables | {"events": map(described, tables["events"])}


# The first step takes the tables from version 1 to 2, and so on, lazily. Any change of fields needs a step.
UPGRADES: list[Callable[[_Tables], _Tables]] = [_add_descriptions]
VERSION = len(UPGRADES) + 1


class _Stamp(msgspec.Struct):
    version: Annotated[int, msgspec.Meta(ge=1)]


def write_version(folder: Path) -> None:
    (folder / VERSION_FILE).write_bytes(msgspec.json.encode(_Stamp(VERSION)) + b"\n")


def check_version(folder: Path) -> None:
    """Raises UserError if a newer release wrote the folder. One without results passes."""
    _tables(folder)


def check_results(folder: Path) -> None:
    """Raises UserError unless the folder holds results that this release can read."""
    check_version(folder)
    if not os.path.isfile(folder / TABLE_FILES["events"]):
        raise UserError(f"{folder} has no events.jsonl; give the folder that `rosewire detect --out` wrote")


def stamp_of(folder: Path) -> tuple[tuple[int, int], ...]:
    """Gives a value that changes when the folder's results are replaced."""
    files = (folder / name for name in (VERSION_FILE, RESUME_FILE, TABLE_FILES["events"]))
    return tuple((found.st_ino, found.st_mtime_ns) for found in map(Path.stat, filter(os.path.exists, files)))


def read_table(folder: Path, table: Table, convert: Callable[[_Fields], Row]) -> Iterator[Row]:
    """Yields what `convert` makes of each of a table's records, which it gets in this release's layout."""
    records, path, line = _tables(folder)[table], folder / TABLE_FILES[table], 1
    try:
        for record in records:
            yield convert(record)
            line += 1
    except (AttributeError, KeyError, TypeError, ValueError):
        raise UserError(f"{path}, line {line}: it is not as `rosewire detect` writes it") from None
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}") from None


def _tables(folder: Path) -> _Tables:
    stored = {table: _records(folder / name) for table, name in TABLE_FILES.items()}
    try:
        return upgraded(f"the output folder {folder}", stored, _version_of(folder), UPGRADES)
    except NewerDataError as error:
        raise UserError(str(error)) from None


def _records(path: Path) -> Iterator[_Fields]:
    with path.open("rb") as lines:
        yield from map(decode_json, lines)


def _version_of(folder: Path) -> int:
    """Reads a folder's version. One that states none has the first."""
    path = folder / VERSION_FILE
    try:
        return msgspec.json.decode(path.read_bytes(), type=_Stamp).version
    except (FileNotFoundError, NotADirectoryError):
        return 1
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}") from None
    except (msgspec.DecodeError, UnicodeError):
        raise UserError(f"{path} is damaged, so the version of the results is not known") from None
