"""The first half of the in-process runner: the stages up to mvbrt, which need no torch."""

from typing import Any, NamedTuple, cast

import numpy as np

from rosewire.topic_finder import TopicFinder
from rosewire_lda.tuning import LdaTuning
from rosewire_mvbrt.stage import MvbrtStage
from rosewire_mvbrt.tuning import TreeTuning
from rosewire_shared.compiled import Array, unpack
from rosewire_shared.feed import FeedBatch
from rosewire_shared.settings.detection import DetectionSettings
from rosewire_shared.stage import StatefulStage
from rosewire_shared.v1.pipeline_pb2 import TreeGroups


class Repeats(NamedTuple):
    """Posts dropped because they had come before, by their running number from 0."""

    sequences: Array


Found = list[TreeGroups | Repeats]


class TreeFinder:
    def __init__(
        self, settings: DetectionSettings, lda: LdaTuning | None = None, tree: TreeTuning | None = None
    ) -> None:
        self._topics, self._trees = TopicFinder(settings, lda), MvbrtStage(settings, tree)
        self.stages: list[StatefulStage[Any]] = [*self._topics.stages, self._trees]

    def find(self, batch: FeedBatch) -> Found:
        """What came of the ticks that this batch closes."""
        found: Found = []
        for tick in self._topics.find(batch):
            if tick.repeats and tick.tick.part == 0:
                found.append(Repeats(unpack(tick.repeats, np.int64)))
            found += [cast(TreeGroups, output.message) for output in self._trees.process(tick)]
        return found
