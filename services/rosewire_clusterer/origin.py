"""An event's first_report."""

from rosewire_clusterer.singles import Single
from rosewire_shared.kernels.compiled import Array
from rosewire_shared.knowledge.files import Knowledge
from rosewire_shared.runtime.snapshot import State
from rosewire_shared.v1.event_pb2 import Event


class Origin:
    def read(self, posts: list[Single], event: Event, words: Array, knowledge: Knowledge) -> None:
        """Takes in a tick's posts, in time order. `words` are the event's, heaviest first."""

    def absorb(self, other: "Origin") -> None:
        """Takes in what another event has found. That one is left as it is, and may be absorbed again."""

    def held(self) -> list[Single]:
        """Gives the posts that it keeps. A delete notice blanks them in place."""
        return []

    def write(self, event: Event) -> None:
        """Brings the event's first_report up to date."""

    def state(self) -> State:
        return {}

    def restore(self, state: State, stream: str) -> None:
        pass
