"""One stream's live events: what a tick, a delete notice or an interruption does to them."""

from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

import numpy as np

from rosewire_clusterer.affinity import Affinity
from rosewire_clusterer.clusters import EmbeddedTrees
from rosewire_clusterer.enrichment import Evidence
from rosewire_clusterer.live_event import LiveEvent
from rosewire_clusterer.make_up import Climate
from rosewire_clusterer.newsworthiness import Judge
from rosewire_clusterer.replies import Replies
from rosewire_clusterer.singles import TIME_ORDER, Single, bearing, withdraw, witnesses
from rosewire_clusterer.stories import Stories
from rosewire_clusterer.story_tuning import STORIES_FOR_STRAYS, StoryTuning
from rosewire_clusterer.strays import homes_for
from rosewire_clusterer.tracking import Changes, LeafNews, Tracker
from rosewire_clusterer.tuning import ORPHAN_HOURS, ClusterTuning
from rosewire_shared.durations import HOUR_MS
from rosewire_shared.kernels.compiled import Array
from rosewire_shared.kernels.recent_keys import Keys
from rosewire_shared.knowledge.files import Knowledge
from rosewire_shared.messages.notices import Notices
from rosewire_shared.messages.rows import FOLLOWER
from rosewire_shared.runtime.snapshot import State
from rosewire_shared.runtime.ticks import SKIPPED_AFTER_LOSS
from rosewire_shared.v1.event_pb2 import Event, EventPosts
from rosewire_shared.v1.pipeline_pb2 import Tick, TreeGroups
from rosewire_shared.views import DEFAULT_VIEWS
from rosewire_shared.views.contract import Views

News = Event | EventPosts


class ClustererParts(NamedTuple):
    """What a profile or an ablation may replace."""

    tuning: ClusterTuning = ClusterTuning()
    clusters_of: Callable[[EmbeddedTrees], list[list[LeafNews]]] = EmbeddedTrees.clusters
    judge: type[Judge] = Judge
    views: Views = DEFAULT_VIEWS
    stories: StoryTuning = StoryTuning()


