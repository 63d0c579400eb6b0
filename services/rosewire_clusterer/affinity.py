"""How strongly events and stories belong together: the graph that spectral clustering cuts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rosewire_clusterer.sketch import Sketch
from rosewire_clusterer.story_tuning import LOCALITY, RECURRENCE_HOURS, StoryTuning
from rosewire_shared.durations import HOUR_MS
from rosewire_shared.kernels.compiled import Array
from rosewire_shared.knowledge.files import Knowledge
from rosewire_shared.views.asking import panel_of, similarities_among
from rosewire_shared.views.contract import Views
from rosewire_shared.views.groups import Group, as_leaves


class Affinity(NamedTuple):
    views: Views
    knowledge: Knowledge
    tuning: StoryTuning

    def in_views(self, groups: Sequence[Group]) -> tuple[Array, Array]:
        """Gives the views' similarity and their factor for each pair."""
        leaves = as_leaves(groups, self.knowledge, self.tuning.flattening)
        return similarities_among(panel_of(self.views, leaves), len(groups))

    def among(self, sketches: Sequence[Sketch], live_posts: int) -> Array:
        """Gives a weight for each pair, as if a sketch were as many points as it has mass.

        So a small event follows any tie, and yet cannot bridge two large stories.
        """
        sizes, tuning = np.array([sketch.size for sketch in sketches]), self.tuning
        firsts_ms, lasts_ms = np.array([(sketch.first_ms, sketch.last_ms) for sketch in sketches]).T
        after_hours = np.maximum(firsts_ms[:, None] - lasts_ms, 0) / HOUR_MS
        gaps_hours = np.maximum(after_hours, after_hours.T)
        excess = self._similarities(sketches, gaps_hours) - self._bars(
            sketches, sizes, gaps_hours, live_posts
        )
        affinity = (excess / tuning.width).clip(0, 1) ** 2
        np.fill_diagonal(affinity, 1)
        masses = sizes**tuning.mass_power
        weights: Array = affinity * masses * masses[:, None]
        return weights

    def _similarities(self, sketches: Sequence[Sketch], gaps_hours: Array) -> Array:
        """Blends the embeddings' cosine with the views' own, which is free of the noise of a projection."""
        similarity, factors = self.in_views([sketch.group() for sketch in sketches])
        embeddings = np.array([sketch.embedding for sketch in sketches])
        embeddings /= np.linalg.norm(embeddings, axis=1, keepdims=True) + 1e-12
        nearness = embeddings @ embeddings.T - self.tuning.usual_cosine
        similarity += self.tuning.embedding_share * (nearness - similarity)

        shares = np.array([sketch.categories / sketch.size for sketch in sketches])
        locality, kinds = np.sqrt(shares @ LOCALITY), shares.argmax(axis=1)
        recurrence = (kinds[:, None] == kinds) * gaps_hours / np.take(RECURRENCE_HOURS, kinds)
        similarities: Array = similarity * factors ** (locality * locality[:, None]) / (1 + recurrence)
        return similarities

    def _bars(self, sketches: Sequence[Sketch], sizes: Array, gaps_hours: Array, live_posts: int) -> Array:
        """Gives the similarity that each pair needs. An event that says little needs little to join a leading story."""
        tuning, bulks = self.tuning, np.array([sketch.bulk() for sketch in sketches])
        slightness = tuning.telling_bulk / (tuning.telling_bulk + np.minimum.outer(bulks, bulks))
        dominance = np.maximum.outer(sizes, sizes) / (
            sizes + sizes[:, None] + tuning.leading_share * live_posts
        )
        silence = gaps_hours**2 / (gaps_hours**2 + tuning.silent_hours**2)
        bars: Array = tuning.similarity * (1 - slightness * dominance) + tuning.after_silence * silence
        return bars
