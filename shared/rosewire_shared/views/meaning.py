"""The meaning view: posts in two languages tell of one happening if they mean the same and name the same place.

Within a language, words say it better. And meaning alone cannot tell two floods apart.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from rosewire_shared.kernels.compiled import Array, inner_kernel, kernel, rank_into
from rosewire_shared.kernels.ranking import heaviest_first
from rosewire_shared.kernels.word_counts import WordCounts, cosine_of
from rosewire_shared.knowledge.files import Knowledge
from rosewire_shared.knowledge.vectors import DIMENSIONS, WordVectors, add_vectors
from rosewire_shared.messages.posts import Posts
from rosewire_shared.messages.rows import LANGUAGES
from rosewire_shared.messages.trees import NONE
from rosewire_shared.messages.word_rows import WORD, WordRows
from rosewire_shared.views.contract import Leaves, Opinion, opinion
from rosewire_shared.views.places import PlaceView, Spots, compare_spots, merge_spots, spots_of

# A leaf's meaning is that of this many of its heaviest words.
_MEANING_WORDS = 24
# Two nodes whose languages overlap by more than this are in one language, with a few strays.
_ONE_LANGUAGE = 0.9
# Only so many of the largest nodes are proposed. More would find pairs of small ones, at a cost for every node.
_MOST_PROPOSED = 512
_ROUNDING = 1e-4  # More than single precision can lose in a cosine or a share.
_SENSE = np.dtype(
    [
        ("meaning", "<f4", (DIMENSIONS,)),  # The sum of its leaves' directions, each by its posts.
        ("languages", "<f4", (len(LANGUAGES),)),  # Its posts in each.
        ("known", "<f4"),  # Its posts whose language is known.
    ]
)


class Senses(NamedTuple):
    nodes: Array
    spots: Spots
    counts: WordCounts


class MeaningView(NamedTuple):
    # Its weight where all agrees. The others' weights sum to 1.
    weight: float = 0.4
    # What it then adds to the tree's likelihood, which would refuse nodes with few words in common.
    evidence: float = 2.0
    # Meanings start to count at this cosine.
    least_cosine: float = 0.45
    # At this cosine they count fully.
    full_cosine: float = 0.75
    # Shared names and numbers stand in for a shared place, and do so fully at this cosine of words.
    names_cosine: float = 0.3
    # A node needs this many posts in known languages, as the meaning of fewer is mostly noise.
    least_posts: int = 6

    def tags(self, posts: Posts, knowledge: Knowledge) -> WordRows:
        """A post's tag is the number of its language, as in a ROW."""
        return WordRows.of_terms(posts.rows["language"])

    def summarise(self, leaves: Leaves) -> Senses:
        nodes = np.zeros(leaves.most_nodes, _SENSE)
        _start(nodes, leaves.sizes, *leaves.words, *leaves.tags_from(self), leaves.knowledge.vectors)
        return Senses(nodes, spots_of(leaves, PlaceView()), leaves.counts)

    @inner_kernel
    def merge(self, senses: Senses, left: int, right: int, merged: int) -> None:
        one, other, node = senses.nodes[left], senses.nodes[right], senses.nodes[merged]
        for axis in range(DIMENSIONS):
            node.meaning[axis] = one.meaning[axis] + other.meaning[axis]
        for language in range(len(node.languages)):
            node.languages[language] = one.languages[language] + other.languages[language]
        node.known = one.known + other.known
        merge_spots(senses.spots, left, right, merged)

    @inner_kernel
    def compare(self, senses: Senses, left: int, right: int) -> Opinion:
        likeness = _likeness(self, senses, left, right)
        return opinion(1.0, likeness * self.weight, evidence=likeness * self.evidence)

    @kernel
    def candidates(self, senses: Senses, asking: Array, among: Array, count: int) -> Array:
        found, likenesses = np.full((len(asking), count), NONE, np.int32), np.zeros((len(asking), count))
        sizes = np.empty(len(among), np.float32)
        for place, other in enumerate(among):
            sizes[place] = senses.nodes[other].known
        is_shown, others, known = np.zeros(len(among), np.bool_), np.empty(len(among), np.int64), 0
        for place in heaviest_first(sizes)[:_MOST_PROPOSED]:
            is_shown[place] = sizes[place] >= self.least_posts
        for place, other in enumerate(among):
            others[known], known = other, known + is_shown[place]
        # Each is compared with every asker, so first come two quick tests, on columns that suit vector code.
        axes, tongues = np.empty((DIMENSIONS, known), np.float32), np.empty(known, np.int64)
        for place in range(known):
            tongues[place] = _sole_language(senses.nodes[others[place]])
            _write_direction(senses.nodes[others[place]], axes[:, place])
        direction, cosines = np.empty(DIMENSIONS, np.float32), np.empty(known, np.float32)
        for row, node in enumerate(asking):
            if senses.nodes[node].known < self.least_posts:
                continue
            own = _sole_language(senses.nodes[node])
            _write_direction(senses.nodes[node], direction)
            _write_cosines(direction, axes, cosines)
            for place in range(known):
                if cosines[place] > self.least_cosine - _ROUNDING and (own == NONE or tongues[place] != own):
                    other = others[place]
                    rank_into(found[row], likenesses[row], other, _likeness(self, senses, other, node))
        return found