class StreamEvents:
    def __init__(self, name: str, parts: ClustererParts, knowledge: Knowledge, last_event: int) -> None:
        self._knowledge = knowledge
        self._name, self._tracker = name, Tracker(parts.tuning, parts.views, knowledge, last_event)
        self._tuning, self._clusters_of, self._judge = parts.tuning, parts.clusters_of, parts.judge
        self._events: dict[int, LiveEvent] = {}
        self._affinity = Affinity(parts.views, knowledge, parts.stories)
        self._replies, self._stories = Replies(name), Stories(self._affinity)
        self._filed_ms = 0  # Strays from before this have been offered to the stories.

    @property
    def last_event(self) -> int:
        return self._tracker.last_event

    def apply(self, parts: list[TreeGroups], arrivals: list[Single], replies: list[Single]) -> Iterator[News]:
        first, tracker, events = parts[0], self._tracker, self._events
        tick, trees = first.tick, list(map(EmbeddedTrees, parts))
        climate = Climate(first.event_share, first.hours_per_post, tick.timed)
        judge = self._judge(climate, self._tuning, self._knowledge, self._stories)
        changes = tracker.update(
            [cluster for part in trees for cluster in self._clusters_of(part)],
            first,
            arrivals,
            np.frombuffer(first.post_leaves, np.uint64).tolist(),
            np.frombuffer(first.retired_leaves, np.uint64).reshape(-1, 2).tolist(),
            judge,
        )
        # A survivor may itself merge later in the tick, so the order of merging is kept.
        for merged, survivor in changes.merged_into.items():
            events[survivor].absorb(events[merged])
        survivors = set(changes.merged_into.values()) - changes.merged_into.keys() - set(changes.ended)
        gains, words = self._screened(changes.gains, survivors, tick, judge)
        self._file_strays(tick.end_ms, first.event_share, gains)
        self._replies.follow_merges(changes.merged_into, changes.ended)
        self._replies.place(replies, gains, tracker.events)
        self._replies.forget_before(tick.end_ms - ORPHAN_HOURS * HOUR_MS)
        for number, posts in gains.items():
            posts.sort(key=TIME_ORDER)
            own_words = words[number] if number in words else tracker.words_of(number)
            events[number].grow(
                posts, tick.end_ms, Evidence(own_words, tracker.leaves_of(number), trees, judge)
            )
        moved = self._regroup(gains, changes, tick.end_ms)
        for number in sorted(moved.difference(changes.ended).union(gains)):
            yield events[number].report(tick)
            yield from events[number].deliver(gains.get(number, []), tick)
        yield from self._close(list(changes.merged_into), tick, Event.MERGED)
        yield from self._close(changes.ended, tick, Event.ENDED)

    def _screened(
        self, gains: dict[int, list[Single]], survivors: set[int], tick: Tick, judge: Judge
    ) -> tuple[dict[int, list[Single]], dict[int, Array]]:
        """Announces the new events. Gives the posts that each growing event takes, and its words."""
        screened, words = {}, {}
        for number in sorted(gains.keys() | survivors):
            if number not in self._events:
                self._events[number] = LiveEvent.announced(number, tick)
            posts, words[number] = (
                sorted(gains.get(number, []), key=TIME_ORDER),
                self._tracker.words_of(number),
            )
            screened[number] = judge.without_early_strays(posts, words[number], self._events[number].began_ms)
        return screened, words

    def _file_strays(self, now_ms: int, event_share: float, gains: dict[int, list[Single]]) -> None:
        """Adds to `gains` the posts that have become strays, if stories take them. It looks once an hour."""
        tracker, tuning = self._tracker, self._affinity.tuning
        until_ms = now_ms - int(tuning.stray_hours * HOUR_MS)
        if until_ms - self._filed_ms < HOUR_MS:
            return
        since_ms, self._filed_ms = self._filed_ms, until_ms
        if 1 - event_share > tuning.most_strays or tracker.loose_share() > tuning.most_strays:
            return
        strays = [post for post in witnesses(tracker.waiting()) if since_ms <= post.time_ms < until_ms]
        homes = homes_for(strays, self._stories.largest(tracker.events, STORIES_FOR_STRAYS), self._affinity)
        for lead, posts in homes.items():
            gains.setdefault(lead, []).extend(posts)
            for post in posts:
                post.flags |= FOLLOWER
        if homes:
            tracker.let_go({post.key for posts in homes.values() for post in posts})

    def _regroup(self, grown: Collection[int], changes: Changes, now_ms: int) -> set[int]:
        """Brings the stories up to date, and gives the events that this changes."""
        events, stories, knowledge = self._events, self._stories, self._knowledge
        due = [number for number in sorted(grown) if events[number].is_due_for_story]
        sketches = {number: events[number].sketch(self._tracker.tags_of(number), knowledge) for number in due}
        regrouping, changed = stories.update(sketches, changes.merged_into), set()
        for number in regrouping.touched:
            lead, spoken_for = stories.standing_of(number)
            events[number].sit_at(stories.desk_of(number))
            if events[number].join(lead, regrouping.former_leads.get(number, ()), spoken_for, knowledge):
                changed.add(number)
        for number in sorted(changed.union(grown)):
            # The events that have just lost the lead are among these, so the new lead takes over what they knew.
            if (lead := stories.lead_of(number)) != number and lead in events:
                changed |= {lead} if events[lead].speak_for(events[number]) else set()
        stories.end(changes.ended, now_ms)
        return changed

    def end_all(self, tick: Tick) -> Iterator[News]:
        self._stories.end(list(self._events), tick.end_ms)
        return self._close(list(self._events), tick, Event.ENDED)

    def take_stories_of(self, earlier: "StreamEvents") -> None:
        """Stories outlive the loss of the trees that their events came from."""
        self._stories = earlier._stories

    def _close(self, numbers: list[int], tick: Tick, status: "Event.Status") -> Iterator[News]:
        for number in numbers:
            yield self._events[number].report(tick, status)
            yield self._events.pop(number).close(tick)

    def withdraw(self, fresh: Keys, notices: Notices, arrivals: list[Single]) -> tuple[list[News], Keys]:
        """Applies new marks to every post held, and then the wordings of the posts that they withdraw.

        Gives what the events have to tell of it, and those wordings.
        """
        unplaced, rounds = arrivals + self._tracker.waiting() + self._replies.waiting(), [fresh]
        concerns: dict[int, tuple[list[int], list[str]]] = {}
        refiled: set[int] = set()
        while len(fresh):
            marks = set(fresh.tolist())
            gone, wordings = bearing(unplaced, marks), []
            for number, event in self._events.items():
                if concern := event.register.concern(fresh):
                    own, (own_marks, own_texts) = event.bearing(marks), concerns.setdefault(number, ([], []))
                    own_marks += concern.marks
                    own_texts += [post.text for post in own]
                    gone += own
                    wordings.append(notices.add(concern.wordings))
                if filed := bearing(event.on_file(), marks):
                    gone += filed
                    refiled.add(number)
            rounds.append(fresh := np.concatenate([withdraw(gone, self._name, notices), *wordings]))
        news: list[News] = []
        for number in sorted(concerns.keys() | refiled):
            event, (own_marks, own_texts) = self._events[number], concerns.get(number, ([], []))
            is_changed = number in refiled and event.refile()
            if number in concerns:
                words = self._tracker.words_of(number)
                is_changed |= event.do_without(own_texts, set(own_marks), words, self._knowledge)
            news += [event.report(None)] if is_changed else []
            news += [event.pass_on(own_marks)] if number in concerns else []
        return news, np.concatenate([fresh, *rounds[1:]])

    def skip_numbers(self) -> None:
        self._tracker.last_event += SKIPPED_AFTER_LOSS
        for event in self._events.values():
            event.skip_versions()

    def state(self) -> State:
        events = [{"number": number} | event.state() for number, event in self._events.items()]
        return {
            "name": self._name,
            "tracker": self._tracker.state(),
            "events": events,
            "replies": self._replies.state(),
            "stories": self._stories.state(),
            "filed_ms": self._filed_ms,
        }

    def restore(self, state: State) -> None:
        self._tracker.restore(state["tracker"], self._name)
        self._replies.restore(state["replies"])
        self._stories.restore(state["stories"])
        self._filed_ms = state["filed_ms"]
        self._events = {event["number"]: LiveEvent.restored(event) for event in state["events"]}
