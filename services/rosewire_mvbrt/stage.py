"""The mvbrt stage."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from typing import Protocol

import numpy as np

from rosewire_mvbrt.gathering import ShardGatherer, ShardParts
from rosewire_mvbrt.online import OnlineTrees
from rosewire_mvbrt.stored import MVBRT_SNAPSHOT
from rosewire_shared.messages.notices import NO_MARK, Notices, wording_mark, wording_notices
from rosewire_shared.messages.quotations import scrub_posts
from rosewire_shared.runtime.snapshot import State, check_profile, profile_of
from rosewire_shared.runtime.stage import Aftermath, Channel, Output, StatefulStage
from rosewire_shared.runtime.ticks import is_only_notices
from rosewire_shared.settings.detection import DetectionSettings
from rosewire_shared.v1.pipeline_pb2 import Tick, TopicTick, TreeGroups


class Trees(Protocol):
    """What builds the trees of one stream."""

    def update(self, shards: list[TopicTick]) -> list[TreeGroups]:
        """Takes one tick from every shard, and gives the trees that it changes, in parts."""

    def state(self) -> State: ...

    def restore(self, state: State) -> None: ...


class MvbrtStage(StatefulStage[TopicTick]):
    def __init__(self, settings: DetectionSettings, new_trees: Callable[[], Trees] | None = None) -> None:
        self._settings = settings
        self._gatherer = ShardGatherer()
        self._notices = Notices()
        self._forests: defaultdict[str, Trees] = defaultdict(new_trees or partial(OnlineTrees, settings))

    def process(self, message: TopicTick) -> Iterator[Output]:
        """Builds a tick's trees once all shards have sent it. Outputs are keyed by stream, to stay in order."""
        stream = message.tick.stream
        if is_only_notices(message.tick):
            yield Output(Channel.TREES, stream, TreeGroups(tick=message.tick, notices=message.notices))
            if self._settings.shards > 1:
                self._notices.add(message.notices)
                yield from self._withdraw(stream, self._gatherer.waiting(stream))
            return
        if self._notices:
            yield from self._withdraw(stream, [message])
        for gathered in self._gatherer.add(message):
            parts = self._apply(gathered)
            for number, part in enumerate(parts):
                part.tick.CopyFrom(gathered.parts[0].tick)
                part.tick.part, part.tick.parts, part.tick.previous = number, len(parts), gathered.previous
                yield Output(Channel.TREES, stream, part)

    def _withdraw(self, stream: str, parts: list[TopicTick]) -> Iterator[Output]:
        """Blanks the posts that another shard's notices have overtaken, and passes their wordings on."""
        wordings = set()
        for posts in (posts for part in parts for posts in (part.posts, part.replies)):
            texts = posts.texts[:]
            if scrub_posts(posts, stream, self._notices):
                changes = zip(texts, posts.texts, strict=True)
                wordings |= {wording_mark(stream, old) for old, new in changes if old != new}
        if marks := sorted(wordings - {NO_MARK}):
            yield from wording_notices(stream, np.array(marks, np.uint64))
            yield Output(Channel.TREES, stream, TreeGroups(tick=Tick(stream=stream), notices=marks))

    def _apply(self, gathered: ShardParts) -> list[TreeGroups]:
        tick = gathered.parts[0].tick
        if tick.last or not gathered.previous:
            self._forests.pop(tick.stream, None)
        return [TreeGroups()] if tick.last else self._forests[tick.stream].update(gathered.parts)

    def carry_on_after_loss(self, aftermath: Aftermath) -> None:
        if self._settings.shards > 1:
            self._notices.add(aftermath.read_notices())
        self._gatherer.forget()
        self._forests.clear()

    def snapshot(self) -> bytes:
        return MVBRT_SNAPSHOT.pack(
            {
                "profile": profile_of(self._settings),
                "gatherer": self._gatherer.state(),
                "notices": self._notices.state(),
                "forests": [{"stream": stream} | forest.state() for stream, forest in self._forests.items()],
            }
        )

    def restore(self, snapshot: bytes) -> None:
        state = MVBRT_SNAPSHOT.unpack(snapshot)
        check_profile(state["profile"], self._settings)
        self._gatherer.restore(state["gatherer"])
        self._notices.restore(state["notices"])
        for forest in state["forests"]:
            self._forests[forest["stream"]].restore(forest)
