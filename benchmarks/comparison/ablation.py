"""The default, with one part taken out. Each entry is a patch that holds for one run."""

from contextlib import contextmanager
from functools import partial
from unittest.mock import patch

import numpy as np
from scipy.special import expit, logit

from rosewire.pipeline import EventFinder
from rosewire.tree_finder import TreeFinder
from rosewire_clusterer.clusters import EmbeddedTrees
from rosewire_clusterer.newsworthiness import Judge
from rosewire_clusterer.tuning import ClusterTuning
from rosewire_detector.learning import SURPRISE_WEIGHT
from rosewire_detector.model import EventModel
from rosewire_detector.stage import DetectorStage
from rosewire_lda.tuning import LdaTuning
from rosewire_mvbrt.tuning import TreeTuning
from rosewire_transr.tuning import EmbeddingTuning

_NO_MERGES = TreeTuning(least_similarity=2.0, large_similarity=2.0)


def tuned(lda=None, tree=None, embedding=None, clustering=None):
    return patch.multiple(
        "rosewire.running",
        TreeFinder=partial(TreeFinder, lda=lda, tree=tree),
        EventFinder=partial(EventFinder, embedding=embedding, clustering=clustering),
    )


def _tree_by_tree(trees: EmbeddedTrees, _: ClusterTuning):
    roots = trees.nodes["root"][trees.leaf_nodes]
    return trees.grouped([np.flatnonzero(roots == root) for root in np.unique(roots)])


@contextmanager
def _without_spectral():
    with tuned(embedding=EmbeddingTuning(steps=0)), patch.object(EmbeddedTrees, "clusters", _tree_by_tree):
        yield


@contextmanager
def _without_bursts():
    with tuned(lda=LdaTuning(gate_share=0.0)), patch.object(Judge, "is_news", lambda *_: True):
        yield


class _WithoutEvidence(EventModel):
    def read(self, posts, inherited=False):
        findings = super().read(posts, inherited)
        scores = findings.scores
        scores["novelty"] = expit(logit(scores["novelty"]) - SURPRISE_WEIGHT * scores["surprise"])
        return findings


without_developments = partial(patch.object, DetectorStage, "process", lambda *_: ())
without_hdp_evidence = partial(patch, "rosewire.novelty.EventModel", _WithoutEvidence)

WITHOUT = {
    "Gibbs sweeps": partial(tuned, lda=LdaTuning(sweeps=0)),
    "the word view": partial(tuned, tree=TreeTuning(sigma=1.0)),
    "the post view": partial(tuned, tree=TreeTuning(sigma=0.0)),
    "the time view": partial(tuned, tree=TreeTuning(time_floor=1.0)),
    "the tree": partial(tuned, tree=_NO_MERGES),
    "the tree, with a wider affinity": partial(
        tuned, tree=_NO_MERGES, clustering=ClusterTuning(bandwidth=0.5)
    ),
    "TransR's training": partial(tuned, embedding=EmbeddingTuning(steps=0)),
    "TransR and spectral clustering": _without_spectral,
    "the burst gate": partial(tuned, lda=LdaTuning(gate_share=0.0)),
    "the gate and the test before announcing": _without_bursts,
}
