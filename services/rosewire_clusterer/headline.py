"""Chooses the post that gives an event its title.

A kernel ranks the posts by their share of the event's gist, their chance of being reports and their language.
The best few are then judged by the titles that they would give. The present title stays unless it is clearly
beaten, or gives a figure that has been replaced.
"""

import re
from collections import Counter
from typing import NamedTuple

import numpy as np

from rosewire_clusterer.gist import TAG_WORTH, coverage_of
from rosewire_clusterer.singles import Single, records_of
from rosewire_clusterer.title_numbers import CURRENT, REPLACED, Numbers
from rosewire_shared.kernels.compiled import Array, kernel
from rosewire_shared.messages.rows import CERTAIN, HASHTAG, LANGUAGES, MENTION, NUMBER, PART, REPORT, TOKEN
from rosewire_shared.messages.titles import is_article, sentences_of, title_among
from rosewire_shared.v1.event_pb2 import Event

# The present title counts for this much more. Higher is steadier, and slower to improve.
_INCUMBENCY = 1.25
# This many wordings are judged by their titles, or the second number while all of them give replaced figures.
_SHORTLIST, _LONG_LIST = 8, 100
# The gist's shares are raised to this power, so that the place's name alone does not make a title.
_FLATTENING = 0.6
# In ranking, a post keeps this much for each term that it has beyond so many, as its title will lose by them.
_USUAL_TERMS, _FURTHER_TERM = 5, 0.97
# A post that is surely no report keeps this much of its merit.
_LEAST_MANNER = 0.08
# A post keeps this much of its merit if its language is unknown, or is not the event's main one.
_UNKNOWN_LANGUAGE, _OTHER_LANGUAGE = 0.7, 0.3
# Every title has this much of the gist, so that form still decides among those that have none.
_LEAST_SHARE = 0.01
# A title may have so many terms that are not in the gist. Each further one leaves it this much of its merit,
# as it hints at a side issue.
_FREE_TERMS, _SIDE_TERM = 2, 0.92
# A title comes from among this many of a post's first terms.
_READ_TERMS = 120
# A title of fewer bytes than this loses merit in proportion, as it has no room to state anything.
_AMPLE_BYTES = 45
# What a title keeps of its merit for each mark of something other than a headline.
_FLAWS = (
    (re.compile(r"[?？¿]"), 0.4),
    (re.compile(r"[!！]"), 0.7),
    (re.compile(r"^[a-z]+ |[a-z]{3}[A-Z]|\d-\d.{0,60}\d-\d"), 0.7),
    # It goes on from a sentence that the reader has not seen.
    (re.compile(r"^(?:(?:But|And|So|Also|Meanwhile)\b|但|而|其中|因此|所以|此外|对此|随后)"), 0.5),
    (re.compile(r"…|\.\.\."), 0.6),
    (re.compile(r"@|=|\d:\d\d:\d|//"), 0.6),
    (re.compile(r" [-–—] |[|｜]|: .*: "), 0.75),
    (re.compile(r"[A-Z]{2} [A-Z]{2,12}:? [A-Z]{2}"), 0.6),
    (re.compile(r"\b(?:I|[Mm]y|[Ww]e|[Oo]ur|[Yy]our?|[Pp]lease)\b|[我你]"), 0.5),
    (re.compile(r"\b(?:v[ií]d[eé]os?|footage|photos?|fotos?|pictures?|live|watch)\b", re.IGNORECASE), 0.6),
)


class _Title(NamedTuple):
    """What a title is worth, whatever the event's gist."""

    form: float
    terms: list[tuple[int, int]]  # Those of its post that are left in it, each with its flags.


class _Titles(dict[str, _Title]):
    """The titles that one post has given. The same few posts are judged again whenever their event grows."""

    def __init__(self, post: Single) -> None:
        self._text, self._tokens = post.text, post.tokens
        self.sentences = sentences_of(post.text)

    def __missing__(self, title: str) -> _Title:
        tokens = np.frombuffer(self._tokens, TOKEN)[:_READ_TERMS].tolist()
        terms = [
            (term, flags)
            for term, start, length, _, flags in tokens
            if self._text[start : start + length].lstrip("#") in title
        ]
        return self.setdefault(title, _Title(_form_of(title), terms))


