"""What a whole run found, gathered from the pipeline's results."""

from array import array
from collections.abc import Iterable
from functools import cached_property
from itertools import compress

import numpy as np

from rosewire.engine.chain import Repeats, Result
from rosewire.results import Record, development_record, event_record, story_score
from rosewire_shared.kernels.compiled import Array
from rosewire_shared.messages.feed import Feed
from rosewire_shared.messages.leads import chain_from
from rosewire_shared.messages.notices import REMEMBERED_MARKS, Notices, mark_of
from rosewire_shared.messages.quotations import scrub
from rosewire_shared.messages.rows import ROW
from rosewire_shared.v1 import event_pb2
from rosewire_shared.v1.feeds_pb2 import Deletion

_CHATTER, _REPEAT = 0, -1


class Findings:
    """Gathers a run's results. It keeps each event's latest message, four bytes a post and eight bytes a notice."""

    def __init__(self) -> None:
        self._events: dict[str, event_pb2.Event] = {}
        self._numbers: dict[str, int] = {}
        self._successors: dict[str, str] = {}  # Each former lead, and the event that last claimed its story.
        self._developments: list[event_pb2.Development] = []
        self._outcomes = array("i")
        self._marks = array("Q")
        self._scrubbed_marks = 0

    def __len__(self) -> int:
        """Counts the events announced so far."""
        return len(self._events)

    def make_room_for(self, feed: Feed) -> None:
        self._outcomes.frombytes(bytes(len(feed) * self._outcomes.itemsize))

    def add(self, result: Result) -> None:
        if isinstance(result, event_pb2.Event):
            self._events[result.id] = result
            self._numbers.setdefault(result.id, len(self._numbers) + 1)
            self._successors.update(dict.fromkeys(result.former_leads, result.id))
        elif isinstance(result, event_pb2.EventPosts):
            sequences = np.frombuffer(result.posts.rows, ROW)["sequence"]
            self._outcome_array()[sequences] = self._numbers[result.event_id]
        elif isinstance(result, Repeats):
            self._outcome_array()[np.frombuffer(result.sequences, np.int64)] = _REPEAT
        elif isinstance(result, Deletion):
            self._marks.append(mark_of(result))
        else:
            self._developments.append(result)

    def _outcome_array(self) -> Array:
        return np.frombuffer(self._outcomes, np.int32)

    @property
    def repeats(self) -> int:
        return int(np.count_nonzero(self._outcome_array() == _REPEAT))

    @property
    def chatter(self) -> int:
        return int(np.count_nonzero(self._outcome_array() == _CHATTER))

    @property
    def in_events(self) -> int:
        return len(self._outcomes) - self.repeats - self.chatter

    def _survivors(self) -> dict[str, str]:
        """Maps each event's id to the one that survived its merges. That is the older, so one pass follows a chain."""
        survivors: dict[str, str] = {}
        for event in self._events.values():
            survivors[event.id] = survivors[event.merged_into] if event.merged_into else event.id
        return survivors

    def _named_by(self, event_id: str) -> str | None:
        event = self._events[event_id]
        named = event.merged_into or self._successors.get(event_id) or event.story
        return named if named in self._events else None

    def _leads(self) -> dict[str, str]:
        """Maps each event's id to its story's present lead. Of events that name each other, the best leads."""
        leads: dict[str, str] = {}
        for event_id in self._events:
            chain, ends = chain_from(event_id, lambda each: leads.get(each) or self._named_by(each))
            unmerged = (self._events[end] for end in ends if not self._events[end].merged_into)
            leads.update(dict.fromkeys(chain, max(unmerged, key=lambda event: event.score).id))
        return leads

    @cached_property
    def _notices(self) -> Notices:
        notices = Notices(len(self._marks) + REMEMBERED_MARKS)
        notices.add(self._marks)
        return notices

    def _scrub(self) -> None:
        """Takes out the posts whose notices came after the stages had sent their messages.

        A post that one message loses may be reposted in an earlier one, so it goes on until nothing changes.
        """
        messages: list[event_pb2.Event | event_pb2.Development] = [
            *self._events.values(),
            *self._developments,
        ]
        while self._scrubbed_marks < len(self._marks):
            if not sum(scrub(message, self._notices) for message in messages):
                self._scrubbed_marks = len(self._marks)

    @cached_property
    def events(self) -> list[Record]:
        """Gives every event ever announced, in the order of `_ranked`. Ask once the run is over."""
        self._scrub()
        survivors, leads = self._survivors(), self._leads()
        events = list(map(event_record, self._events.values()))
        for event in events:
            event["story"] = leads[event["id"]]
            if event["merged_into"]:
                event["merged_into"] = survivors[event["id"]]
        return _ranked(events)

    def developments(self) -> list[Record]:
        """Gives the developments in order of announcement, under their events' surviving ids."""
        self._scrub()
        survivors = self._survivors()
        return [
            development_record(found) | {"event": survivors[found.event_id]} for found in self._developments
        ]

    def assigner(self) -> "Assigner":
        return Assigner(self._outcome_array(), [None, *self._survivors().values()])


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


class Assigner:
    """Given the posts' ids again, in the same order, it says which event each ended in."""

    def __init__(self, outcomes: Array, event_ids: list[str | None]) -> None:
        self._outcomes, self._event_ids = outcomes, np.array(event_ids, object)

    def assign(self, ids: list[str]) -> tuple[Iterable[str], list[str | None]]:
        """Takes the next ids, and gives those that are no repeats, with their events."""
        outcomes, self._outcomes = self._outcomes[: len(ids)], self._outcomes[len(ids) :]
        is_kept = outcomes != _REPEAT
        return compress(ids, is_kept.tolist()), self._event_ids.take(outcomes[is_kept]).tolist()
