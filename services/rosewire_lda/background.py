"""The stream's open vocabulary: how common each word usually is, and how far above that it is now."""

import math
from typing import NamedTuple

import numpy as np

from rosewire_lda.tuning import LdaTuning
from rosewire_shared.compiled import Array, inner_kernel, kernel
from rosewire_shared.durations import DAY_MS, HOUR_MS, MINUTE_MS
from rosewire_shared.key_table import setdefault

# Counts fade over these times. A burst is any short window standing above the rest of the longest.
_WINDOWS_MS = (10.0 * MINUTE_MS, 1.0 * HOUR_MS, 8.0 * HOUR_MS, 7.0 * DAY_MS)
HISTORY = len(_WINDOWS_MS) - 1
_WORDS_PER_POST = 15.0
_FEWEST_FOR_BURST = 1.5
# Instead of fading old counts, new ones are inflated; all are rescaled before a float64 would overflow.
_LARGEST_EXPONENT = 500.0

WORD_STATE = np.dtype(
    [
        ("counts", "<f8", (len(_WINDOWS_MS),)),  # Posts with the word, inflated.
        ("term", "<u8"),
        ("burst_ms", "<i8"),
        ("burst", "<f4"),  # As of burst_ms; it fades from then.
        ("zipf", "<f4"),
        ("general_rate", "<f8"),  # Uses per post in the language at large.
    ]
)
TOTALS = np.dtype(
    [
        ("posts", "<f8", (len(_WINDOWS_MS),)),
        ("inflation", "<f8", (len(_WINDOWS_MS),)),
        ("tokens", "<f8"),  # Inflated as the history is.
        ("epoch_ms", "<i8"),  # When inflation was 1.
        ("began_ms", "<i8"),
        ("now_ms", "<i8"),
        ("words", "<i8"),
    ]
)
GENERAL_RATES = np.minimum(_WORDS_PER_POST * 10.0 ** (np.arange(256) / 10 - 9), 0.5)


class Background(NamedTuple):
    """`table` maps a term to its slot in `words`; `totals` holds one record."""

    table: Array
    words: Array
    totals: Array


@inner_kernel
def count_post(background: Background, time_ms: int, tokens: int) -> None:
    """Move the clock on, and count one more post."""
    totals = background.totals[0]
    if time_ms > totals.now_ms or totals.inflation[0] == 0:
        totals.now_ms = max(time_ms, totals.now_ms)
        if (totals.now_ms - totals.epoch_ms) / _WINDOWS_MS[0] > _LARGEST_EXPONENT:
            _rescale(background)
        for window in range(len(_WINDOWS_MS)):
            totals.inflation[window] = math.exp((totals.now_ms - totals.epoch_ms) / _WINDOWS_MS[window])
    if totals.posts[HISTORY] < 0.01 * totals.inflation[HISTORY]:
        totals.began_ms = totals.now_ms  # Nothing is remembered, so this is a cold start.
    for window in range(len(_WINDOWS_MS)):
        totals.posts[window] += totals.inflation[window]
    totals.tokens += tokens * totals.inflation[HISTORY]


@inner_kernel
def _rescale(background: Background) -> None:
    totals = background.totals[0]
    for window in range(len(_WINDOWS_MS)):
        fading = math.exp((totals.epoch_ms - totals.now_ms) / _WINDOWS_MS[window])
        totals.posts[window] *= fading
        if window == HISTORY:
            totals.tokens *= fading
        for slot in range(totals.words):
            background.words[slot].counts[window] *= fading
    totals.epoch_ms = totals.now_ms


@inner_kernel
def count_word(background: Background, term: np.uint64, zipf: int) -> int:
    """Count a word of the latest post, and give its slot."""
    totals = background.totals[0]
    slot = setdefault(background.table, term, totals.words)
    word = background.words[slot]
    if slot == totals.words:
        totals.words += 1
        word.term = term
    # Inflections differ in frequency, and the commonest speaks for the term.
    if zipf > word.zipf:
        word.zipf, word.general_rate = zipf, GENERAL_RATES[zipf]
    for window in range(len(_WINDOWS_MS)):
        word.counts[window] += totals.inflation[window]
    return slot


