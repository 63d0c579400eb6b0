"""Sharing out an event's posts among a few threads, by the words they use.

The store does not keep which node of the rose tree a post fell under, so the threads are worked out from the posts.
Each has a word, and takes the posts with that word that no earlier thread has taken.
"""

import sqlite3
from typing import NamedTuple

import numpy as np

from rosewire_gateway.page.scope import Scope
from rosewire_gateway.store.documents import UNSPACED_RUN, spell_terms
from rosewire_gateway.store.schema import NOT_DELETED
from rosewire_shared.kernels.compiled import Array
from rosewire_shared.v1.event_pb2 import Event, Keyword

# Fewer posts are quicker to read than to sort.
_LEAST_POSTS = 20
# The words are chosen on about this many posts. The counts are of all.
_SAMPLED_POSTS = 600
# With the thread of the other posts, each has a number of one digit.
_MOST_THREADS = 7
_LEAST_THREAD_POSTS = 3
# A word in more of the posts than this names the event itself more than a part of it.
_LARGEST_SHARE = 0.2
# A word joins a label if its share of the thread's posts is this much above its share of the others.
_TELLING_MARGIN = 0.35
_LABEL_WORDS = 3


class Threads(NamedTuple):
    labels: list[list[str]]  # No two begin with the same word. The posts with none of these come next.
    sql: str  # It gives the number of the thread of a row of `posts`.
    values: list[str]


NO_THREADS = Threads([], "0", [])


def threads_of(db: sqlite3.Connection, scope: Scope) -> Threads:
    """Finds an event's threads. A story has none, as its events part its posts."""
    [(size, packed)] = db.execute(
        "SELECT size, words FROM events JOIN details ON event = number WHERE number = ?", (scope.head,)
    )
    if scope.is_story or size < _LEAST_POSTS or not packed:
        return NO_THREADS
    words = list({word.word: word for word in Event.FromString(packed).words}.values())
    tests, values = zip(*map(_test_for, words), strict=True)
    sample = db.execute(
        f"""SELECT {", ".join(tests)} FROM posts
        WHERE event IN {scope.members} AND key % ? = 0 AND {NOT_DELETED}""",
        (*values, scope.key, size // _SAMPLED_POSTS + 1),
    ).fetchall()
    labels = _choose_labels(np.array(sample, np.bool_).reshape(-1, len(words)))
    if not labels:
        return NO_THREADS
    cases = " ".join(f"WHEN {tests[first]} THEN {number}" for number, (first, *_) in enumerate(labels))
    return Threads(
        [[words[place].word for place in label] for label in labels],
        f"CASE {cases} ELSE {len(labels)} END",
        [values[first] for first, *_ in labels],
    )


def _test_for(word: Keyword) -> tuple[str, str]:
    """Gives SQL that says whether a post has a word in any inflection, and its parameter."""
    if UNSPACED_RUN.search(word.word):
        return "instr(text, ?)", word.word
    return "instr(terms, ?)", spell_terms([word.term])


def _choose_labels(has: Array) -> list[list[int]]:
    """Chooses each thread's words from a table of posts by words. The first takes the most posts that are left."""
    is_free = np.ones(len(has), np.bool_)
    can_part = has.sum(0) <= _LARGEST_SHARE * len(has)
    labels: list[list[int]] = []
    while len(labels) < _MOST_THREADS:
        counts = has[is_free].sum(0) * can_part
        if counts[first := int(counts.argmax())] < _LEAST_THREAD_POSTS:
            break
        is_own = is_free & has[:, first]
        margins = has[is_own].mean(0) - has[~is_own].mean(0)
        telling = [int(each) for each in np.argsort(-margins) if margins[each] >= _TELLING_MARGIN]
        labels.append(list(dict.fromkeys([first, *telling]))[:_LABEL_WORDS])
        is_free &= ~is_own
    return labels


def count_threads(db: sqlite3.Connection, scope: Scope, threads: Threads) -> list[int]:
    """Counts the posts of each thread, and then the others. Deleted posts are in none."""
    rows = db.execute(
        f"SELECT {threads.sql}, count() FROM posts WHERE event IN {scope.members} AND {NOT_DELETED} GROUP BY 1",
        (*threads.values, scope.key),
    )
    counts = dict(rows.fetchall())
    return [counts.get(number, 0) for number in range(len(threads.labels) + 1)]
