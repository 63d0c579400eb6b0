"""The results in an output folder as flat tables: CSV for spreadsheets, GeoJSON for maps, and data frames."""

import csv
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from itertools import chain, count, islice, takewhile
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import msgspec

from rosewire.errors import UserError
from rosewire.outputs.drafts import draft_folder
from rosewire.outputs.geojson import GEOJSON_OPENING, write_points
from rosewire.outputs.layout import Table, check_results, check_version, read_table
from rosewire.outputs.spreadsheet import MAX_ROWS, cell, input_cell
from rosewire.results import Record, Story, to_event, to_stories
from rosewire_shared.messages.figure_labels import FIGURE_KINDS
from rosewire_shared.records.options import ReadOptions

# Stories have no file of their own: they are gathered from the events.
FlatTable = Table | Literal["stories"]
_Location = str | PathLike[str]
_Columns = dict[str, tuple[type, tuple[str | int, ...]]]

_SEPARATORS = (",", ";")
# Without the mark, Excel reads UTF-8 in the computer's old encoding.
_ENCODING = "utf-8-sig"
# Each column's kind, and the keys that lead to its value.
_DESCRIPTION: _Columns = {
    "category": (str, ("category",)),
    "place": (str, ("place", "name")),
    "country": (str, ("place", "country")),
    "lat": (float, ("place", "lat")),
    "lon": (float, ("place", "lon")),
    "names": (str, ("names",)),
    "languages": (str, ("languages",)),
    "first_post_url": (str, ("first_post", "url")),
}
_REPORTS: _Columns = {
    "sources": (int, ("sources",)),
    "first_report": (str, ("first_report", "text")),
    "first_report_time": (datetime, ("first_report", "time")),
    "first_report_author": (str, ("first_report", "author")),
    "first_report_url": (str, ("first_report", "url")),
    **{
        name: column
        for kind in FIGURE_KINDS
        for name, column in (
            (kind, (float if kind == "magnitude" else int, ("figures", kind, "value"))),
            (f"{kind}_sources", (int, ("figures", kind, "sources"))),
        )
    },
}
_COLUMNS: dict[FlatTable, _Columns] = {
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
        **_DESCRIPTION,
        "story": (str, ("story",)),
        **_REPORTS,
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
        "url": (str, ("post", "url")),
    },
    "stories": {
        "id": (str, ("id",)),
        "title": (str, ("title",)),
        "keywords": (str, ("keywords",)),
        "events": (int, ("events",)),
        "size": (int, ("size",)),
        "score": (float, ("score",)),
        "first_time": (datetime, ("first_time",)),
        "last_time": (datetime, ("last_time",)),
        "stream": (str, ("stream",)),
        "first_post": (str, ("first_post", "text")),
        **_DESCRIPTION,
        **_REPORTS,
    },
}
# Earlier releases' exports lack these columns.
_LATER_COLUMNS = {*_DESCRIPTION, *_REPORTS, "story", "url"}
_MAPPED_TABLES: tuple[FlatTable, ...] = ("events", "stories")
# Not posts.csv, which is what many users call their input.
_POSTS_SHEET = "posts-with-events"
_POST_COLUMNS = ("id", "time", "author", "text", "url", "withdrawn")
# Each column that a post has from its event, and that column's name among the events'.
_FROM_EVENT = {"event": "id", "event_title": "title"} | {
    name: name for name in ("story", "category", "place", "country", "lat", "lon")
}


def to_frame(folder: _Location, table: FlatTable, library: Literal["polars", "pandas"] = "polars") -> Any:
    """One of the tables that `rosewire detect` left in a folder. Ids are strings, and times are in UTC."""
    if table not in _COLUMNS or library not in ("polars", "pandas"):
        raise UserError(f"the tables are {', '.join(_COLUMNS)}, and the libraries are polars and pandas")
    kinds = {name: kind for name, (kind, _) in _COLUMNS[table].items()}
    return frame_of(kinds, list(_rows(Path(folder), table)), library)


