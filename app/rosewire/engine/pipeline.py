"""All the stages for a caller that hands over the posts itself, and may save and restore them."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, cast

from rosewire.engine.batches import Batcher
from rosewire.engine.chain import Chain
from rosewire.engine.profiles import profile_for
from rosewire.engine.steps import Result
from rosewire_shared.messages.feed import Feed
from rosewire_shared.runtime.snapshot import State
from rosewire_shared.settings.detection import DetectionSettings

if TYPE_CHECKING:
    from rosewire_lda.stage import LdaStage


class Pipeline:
    """Runs every stage on the feeds that it is given. Exhaust each iterator before the next call."""

    def __init__(self, settings: DetectionSettings) -> None:
        self.settings = settings
        self.batcher = Batcher()
        self._chain = Chain(profile_for(settings))

    def feed(self, feed: Feed, flush: bool = False) -> Iterator[Result]:
        """Gives the results of the ticks that these posts close; with `flush`, of the open ones too."""
        return (output.message for output in self._chain.feed(self.batcher.batch(feed, flush)))

    def state(self) -> State:
        return {"posts_taken": self.batcher.posts_taken, "stages": self._chain.snapshots()}

    def restore(self, state: State) -> None:
        self._chain.restore(state["stages"])
        self.batcher.posts_taken = state["posts_taken"]
        self.batcher.streams = cast("LdaStage", self._chain.stages["lda 0"]).streams
