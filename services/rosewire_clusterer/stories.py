"""One stream's stories: which events belong together, and which of them leads.

An event that ends is left in the keeping of its story's lead, and follows that event from then on. A lead that ends
stays a member, so a story is remembered after all its events have ended.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from heapq import nlargest
from typing import NamedTuple

import numpy as np

from rosewire_clusterer.affinity import Affinity
from rosewire_clusterer.sketch import Sketch, together
from rosewire_clusterer.spectral import spectral_clusters
from rosewire_clusterer.story_index import StoryIndex
from rosewire_clusterer.story_tuning import EVENTS_AT_ONCE, LEAD_MARGIN, MOST_ENDED_STORIES
from rosewire_shared.durations import DAY_MS
from rosewire_shared.runtime.snapshot import State
from rosewire_shared.views.groups import Group


@dataclass(slots=True, eq=False)
class _Member:
    event: int
    lead: int
    score: float
    own: Sketch
    desk: int  # A number for its story that lasts when the lead changes: that of the event that first led it.
    kept: Sketch | None = None  # Of the ended events that follow it.
    is_live: bool = True
    is_new: bool = False  # It was announced in this tick, and nobody knows it as a lead yet.

    def claim(self) -> tuple[float, int]:
        """Gives its claim to lead. One that leads already keeps that until it is far outweighed."""
        is_known_lead = self.lead == self.event and not self.is_new
        return self.score * LEAD_MARGIN**is_known_lead, -self.event

    def sketches(self) -> list[Sketch]:
        return [self.own, self.kept] if self.kept else [self.own]

    def keep(self, sketches: list[Sketch]) -> None:
        self.kept = together([self.kept, *sketches] if self.kept else sketches)


class _Story(NamedTuple):
    members: list[_Member]
    whole: Sketch


@dataclass
class Regrouping:
    """What a tick did to the stories."""

    touched: set[int] = field(
        default_factory=set
    )  # The live events that `standing_of` may now answer differently.
    # For some of them, the ended leads that follow them from now on.
    former_leads: dict[int, list[int]] = field(default_factory=lambda: defaultdict(list))


class Stories:
    def __init__(self, affinity: Affinity) -> None:
        self._affinity = affinity
        self._members: dict[int, _Member] = {}  # By event.
        self._stories: dict[int, _Story] = {}  # By lead, in the order in which they were indexed.
        self._index = StoryIndex(affinity.knowledge)

    def lead_of(self, event: int) -> int:
        return self._members[event].lead if event in self._members else event

    def desk_of(self, event: int) -> int:
        return self._members[event].desk

    def standing_of(self, event: int) -> tuple[int, Sketch]:
        """Gives the event's lead, and what the event speaks for: its whole story if it leads, and otherwise itself."""
        member = self._members[event]
        return member.lead, self._stories[event].whole if member.lead == event else member.own

    def largest(self, among: Collection[int], count: int) -> dict[int, Sketch]:
        """Gives the largest of the stories that any of these events leads, by their leads."""
        wholes = {lead: story.whole for lead, story in self._stories.items() if lead in among}
        return dict(nlargest(count, wholes.items(), key=lambda each: each[1].size))

    def has_one_like(self, group: Group) -> bool:
        """Says whether some posts are plainly about a known story."""
        if not (near := self._index.near(group)):
            return False
        groups = [group, *(self._stories[lead].whole.group() for lead in near)]
        similarities = np.multiply(*self._affinity.in_views(groups))[0, 1:]
        return bool(similarities.max() >= self._affinity.tuning.follow_up_similarity)

    def update(self, grown: Mapping[int, tuple[Sketch, float]], merged_into: Mapping[int, int]) -> Regrouping:
        """Takes the new sketches and scores of some events, and groups each afresh with the stories near it."""
        result = Regrouping(set(grown))
        for event, (sketch, score) in grown.items():
            if member := self._members.get(event):
                member.own, member.score = sketch, score
            else:
                self._members[event] = _Member(event, event, score, sketch, event, is_new=True)
                self._form([self._members[event]], result)
        for merged, survivor in merged_into.items():
            if member := self._members.pop(merged, None):
                if member.kept and survivor in self._members:
                    self._members[survivor].keep([member.kept])
                self._form([each for each in self._dissolve(member.lead) if each is not member], result)
        members = [self._members[event] for event in grown]
        live_posts = sum([each.own.size for each in self._members.values() if each.is_live]) if grown else 0
        for start in range(0, len(members), EVENTS_AT_ONCE):
            self._regroup(members[start : start + EVENTS_AT_ONCE], live_posts, result)
        for member in members:
            member.is_new = False
        result.touched -= merged_into.keys()
        return result

    def _regroup(self, grown: list[_Member], live_posts: int, result: Regrouping) -> None:
        """Clusters these events, each as a node, with a node for the rest of each story that holds or is near one."""
        near = [lead for member in grown for lead in self._index.near(member.own.group(), member.lead)]
        nodes, sketches = [[member] for member in grown], [together(member.sketches()) for member in grown]
        apart = set(grown)
        untouched = set()
        for lead in dict.fromkeys([member.lead for member in grown] + near):
            members, whole = self._stories[lead]
            if rest := [member for member in members if member not in apart]:
                if len(rest) == len(members):
                    untouched.add(len(nodes))
                sketches.append(whole if len(rest) == len(members) else _sketch_of(rest))
                nodes.append(rest)
        clusters = [[0]]
        if len(nodes) > 1:
            weights = self._affinity.among(sketches, live_posts)
            clusters = [each.tolist() for each in spectral_clusters(weights, self._affinity.tuning.near_zero)]
        changed = [cluster for cluster in clusters if len(cluster) > 1 or cluster[0] not in untouched]
        for lead in {nodes[node][0].lead for cluster in changed for node in cluster}:
            self._dissolve(lead)
        for cluster in changed:
            members = [member for node in cluster for member in nodes[node]]
            self._form(members, result, together([sketches[node] for node in cluster]))

    def _dissolve(self, lead: int) -> list[_Member]:
        self._index.remove(lead)
        return self._stories.pop(lead).members

    def _form(self, members: list[_Member], result: Regrouping, whole: Sketch | None = None) -> None:
        """Makes these members a story, under the weightiest."""
        if not (live := [member for member in members if member.is_live]):
            for member in members:  # They stay apart, as no event is left to tell of a change.
                self._enter(_Story([member], _sketch_of([member])))
            return
        lead = max(members, key=_Member.claim)
        leads = [member for member in members if member.lead == member.event]
        desk = max(leads, key=_Member.claim).desk if leads else lead.event
        keeper = lead if lead.is_live else live[0]
        for member in members:
            if not (member.is_live or member is lead):
                keeper.keep(self._members.pop(member.event).sketches())
                result.former_leads[keeper.event].append(member.event)
            elif member.is_live and (member.lead != lead.event or member.desk != desk or member is keeper):
                result.touched.add(member.event)
            member.lead, member.desk = lead.event, desk
        members = live if lead.is_live else [lead, *live]
        self._enter(_Story(members, whole or _sketch_of(members)))

    def _enter(self, story: _Story) -> None:
        self._stories[story.members[0].lead] = story
        self._index.add(story.members[0].lead, story.whole.group())

    def end(self, events: Collection[int], now_ms: int) -> None:
        for member in filter(None, map(self._members.get, events)):
            member.is_live, lead, story = False, self._members[member.lead], self._stories[member.lead]
            if member is not lead:
                story.members.remove(self._members.pop(member.event))
                lead.keep(member.sketches())
            if len(story.members) == 1 and not lead.is_live:
                lead.own, lead.kept = story.whole, None  # One sketch takes less room than three.
        if events and len(self._stories) > MOST_ENDED_STORIES:
            self._forget(now_ms)

    def _forget(self, now_ms: int) -> None:
        """Drops a quarter of the ended stories if there are too many. A large one outlasts many later small ones."""
        worths = {
            lead: whole.size / math.sqrt(max(now_ms - whole.last_ms, DAY_MS))
            for lead, (members, whole) in self._stories.items()
            if len(members) == 1 and not members[0].is_live
        }
        if len(worths) > MOST_ENDED_STORIES:
            for lead in sorted(worths, key=worths.__getitem__)[: len(worths) // 4]:
                self._dissolve(lead)
                del self._members[lead]

    def state(self) -> list[State]:
        return [
            {
                "lead": lead,
                "whole": whole.state(),
                "members": [
                    {
                        "event": member.event,
                        "score": member.score,
                        "desk": member.desk,
                        "is_live": member.is_live,
                        # None at all stands for the story's.
                        "sketches": []
                        if member.own is whole and not member.kept
                        else list(map(Sketch.state, member.sketches())),
                    }
                    for member in members
                ],
            }
            for lead, (members, whole) in self._stories.items()
        ]

    def restore(self, state: list[State]) -> None:
        for stored in state:
            story = _Story([], Sketch.restored(stored["whole"]))
            for each in stored["members"]:
                own, *kept = list(map(Sketch.restored, each["sketches"])) or [story.whole]
                member = _Member(
                    each["event"],
                    stored["lead"],
                    each["score"],
                    own,
                    each["desk"],
                    kept[0] if kept else None,
                    each["is_live"],
                )
                story.members.append(member)
                self._members[member.event] = member
            self._enter(story)


def _sketch_of(members: list[_Member]) -> Sketch:
    return together([sketch for member in members for sketch in member.sketches()])
