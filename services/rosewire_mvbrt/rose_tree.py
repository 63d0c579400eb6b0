"""Building rose trees greedily from leaves: Equation 13 of Peng et al. ranks the merges of near neighbours.

Unlike the paper, merging stops when no merge makes the data likelier, which leaves a forest: a tree to an event.
"""

import heapq
import math
from typing import NamedTuple

import numpy as np

from rosewire_mvbrt.marginal import EVIDENCE, best_merge, pooling_gain
from rosewire_mvbrt.neighbours import Numbering, Vectors, nearest
from rosewire_mvbrt.timing import pooled, time_agreement
from rosewire_mvbrt.tuning import TreeTuning
from rosewire_shared.compiled import Array, inner_kernel, kernel
from rosewire_shared.ranking import heaviest_first
from rosewire_shared.trees import COLLAPSE, LEFT_ABSORB, NODE, NONE, RIGHT_ABSORB
from rosewire_shared.word_rows import WordRows

NODE_WORDS = 256
SENT_WORDS = 32
# A queued merge whose operands have since grown is scored again, and goes ahead if it is this close to the best.
_RANKING_SLACK = 0.2

LEAF = np.dtype([("id", "<u8"), ("size", "<i8"), ("mean_hours", "<f8"), ("variance", "<f8")])
# Posts that two leaves have in common: the feed-topic view.
LINK = np.dtype([("first", "<i8"), ("second", "<i8"), ("posts", "<f8")])
_EXTENT = np.dtype([("mean_hours", "<f8"), ("variance", "<f8"), ("first_link", "<i8"), ("last_link", "<i8")])


class _Work(NamedTuple):
    """Arrays by node. A link has two ends, 2i and 2i + 1, chained by node through `next_ends`."""

    nodes: Array
    evidence: Array
    extents: Array
    vectors: Vectors
    priors: Array
    links: Array
    next_ends: Array
    spread: Array  # One node's counts, by word.
    spread_node: Array


def build_forest(leaves: Array, rows: WordRows, links: Array, tuning: TreeTuning) -> tuple[Array, WordRows]:
    """NODE records, the leaves first and in the order given, and each node's heaviest words."""
    numbering = Numbering(rows, tuning.flattening)
    nodes, vectors = _build(leaves, numbering.vectors, numbering.words, links, tuning)
    return nodes, WordRows(*_heaviest_words(vectors, len(nodes), numbering.words))


@kernel
def _build(
    leaves: Array, rows: Vectors, words: Array, links: Array, tuning: TreeTuning
) -> tuple[Array, Vectors]:
    work = _start(leaves, rows, words, links, tuning)
    nodes, count, asked = work.nodes, len(leaves), 0
    rows_of = np.empty(len(nodes), np.int64)
    # Nodes made in one round look for their own neighbours in the next.
    while asked < count:
        roots = np.flatnonzero(nodes[:count]["merged_into"] == NONE)
        largest_first = roots[heaviest_first(work.evidence[roots]["mass"].astype(np.float32))]
        asking, asked = roots[roots >= asked], count
        least = 0.6 * tuning.least_similarity
        found, _ = nearest(
            work.vectors, asking, work.vectors, largest_first, len(words), tuning.neighbours + 1, least
        )
        queue = [(0.0, 0, 0)][:0]
        for row in range(len(asking)):
            rows_of[asking[row]] = row
            for neighbour in found[row].astype(np.int64):
                # Most neighbours are mutual, and are scored once.
                is_scored = asking[0] <= neighbour < asking[row] and asking[row] in found[rows_of[neighbour]]
                if neighbour != NONE and neighbour != asking[row] and not is_scored:
                    score = objective(work, asking[row], neighbour, count, tuning)
                    if score > -np.inf:
                        queue.append((-score, asking[row], neighbour))
        heapq.heapify(queue)
        while queue:
            _, first, second = heapq.heappop(queue)
            left, right = _root(nodes, first), _root(nodes, second)
            if left == right:
                continue
            score = objective(work, left, right, count, tuning)
            if score == -np.inf:
                continue
            if queue and score < -queue[0][0] - _RANKING_SLACK:
                heapq.heappush(queue, (-score, left, right))
            else:
                _merge(work, left, right, count)
                count += 1
    for node in range(count - 1, -1, -1):
        above = nodes[node].merged_into
        nodes[node].root = node if above == NONE else nodes[above].root
    return nodes[:count], work.vectors