def languages_among(tags: Mapping[str, bytes], least_share: float) -> list[str]:
    """Gives the codes of the languages that such a share of a group's posts are in, the most used first."""
    counts = np.frombuffer(tags.get(MeaningView.__name__, b""), WORD)
    common = counts["term"][counts["weight"] >= least_share * counts["weight"].sum()]
    return [LANGUAGES[number - 1] for number in common.tolist()]


@inner_kernel
def _sole_language(node: np.record) -> int:
    """Gives the language that nearly all of a node's posts are in, or NONE."""
    for language in range(len(node.languages)):
        if node.languages[language] > (_ONE_LANGUAGE + _ROUNDING) * node.known:
            return language
    return NONE


@inner_kernel
def _write_direction(node: np.record, direction: Array) -> None:
    square_norm = 1e-12
    for axis in range(DIMENSIONS):
        square_norm += node.meaning[axis] ** 2
    for axis in range(DIMENSIONS):
        direction[axis] = node.meaning[axis] / square_norm**0.5


@inner_kernel
def _write_cosines(direction: Array, axes: Array, cosines: Array) -> None:
    for place in range(len(cosines)):
        cosines[place] = 0
    for axis in range(DIMENSIONS):
        value, column = direction[axis], axes[axis]
        for place in range(len(cosines)):
            cosines[place] += value * column[place]


@inner_kernel
def _likeness(view: MeaningView, senses: Senses, left: int, right: int) -> float:
    """Says from 0 to 1 how far two nodes are one happening in different languages."""
    one, other = senses.nodes[left], senses.nodes[right]
    if min(one.known, other.known) < view.least_posts:
        return 0.0
    in_common = 0.0
    for language in range(len(one.languages)):
        in_common += min(one.languages[language] / one.known, other.languages[language] / other.known)
    if in_common > _ONE_LANGUAGE:
        return 0.0
    dot, one_square, other_square = 0.0, 1e-12, 1e-12
    for axis in range(DIMENSIONS):
        dot += one.meaning[axis] * other.meaning[axis]
        one_square += one.meaning[axis] ** 2
        other_square += other.meaning[axis] ** 2
    cosine = dot / (one_square * other_square) ** 0.5
    if cosine <= view.least_cosine:
        return 0.0
    alike = min((cosine - view.least_cosine) / (view.full_cosine - view.least_cosine), 1.0)
    agreement, sureness = compare_spots(senses.spots, left, right)
    names = min(cosine_of(senses.counts, left, right) / view.names_cosine, 1.0) ** 2
    return float((1 - in_common) * alike * max(agreement * sureness, names))


@kernel
def _start(
    nodes: Array,
    sizes: Array,
    offsets: Array,
    words: Array,
    tag_offsets: Array,
    tags: Array,
    vectors: WordVectors,
) -> None:
    for leaf in range(len(sizes)):
        node = nodes[leaf]
        for tag in tags[tag_offsets[leaf] : tag_offsets[leaf + 1]]:
            node.languages[np.int64(tag.term) - 1] = tag.weight
            node.known += tag.weight
        square_norm = 1e-12
        add_vectors(
            vectors,
            words[offsets[leaf] : min(offsets[leaf + 1], offsets[leaf] + _MEANING_WORDS)],
            node.meaning,
        )
        for axis in range(DIMENSIONS):
            square_norm += node.meaning[axis] ** 2
        for axis in range(DIMENSIONS):
            node.meaning[axis] *= sizes[leaf] / square_norm**0.5