@inner_kernel
def usual_rate(background: Background, slot: int, tuning: LdaTuning) -> float:
    """The share of posts that have the word. The language at large stands in for a history not yet seen."""
    totals, word = background.totals[0], background.words[slot]
    prior = tuning.prior_posts * totals.inflation[HISTORY]
    return float((word.counts[HISTORY] + prior * word.general_rate) / (totals.posts[HISTORY] + prior))


@inner_kernel
def word_share(background: Background, slot: int) -> float:
    """The word's share of all words: the shape of the word prior."""
    totals, word = background.totals[0], background.words[slot]
    prior = 10_000.0 * totals.inflation[HISTORY]
    return float(
        (word.counts[HISTORY] + prior * word.general_rate / _WORDS_PER_POST) / (totals.tokens + prior)
    )


@inner_kernel
def current_burst(background: Background, slot: int, tuning: LdaTuning) -> float:
    word = background.words[slot]
    if word.burst == 0:
        return 0.0
    return float(
        word.burst / (1 + (background.totals[0].now_ms - word.burst_ms) / (tuning.burst_hours * HOUR_MS))
    )


@inner_kernel
def cold_start_posts(background: Background, tuning: LdaTuning) -> float:
    """How many posts of ordinary language are imagined to have come before the first."""
    totals = background.totals[0]
    age_ms = min(max(totals.now_ms - totals.began_ms, MINUTE_MS), _WINDOWS_MS[HISTORY])
    posts = totals.posts[HISTORY] / totals.inflation[HISTORY]
    return float(min(posts * tuning.cold_hours * HOUR_MS / age_ms, tuning.cold_posts))


@inner_kernel
def update_burst(background: Background, slot: int, cold_posts: float, tuning: LdaTuning) -> bool:
    """Test the word just counted in each window. True if it has only now begun to burst."""
    totals, word = background.totals[0], background.words[slot]
    all_uses = word.counts[HISTORY] / totals.inflation[HISTORY]
    if all_uses < _FEWEST_FOR_BURST:
        return False
    all_posts = totals.posts[HISTORY] / totals.inflation[HISTORY]
    # People post everyday words at any rate, so only a rare word is judged against the language at large.
    imagined = cold_posts * min(max((tuning.common_zipf - word.zipf) / 10, 0.0), 1.0)
    burst = 0.0
    for window in range(HISTORY):
        uses, posts = (
            word.counts[window] / totals.inflation[window],
            totals.posts[window] / totals.inflation[window],
        )
        other_uses = max(all_uses - uses, 0.0) + imagined * word.general_rate
        other_posts = all_posts - posts + imagined
        if uses >= _FEWEST_FOR_BURST and uses * other_posts > tuning.min_lift * other_uses * posts:
            burst = max(burst, excess(uses, posts, other_uses, other_posts))
    if burst == 0:
        return False
    before = current_burst(background, slot, tuning)
    if burst > before:
        word.burst, word.burst_ms = burst, totals.now_ms
    return before < tuning.gate_burst <= burst


@inner_kernel
def excess(uses: float, posts: float, other_uses: float, other_posts: float) -> float:
    """How far one Poisson rate stands from another, in standard deviations: the root of the G statistic."""
    pooled = (uses + other_uses) / (posts + other_posts)
    statistic = uses * math.log(uses / (posts * pooled))
    if other_uses > 0:
        statistic += other_uses * math.log(other_uses / (other_posts * pooled))
    return math.sqrt(max(2 * statistic, 0.0))


@kernel
def worth_keeping(background: Background) -> Array:
    """For each word, a count in which recent uses weigh most."""
    totals = background.totals[0]
    worth = np.zeros(totals.words)
    for slot in range(totals.words):
        for window in range(len(_WINDOWS_MS)):
            worth[slot] += background.words[slot].counts[window] / totals.inflation[window]
    return worth
