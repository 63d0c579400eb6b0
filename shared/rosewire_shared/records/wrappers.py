"""Opens JSON objects that are not posts but hold some."""

from collections.abc import Mapping
from typing import Any

MOST_WRAPPERS = 4  # How many may lie around a post.
_LISTS = ("data", "statuses", "posts", "tweets", "results", "items", "feed", "records", "messages", "weibo")
_SINGLES = ("tweet", "post", "data", "status", "mblog", "_source")


def unwrap(record: Mapping[str, Any]) -> list[Any] | None:
    """Returns the records inside one that has no text of its own, if it has any."""
    values = list(record.values())
    if isinstance(names := record.get("columns"), list) and isinstance(rows := record.get("data"), list):
        return [
            dict(zip(map(str, names), row, strict=False)) if isinstance(row, list) else row for row in rows
        ]
    for name in _LISTS:
        if isinstance(inner := record.get(name), list):
            return inner
    for name in _SINGLES:
        if isinstance(inner := record.get(name), dict):
            return [inner]
    lists = [value for value in values if isinstance(value, list) and value and isinstance(value[0], dict)]
    if len(lists) == 1 and "id" not in record:
        return lists[0]
    kinds = set(map(type, values))
    if kinds == {list} and len(set(map(len, values))) == 1:
        return [dict(zip(record, row, strict=True)) for row in zip(*values, strict=True)]
    if kinds != {dict}:
        return None
    if all(str(key).isdigit() for key in values[0]):  # A column per key, as pandas writes by default.
        return [{name: column.get(row) for name, column in record.items()} for row in values[0]]
    return values