def headline_post(event: Event, gist: Array, posts: list[Single], incumbent: Single | None) -> Single:
    """Gives the post, of one or more, whose title best says what happened. `incumbent` gives the present one."""
    rows, tokens = records_of(posts)
    gist = gist.copy()
    gist["share"] **= _FLATTENING
    gist["share"] /= gist["share"].sum() or 1.0
    ends = np.array([post.text.find("\n") if is_article(post.text) else len(post.text) for post in posts])
    manners, shares = _weigh(gist, rows, tokens, ends, _main_language(event, rows))
    numbers, worths = Numbers(event, posts, manners * shares / (shares.max() or 1)), dict(gist.tolist())

    def merit(place: int, title: str, to_beat: float) -> float:
        form, terms = posts[place].once(_Titles)[title]
        plain = float(manners[place]) * (_LEAST_SHARE + _share_in(terms, worths)) * form
        # Reading a title's figures costs the most, so it is left out where it cannot matter.
        return plain * numbers.worth_of(title) if plain * CURRENT > to_beat else 0.0

    chosen, best, keywords = posts[0], 0.0, [keyword.word for keyword in event.keywords]
    if incumbent in posts:
        place = posts.index(incumbent)
        chosen, best = posts[place], _INCUMBENCY * merit(place, event.title, 0.0)
    bounds, tried = manners * (_LEAST_SHARE + shares) * numbers.prospects(), set[tuple[int, float]]()
    for place in np.argsort(-bounds, kind="stable").tolist():
        if bounds[place] <= best or len(tried) >= (_SHORTLIST if best > CURRENT * REPLACED else _LONG_LIST):
            break
        if (wording := (int(rows["opening"][place]), shares[place])) not in tried:
            tried.add(wording)
            title = title_among(posts[place].once(_Titles).sentences, keywords)
            if (own := merit(place, title, best)) > best:
                chosen, best = posts[place], own
    return chosen


def _main_language(event: Event, rows: Array) -> int:
    """Gives the number that a ROW has for the event's main language, or 0."""
    if event.languages and event.languages[0] in LANGUAGES:
        return LANGUAGES.index(event.languages[0]) + 1
    counts = Counter(filter(None, rows["language"].tolist()))
    return int(max(counts, key=counts.__getitem__, default=0))


def _form_of(title: str) -> float:
    form = min(1.0, len(title.encode()) / _AMPLE_BYTES)
    for flaw, kept in _FLAWS:
        form *= kept if flaw.search(title) else 1.0
    return form


def _share_in(terms: list[tuple[int, int]], worths: dict[int, float]) -> float:
    """Gives the share of the gist that is left in a post's title, less for each term that is beside the point."""
    share, others = 0.0, 0
    for term, flags in terms:
        if term in worths:
            share += worths[term] * (TAG_WORTH if flags & (HASHTAG | MENTION) else 1.0)
        elif not flags & (NUMBER | PART):
            others += 1
    return share * _SIDE_TERM ** max(others - _FREE_TERMS, 0)


@kernel
def _weigh(gist: Array, rows: Array, tokens: Array, ends: Array, language: int) -> tuple[Array, Array]:
    """Gives what each post's manner and language are worth, and its share of the gist."""
    manners, shares, end = np.empty(len(rows)), np.empty(len(rows)), 0
    for post in range(len(rows)):
        row, start, end = rows[post], end, end + rows[post].tokens
        further = min(max(row.tokens - _USUAL_TERMS, 0), 2 * _USUAL_TERMS)
        shares[post] = coverage_of(gist, tokens[start:end], ends[post])[0] * _FURTHER_TERM**further
        manners[post] = _LEAST_MANNER + (1 - _LEAST_MANNER) * row.manner[REPORT] / CERTAIN
        if language and row.language != language:
            manners[post] *= _OTHER_LANGUAGE if row.language else _UNKNOWN_LANGUAGE
    return manners, shares
