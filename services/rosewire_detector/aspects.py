"""The online HDP of Xi et al. (2016), with one table for each post, which gives it a closed form."""

import math

from rosewire_detector import tuning
from rosewire_detector.memory import NONE, Memory
from rosewire_detector.neighbours import in_window
from rosewire_detector.vocabulary import PostTerms, find
from rosewire_shared.kernels.compiled import inner_kernel
from rosewire_shared.kernels.key_table import ABSENT


@inner_kernel
def freshness(memory: Memory, time_ms: int) -> float:
    return math.exp((time_ms - memory.totals[0].now_ms) / tuning.STALE_MS)


@inner_kernel
def log_odds(memory: Memory, current: PostTerms, number: int) -> float:
    """Gives the log odds that the post belongs to this aspect rather than to a new one: Equation 4.

    Recency stands in for the table count m_k, by which the rich get richer. Words of one post are far from
    independent, so their evidence is divided by the root of their number.
    """
    aspect = memory.aspects[number]
    ratio = 1.0
    # Equation 3, with the event's own word rates for the flat prior: a dominating term is no evidence.
    for count in memory.counts[number, : aspect.terms]:
        place = find(current.places, count.term)
        if place != ABSENT:
            ratio *= 1 + count.uses / (tuning.CONCENTRATION * current.terms[place].base)
    for seated in range(len(current.terms)):
        ratio *= (tuning.CONCENTRATION + seated) / (aspect.uses + tuning.CONCENTRATION + seated)
    popularity = tuning.STALE_POPULARITY + (1 - tuning.STALE_POPULARITY) * freshness(memory, aspect.last_ms)
    return math.log(popularity) + math.log(ratio) / math.sqrt(len(current.terms))


@inner_kernel
def open_aspect(memory: Memory) -> int:
    totals = memory.totals[0]
    number = totals.free_aspect
    if number == NONE:
        number = totals.aspects
        totals.aspects += 1
    else:
        totals.free_aspect = memory.aspects[number].next_free
    aspect = memory.aspects[number]
    aspect.last_voice, aspect.last_ms, aspect.recent, aspect.age = NONE, 0, 0, 0
    aspect.uses = aspect.voices = aspect.terms = aspect.told = aspect.copies = aspect.appraised = 0
    aspect.reports = 0
    return int(number)


@inner_kernel
def leave_aspect(memory: Memory, number: int) -> None:
    totals, aspect = memory.totals[0], memory.aspects[number]
    aspect.members -= 1
    if aspect.members == 0:
        aspect.next_free, totals.free_aspect = totals.free_aspect, number


@inner_kernel
def is_new_voice(memory: Memory, number: int, opening: int, author: int) -> bool:
    """Says whether the aspect has yet to hear from this author, and to hear a post that begins like this."""
    voice = memory.aspects[number].last_voice
    for _ in range(tuning.VOICES_CHECKED):
        if not in_window(memory, voice):
            break
        post = memory.posts[voice % tuning.WINDOW]
        if (opening and post.opening == opening) or (author and post.author == author):
            return False
        voice = post.earlier_voice
    return True


@inner_kernel
def count_terms(memory: Memory, current: PostTerms, number: int) -> None:
    """Adds the post's words to an aspect. Once it is full, each new word wears down its rarest."""
    aspect, counts = memory.aspects[number], memory.counts[number]
    aspect.uses += len(current.terms)
    aspect.voices += 1
    counted = 0
    for count in counts[: aspect.terms]:
        place = find(current.places, count.term)
        if place != ABSENT:
            count.uses += 1
            counted |= 1 << place
    for place, term in enumerate(current.terms):
        if counted >> place & 1:
            continue
        rarest = aspect.terms
        if rarest < tuning.ASPECT_TERMS:
            aspect.terms += 1
        else:
            rarest = 0
            for other in range(tuning.ASPECT_TERMS):
                if counts[other].uses < counts[rarest].uses:
                    rarest = other
            if counts[rarest].uses > 1:
                counts[rarest].uses -= 1
                continue
        counts[rarest].term, counts[rarest].uses = memory.words[term.word].term, 1
