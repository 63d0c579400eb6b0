"""What an aspect would add to its story's timeline, and the post that says it."""

import math
from typing import Any, NamedTuple

import numpy as np

from rosewire_detector import tuning
from rosewire_detector.memory import NONE, Memory
from rosewire_detector.neighbours import in_window
from rosewire_detector.vocabulary import find, recent
from rosewire_shared.kernels.compiled import Array, inner_kernel, kernel, rank_into
from rosewire_shared.kernels.key_table import ABSENT
from rosewire_shared.messages.rows import CERTAIN


class Appraisal(NamedTuple):
    """The features by which a fitted model tells a fact from a joke, a prayer or a repeat. Counts are logarithms."""

    voices: float
    copies: float
    prominence: float  # The logarithm of its share of the story's recent posts.
    report: float  # Its voices' mean chance of being a report.
    # That of the post that would be shown, over the mean of the story's posts, as a logarithm.
    plainness: float
    telling: float  # Its words that are new to the story, each by its rarity.
    news_share: float  # Their share of what it says.
    relevance: float  # How many of the story's posts have the shown post's commonest words.
    repeated: float  # The share of the shown post's words that the last developments had.
    lift: float  # How far the foremost of them runs above its earlier rate.
    figure: float  # 1 if one of them is a number.
    novelty: float  # Of the post that would be shown.
    surge: float  # How much faster the story's last posts came than those before.
    fatigue: float  # The story's announcements of the last hours.
    haste: float  # Its announcements among its last posts.
    lull: float  # The minutes since its last announcement, up to some hours.
    pace: float  # The story's recent posts.
    opening: float  # 1 if the story has had no development yet.


@inner_kernel
def pass_time(memory: Memory, time_ms: int) -> None:
    """Lets one more post's worth of time go by. A late post does not turn it back."""
    totals = memory.totals[0]
    elapsed_ms = max(time_ms - totals.now_ms, 0)
    step = min(max(elapsed_ms / tuning.RECENT_MS, 1 / tuning.MOST_RECENT), 1 / tuning.FEWEST_RECENT)
    if totals.now_ms:
        totals.usual_gap_ms += (elapsed_ms - totals.usual_gap_ms) * max(step / 4, 1 / (totals.posts + 1))
        totals.latest_gap_ms += (elapsed_ms - totals.latest_gap_ms) * max(step * 8, 1 / (totals.posts + 1))
    totals.now_ms += elapsed_ms
    totals.age += step
    totals.recent *= math.exp(-step)
    totals.haste *= math.exp(-step)
    totals.fatigue *= math.exp(-elapsed_ms / tuning.FATIGUE_MS)


@inner_kernel
def _lift_of(totals: Any, word: Any) -> float:
    """Gives how many times its earlier rate a word runs at, or 0 if it was announced lately."""
    lately = recent(word, totals.age)
    earlier_uses = word.uses - lately + tuning.LIFT_PRIOR_USES
    earlier_share = earlier_uses / (totals.posts - totals.recent + tuning.LIFT_PRIOR_POSTS)
    return float(lately / (earlier_share * totals.recent) * (word.told_until < totals.age))


@inner_kernel
def _core_word(memory: Memory, number: int, count: Any) -> int:
    """Gives the word's place in the vocabulary if it stands for the aspect, and otherwise ABSENT."""
    voices = memory.aspects[number].voices
    if count.uses < max(tuning.CORE_SHARE * voices, min(voices, 2)):
        return ABSENT
    return find(memory.table, count.term)


@inner_kernel
def is_due(memory: Memory, number: int) -> bool:
    """Says whether an untold aspect has grown enough to be appraised, or appraised again."""
    aspect = memory.aspects[number]
    support = aspect.voices + aspect.copies
    least = 1 + tuning.SUPPORT_PER_POST * memory.totals[0].recent
    if (
        aspect.told
        or support < max(aspect.appraised * tuning.GROWTH_TO_APPRAISE, int(least))
        or not aspect.voices
    ):
        return False
    aspect.appraised = support
    is_article = aspect.uses >= tuning.POST_TERMS and aspect.reports >= tuning.LONE_REPORT
    return bool(support > 1 or is_article)


@inner_kernel
def _news_in(memory: Memory, number: int, slot: int, weights: Array) -> float:
    """Fills in how much of the aspect's news each term of a post carries, and gives the sum."""
    weights[:] = 0
    total = 0.0
    for count in memory.counts[number, : memory.aspects[number].terms]:
        for place in range(memory.posts[slot].terms):
            use = memory.uses[slot, place]
            if use.term == count.term and use.length:
                word = _core_word(memory, number, count)
                if word != ABSENT and _lift_of(memory.totals[0], memory.words[word]) >= tuning.LEAST_LIFT:
                    weights[place] = count.uses * memory.words[word].weight * memory.words[word].telling
                    total += weights[place]
    return total


