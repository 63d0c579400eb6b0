"""The results in an output folder as flat tables: CSV for spreadsheets, and data frames."""

import csv
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import chain, count, islice
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal, get_args

from rosewire.errors import UserError
from rosewire.spreadsheet import MAX_ROWS, cell
from rosewire_shared.records.json_text import decode_json

Table = Literal["events", "assignments", "developments"]

# Each column's kind, and the keys that lead to its value.
_COLUMNS: dict[Table, dict[str, tuple[type, tuple[str | int, ...]]]] = {
    "events": {
        "id": (str, ("id",)),
        "title": (str, ("title",)),
        "keywords": (str, ("keywords",)),
        "size": (int, ("size",)),
        "burst": (float, ("burst",)),
        "score": (float, ("score",)),
        "first_time": (datetime, ("first_time",)),
        "last_time": (datetime, ("last_time",)),
        "detect_time": (datetime, ("detect_time",)),
        "merged_into": (str, ("merged_into",)),
        "stream": (str, ("stream",)),
        "first_post": (str, ("first_post", "text")),
        "post_1": (str, ("posts", 0, "text")),
        "post_2": (str, ("posts", 1, "text")),
        "post_3": (str, ("posts", 2, "text")),
    },
    "assignments": {"id": (str, ("id",)), "event": (str, ("event",))},
    "developments": {
        "id": (str, ("id",)),
        "event": (str, ("event",)),
        "time": (datetime, ("post", "time")),
        "text": (str, ("post", "text")),
        "keywords": (str, ("keywords",)),
        "novelty": (float, ("novelty",)),
        "support": (int, ("support",)),
        "detect_time": (datetime, ("detect_time",)),
        "post_id": (str, ("post", "id")),
        "author": (str, ("post", "author")),
    },
}


def to_frame(
    folder: str | PathLike[str], table: Table, library: Literal["polars", "pandas"] = "polars"
) -> Any:
    """One of the tables that `rosewire detect` left in a folder. Ids are strings, and times are in UTC."""
    if table not in _COLUMNS or library not in ("polars", "pandas"):
        raise UserError(f"the tables are {', '.join(_COLUMNS)}, and the libraries are polars and pandas")
    kinds = {name: kind for name, (kind, _) in _COLUMNS[table].items()}
    rows = list(_rows(Path(folder), table))
    if library == "pandas":
        import pandas

        dtypes = {str: "string", int: "Int64", float: "float64", datetime: "datetime64[us, UTC]"}
        frame = pandas.DataFrame(rows, columns=list(kinds), dtype=object)
        return frame.astype({name: dtypes[kind] for name, kind in kinds.items()})
    import polars

    schema: dict[str, Any] = {
        name: polars.Datetime("us", "UTC") if kind is datetime else kind for name, kind in kinds.items()
    }
    return polars.DataFrame(rows, schema, orient="row")


def to_csv(
    folder: str | PathLike[str], out: str | PathLike[str] | None = None, separator: str = ","
) -> list[Path]:
    """Writes the three tables for a spreadsheet, by default beside their sources, and returns the files.

    A table too long for one sheet goes on in assignments-2.csv and so on. A failure replaces no earlier file.
    """
    if separator not in (",", ";"):
        raise UserError("the separator is a comma or a semicolon")
    source, target = Path(folder), Path(out or folder)
    try:
        if not (source / "events.jsonl").is_file():
            raise UserError(
                f"{source} has no events.jsonl; give the folder that `rosewire detect --out` wrote"
            )
        target.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".export-", dir=target) as drafts:
            written = [
                file for table in get_args(Table) for file in _write(source, table, Path(drafts), separator)
            ]
            return [file.replace(target / file.name) for file in written]
    except OSError as error:
        raise UserError(f"{error.filename2 or error.filename or target}: {error.strerror}") from None


def _write(source: Path, table: Table, folder: Path, separator: str) -> Iterator[Path]:
    rows = _rows(source, table)
    ahead: list[list[Any]] = []
    for part in count(1):
        path = folder / (f"{table}.csv" if part == 1 else f"{table}-{part}.csv")
        # Without the mark, Excel reads UTF-8 in the computer's old encoding.
        with path.open("w", encoding="utf-8-sig", newline="") as file:
            writer = csv.writer(file, delimiter=separator)
            writer.writerow(_COLUMNS[table])
            sheet = islice(chain(ahead, rows), MAX_ROWS - 1)
            writer.writerows([cell(value, separator) for value in row] for row in sheet)
        yield path
        if not (ahead := list(islice(rows, 1))):
            return


def _rows(folder: Path, table: Table) -> Iterator[list[Any]]:
    path = folder / f"{table}.jsonl"
    try:
        with path.open("rb") as lines:
            for number, line in enumerate(lines, 1):
                try:
                    record = decode_json(line)
                    yield [_value(record, kind, keys) for kind, keys in _COLUMNS[table].values()]
                except (AttributeError, KeyError, TypeError, ValueError):
                    raise UserError(
                        f"{path}, line {number}: it is not as `rosewire detect` writes it"
                    ) from None
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}") from None


def _value(record: Any, kind: type, keys: tuple[str | int, ...]) -> Any:
    value = record
    for key in keys:
        if value is None or (isinstance(key, int) and key >= len(value)):
            return None
        value = value[key] if isinstance(key, int) else value.get(key)
    if value is None or value == "":
        return None
    if isinstance(value, list):
        return ", ".join(word["word"] if isinstance(word, dict) else word for word in value)
    return datetime.fromisoformat(value).astimezone(UTC) if kind is datetime else kind(value)
