"""Building rose trees greedily from leaves: Equation 13 of Peng et al. ranks the merges of near neighbours.

Unlike the paper, merging stops when no merge makes the data likelier, which leaves a forest: a tree to an event.
The likelihood is that of the nodes' words. The similarity comes from whatever views the tree is given.
"""

import heapq
import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from rosewire_mvbrt.marginal import EVIDENCE, best_merge, pooling_gain
from rosewire_mvbrt.tuning import SENT_WORDS, TreeTuning
from rosewire_shared.kernels.compiled import Array, inner_kernel, kernel
from rosewire_shared.kernels.neighbours import Numbering, Vectors, nearest
from rosewire_shared.kernels.ranking import heaviest_first
from rosewire_shared.kernels.union_find import root_of
from rosewire_shared.kernels.word_counts import WordCounts, add_counts, counts_of_leaves, spread_either
from rosewire_shared.knowledge.files import Knowledge
from rosewire_shared.messages.trees import COLLAPSE, LEFT_ABSORB, NODE, NONE, RIGHT_ABSORB
from rosewire_shared.messages.word_rows import WORD, WordRows
from rosewire_shared.views.asking import (
    Panel,
    compare_nodes,
    kernel_of_panel,
    landmarks_of,
    merge_summaries,
    panel_of,
    proposers_in,
    with_candidates,
)
from rosewire_shared.views.contract import Leaves, Links, Views

LEAF = np.dtype([("id", "<u8"), ("size", "<i8"), ("mean_hours", "<f8"), ("variance", "<f8")])
# The positions of two leaves, and how many posts they have in common.
LINK = np.dtype([("first", "<i8"), ("second", "<i8"), ("posts", "<f8")])


class _Work(NamedTuple):
    nodes: Array  # Until the forest is finished, a node's `root` is a union-find pointer.
    evidence: Array  # By node.
    counts: WordCounts
    priors: Array  # By word.


class Built(NamedTuple):
    nodes: Array  # NODE records, the leaves first.
    words: WordRows  # Each node's heaviest.
    landmarks: WordRows  # Each leaf's, from all the views that give any.


_NO_ROWS = WordRows(np.zeros(1, np.int64), np.zeros(0, WORD))
NO_TREES = Built(np.zeros(0, NODE), _NO_ROWS, _NO_ROWS)


def build_forest(
    leaves: Array,
    rows: WordRows,
    links: Array,
    tags: Mapping[str, WordRows],
    tuning: TreeTuning,
    views: Views,
    knowledge: Knowledge,
) -> Built:
    """The leaves keep the order given."""
    numbering, sizes = Numbering(rows, tuning.flattening), leaves["size"].copy()
    masses = sizes**tuning.mass_power  # Equation 5 leaves its counts open.
    doubts = tuning.doubt * (1 - numbering.words["burst"] / tuning.telling_burst).clip(0)
    counts = counts_of_leaves(numbering, masses, tuning.merge_words, doubts)
    times = leaves["mean_hours"], leaves["variance"]
    ends = np.column_stack((links["first"], links["second"])).ravel()
    known = Leaves(sizes, rows, counts, tags, knowledge, times, Links(ends, links["posts"].copy()))
    panel = panel_of(views, known)
    nodes, offsets, words = _build(
        panel, proposers_in(panel), leaves, masses, counts, numbering.words, tuning
    )
    return Built(nodes, WordRows(offsets, words), landmarks_of(views, known))


@kernel_of_panel
def _build(
    panel: Panel,
    proposers: Panel,
    leaves: Array,
    masses: Array,
    counts: WordCounts,
    words: Array,
    tuning: TreeTuning,
) -> tuple[Array, Array, Array]:
    work = _start(leaves, masses, counts, words, tuning)
    nodes, count, asked = work.nodes, len(leaves), 0
    rows_of = np.empty(len(nodes), np.int64)
    # Nodes made in one round look for their own neighbours in the next.
    while asked < count:
        roots = np.flatnonzero(nodes[:count]["merged_into"] == NONE)
        largest_first = roots[heaviest_first(work.evidence[roots]["mass"].astype(np.float32))]
        asking, asked = roots[roots >= asked], count
        # A node is among its own nearest.
        wanted, least = tuning.neighbours + 1, tuning.candidate_share * tuning.least_similarity
        by_words, _ = nearest(
            counts.vectors, asking, counts.vectors, largest_first, len(words), wanted, least
        )
        found = with_candidates(proposers, by_words, asking, largest_first, wanted)
        unscored, queue = [(np.inf, 0, 0)][:0], [(0.0, 0, 0)][:0]
        for row in range(len(asking)):
            rows_of[asking[row]] = row
            for neighbour in found[row]:
                # Most neighbours are mutual, and are scored once.
                is_scored = asking[0] <= neighbour < asking[row] and asking[row] in found[rows_of[neighbour]]
                if neighbour != NONE and neighbour != asking[row] and not is_scored:
                    unscored.append((np.inf, asking[row], int(np.int64(neighbour))))
        # One loop scores pairs for the first time and again, since each use of `objective` takes seconds to compile.
        while unscored or queue:
            before, first, second = unscored.pop() if unscored else heapq.heappop(queue)
            left, right = root_of(nodes, first), root_of(nodes, second)
            if left == right:
                continue
            score = objective(panel, work, left, right, count, tuning)
            if score == -np.inf:
                continue
            if before == np.inf or (queue and score < -queue[0][0] - tuning.ranking_slack):
                heapq.heappush(queue, (-score, left, right))
            else:
                _make_node(nodes, left, right, count)
                add_counts(counts, left, right, count, tuning.merge_words)
                merge_summaries(panel, left, right, count)
                count += 1
    for node in range(count - 1, -1, -1):
        above = nodes[node].merged_into
        nodes[node].root = node if above == NONE else nodes[above].root
    offsets, heaviest = _heaviest_words(counts.vectors, count, words)
    return nodes[:count], offsets, heaviest


