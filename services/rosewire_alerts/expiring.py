"""A mapping that forgets an entry as `state.alerts` does."""

from collections import OrderedDict
from typing import Generic, TypeVar

Value = TypeVar("Value")


class Expiring(Generic[Value]):
    """Keeps each value until one is put that was written `memory_ms` after it."""

    def __init__(self, memory_ms: int) -> None:
        self._memory_ms = memory_ms
        self._entries: OrderedDict[str, tuple[Value, int]] = OrderedDict()

    def __contains__(self, key: str) -> bool:
        return key in self._entries

    def get(self, key: str) -> Value | None:
        return self._entries[key][0] if key in self._entries else None

    def written_ms(self, key: str) -> int:
        return self._entries[key][1]

    def put(self, key: str, value: Value, written_ms: int) -> list[str]:
        """Stores a value, and gives the keys that are thereby forgotten."""
        self._entries[key] = value, written_ms
        self._entries.move_to_end(key)
        forgotten = []
        while next(iter(self._entries.values()))[1] < written_ms - self._memory_ms:
            forgotten.append(self._entries.popitem(last=False)[0])
        return forgotten

    def discard(self, key: str) -> None:
        self._entries.pop(key, None)
