"""The tuned numbers of the detector stage. They are compiled into its kernels."""

from rosewire_shared.durations import DAY_MS, HOUR_MS

# Each limit trades memory for how much a large event recalls. WINDOW is a power of two.
WINDOW = 2048
MAX_WORDS = 16384
POST_TERMS = 32
ASPECT_TERMS = 32
# An event starts with room for this many posts. More spares doublings, and is wasted on an event of copies.
FEWEST_FIRST_POSTS, MOST_FIRST_POSTS = 8, 64
# When words must go, each doubling of a word's uses counts as much as being used this many posts later.
POSTS_PER_DOUBLING = WINDOW

# A word's weight is its idf, as if the event had begun with this many posts that lacked it.
PRIOR_POSTS = 1000.0
PRIOR_USES = 0.5
# Tags and names are often tacked on, and a post's end is often a comment or a source: they count for less.
MENTION_EMPHASIS, TAG_EMPHASIS = 0.4, 0.6
FADE_PER_TERM = 0.03
# The mass of the base measure H. More keeps an event's own common words informative for longer.
BASE_MASS = 20_000.0
# H starts from the root of a word's frequency in its language: one use at this zipf.
BASE_ZIPF = 40
# As keywords, words this common in their language say least, and words this rare say most.
EMPTY_ZIPF, TELLING_ZIPF = 60, 40
COMMONEST_WORTH = 0.2

# A search follows so many uses of each word, and compares so many posts. More finds the nearest more often.
USES_PER_WORD = 24
NEIGHBOURS = 8

# The mass of an aspect's Dirichlet prior. Less makes aspects narrower.
CONCENTRATION = 5.0
# What was said this long ago is more likely to be news again.
STALE_MS = DAY_MS
STALE_POPULARITY = 0.1
# How many of an aspect's voices a post is checked against.
VOICES_CHECKED = 128

# The log odds at which a post joins an aspect: ln γ. Less makes fewer, broader aspects.
JOINING_ODDS = 2.2
# A post this like an earlier one is a copy. It is not learnt, so reposts cannot flush the window.
COPY_COSINE = 0.95
# Novelty is a logistic function of the distance to the nearest post, the HDP's log odds on a new aspect, and
# the log of the posts in the window: the more has been said, the less is left to say.
DISTANCE_WEIGHT, SURPRISE_WEIGHT, CROWD_WEIGHT, BIAS = 5.5, 0.17, -0.33, -1.2
LEAST_SURPRISE, MOST_SURPRISE = -12.0, 6.0
# A post with at least this novelty counts as new.
NEW_NOVELTY = 0.5

# "Recent" is about an hour, stretched in a slow event and shrunk in a fast one to this many posts.
RECENT_MS = HOUR_MS
FEWEST_RECENT, MOST_RECENT = 50, WINDOW
# An aspect is appraised once it has one post, and this many more for each recent post of its story.
SUPPORT_PER_POST = 0.003
# It is appraised again whenever it has grown by this factor.
GROWTH_TO_APPRAISE = 1.25
# An aspect of one post is appraised only if that is an article, with this chance of being a report.
LONE_REPORT = 0.5
# A story tires of announcements for about this long.
FATIGUE_MS = 12 * HOUR_MS
# A word stands for an aspect if this share of its voices use it.
CORE_SHARE = 0.35
# A word is news if it runs at this many times its earlier rate in the event, and was not announced lately.
LEAST_LIFT = 2.5
# "Lately" is this many times the span of the recent posts.
TOLD_AGE = 3.0
# A word's earlier rate starts out as so many uses in so many posts.
LIFT_PRIOR_USES, LIFT_PRIOR_POSTS = 0.5, 50.0
# A word in this share of a story's posts is its subject, which any development may repeat.
SUBJECT_SHARE = 0.15
# A figure is news again once it has changed by more than this share: by `Figure.Kind`, from the dead to a magnitude.
FIGURE_CHANGE = (0.0, 0.0, 0.5, 0.5, 0.0)
# New words beyond so many rare ones make a post no more of a development.
AMPLE_TELLING = 4.0
# The post shown is the first with this share of the news that the best one has.
ENOUGH_SAID = 0.6
# In choosing it, what a reaction says counts for this much, and what a report says for 1 more.
REACTION_WORTH = 0.5
# A development has at most this many keywords.
MAX_KEYWORDS = 6
