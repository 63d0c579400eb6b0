"""The features by which the fitted judge tells a happening from chatter, a campaign or a bot."""

import math
from typing import NamedTuple

import numpy as np

from rosewire_clusterer.agreement import agreeing_posts, uses_of, variety_of
from rosewire_clusterer.singles import Single, records_of
from rosewire_clusterer.tuning import (
    AMPLE_AUTHORS,
    AMPLE_POSTS,
    STRONG_BURST,
    TOGETHER_POSTS,
    TOP_WORDS,
    USUAL_MANNER,
)
from rosewire_shared.durations import HOUR_MS
from rosewire_shared.kernels.compiled import Array, inner_kernel, kernel, rank_into
from rosewire_shared.messages.rows import CERTAIN, CHATTER, PROMOTION, REPORT
from rosewire_shared.text.lexicon import UNLISTED_ZIPF


class Climate(NamedTuple):
    """What kind of stream it is, as of one tick."""

    event_share: float
    hours_per_post: float
    timed: bool


class MakeUp(NamedTuple):
    """Counts are given as logarithms. All else is a share from 0 to 1 unless it says otherwise."""

    posts: float
    voices: float
    independence: float  # Voices, for each post.
    authors: float  # Distinct ones, out of as many as would be ample.
    templated: float  # Posts that open as an earlier one does, and go on in other words.
    report: float  # The posts' mean manner.
    promotion: float
    chatter: float
    trickle: float  # The logarithm of 1 more than the hours between posts. Routine gathers slowly, too.
    burst: float  # Of the top word that bursts most. What comes at a steady rate has none.
    second_burst: float  # One word alone is a meme or a coincidence.
    bursting: float  # The top words' bursts, by their weight.
    agreement: float  # Posts with a pair of top words that others have too.
    bursting_agreement: float  # The same, for the two that burst most.
    names: float  # Of the top words' uses, those written as names.
    hashtags: float  # Of the top words' uses, those in hashtags.
    mentions: float  # Of the top words' uses, those in mentions. Replies to one account are no happening.
    unlisted: float  # Top words that no language's list has, whose manner is hard to tell.
    lift: float  # How much commoner the top words are here than in their language, as a logarithm.
    event_share: float
    bulk: float  # The posts beyond the ample number, by the event share. In a search, what is large is its subject.
    untimed: float


def make_up_of(words: Array, posts: list[Single], climate: Climate) -> MakeUp:
    """`words` are the cluster's, heaviest first."""
    times_ms = sorted([post.time_ms for post in posts])[-AMPLE_POSTS:]
    hours_between = climate.timed * (times_ms[-1] - times_ms[0]) / HOUR_MS / len(times_ms)
    return _make_up(words[:TOP_WORDS], *records_of(posts), hours_between, climate.event_share, climate.timed)


@kernel
def _make_up(
    top: Array, rows: Array, tokens: Array, hours_between: float, event_share: float, timed: bool
) -> MakeUp:
    count, variety = len(rows), variety_of(rows, tokens)
    terms, whole = np.empty(len(top), np.uint64), 0.0
    by_burst, bursts = np.zeros(2, np.int64), np.full(2, -np.inf)
    for place, word in enumerate(top):
        terms[place], whole = word.term, whole + word.weight
        rank_into(by_burst, bursts, place, word.burst)
    burstiest = np.empty(min(len(top), 2), np.uint64)
    for rank in range(len(burstiest)):
        burstiest[rank] = terms[by_burst[rank]]
    bursting = lift = unlisted = 0.0
    for word in top:
        share = word.weight / (whole or 1.0)
        bursting += share * min(word.burst / STRONG_BURST, 1.0)
        lift += share * max(math.log10(word.background + 1e-12) + 9 - word.zipf / 10.0, 0.0)
        unlisted += share * (word.zipf <= UNLISTED_ZIPF)
    uses, names, hashtags, mentions = uses_of(terms, tokens)
    voices = variety.voices if variety.authors >= AMPLE_AUTHORS else min(variety.voices, variety.authors)
    return MakeUp(
        math.log(min(count, AMPLE_POSTS)),
        math.log(min(voices, AMPLE_POSTS)),
        voices / count,
        min(variety.authors, AMPLE_AUTHORS) / min(count, AMPLE_AUTHORS),
        (variety.wordings - variety.voices) / count,
        _mean_manner(rows, REPORT),
        _mean_manner(rows, PROMOTION),
        _mean_manner(rows, CHATTER),
        math.log1p(hours_between),
        min(bursts[0] / STRONG_BURST, 1.0) if len(top) else 0.0,
        min(bursts[1] / STRONG_BURST, 1.0) if len(top) > 1 else 0.0,
        bursting,
        agreeing_posts(terms, rows, tokens, TOGETHER_POSTS) / count,
        agreeing_posts(burstiest, rows, tokens, TOGETHER_POSTS) / count,
        names / (uses + 1),
        hashtags / (uses + 1),
        mentions / (uses + 1),
        unlisted,
        lift,
        event_share,
        event_share * math.log(max(count / AMPLE_POSTS, 1.0)),
        0.0 if timed else 1.0,
    )


@inner_kernel
def _mean_manner(rows: Array, kind: int) -> float:
    """Posts that were stored in version 1 have no manner, and count as having the usual one."""
    total = unread = 0
    for row in rows:
        total += row.manner[kind]
        unread += not (row.manner[REPORT] or row.manner[PROMOTION] or row.manner[CHATTER])
    return (total / CERTAIN + unread * USUAL_MANNER[kind]) / len(rows)