@kernel
def _start(leaves: Array, masses: Array, counts: WordCounts, words: Array, tuning: TreeTuning) -> _Work:
    work = _Work(
        np.zeros(2 * len(leaves), NODE), np.zeros(2 * len(leaves), EVIDENCE), counts, np.empty(len(words))
    )
    for word in range(len(words)):
        work.priors[word] = tuning.prior_mass * words[word].background
    for index in range(len(leaves)):
        node = work.nodes[index]
        node.leaf, node.size, node.root = leaves[index].id, leaves[index].size, index
        node.left = node.right = node.relation = node.merged_into = NONE
        work.evidence[index].mass = masses[index]
    return work


@inner_kernel
def objective(panel: Panel, work: _Work, left: int, right: int, merged: int, tuning: TreeTuning) -> float:
    """Gives Equation 13 in logs, or −∞ if the two should stay apart. Writes the evidence and relation of `merged`.

    The likelihood ratio is taken per unit of the smaller mass; otherwise large nodes would always go first.
    """
    similarity, views_evidence = compare_nodes(panel, left, right)
    # Large nodes have averaged out their noise, so unrelated ones are more alike than unrelated posts are.
    smaller = min(work.nodes[left].size, work.nodes[right].size)
    largeness = (smaller - 1) / (smaller - 1 + tuning.large_posts)
    if similarity < tuning.least_similarity + largeness * (tuning.large_similarity - tuning.least_similarity):
        return -np.inf

    evidence = work.evidence
    smaller_mass = min(evidence[left].mass, evidence[right].mass)
    log_f = _log_f_of_words(work, left, right, tuning) + views_evidence * smaller_mass
    work.nodes[merged].relation = best_merge(evidence, left, right, merged, log_f, tuning.gamma)
    per_mass = (evidence[merged].log_p - evidence[left].log_p - evidence[right].log_p) / smaller_mass
    if per_mass < tuning.least_ratio:
        return -np.inf
    return float(per_mass + tuning.similarity_power * math.log(similarity))


@inner_kernel
def _log_f_of_words(work: _Work, left: int, right: int, tuning: TreeTuning) -> float:
    """Gives Equation 5 in logs for the leaves of both nodes as one cluster."""
    vectors, spread, evidence = work.counts.vectors, work.counts.spread, work.evidence
    other = spread_either(work.counts, left, right)
    log_f = evidence[left].log_f + evidence[right].log_f
    log_f -= pooling_gain(tuning.prior_mass, evidence[left].mass, evidence[right].mass)
    for entry in range(vectors.starts[other], vectors.ends[other]):
        word = vectors.words[entry]
        if spread[word] > 0:
            log_f += pooling_gain(work.priors[word], float(spread[word]), float(vectors.weights[entry]))
    return float(log_f)


@inner_kernel
def _make_node(nodes: Array, left: int, right: int, merged: int) -> None:
    """Makes the node that `objective` has just scored."""
    first, second, node = nodes[left], nodes[right], nodes[merged]
    node.left, node.right, node.size, node.merged_into = left, right, first.size + second.size, NONE
    first.merged_into = second.merged_into = first.root = second.root = node.root = merged
    first.dissolved = node.relation in (LEFT_ABSORB, COLLAPSE)
    second.dissolved = node.relation in (RIGHT_ABSORB, COLLAPSE)


@kernel
def _heaviest_words(vectors: Vectors, nodes: int, words: Array) -> tuple[Array, Array]:
    offsets, rows = np.zeros(nodes + 1, np.int64), np.empty(nodes * SENT_WORDS, words.dtype)
    filled = 0
    for node in range(nodes):
        for entry in range(vectors.starts[node], min(vectors.ends[node], vectors.starts[node] + SENT_WORDS)):
            rows[filled] = words[vectors.words[entry]]
            rows[filled].weight = vectors.weights[entry]
            filled += 1
        offsets[node + 1] = filled
    return offsets, rows[:filled]
