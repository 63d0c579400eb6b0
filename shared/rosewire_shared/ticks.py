"""Putting the parts of ticks back in order, whichever replica finished first."""

from collections.abc import Iterator
from typing import Generic, TypeVar

from rosewire_shared.snapshot import State
from rosewire_shared.v1.pipeline_pb2 import TopicTick, TreeGroups

Part = TypeVar("Part", TopicTick, TreeGroups)


class TickGatherer(Generic[Part]):
    """Yields each stream's ticks whole, in order, and once."""

    def __init__(self, part_type: type[Part]) -> None:
        self._part_type: type[Part] = part_type
        self._applied: dict[str, int] = {}
        self._waiting: dict[tuple[str, int], dict[int, Part]] = {}

    def add(self, part: Part) -> Iterator[list[Part]]:
        stream = part.tick.stream
        if part.tick.number <= self._applied.setdefault(stream, 0):
            return
        self._hold(part)
        while True:
            due = (stream, self._applied[stream] + 1)
            parts = self._waiting.get(due, {})
            if 0 not in parts or len(parts) < parts[0].tick.parts:
                return
            del self._waiting[due]
            self._applied[stream] += 1
            yield [parts[number] for number in range(len(parts))]

    def _hold(self, part: Part) -> None:
        self._waiting.setdefault((part.tick.stream, part.tick.number), {})[part.tick.part] = part

    def state(self) -> State:
        waiting = [part.SerializeToString() for parts in self._waiting.values() for part in parts.values()]
        return {"applied": self._applied, "waiting": waiting}

    def restore(self, state: State) -> None:
        self._applied = state["applied"]
        for data in state["waiting"]:
            self._hold(self._part_type.FromString(data))
