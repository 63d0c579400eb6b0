"""Scores each of an event's new posts from those before it, and then learns it."""

import math
from typing import Any

import numpy as np

from rosewire_detector import tuning
from rosewire_detector.aspects import (
    count_terms,
    freshness,
    is_new_voice,
    leave_aspect,
    log_odds,
    open_aspect,
)
from rosewire_detector.memory import NONE, Memory, shortages
from rosewire_detector.neighbours import cosine_with, find_neighbours, index_terms
from rosewire_detector.news import is_due, pass_time
from rosewire_detector.vocabulary import TERM, PostTerms, count_recent, count_words, read_terms
from rosewire_shared.kernels.compiled import Array, inner_kernel, kernel
from rosewire_shared.kernels.key_table import ENTRY
from rosewire_shared.messages.rows import CERTAIN, FLOOD, FOLLOWER, REPORT, UNTIMED

SCORE = np.dtype([("novelty", "<f8"), ("distance", "<f8"), ("surprise", "<f8"), ("slot", "<i8")])


@kernel
def learn(
    memory: Memory,
    rows: Array,
    times_ms: Array,
    tokens: Array,
    scores: Array,
    start: int,
    offset: int,
    inherited: bool,
    joining_odds: float,
) -> tuple[int, int, int]:
    """Fills in `scores` until the posts end, the memory needs room, or an aspect is due to be appraised.

    It begins at post `start` and token `offset`. Gives the post and token to go on from, and that aspect or NONE.
    """
    terms, places = np.empty(tuning.POST_TERMS, TERM), np.empty(4 * tuning.POST_TERMS, ENTRY)
    overlaps = np.zeros(len(memory.posts))
    touched = np.empty(tuning.POST_TERMS * tuning.USES_PER_WORD, np.int64)
    best, best_overlaps = np.empty(tuning.NEIGHBOURS, np.int64), np.empty(tuning.NEIGHBOURS)
    for index in range(start, len(rows)):
        if max(shortages(memory)):
            return index, offset, NONE
        own = tokens[offset : offset + rows[index].tokens]
        offset += len(own)
        score = scores[index]
        score.slot = NONE
        if not len(own) or rows[index].flags & FOLLOWER:
            score.novelty = score.distance = score.surprise = 0
            continue
        # A post that is dated ahead of its tick must not make everything before it look old.
        now_ms = min(times_ms[index], rows[index].tick_end_ms)
        pass_time(memory, now_ms)
        current = PostTerms(terms[: read_terms(memory, own, terms, places)], places)
        neighbours = best[: find_neighbours(memory, current, overlaps, touched, best, best_overlaps)]
        score.distance, original = _nearest(memory, current, neighbours)
        score.surprise, aspect = _likeliest(memory, current, neighbours, joining_odds)
        score.novelty = _novelty(score.distance, score.surprise, min(memory.totals[0].posts, tuning.WINDOW))

        if original != NONE:
            post = memory.posts[original]
            post.echoed_ms, aspect = max(post.echoed_ms, now_ms), post.aspect
            if inherited:  # This desk has had the post itself.
                continue
            memory.aspects[aspect].copies += not rows[index].flags & FLOOD
        else:
            aspect = open_aspect(memory) if aspect == NONE else aspect
            index_terms(memory, current, own, memory.totals[0].posts)
            score.slot = _seat(memory, current, aspect, rows[index], now_ms)
            memory.posts[score.slot].novelty, memory.posts[score.slot].time_ms = (
                score.novelty,
                times_ms[index],
            )
        if inherited:
            memory.aspects[aspect].told = True
        elif is_due(memory, aspect):
            return index + 1, offset, aspect
    return len(rows), offset, NONE


@inner_kernel
def _novelty(distance: float, surprise: float, crowd: int) -> float:
    odds = tuning.DISTANCE_WEIGHT * distance + tuning.SURPRISE_WEIGHT * surprise
    odds = odds + tuning.CROWD_WEIGHT * math.log1p(crowd) + tuning.BIAS
    return 1 / (1 + math.exp(-odds))


@inner_kernel
def _nearest(memory: Memory, current: PostTerms, neighbours: Array) -> tuple[float, int]:
    """Gives the distance to the nearest post, and the slot of one that this is a copy of, or NONE."""
    nearest, original = 0.0, NONE
    for slot in neighbours:
        cosine = cosine_with(memory, current, slot)
        nearest = max(nearest, cosine * (1 + freshness(memory, memory.posts[slot].echoed_ms)) / 2)
        if cosine >= tuning.COPY_COSINE and original == NONE:
            original = slot
    return 1 - nearest, original


@inner_kernel
def _likeliest(
    memory: Memory, current: PostTerms, neighbours: Array, joining_odds: float
) -> tuple[float, int]:
    """Gives the log odds on a new aspect against the neighbours' aspects, and the one to join, or NONE."""
    total, best_odds, best = math.exp(-tuning.MOST_SURPRISE), joining_odds, NONE
    for rank in range(len(neighbours)):
        aspect = memory.posts[neighbours[rank]].aspect
        weighed = False
        for earlier in neighbours[:rank]:
            weighed |= memory.posts[earlier].aspect == aspect
        if not weighed:
            odds = log_odds(memory, current, aspect)
            total += math.exp(odds)
            if odds > best_odds:
                best_odds, best = odds, aspect
    return max(-math.log(total), tuning.LEAST_SURPRISE), best


@inner_kernel
def _seat(memory: Memory, current: PostTerms, number: int, row: Any, time_ms: int) -> int:
    """Puts a post in the window and in an aspect, and gives its slot."""
    totals, aspect = memory.totals[0], memory.aspects[number]
    is_voice = not row.flags & FLOOD and is_new_voice(memory, number, row.opening, row.author)
    slot = totals.posts % tuning.WINDOW
    post = memory.posts[slot]
    aspect.members += 1
    aspect.last_ms = max(aspect.last_ms, time_ms)
    if totals.posts >= tuning.WINDOW:
        leave_aspect(memory, post.aspect)
    post.echoed_ms = time_ms
    post.opening, post.author, post.untimed = row.opening, row.author, row.flags & UNTIMED
    post.aspect, post.terms, post.report = number, len(current.terms), row.manner[REPORT]
    totals.reports += post.report / CERTAIN
    if is_voice:
        post.earlier_voice, aspect.last_voice = aspect.last_voice, totals.posts
        count_recent(aspect, totals.age)
        count_terms(memory, current, number)
        aspect.reports += post.report / CERTAIN
    elif not row.flags & FLOOD:
        aspect.copies += 1
    count_words(memory, current)
    return int(slot)
