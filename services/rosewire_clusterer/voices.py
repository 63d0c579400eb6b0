"""Counts an event's independent sources."""

from rosewire_clusterer.singles import Single
from rosewire_shared.runtime.snapshot import State


class Voices:
    def __len__(self) -> int:
        return 0

    def read(self, posts: list[Single]) -> None:
        pass

    def absorb(self, other: "Voices") -> None:
        pass

    def state(self) -> State:
        return {}

    def restore(self, state: State) -> None:
        pass
