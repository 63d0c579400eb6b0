"""The tuned constants of the clusterer stage."""

from typing import NamedTuple

# An event is enriched again when it has grown by this share. Its size and times are always current.
GROWTH_TO_ENRICH = 0.1

# An event is known by this many of its heaviest words.
EVENT_WORDS = 64
# A leaf's words weigh as its size to this power. Under 1, an event's smaller strands keep a keyword or two.
SIZE_POWER = 0.6
# A leaf holds this many posts that are in no event. Older ones become chatter.
MOST_WAITING = 1000

# A cluster is judged by this many of its heaviest words, and this many of its latest posts.
TOP_WORDS = 5
JUDGED_POSTS = 100
# More posts than this are no better evidence: chatter gathers as many.
AMPLE_POSTS = 16
# Nor are more authors than this, as some feeds have only a few.
AMPLE_AUTHORS = 5
# However long a cluster has waited, it is judged again at about one in this many posts.
RAREST_JUDGING = 10
# Posts whose manner was never told are taken for those of a raw stream: a few reports and promotions, mostly chatter.
USUAL_MANNER = (0.1, 0.15, 0.65)
# A pair of top words is shared if this many posts have it.
TOGETHER_POSTS = 3
# A text with this many distinct terms is an article, which says as much as several posts.
ARTICLE_TERMS = 100
# A burst counts up to this.
STRONG_BURST = 10.0

# In ranking, the news value of each category, in the order of Event.Category.
NEWS_VALUES = (1.0, 0.9, 1.0, 0.8, 0.6, 0.6, 0.7, 0.4, 0.3, 0.3)

# An event shows this many keywords, and this many words of its distribution.
KEYWORDS = 10
DISTRIBUTION_WORDS = 30
# With fewer keywords than this that two voices use, it shows the words of its most typical post.
LEAST_KEYWORDS = 3
# A node of its tree is labelled with this many words.
NODE_WORDS = 3
# An event remembers how this many terms are spelt.
MOST_SPELLINGS = 300

# A term is spelt the commonest way among this many of its uses.
SPELLING_SAMPLES = 3
# A fragment of an unspaced script grows over neighbours that have this share of the heaviest word's weight.
COMPANY_SHARE = 0.25

# An event quotes this many typical posts.
TYPICAL_POSTS = 5
# Two typical posts may have this share of the shorter one's terms in common. With more, one is a copy.
MOST_OVERLAP = 0.7
# This keeps a post of two keywords and nothing else from being the most typical.
LENGTH_PRIOR = 4.0

# An event lists the languages that this share of its posts are in.
LANGUAGE_SHARE = 0.05

# An event holds this many of its latest posts.
RECENT_POSTS = 100

# A reply finds its parent among this many of the latest posts in events, or up to twice as many.
REMEMBERED_PARENTS = 200_000
# This many replies wait for their parents to join events. Older ones become chatter.
MOST_ORPHANS = 20_000
# They wait for this long at most.
ORPHAN_HOURS = 24


class ClusterTuning(NamedTuple):
    # Two announced events in one cluster become one if the views find them this similar.
    merge_similarity: float = 0.12

    # A cluster is announced once the judge gives it this chance. Lower tells sooner, and is wrong more often.
    least_belief: float = 0.5
    # A cluster by one author needs this product of its share of reports and the stream's share of events.
    desk_reports: float = 0.5
    # The judge is asked only about clusters of this many posts.
    least_posts: int = 3
    # In a stream with this long between posts, it is asked about single posts too.
    slow_hours: float = 1.0

    # Comments on a known story are announced only where this share of the stream is about events.
    follow_up_share: float = 0.5

    # In ranking, an event of reactions alone counts for this share of one of reports.
    reaction_worth: float = 0.3
    # In ranking among chatter, the judge's chance counts this many more times. Higher puts the sure above the large.
    belief_power: float = 4.0
    # In ranking, the share of posts that agree counts as at least this.
    least_agreement: float = 0.05