@kernel
def _start(leaves: Array, rows: Vectors, words: Array, links: Array, tuning: TreeTuning) -> _Work:
    most, entries = 2 * len(leaves), len(rows.words)
    room = entries + len(leaves) * min(NODE_WORDS, len(words))
    vectors = Vectors(
        np.zeros(most, np.int64),
        np.zeros(most, np.int64),
        np.empty(room, np.int32),
        np.empty(room, np.float32),
        np.ones(most),
    )
    priors = np.empty(len(words))
    for word in range(len(words)):
        priors[word] = tuning.prior_mass * words[word].background
    work = _Work(
        np.zeros(most, NODE),
        np.zeros(most, EVIDENCE),
        np.zeros(most, _EXTENT),
        vectors,
        priors,
        links,
        np.full(2 * len(links), NONE, np.int64),
        np.zeros(len(words), np.float32),
        np.full(1, NONE, np.int64),
    )
    for index in range(len(leaves)):
        leaf, node, extent = leaves[index], work.nodes[index], work.extents[index]
        node.leaf, node.size, node.root = leaf.id, leaf.size, index
        node.left = node.right = node.relation = node.merged_into = NONE
        extent.mean_hours, extent.variance = leaf.mean_hours, leaf.variance
        extent.first_link = extent.last_link = NONE
        start, end = vectors.starts[index], vectors.ends[index] = rows.starts[index], rows.ends[index]
        # Equation 5 leaves its counts open. Posts on one topic repeat each other, so they count for less than all.
        mass = work.evidence[index].mass = math.sqrt(leaf.size)
        scale = mass / (rows.weights[start:end].sum() + 1e-12)
        vectors.norms[index] = rows.norms[index] * scale
        for entry in range(start, end):
            vectors.words[entry], vectors.weights[entry] = rows.words[entry], rows.weights[entry] * scale
    for end in range(2 * len(links)):
        _chain(work, links[end // 2].second if end % 2 else links[end // 2].first, end, end)
    return work


@inner_kernel
def _chain(work: _Work, node: int, first_end: int, last_end: int) -> None:
    extent = work.extents[node]
    if first_end == NONE:
        return
    if extent.first_link == NONE:
        extent.first_link = first_end
    else:
        work.next_ends[extent.last_link] = first_end
    extent.last_link = last_end


@inner_kernel
def _root(nodes: Array, node: int) -> int:
    """While building, `root` is a union-find pointer."""
    while nodes[node].root != node:
        nodes[node].root = nodes[nodes[node].root].root
        node = nodes[node].root
    return node


@inner_kernel
def _spread_out(work: _Work, node: int) -> None:
    vectors, before = work.vectors, work.spread_node[0]
    if before == node:
        return
    if before != NONE:
        for entry in range(vectors.starts[before], vectors.ends[before]):
            work.spread[vectors.words[entry]] = 0
    if node != NONE:
        for entry in range(vectors.starts[node], vectors.ends[node]):
            work.spread[vectors.words[entry]] = vectors.weights[entry]
    work.spread_node[0] = node


@inner_kernel
def objective(work: _Work, left: int, right: int, merged: int, tuning: TreeTuning) -> float:
    """Equation 13 in logs, or −∞ if the two should stay apart. Leaves the merge's evidence and relation in `merged`.

    The likelihood ratio is taken per unit of the smaller mass; otherwise large nodes would always go first.
    """
    vectors, evidence = work.vectors, work.evidence
    spread, other = (right, left) if work.spread_node[0] == right else (left, right)
    _spread_out(work, spread)
    dot = 0.0
    for entry in range(vectors.starts[other], vectors.ends[other]):
        dot += work.spread[vectors.words[entry]] * vectors.weights[entry]
    cosine = dot / (vectors.norms[left] * vectors.norms[right])
    similarity = (1 - tuning.sigma) * cosine + tuning.sigma * _feed_overlap(work, left, right)
    one, two = work.extents[left], work.extents[right]
    similarity *= time_agreement(one.mean_hours - two.mean_hours, one.variance + two.variance, tuning)
    # Large nodes have averaged out their noise, so unrelated ones are more alike than unrelated posts are.
    smaller = min(work.nodes[left].size, work.nodes[right].size)
    largeness = (smaller - 1) / (smaller - 1 + tuning.large_posts)
    if similarity < tuning.least_similarity + largeness * (tuning.large_similarity - tuning.least_similarity):
        return -np.inf

    log_f = evidence[left].log_f + evidence[right].log_f
    log_f -= pooling_gain(tuning.prior_mass, evidence[left].mass, evidence[right].mass)
    for entry in range(vectors.starts[other], vectors.ends[other]):
        word = vectors.words[entry]
        if work.spread[word] > 0:
            log_f += pooling_gain(work.priors[word], float(work.spread[word]), float(vectors.weights[entry]))
    work.nodes[merged].relation = best_merge(evidence, left, right, merged, log_f, tuning.gamma)
    log_ratio = evidence[merged].log_p - evidence[left].log_p - evidence[right].log_p
    per_mass = log_ratio / min(evidence[left].mass, evidence[right].mass)
    if per_mass < tuning.least_ratio:
        return -np.inf
    return float(per_mass + tuning.similarity_power * math.log(similarity))


@inner_kernel
def _feed_overlap(work: _Work, left: int, right: int) -> float:
    """Equation 11, over the smaller collection rather than the union, so that a small topic can match a large one."""
    small, large = (left, right) if work.nodes[left].size <= work.nodes[right].size else (right, left)
    shared, end = 0.0, work.extents[small].first_link
    while end != NONE:
        link = work.links[end // 2]
        if _root(work.nodes, link.first if end % 2 else link.second) == large:
            shared += link.posts
        end = work.next_ends[end]
    return float(min(shared / work.nodes[small].size, 1.0))


@kernel
def _merge(work: _Work, left: int, right: int, merged: int) -> None:
    """Make the node that `objective` has just scored."""
    first, second, node = work.nodes[left], work.nodes[right], work.nodes[merged]
    node.left, node.right, node.size, node.merged_into = left, right, first.size + second.size, NONE
    first.merged_into = second.merged_into = first.root = second.root = node.root = merged
    first.dissolved = node.relation in (LEFT_ABSORB, COLLAPSE)
    second.dissolved = node.relation in (RIGHT_ABSORB, COLLAPSE)

    one, other, extent = work.extents[left], work.extents[right], work.extents[merged]
    extent.mean_hours, extent.variance = pooled(
        one.mean_hours, one.variance, other.mean_hours, other.variance, second.size / node.size
    )
    extent.first_link, extent.last_link = one.first_link, one.last_link
    _chain(work, merged, other.first_link, other.last_link)
    _add_counts(work, left, right, merged)


@kernel
def _add_counts(work: _Work, left: int, right: int, merged: int) -> None:
    """Equations 14 to 16, weighting by mass: their weights p(φ|T) would give all to the smaller operand."""
    vectors = work.vectors
    _spread_out(work, NONE)
    most = vectors.ends[left] - vectors.starts[left] + vectors.ends[right] - vectors.starts[right]
    words, weights, count = np.empty(most, np.int32), np.empty(most, np.float32), 0
    for node in (left, right):
        for entry in range(vectors.starts[node], vectors.ends[node]):
            words[count] = vectors.words[entry]
            count += work.spread[words[count]] == 0
            work.spread[vectors.words[entry]] += max(vectors.weights[entry], np.float32(1e-12))
    square_norm = 1e-12
    for position in range(count):
        weights[position], work.spread[words[position]] = work.spread[words[position]], 0
        square_norm += weights[position] ** 2
    end = vectors.starts[merged] = vectors.ends[merged - 1]
    for position in heaviest_first(weights[:count])[:NODE_WORDS]:
        vectors.words[end], vectors.weights[end] = words[position], weights[position]
        end += 1
    vectors.ends[merged], vectors.norms[merged] = end, math.sqrt(square_norm)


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
