"""Gets the values under a record's keys. Dots in a name reach a nested key."""

from collections.abc import Mapping, Sequence
from typing import Any


def column_under(records: Sequence[dict[str, Any]], name: str) -> list[Any]:
    if "." in name:
        return [value_under(record, name) for record in records]
    return [record.get(name) for record in records]


def value_under(record: Mapping[str, Any], name: str | None) -> Any:
    if name is None or name in record:
        return record.get(name)  # type: ignore[arg-type]
    value: Any = record
    for key in name.split("."):
        value = value.get(key) if isinstance(value, Mapping) else None
    return value
