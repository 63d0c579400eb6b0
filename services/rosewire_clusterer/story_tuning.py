"""The tuned constants by which the clusterer finds stories."""

import math
from typing import NamedTuple

# An event is grouped afresh when it has grown by this share. Its place, names and languages are worked out then too.
GROWTH_TO_REGROUP = 0.4
# This many events are grouped at a time, with the stories near them.
EVENTS_AT_ONCE = 24
# An event takes the lead of its story once it has this many times the lead's score.
LEAD_MARGIN = 2.0
# A stream remembers this many stories whose events have all ended. The smallest and oldest go first.
MOST_ENDED_STORIES = 4000

# The subject of an event or a story is this many words.
SUBJECT_WORDS = 160
# A story keeps this many of each view's tags.
STORY_TAGS = 16
# In a subject, words that are this rare or rarer weigh fully, and those that are this common weigh next to nothing.
RARE_ZIPF, COMMON_ZIPF = 35, 70
# A name or a hashtag weighs this many times a plain word, and a mention or a number as much less.
NAME_WEIGHT = 1.5
# The words of a long text weigh less and less past this many characters.
LEAD_CHARACTERS = 150

# A story is found by this many of its heaviest words, and by its country.
INDEXED_WORDS = 24
# Its country weighs this much there, where its words make a unit vector.
COUNTRY_WEIGHT = 0.3
# A word leads to this many stories: the latest to change.
STORIES_PER_WORD = 16
# An event is compared with this many stories.
NEAR_STORIES = 5
# A stray is offered to this many stories.
STORIES_FOR_STRAYS = 16

# For each category, in the order of Event.Category: how far different places part two events. A match names two.
LOCALITY = (1.0, 1.0, 0.7, 0.3, 0.3, 0.3, 0.5, 0.0, 0.0, 0.3)
# Disasters and matches recur in the same words. After a silence of this long, two are half as similar.
RECURRENCE_HOURS = (720.0, *[math.inf] * 6, 24.0, math.inf, math.inf)


class StoryTuning(NamedTuple):
    # The weights of a subject's words are raised to this power. Lower lets more than its first few count.
    flattening: float = 0.7
    # The share of the similarity that is the embeddings' cosine. Higher joins more by meaning, and by chance.
    embedding_share: float = 0.15
    # The embeddings of unrelated events have about this cosine.
    usual_cosine: float = 0.1

    # Two large events need this similarity to be in one story. Higher gives more stories, and more duplicates.
    similarity: float = 0.23
    # An event whose subject's words weigh this much in all needs half of that to join a leading story.
    telling_bulk: float = 900.0
    # A story with this share of the live events' posts is halfway to leading.
    leading_share: float = 0.02
    # After a long silence, an event needs this much more similarity to join a story.
    after_silence: float = 0.07
    # A silence of this length is halfway to long.
    silent_hours: float = 48.0
    # Posts that are no news by themselves need this similarity to a story to be announced as part of it.
    follow_up_similarity: float = 0.1

    # A post that is in no event after this long is a stray, and is offered to the largest stories.
    stray_hours: float = 12.0
    # That is done only if at most this share of the stream is in no event.
    most_strays: float = 0.25
    # A story takes a stray at this similarity. Lower files more of them, and more wrongly.
    stray_similarity: float = 0.03
    # It must also be this many times as similar as the next story.
    stray_margin: float = 2.0

    # A pair has full affinity at this much more than the similarity that it needs.
    width: float = 0.2
    # An event counts for its posts to this power. Higher makes it harder for a small one to bridge two stories.
    mass_power: float = 0.75
    # Each eigenvalue under this is one story. Higher cuts stronger ties.
    near_zero: float = 0.2