def records_frame(table: FlatTable, records: Iterable[Record], library: Literal["polars", "pandas"]) -> Any:
    """Makes a table of records that are as JSON gives them. For stories, they come from `story_record`."""
    columns = _COLUMNS[table]
    rows = [[_value(record, kind, keys) for kind, keys in columns.values()] for record in records]
    return frame_of({name: kind for name, (kind, _) in columns.items()}, rows, library)


def frame_of(kinds: dict[str, type], rows: list[Any], library: Literal["polars", "pandas"]) -> Any:
    """Makes a data frame whose columns have these names and types, even if it has no rows."""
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
    folder: _Location,
    out: _Location | None = None,
    separator: str = ",",
    *,
    posts: _Location | Sequence[_Location] = (),
    columns: str | Sequence[str] = (),
    reading: ReadOptions = ReadOptions(),
) -> list[Path]:
    """Writes the tables for a spreadsheet, by default beside their sources, and returns the files.

    Given the run's input as `posts`, and its `reading`, it also writes each post beside its event, with the
    input's other `columns`: by default, all. A table too long for one sheet goes on in assignments-2.csv and
    so on. A failure replaces no earlier file.
    """
    if separator not in _SEPARATORS:
        raise UserError("the separator is a comma or a semicolon")
    files = [Path(each).expanduser() for each in ([posts] if isinstance(posts, str | PathLike) else posts)]
    wanted = [columns] if isinstance(columns, str) else columns
    if not files and (wanted or reading != ReadOptions()):
        raise UserError("--column and the options for reading need the run's input: rosewire export DIR FILE")

    def write(source: Path, draft: Path) -> Iterator[Path]:
        if files:
            yield from _write_posts(source, draft, separator, files, wanted, reading)
        for table, names in _COLUMNS.items():
            rows = ([cell(value, separator) for value in row] for row in _rows(source, table))
            yield from _write_sheets(draft / table, names, rows, separator)

    return _export(Path(folder), Path(out or folder), write)


def to_geojson(folder: _Location, out: _Location | None = None) -> list[Path]:
    """Writes the events and the stories that have a place as points, with the columns of their CSV files."""

    def write(source: Path, draft: Path) -> Iterator[Path]:
        for table in _MAPPED_TABLES:
            path, rows = draft / f"{table}.geojson", _named_rows(source, table)
            write_points(path, (row for row in rows if row["place"] and not row.get("merged_into")))
            yield path

    return _export(Path(folder), Path(out or folder), write)


def _export(source: Path, target: Path, write: Callable[[Path, Path], Iterator[Path]]) -> list[Path]:
    check_results(source)
    check_version(target)
    try:
        with draft_folder(target, "export") as draft:
            drafted = list(write(source, draft))
            earlier = _sheets_of_exports(target)
            written = [file.replace(target / file.name) for file in drafted]
        # A table that is renewed may have had more sheets before.
        for sheet in {sheet for file in written for sheet in earlier.get(file.name, ())} - set(written):
            sheet.unlink()
        return written
    except OSError as error:
        raise UserError(f"{error.filename2 or error.filename or target}: {error.strerror}") from None


def exports_in(folder: Path) -> list[Path]:
    """Lists the files there that this module wrote."""
    return [sheet for sheets in _sheets_of_exports(folder).values() for sheet in sheets]


def _sheets_of_exports(folder: Path) -> dict[str, list[Path]]:
    """Gives the files of each export in a folder, under the first one's name. They are known by how they open."""

    def headings(*variants: Iterable[str], end: str = "\r\n") -> tuple[bytes, ...]:
        return tuple(
            f"{mark.join(names)}{end}".encode(_ENCODING) for names in variants for mark in _SEPARATORS
        )

    openings = {
        f"{table}.csv": headings(names, [name for name in names if name not in _LATER_COLUMNS])
        for table, names in _COLUMNS.items()
    }
    openings[f"{_POSTS_SHEET}.csv"] = headings([*_POST_COLUMNS, *_FROM_EVENT], end="")
    openings |= {f"{table}.geojson": (GEOJSON_OPENING,) for table in _MAPPED_TABLES}
    return {name: list(_written_sheets(folder / name, known)) for name, known in openings.items()}