@kernel
def first_to_say(memory: Memory, number: int) -> int:
    """Gives the slot of the first post that states an aspect's news, or NONE if none that may be shown does."""
    weights, voices = np.zeros(tuning.POST_TERMS), []
    voice = memory.aspects[number].last_voice
    while in_window(memory, voice):
        slot = voice % tuning.WINDOW
        plainness = tuning.REACTION_WORTH + memory.posts[slot].report / CERTAIN
        voices.append((_news_in(memory, number, slot, weights) * plainness, slot))
        voice = memory.posts[slot].earlier_voice
    first, enough = NONE, tuning.ENOUGH_SAID * max(voices)[0] if voices else 0.0
    for said, slot in voices:
        if said >= enough > 0 and (
            first == NONE or memory.posts[slot].time_ms <= memory.posts[first].time_ms
        ):
            first = slot
    return first


@inner_kernel
def _familiarity(memory: Memory, slot: int) -> tuple[float, float]:
    """Gives a post's `relevance` and its `repeated` share."""
    totals = memory.totals[0]
    relevance = repeated = total = 1e-9
    for use in memory.uses[slot, : memory.posts[slot].terms]:
        place = find(memory.table, use.term)
        if place != ABSENT:
            word = memory.words[place]
            share = word.uses / totals.posts
            relevance += share
            if share < tuning.SUBJECT_SHARE:
                total += word.weight
                repeated += word.weight * max(word.told_until - totals.age, 0) / tuning.TOLD_AGE
    return math.log(relevance + 0.1), repeated / total


@kernel
def appraise(memory: Memory, number: int, slot: int) -> Appraisal:
    totals, aspect = memory.totals[0], memory.aspects[number]
    telling = news = said = most_lift = figure = 0.0
    for count in memory.counts[number, : aspect.terms]:
        place = _core_word(memory, number, count)
        if place != ABSENT:
            word = memory.words[place]
            lift = _lift_of(totals, word)
            said += count.uses * word.weight
            if lift >= tuning.LEAST_LIFT:
                news += count.uses * word.weight
                telling += word.telling
                most_lift, figure = max(most_lift, lift), max(figure, word.is_number)
    relevance, repeated = _familiarity(memory, slot)
    return Appraisal(
        math.log(aspect.voices),
        math.log1p(aspect.copies),
        math.log((recent(aspect, totals.age) + 1e-3) / (totals.recent + tuning.FEWEST_RECENT)),
        aspect.reports / aspect.voices,
        math.log((memory.posts[slot].report / CERTAIN + 0.02) / (totals.reports / totals.posts + 0.02)),
        math.log1p(min(telling, tuning.AMPLE_TELLING)),
        news / (said + 1e-9),
        relevance,
        repeated,
        math.log1p(most_lift),
        figure,
        float(memory.posts[slot].novelty),
        min(max(math.log((totals.usual_gap_ms + 1) / (totals.latest_gap_ms + 1)), -2.0), 2.0),
        math.log1p(totals.fatigue),
        totals.haste,
        math.log1p(min(totals.now_ms - totals.announced_ms, tuning.RECENT_MS / 6) / 60_000),
        math.log1p(totals.recent),
        0.0 if totals.announced else 1.0,
    )


@inner_kernel
def _count_announcement(totals: Any) -> None:
    totals.announced += 1
    totals.fatigue += 1
    totals.haste += 1
    totals.announced_ms = totals.now_ms


@kernel
def is_told(memory: Memory, term: np.uint64) -> bool:
    """Says whether a recent development had this term."""
    place = find(memory.table, term >> np.uint64(32))
    return bool(place != ABSENT and memory.words[place].told_until > memory.totals[0].age)


@kernel
def note_announcement(memory: Memory, term: np.uint64) -> None:
    """Counts a development that came of no aspect, and marks its term as told."""
    _count_announcement(memory.totals[0])
    place = find(memory.table, term >> np.uint64(32))
    if place != ABSENT:
        memory.words[place].told_until = memory.totals[0].age + tuning.TOLD_AGE


@kernel
def announce(memory: Memory, number: int, slot: int) -> list[tuple[int, int]]:
    """Marks an aspect and its words as told. Gives where the keywords start and end in the post that is shown."""
    totals, aspect = memory.totals[0], memory.aspects[number]
    weights = np.zeros(tuning.POST_TERMS)
    _news_in(memory, number, slot, weights)
    for count in memory.counts[number, : aspect.terms]:
        word = _core_word(memory, number, count)
        if word != ABSENT:
            memory.words[word].told_until = totals.age + tuning.TOLD_AGE
    for use in memory.uses[slot, : memory.posts[slot].terms]:
        word = find(memory.table, use.term)
        if word != ABSENT:
            memory.words[word].told_until = totals.age + tuning.TOLD_AGE
    aspect.told = True
    _count_announcement(totals)
    places, heaviest = np.zeros(tuning.MAX_KEYWORDS, np.int64), np.zeros(tuning.MAX_KEYWORDS)
    for place in range(tuning.POST_TERMS):
        rank_into(places, heaviest, place, weights[place])
    spans = []
    for place in places[: np.count_nonzero(heaviest)]:
        use = memory.uses[slot, place]
        spans.append((use.start, use.start + use.length))
    return spans
