"""What a whole run found, gathered from the pipeline's results."""

from array import array
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import compress

import numpy as np

from rosewire.engine.steps import Repeats, Step, TakenPosts
from rosewire.results import Record, development_record, event_record, story_score
from rosewire_shared.kernels.compiled import Array
from rosewire_shared.messages.leads import chain_from
from rosewire_shared.messages.rows import ROW
from rosewire_shared.v1 import event_pb2

_CHATTER, REPEAT = 0, -1


class Findings:
    """Gathers a run's steps. It keeps each event's latest message, and four bytes a post.

    The steps may begin in the middle of a run. Whatever belongs to an event that they never describe is left out.
    """

    def __init__(self, steps: Iterable[Step] = ()) -> None:
        self._events: dict[str, event_pb2.Event] = {}
        self._numbers: dict[str, int] = {}
        self._successors: dict[str, str] = {}  # Each former lead, and the event that last claimed its story.
        self._developments: list[event_pb2.Development] = []
        self._outcomes = array("i")
        self._first_post = 0
        for step in steps:
            self.add(step)

    def add(self, step: Step) -> None:
        if isinstance(step, TakenPosts):
            self._first_post = step.first - len(self._outcomes)
            self._outcomes.frombytes(bytes(len(step.ids) * self._outcomes.itemsize))
        elif isinstance(step, event_pb2.Event):
            self._events[step.id] = step
            self._successors.update(dict.fromkeys(step.former_leads, step.id))
        elif isinstance(step, event_pb2.EventPosts):
            number = self._numbers.setdefault(step.event_id, len(self._numbers) + 1)
            self._settle(np.frombuffer(step.posts.rows, ROW)["sequence"], number)
        elif isinstance(step, Repeats):
            self._settle(np.frombuffer(step.sequences, np.int64), REPEAT)
        elif isinstance(step, event_pb2.Development):
            self._developments.append(step)

    def _settle(self, sequences: Array, outcome: int) -> None:
        if self._outcomes:
            self.outcomes[sequences[sequences >= self._first_post] - self._first_post] = outcome

    @property
    def outcomes(self) -> Array:
        """Gives for each post its place in `event_ids`, or REPEAT."""
        return np.frombuffer(self._outcomes, np.int32)

    def event_ids(self) -> Array:
        return np.array([None, *map(self._survivors.get, self._numbers)], object)

    @property
    def repeats(self) -> int:
        return int(np.count_nonzero(self.outcomes == REPEAT))

    @property
    def chatter(self) -> int:
        return int(np.count_nonzero(self.outcomes == _CHATTER))

    @property
    def in_events(self) -> int:
        return len(self._outcomes) - self.repeats - self.chatter

    @cached_property
    def _survivors(self) -> dict[str, str]:
        """Maps each event's id to the one that survived its merges."""
        merges = {event.id: event.merged_into for event in self._events.values()}
        ends = {event_id: chain_from(event_id, merges.get)[1][0] for event_id in merges}
        return {event_id: end for event_id, end in ends.items() if end in merges}

    def _named_by(self, event_id: str) -> str | None:
        event = self._events[event_id]
        named = event.merged_into or self._successors.get(event_id) or event.story
        return named if named in self._survivors else None

    def _leads(self) -> dict[str, str]:
        """Maps each event's id to its story's present lead. Of events that name each other, the best leads."""
        leads: dict[str, str] = {}
        for event_id in self._survivors:
            chain, ends = chain_from(event_id, lambda each: leads.get(each) or self._named_by(each))
            unmerged = (self._events[end] for end in ends if not self._events[end].merged_into)
            leads.update(dict.fromkeys(chain, max(unmerged, key=lambda event: event.score).id))
        return leads

    @cached_property
    def events(self) -> list[Record]:
        """Gives every event ever announced, in the order of `_ranked`. Ask once the run is over."""
        survivors, leads = self._survivors, self._leads()
        events = [event_record(self._events[event_id]) for event_id in survivors]
        for event in events:
            event["story"] = leads[event["id"]]
            if event["merged_into"]:
                event["merged_into"] = survivors[event["id"]]
        return _ranked(events)

    def developments(self) -> list[Record]:
        """Gives the developments in order of announcement, under their events' surviving ids."""
        return [
            development_record(found) | {"event": self._survivors[found.event_id]}
            for found in sorted(self._developments, key=_announcement)
            if found.event_id in self._survivors
        ]

    def assignments(self, steps: Iterable[TakenPosts]) -> Iterator[tuple[Iterable[str], list[str | None]]]:
        """Given the same posts again, it yields for each step the ids that are no repeats, and their events."""
        event_ids = self.event_ids()
        for step in steps:
            outcomes = self.outcomes[step.first - self._first_post :][: len(step.ids)]
            is_kept = outcomes != REPEAT
            yield compress(step.ids, is_kept.tolist()), event_ids.take(outcomes[is_kept]).tolist()


def _announcement(development: event_pb2.Development) -> tuple[int, str]:
    """Orders the developments of different streams alike, however their posts were cut into batches."""
    return development.detect_time.ToMilliseconds(), development.stream


def _ranked(events: list[Record]) -> list[Record]:
    """Puts the leads first, by their stories' scores, then the other events by their own, and the merged last."""
    scores: dict[str, list[float]] = {}
    for event in events:
        if not event["merged_into"]:
            scores.setdefault(event["story"], []).append(event["score"])

    def rank(event: Record) -> tuple[bool, bool, float]:
        score = story_score(scores.get(event["id"], [event["score"]]))
        return event["merged_into"] is not None, event["id"] not in scores, -score

    return sorted(events, key=rank)
