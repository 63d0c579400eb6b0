"""Which parts each stage is built from. The default, the paper profile and every ablation choose them here.

A method imports its stage's code only when it is called, so a service on Kafka loads no other's.
"""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from rosewire_shared.durations import milliseconds
from rosewire_shared.runtime.stage import Stage
from rosewire_shared.settings.detection import DetectionSettings

if TYPE_CHECKING:
    from rosewire_detector.model import NewModel
    from rosewire_shared.text.analyser import Analyser


@dataclass(frozen=True)
class Profile:
    """Builds the default's stages, with a method for each. A variant overrides some of them."""

    settings: DetectionSettings

    def build(self, name: str) -> Stage[Any]:
        stage: Stage[Any] = getattr(self, name)()
        return stage

    def analyser(self) -> "Analyser":
        from rosewire_tokenizer.stage import default_analyser

        return default_analyser(self.settings)

    def tokenizer(self) -> Stage[Any]:
        from rosewire_tokenizer.stage import TokenizerStage

        return TokenizerStage(self.settings, self.analyser())

    def lda(self) -> Stage[Any]:
        from rosewire_lda.stage import LdaStage

        return LdaStage(self.settings)

    def mvbrt(self) -> Stage[Any]:
        from rosewire_mvbrt.stage import MvbrtStage

        return MvbrtStage(self.settings)

    def transr(self) -> Stage[Any]:
        from rosewire_shared.knowledge.files import load_vectors
        from rosewire_transr.backends import BACKENDS
        from rosewire_transr.stage import TransrStage, embed

        return TransrStage(
            partial(embed, load_vectors(self.settings.knowledge)), BACKENDS[self.settings.transr]
        )

    def clusterer(self) -> Stage[Any]:
        from rosewire_clusterer.stage import ClustererStage

        return ClustererStage(self.settings)

    def event_model(self) -> "NewModel":
        from rosewire_detector.editor import Editor
        from rosewire_detector.model import StoryModel
        from rosewire_shared.knowledge.files import load_knowledge

        return partial(StoryModel, Editor(load_knowledge(self.settings.knowledge).development))

    def detector(self) -> Stage[Any]:
        from rosewire_detector.stage import DetectorStage

        return DetectorStage(self.settings, self.event_model())

    def novelty(self) -> Stage[Any]:
        from rosewire_detector.novelty import NoveltyStage

        return NoveltyStage(self.settings, self.event_model())


class PaperProfile(Profile):
    """Builds the stages as the two papers print them."""

    def analyser(self) -> "Analyser":
        from rosewire_shared.knowledge.files import load_knowledge
        from rosewire_shared.text.analyser import Analyser
        from rosewire_shared.text.original_jieba import original_cut

        settings, knowledge = self.settings, load_knowledge(self.settings.knowledge)
        return Analyser(settings.dictionary, settings.stop_words, original_cut, True, knowledge)

    def lda(self) -> Stage[Any]:
        from rosewire_lda.paper.model import BatchLda
        from rosewire_lda.stage import LdaStage

        settings = self.settings
        return LdaStage(settings, lambda _: BatchLda(settings.paper), milliseconds(settings.tick))

    def mvbrt(self) -> Stage[Any]:
        from rosewire_mvbrt.paper.batch import BatchTrees
        from rosewire_mvbrt.stage import MvbrtStage

        return MvbrtStage(self.settings, partial(BatchTrees, self.settings.paper))

    def transr(self) -> Stage[Any]:
        from rosewire_transr.backends import on_torch
        from rosewire_transr.paper import embed
        from rosewire_transr.stage import TransrStage

        return TransrStage(lambda trees, _: embed(trees, self.settings.paper.seed), on_torch)

    def clusterer(self) -> Stage[Any]:
        from rosewire_clusterer.paper import AcceptAll, clusters_of
        from rosewire_clusterer.stage import ClustererStage
        from rosewire_clusterer.stream_events import ClustererParts

        parts = ClustererParts(clusters_of=partial(clusters_of, tau=self.settings.paper.tau), judge=AcceptAll)
        return ClustererStage(self.settings, parts)

    def event_model(self) -> "NewModel":
        from rosewire_detector.paper.model import EpochModel

        return lambda _: EpochModel(self.settings.paper)

    def detector(self) -> Stage[Any]:
        from rosewire_detector.stage import DetectorStage

        return DetectorStage(self.settings, self.event_model(), by_story=False)

    def novelty(self) -> Stage[Any]:
        from rosewire_detector.novelty import NoveltyStage

        return NoveltyStage(self.settings, self.event_model(), self.settings.paper.epoch_posts)


def profile_for(settings: DetectionSettings) -> Profile:
    return {"default": Profile, "paper": PaperProfile}[settings.profile](settings)
