"""The packed records that describe an analysed post and its terms."""

import numpy as np

ROW = np.dtype(
    [
        ("key", "<u8"),  # Hash of its identity, or of id and text: equal for a post delivered twice.
        ("sequence", "<i8"),  # Place in its feeds partition.
        ("tick_end_ms", "<i8"),  # Until lda has placed the post, the latest tick that it may open.
        ("opening", "<u8"),  # Hash of the first few words: equal for copies, and for posts from a template.
        ("author", "<u8"),  # Hash of the author; 0 if unknown.
        ("tokens", "<u2"),
        ("language", "<u2"),  # Its place in LANGUAGES, from 1; 0 if its words do not tell.
        ("flags", "u1"),
        ("manner", "u1", (3,)),  # The chances that it is a report, a promotion and chatter, out of CERTAIN.
    ]
)
# English is first, as it wins ties.
LANGUAGES = (
    *("en", "es", "pt", "fr", "de", "it", "nl", "id", "tr", "pl", "sv", "fil"),
    *("ru", "uk", "ar", "fa", "hi", "he", "el", "zh", "ja", "ko"),
)
# What is left of the chances is that of a reaction to some happening.
REPORT, PROMOTION, CHATTER, REACTION = range(4)
CERTAIN = 255

UNTIMED = 1  # It has no time. Past lda, nor has its stream, and its time only counts posts.
FOREIGN = 2  # Another shard owns it.
WITHDRAWN = 4  # A delete notice has taken its text and author.
FLOOD = 8  # One of very many copies, or of one author's very many posts. It is no evidence of anything.
FOLLOWER = (
    16  # A bare reply, or a stray that a story took in. It counts in its event, but does not describe it.
)
ANSWERING = 32  # It answers or quotes some post. Other shards are not told which.

# One for each distinct term of a post, in the order of the text. The paper profile keeps repeats.
TOKEN = np.dtype(
    [
        ("term", "<u8"),  # Hash of the folded, stemmed word.
        ("start", "<u4"),  # Where the word stands in the text, in characters.
        ("length", "<u2"),
        ("zipf", "u1"),  # How common the word is in its language: 10·log10 of its uses per billion words.
        ("flags", "u1"),
    ]
)
PART = 1  # Cut out of a hashtag or a mention.
FRAGMENT = 2  # One of the overlapping pieces of a script written without spaces.
MENTION = 4
HASHTAG = 8
NUMBER = 16
CAPITALISED = 32  # And not at the start of a sentence.
CASELESS = 64  # In an East Asian script, where a name looks like any word.
