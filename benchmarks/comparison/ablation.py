"""The default, with one part taken out. Each entry makes a profile from the settings."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import expit, logit

from rosewire.engine.profiles import PaperProfile, Profile
from rosewire_clusterer.newsworthiness import Judge
from rosewire_clusterer.stage import ClustererStage
from rosewire_clusterer.story_tuning import StoryTuning
from rosewire_clusterer.stream_events import ClustererParts
from rosewire_detector.model import StoryModel
from rosewire_detector.tuning import SURPRISE_WEIGHT
from rosewire_lda.online import OnlineLda
from rosewire_lda.stage import LdaStage
from rosewire_lda.tuning import LdaTuning
from rosewire_mvbrt.online import OnlineTrees
from rosewire_mvbrt.stage import MvbrtStage
from rosewire_mvbrt.tuning import TreeTuning
from rosewire_shared.knowledge.files import load_vectors
from rosewire_shared.runtime.stage import Stage
from rosewire_shared.views import DEFAULT_VIEWS
from rosewire_shared.views.contract import Views
from rosewire_shared.views.links import LinkView
from rosewire_shared.views.meaning import MeaningView
from rosewire_shared.views.places import PlaceView
from rosewire_shared.views.posts import PostView
from rosewire_shared.views.times import TimeView
from rosewire_shared.views.words import WordView
from rosewire_transr.stage import TransrStage, embed
from rosewire_transr.tuning import EmbeddingTuning


@dataclass(frozen=True)
class Variant(Profile):
    topics: LdaTuning = LdaTuning()
    tree: TreeTuning = TreeTuning()
    views: Views = DEFAULT_VIEWS
    embedding: EmbeddingTuning = EmbeddingTuning()
    clustering: ClustererParts = ClustererParts()

    def lda(self):
        return LdaStage(self.settings, partial(OnlineLda, self.settings, self.topics))

    def mvbrt(self):
        return MvbrtStage(self.settings, partial(OnlineTrees, self.settings, self.tree, self.views))

    def transr(self):
        return TransrStage(partial(embed, load_vectors(self.settings.knowledge), tuning=self.embedding))

    def clusterer(self):
        return ClustererStage(self.settings, self.clustering._replace(views=self.views))


class _AllIsNews(Judge):
    def is_news(self, words, waiting):
        return True


class _Silent(Stage):
    def process(self, message):
        return iter(())


class PaperWithoutDevelopments(PaperProfile):
    def detector(self):
        return _Silent()


class _WithoutEvidence(StoryModel):
    def read(self, posts):
        findings = super().read(posts)
        scores = findings.scores
        scores["novelty"] = expit(logit(scores["novelty"]) - SURPRISE_WEIGHT * scores["surprise"])
        return findings


class WithoutHdpEvidence(Profile):
    def event_model(self):
        return partial(_WithoutEvidence, None)


def _silencing(silent) -> Views:
    """Gives the views with this one in place of its like. A shorter list would have to be compiled anew."""
    return tuple(silent if type(view) is type(silent) else view for view in DEFAULT_VIEWS)


def _stories(**tuning) -> ClustererParts:
    return ClustererParts(stories=StoryTuning(**tuning))


_NO_GATE = LdaTuning(gate_share=0.0)
_FOR_EVENTS = {
    "Gibbs sweeps": {"topics": LdaTuning(sweeps=0)},
    "the word view": {"views": _silencing(WordView(weight=0.0))},
    "the post view": {"views": _silencing(PostView(weight=0.0))},
    "the time view": {"views": _silencing(TimeView(floor=1.0))},
    "the tree": {"tree": TreeTuning(least_similarity=2.0, large_similarity=2.0)},
    "the doubt of one common word": {"tree": TreeTuning(doubt=0.0)},
    "the gate's way for reports": {"topics": LdaTuning(gate_topical=np.inf)},
    "the gate": {"topics": _NO_GATE},
    "the gate and the judge": {"topics": _NO_GATE, "clustering": ClustererParts(judge=_AllIsNews)},
}
_FOR_STORIES = {
    "the place view": {
        "views": _silencing(PlaceView(floor=1.0)),
        "topics": LdaTuning(sure_place=np.inf),
        "embedding": EmbeddingTuning(landmarks=0.0),
    },
    "the meaning view": {
        "views": _silencing(MeaningView(weight=0.0, evidence=0.0)),
        "embedding": EmbeddingTuning(meaning=0.0),
        "clustering": _stories(usual_cosine=0.0),
    },
    "the link view": {"views": _silencing(LinkView(weight=0.0, evidence=0.0))},
    "replies that follow their parents": {"topics": LdaTuning(reply_report=0.0)},
    "follow-ups": {"clustering": _stories(follow_up_similarity=np.inf)},
    "filing strays": {"clustering": _stories(stray_similarity=np.inf)},
    "TransR's training": {"embedding": EmbeddingTuning(steps=0)},
    "the embeddings": {"clustering": _stories(embedding_share=0.0)},
    "spectral clustering, joining all that is tied": {"clustering": _stories(near_zero=0.0)},
    "stories": {"clustering": _stories(similarity=np.inf)},
}
WITHOUT = {part: partial(Variant, **change) for part, change in _FOR_EVENTS.items()}
STORIES_WITHOUT = {part: partial(Variant, **change) for part, change in _FOR_STORIES.items()}
