"""What an event's posts have established: its first report and its figures. A lead's covers its whole story."""

from rosewire_clusterer.origin import Origin
from rosewire_clusterer.singles import Single
from rosewire_clusterer.tally import Tally
from rosewire_shared.kernels.compiled import Array
from rosewire_shared.knowledge.files import Knowledge
from rosewire_shared.runtime.snapshot import State
from rosewire_shared.v1.event_pb2 import Event


class Dossier:
    def __init__(self) -> None:
        self._origin, self._tally = Origin(), Tally()

    def read(self, posts: list[Single], event: Event, words: Array, knowledge: Knowledge) -> None:
        self._origin.read(posts, event, words, knowledge)
        self._tally.read(posts, event, words, knowledge)

    def absorb(self, other: "Dossier") -> None:
        self._origin.absorb(other._origin)
        self._tally.absorb(other._tally)

    def held(self) -> list[Single]:
        return self._origin.held() + self._tally.held()

    def write(self, event: Event) -> bool:
        """Brings the event up to date, and says whether it now has another first report or another figure."""
        before = _essence(event)
        self._origin.write(event)
        self._tally.write(event)
        return _essence(event) != before

    def state(self) -> State:
        return {"origin": self._origin.state(), "tally": self._tally.state()}

    def restore(self, state: State, stream: str) -> None:
        self._origin.restore(state["origin"], stream)
        self._tally.restore(state["tally"], stream)


def _essence(event: Event) -> list[object]:
    return [event.first_report.id, *((each.kind, each.value, each.post.id) for each in event.figures)]
