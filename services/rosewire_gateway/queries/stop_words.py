"""Which words of a query a matching post may lack in the index, as they are stop words in its language.

Most queries are too short to tell their language by, so the store's main languages decide.
"""

import sqlite3
from collections import Counter
from collections.abc import Sequence

from rosewire_gateway.store.schema import STANDING
from rosewire_shared.kernels.compiled import Array
from rosewire_shared.messages.rows import LANGUAGES, NUMBER
from rosewire_shared.text.lexicon import STOP, load_lexicon
from rosewire_shared.text.scanner import FLAGS, FROM_DICTIONARY
from rosewire_shared.text.words import Words

# So many of the largest events are asked for their languages, and one with this share of their posts is a main one.
_ASKED_EVENTS = 200
_MAIN_SHARE = 0.05
# A word this common in a main language counts as that language's, like "war", which is a German stop word.
_COMMON_ZIPF = 45

# Of a query's words, only those of the best standing are looked for, and never those of the last.
CERTAIN, DOUBTFUL, NEEDLESS = range(3)


def main_languages(db: sqlite3.Connection) -> list[str]:
    posts: Counter[str] = Counter()
    for languages, size in db.execute(
        f"SELECT languages, size FROM events WHERE +status IN {STANDING} ORDER BY size DESC, id DESC LIMIT ?",
        (_ASKED_EVENTS,),
    ):
        posts.update(dict.fromkeys((languages or "").split()[:1], size))
    return [each for each in LANGUAGES if posts[each] > _MAIN_SHARE * posts.total()] or ["en"]


def standings(words: Words, languages: Sequence[str]) -> Array:
    """Gives each span's standing. A stop word is doubtful, and needless if it is one in English too."""
    zipfs = load_lexicon().zipfs[words.spellings["lexicon_row"]]
    zipfs[words.spans[:, FLAGS] & (NUMBER | FROM_DICTIONARY) != 0] = 0
    in_main = zipfs[:, [LANGUAGES.index(each) for each in languages]].max(axis=1)
    is_stop = (in_main == STOP) | ((zipfs == STOP).any(axis=1) & (in_main < _COMMON_ZIPF))
    found: Array = is_stop * (DOUBTFUL + (zipfs[:, LANGUAGES.index("en")] == STOP))
    found[words.spellings["ignored"] != 0] = NEEDLESS
    return found