def _written_sheets(first: Path, openings: tuple[bytes, ...]) -> Iterator[Path]:
    """Yields a table's files. Only a full sheet has a next one, so a user's own events-2.csv is not taken for it."""
    for path in takewhile(Path.is_file, _sheet_paths(first)):
        with path.open("rb") as file:
            if not file.read(len(openings[0])).startswith(openings):
                return
            file.seek(0)
            is_full = sum(1 for _ in islice(file, MAX_ROWS)) == MAX_ROWS
        yield path
        if not is_full:
            return


def _sheet_paths(first: Path) -> Iterator[Path]:
    return chain([first], (first.with_stem(f"{first.stem}-{part}") for part in count(2)))


def _write_posts(
    source: Path, draft: Path, separator: str, files: list[Path], wanted: Sequence[str], reading: ReadOptions
) -> Iterator[Path]:
    from rosewire.outputs.labelled_posts import (
        labelled_posts,
    )  # It loads the readers and the database's code.

    about = {
        event["id"]: [cell(event[name], separator) for name in _FROM_EVENT.values()]
        for event in _named_rows(source, "events")
    } | {None: [""] * len(_FROM_EVENT)}
    with labelled_posts(source, files, wanted, reading) as (others, posts):
        own = [*_POST_COLUMNS, *_FROM_EVENT]
        names = own + [cell(f"{name} (input)" if name.lower() in own else name, separator) for name in others]
        rows = (
            [
                *[cell(value, separator) if value else "" for value in post[:5]],
                "yes" if post.is_withdrawn else "",
                *about[post.event],
                *[value and input_cell(value, separator) for value in post.others],
            ]
            for post in posts
        )
        yield from _write_sheets(draft / _POSTS_SHEET, names, rows, separator)


def _write_sheets(
    stem: Path, names: Iterable[str], rows: Iterator[list[str]], separator: str
) -> Iterator[Path]:
    ahead: list[list[str]] = []
    for path in _sheet_paths(stem.with_suffix(".csv")):
        with path.open("w", encoding=_ENCODING, newline="") as file:
            writer = csv.writer(file, delimiter=separator)
            writer.writerow(names)
            writer.writerows(islice(chain(ahead, rows), MAX_ROWS - 1))
        yield path
        if not (ahead := list(islice(rows, 1))):
            return


def _named_rows(folder: Path, table: FlatTable) -> Iterator[dict[str, Any]]:
    return (dict(zip(_COLUMNS[table], row, strict=True)) for row in _rows(folder, table))


def _rows(folder: Path, table: FlatTable) -> Iterator[list[Any]]:
    def row(record: Record) -> list[Any]:
        return [_value(record, kind, keys) for kind, keys in columns]

    columns = _COLUMNS[table].values()
    if table == "stories":
        return (row(story_record(story)) for story in to_stories(read_table(folder, "events", to_event)))
    return read_table(folder, table, row)


def story_record(story: Story) -> Record:
    """Gives the lead's record, with the totals of the whole story in place of its own."""
    lead = replace(
        story.lead, size=story.size, score=story.score, first_time=story.first_time, last_time=story.last_time
    )
    return {**msgspec.to_builtins(lead), "events": len(story.events)}


def _value(record: Any, kind: type, keys: tuple[str | int, ...]) -> Any:
    value = record
    for key in keys:
        if value is None or (isinstance(key, int) and key >= len(value)):
            return None
        value = value[key] if isinstance(key, int) else value.get(key)
    if value is None or value == "":
        return None
    if isinstance(value, list | tuple):
        return ", ".join(word["word"] if isinstance(word, dict) else word for word in value)
    return datetime.fromisoformat(value).astimezone(UTC) if kind is datetime else kind(value)
