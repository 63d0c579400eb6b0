"""Mv-KD-BBF against the default's inverted index and exact search, as the number of topics grows.

    python benchmarks/neighbours.py DATA

The topics are the paper profile's LDA of the first posts of event2012, and each asks for its 10 nearest.
Recall is against exact search by the method's own measure: two views for Mv-KD-BBF, cosine for the index.
Times are CPU time on one thread, with the building of the trees or the index.
"""

import sys
import time
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from rosewire.engine.batches import Batcher
from rosewire.engine.chain import Chain
from rosewire.engine.profiles import profile_for
from rosewire.readers import ReadOptions, open_posts
from rosewire_mvbrt.paper.batch import dense_counts, views_of
from rosewire_mvbrt.paper.bbf import MvKdBbf
from rosewire_mvbrt.tuning import NEIGHBOURS
from rosewire_shared.kernels.neighbours import Numbering, nearest
from rosewire_shared.messages.word_rows import WordRows
from rosewire_shared.records.columns import cut, join
from rosewire_shared.runtime.topology import steps_until
from rosewire_shared.settings.detection import DetectionSettings

POSTS = 4000
TOPICS = (50, 200, 800, 2000)


def timed(work, *arguments):
    start = time.process_time()
    return work(*arguments), time.process_time() - start


def best_others(similarities):
    np.fill_diagonal(similarities, -1)
    return np.argsort(-similarities, axis=1)[:, :NEIGHBOURS]


def exact_by_views(views):
    similarities = np.array([views.similarity(topic, slice(views.topics)) for topic in range(views.topics)])
    return similarities, best_others(similarities)


def by_bbf(views):
    index = MvKdBbf(views)
    return index, [index.nearest(topic, NEIGHBOURS) for topic in range(views.topics)]


def exact_by_cosine(counts):
    units = counts / np.linalg.norm(counts, axis=1, keepdims=True).clip(1e-9)
    similarities = units @ units.T
    return similarities, best_others(similarities)


def by_index(rows):
    numbering, topics = Numbering(rows), np.arange(len(rows.offsets) - 1)
    vectors = numbering.vectors
    found, _ = nearest(vectors, topics, vectors, topics, len(numbering.words), NEIGHBOURS + 1, 0.0)
    return [row[(row >= 0) & (row != topic)][:NEIGHBOURS] for topic, row in enumerate(found)]


def recall(found, similarities, best):
    """Gives the share of true neighbours found. Any as near as the tenth counts, unless it has nothing in common."""
    hits = wanted = 0
    for own, row, exact in zip(found, similarities, best, strict=True):
        hits += np.count_nonzero(row[own] >= max(row[exact[-1]] - 1e-9, 1e-9))
        wanted += np.count_nonzero(row[exact] > 0)
    return hits / wanted


def measure(feed, topics):
    settings = DetectionSettings(profile="paper", tick="36500d", paper={"topics": topics})
    *_, (_, _, batch, _) = Chain(profile_for(settings), steps_until("lda")).feed(
        Batcher().batch(feed, flush=True)
    )
    rows = WordRows.from_message(batch.words)
    _, counts = dense_counts(rows)
    views = views_of(batch, counts, settings.paper)
    rows = rows.summed(np.arange(topics), counts.shape[1])  # The index wants the heaviest words first.
    by_index(rows)  # Loads its kernels.

    exact, exact_s = timed(exact_by_views, views)
    (index, found), bbf_s = timed(by_bbf, views)
    compared = np.mean([len(index.search(topic)) for topic in range(0, topics, 10)]) / topics
    cosines, cosine_s = timed(exact_by_cosine, counts)
    indexed, index_s = timed(by_index, rows)
    return (
        f"| {topics} | {1000 * exact_s:.0f} | {1000 * bbf_s:.0f} | {recall(found, *exact):.2f} "
        f"| {compared:.0%} | {1000 * cosine_s:.1f} | {1000 * index_s:.1f} | {recall(indexed, *cosines):.2f} |"
    )


def main(data):
    with open_posts(data / "event2012.jsonl.gz", ReadOptions()) as source:
        feed = cut(join(source.feeds()), 0, POSTS)
    print(f"{len(feed):,} posts\n")
    print("| K | Exact, two views, ms | Mv-KD-BBF, ms | Recall | Compared ", end="")
    print("| Exact cosine, ms | Inverted index, ms | Recall |\n" + "|---:" * 8 + "|")
    with threadpool_limits(1):
        for topics in TOPICS:
            print(measure(feed, topics), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
