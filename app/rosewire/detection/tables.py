"""A result's tables, as data frames."""

from collections.abc import Iterable
from datetime import datetime
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, Literal, get_args

import msgspec

from rosewire.errors import UserError
from rosewire.export import frame_of, records_frame, story_record

if TYPE_CHECKING:
    from rosewire.detection.result import Detection

TableName = Literal["events", "stories", "developments", "posts", "assignments"]
Library = Literal["pandas", "polars"]

_POST_COLUMNS: dict[str, type] = {
    **{"id": str, "time": datetime, "author": str, "text": str, "url": str},
    **dict.fromkeys(("event", "title", "category", "story", "stream"), str),
}


def to_frame(found: "Detection", table: TableName, library: Library | None) -> Any:
    library = library or ("pandas" if find_spec("pandas") else "polars")
    if table not in get_args(TableName) or library not in get_args(Library):
        raise UserError(
            f"the tables are {', '.join(get_args(TableName))}, and the libraries are pandas and polars"
        )
    if not find_spec(library):
        raise UserError(f"{library} is not installed: pip install {library}")
    if table == "posts":
        return frame_of(_POST_COLUMNS, list(_post_rows(found)), library)
    if table == "assignments":
        return frame_of({"id": str, "event": str}, list(found.assignments.items()), library)
    if table == "stories":
        return records_frame(table, map(story_record, found.stories), library)
    return records_frame(table, map(msgspec.to_builtins, getattr(found, table)), library)


def _post_rows(found: "Detection") -> Iterable[tuple[Any, ...]]:
    for event in found:
        about = event.id, event.title, event.category, event.story, event.stream
        yield from (post + about for post in found.keeper.archive.posts(event.id))
