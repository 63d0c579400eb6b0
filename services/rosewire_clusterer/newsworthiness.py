"""Whether a cluster is an event worth announcing, and how it ranks.

Chatter clusters too, but around one word: a greeting, a piece of slang, a place. People who write of one happening
use several of its words together, each in their own way.
"""

import numpy as np

from rosewire_clusterer.tuning import ClusterTuning
from rosewire_shared.compiled import Array, kernel
from rosewire_shared.posts import CAPITALISED, CASELESS, FRAGMENT, HASHTAG, MENTION, PART, Posts, Single

_TOP_WORDS = 5
_JUDGED_POSTS = 200
_STRONG_BURST = 10.0  # For ranking, a greater one is no better.


class Judge:
    """The rule for one tick. The more of the stream is about events, the less it asks."""

    def __init__(self, event_share: float, timed: bool, tuning: ClusterTuning) -> None:
        # Without times nothing need burst. With them, what does not burst must be a good part of the stream.
        self._least_background = tuning.steady_background if timed else 0.0
        self._tuning, self._is_among_events = tuning, event_share >= 0.5
        self.least_posts = tuning.least_posts - event_share * (
            tuning.least_posts - tuning.least_posts_among_events
        )

    def is_news(self, words: Array, waiting: list[Single]) -> bool:
        """`words` are the cluster's, heaviest first; `waiting` are its posts that are in no event yet."""
        tuning, top = self._tuning, words[:_TOP_WORDS]
        is_telling = top["burst"] >= tuning.least_burst
        if self._is_among_events:
            is_marked = (_lifts(top) >= tuning.least_lift) & (top["zipf"] <= tuning.steady_zipf)
            is_telling |= is_marked & (top["background"] >= self._least_background)
        if not is_telling.any():
            return False
        posts = Posts.from_singles(waiting[-_JUDGED_POSTS:])
        if not self._is_among_events:
            # Half of a name can be too common a word to burst.
            uses, capitals = _plain_uses(top["term"].copy(), posts.tokens, CAPITALISED)
            is_name = (2 * capitals > uses) & (len(posts) >= tuning.name_posts)
            top = top[(top["burst"] >= tuning.partner_burst) | is_name]
        if self._is_among_events and len(posts) >= tuning.large_posts_among_events:
            agreeing = posts.rows.compress(_uses(top["term"].copy(), posts.tokens, posts.offsets).any(axis=1))
        else:
            agreeing = _agreeing(top, posts, tuning.together_posts)
        share = tuning.together_share_among_events if self._is_among_events else tuning.together_share
        return (
            len(agreeing) >= share * len(posts)
            and voices_in(agreeing) >= tuning.least_voices - self._is_among_events
        )


def without_early_strays(posts: Posts, words: Array, began_ms: int | None) -> Posts:
    """An event begins with a post that is plainly about it; chatter from before that only shares a word by chance.

    `posts` are in time order. `began_ms` is the time of the event's first post, if it has one yet.
    """
    if len(posts) == 0 or (began_ms is not None and posts.times_ms[0] >= began_ms):
        return posts
    uses = _uses(words["term"][: 2 * _TOP_WORDS].copy(), posts.tokens, posts.offsets)
    if began_ms is None:
        uses *= uses.sum(axis=0) > 1  # While it is small, a stray's own words are among its top ones.
    is_plain = (uses.sum(axis=1) >= 2) | uses[:, :1].any(axis=1)
    if began_ms is not None:
        is_plain |= posts.times_ms >= began_ms
    elif not is_plain.any():
        return posts
    return posts if is_plain[0] else posts.take(np.flatnonzero(np.maximum.accumulate(is_plain)))


def _lifts(words: Array) -> Array:
    """How many times commoner the words are in the stream than in the language."""
    lifts: Array = words["background"] / 10 ** (words["zipf"] / 10 - 9)
    return lifts


def burst_of(words: Array) -> float:
    """The second highest among the top words: one word alone is a meme or a coincidence."""
    bursts = sorted(words["burst"][:_TOP_WORDS].tolist())
    return float(bursts[-2]) if len(bursts) > 1 else 0.0


def voices_in(rows: Array) -> int:
    """How many independent things were said: copies, one template and one author each count once."""
    authors = rows["author"].tolist()
    return min(len(set(rows["opening"].tolist())), len(set(authors) - {0}) + authors.count(0))


def substance_of(words: Array, posts: Posts) -> float:
    """From 0 to 1, by a sample of an event's posts: how independent, how agreed, and how much about names."""
    top = words[:_TOP_WORDS]
    agreed = voices_in(_agreeing(top, posts, 2)) / len(posts)
    independent = voices_in(posts.rows) / len(posts)
    uses, names = _plain_uses(top["term"].copy(), posts.tokens, CAPITALISED | CASELESS)
    name_share = min(2 * names.sum() / (uses.sum() + 1), 1.0)  # Doubled, as many write names in lower case.
    return float(agreed * independent * (0.25 + 0.75 * name_share))


def score_of(size: int, burst: float, substance: float) -> float:
    return size * substance * min(max(burst, 1.0), _STRONG_BURST) / _STRONG_BURST


def _agreeing(words: Array, posts: Posts, least_together: int) -> Array:
    """The rows of the posts that have a pair of these words which at least so many posts have."""
    uses = _uses(words["term"].copy(), posts.tokens, posts.offsets)
    pairs = np.triu(uses.T @ uses, 1) >= least_together
    return posts.rows.compress((uses @ pairs * uses).any(axis=1))


@kernel
def _uses(terms: Array, tokens: Array, offsets: Array) -> Array:
    """1 where a post has a term. Of a hashtag and its parts, or of overlapping fragments, only the first counts."""
    uses = np.zeros((len(offsets) - 1, len(terms)), np.int64)
    for post in range(len(uses)):
        counted_to = whole_end = 0
        for token in tokens[offsets[post] : offsets[post + 1]]:
            if token.flags & (HASHTAG | MENTION) and not token.flags & PART:
                whole_end = token.start + token.length
            is_repeat = token.flags & (HASHTAG | MENTION | FRAGMENT) and token.start < counted_to
            for term in range(len(terms)):
                if token.term == terms[term] and not is_repeat:
                    uses[post, term] = 1
                    counted_to = max(whole_end, token.start + token.length)
    return uses


@kernel
def _plain_uses(terms: Array, tokens: Array, flags: int) -> tuple[Array, Array]:
    """How often each term is used outside hashtags and mentions, and how often then with one of these flags."""
    uses, flagged = np.zeros(len(terms)), np.zeros(len(terms))
    for token in tokens:
        for term in range(len(terms)):
            if token.term == terms[term] and not token.flags & (HASHTAG | MENTION):
                uses[term] += 1
                flagged[term] += (token.flags & flags) != 0
    return uses, flagged
