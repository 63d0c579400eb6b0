"""The tuned constants of the lda stage."""

import math
from typing import NamedTuple

from rosewire_shared.durations import DAY_MS, HOUR_MS, MINUTE_MS

# A post is known by at most this many of its heaviest words.
POST_WORDS = 48

# A post's tokens are sampled among this many topics.
CANDIDATES = 3
# To choose those, the exact cosine is worked out for this many.
NOMINEES = 4

# A topic keeps this many words, and a word is listed under this many topics.
ROW_WORDS = 128
POSTINGS = 16
# When a word's postings are full, they fade by this at each refusal, so that old topics give way.
POSTING_FADE = 0.9

# To count its copies, a post is looked up under so many pairs of its terms. More catch more varied copies.
BANDS = 4
# In a shorter post an added word would too often be in every pair. It is looked up with each term left out in turn.
LEAST_BANDED_TERMS = 8
# In a still shorter one, that would leave a single word. Only exact copies of it count.
LEAST_VARIED_TERMS = 3

# Counts fade over these times: two in which to look for bursts, one for what is salient lately, and the history.
WINDOWS_MS = (10.0 * MINUTE_MS, 1.0 * HOUR_MS, 8.0 * HOUR_MS, 7.0 * DAY_MS)
# The evidence for a burst stops here, so that the end of a great rise is noticed soon.
MOST_EVIDENCE = 20.0
# A word's rate in its language becomes a rate per post by this many words.
WORDS_PER_POST = 15.0
# A word with a lower count than this is not bursting.
FEWEST_FOR_BURST = 1.5

# The share of the stream that is about events is taken over this many posts or this long, whichever holds more.
SHARE_MEMORY_POSTS = 3000
SHARE_MEMORY_MS = DAY_MS
# It starts from this many posts of chatter.
SHARE_PRIOR_POSTS = 10

# For each of `max_topics`, there is room for this many words, and this many posts that wait at the gate.
WORDS_PER_TOPIC_SLOT = 3
WAITING_PER_TOPIC_SLOT = 2
# Quiet topics are looked for this many times in a horizon.
EXPIRIES_PER_HORIZON = 24


class LdaTuning(NamedTuple):
    """Kernels take these as an argument, so other values compile nothing."""

    # Floods. Their posts can join an event, but count in no rate.
    flood_hours: float = 1.0  # Copies and each author's posts are counted over about this long.
    flood_copies: float = 20.0  # So many copies count. More lets reposts show a burst, and adverts too.
    distinct_terms: float = 4.0  # A wording with fewer terms is allowed more copies.
    own_copies: float = 2.0  # Past so many copies, one by the same author as the last is chatter.
    flood_posts: float = 20.0  # An author with this many times the posts of the usual one is flooding.

    reply_report: float = 0.5  # A reply with this chance of being a report goes by its own words.

    # Word weights.
    prior_posts: float = 2000.0  # How much history the language at large stands in for.
    general_share: float = (
        0.7  # Of idf, taken from the language; the stream's own idf mutes a big event's names.
    )
    idf_power: float = 1.3  # Higher parts stories that share common words; lower joins loose reactions.
    subject_share: float = 0.7  # A word in more of the posts than this starts to count for nothing.
    mention_weight: float = 0.7
    capital_weight: float = 1.3
    lead_characters: float = 280.0  # Past these, a long text's words weigh less the later they first come.
    lead_power: float = 0.5  # Higher goes more by an article's title and lead.

    # Seeding.
    join_cosine: float = 0.37  # Higher makes more and purer topics, and leaves more to the tree.
    candidate_cosine: float = 0.1  # Lower gives the sampler and the second view more topics, more slowly.
    sure_place: float = (
        0.5  # A name with this chance of being a place keeps a post out of other places' topics.
    )
    stale_hours: float = 24.0  # A topic quiet for this long is halfway to its floor of attraction.
    stale_floor: float = 0.3
    chatter_hours: float = 24.0  # How long a quiet topic that never passed is kept, within the horizon.

    # Gibbs sampling. A larger α lets big topics strip words from small ones.
    sweeps: int = 3
    alpha: float = 1e-4
    beta: float = 300.0  # The word prior's whole mass.

    # Bursts.
    min_lift: float = 3.0  # A smaller rise is a rhythm of the day, however sure.
    surge_lift: float = 5.0  # The rise that the CUSUM looks for.
    surge_hours: float = 48.0  # A rise that lasts longer is the new normal.
    burst_hours: float = 4.0  # A burst counts half after this long.
    cold_hours: float = (
        1.0  # Of ordinary language imagined before a cold start. More finds more, and more slang.
    )
    cold_posts: float = 50_000.0  # The most that those hours may hold; fewer above fast_rate.
    common_zipf: float = 50.0  # Words this common get no imagined history,
    name_share: float = 0.4  # and those written as names less often than this get little.

    # The gate. It is lenient: the clusterer judges again.
    gate_burst: float = 3.0
    gate_share: float = 0.4  # Of a topic's squared weight, on words bursting so much.
    gate_topical: float = 1.5  # A topic with so many reports or reactions passes without a burst,
    gate_topical_share: float = 0.3  # unless they are less than this share of its posts.
    fast_rate: float = 25.0  # In posts a second.
    gate_rise: float = 1.0  # Added to gate_burst for each tenfold of fast_rate.

    # A word is salient if it is in many recent posts and far commoner than in the language.
    subject_posts: float = 0.3  # A word in this share of the posts is the subject of a search.
    salient_uses: float = 4.0
    salient_rate: float = 0.003
    salient_lift: float = 30.0
    salient_zipf: float = 40.0  # A commoner word must also be bursting.
    salient_share: float = 0.07  # Of a post's squared weight, for the post to be salient.
    grouped_posts: int = 4  # Salient posts count only as far as topics this large
    grouped_share: float = 0.4  # hold this share of them.
    chatter_salience: float = 0.2  # With fewer salient posts than this a stream is chatter,
    event_salience: float = 0.4  # and with more than this it is all events, and the gate stands open.
    torrent_rate: float = 50.0  # Past so many posts a second, a stream must show more to count as all events.
    torrent_share: float = 0.5  # At twice that rate, it must show this much more.

    def at_rate(self, posts_per_second: float) -> "LdaTuning":
        """A fast stream tests so many words that more of them burst by chance, and repeats every headline more."""
        haste = max(posts_per_second / self.fast_rate, 1.0)
        return self._replace(
            gate_burst=self.gate_burst + self.gate_rise * math.log10(haste),
            gate_topical=self.gate_topical * math.sqrt(haste),
        )
