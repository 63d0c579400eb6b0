"""The index that lets a report be searched as the store is, also for the posts that it has no room to show.

Each document of the store's indexes becomes a line with one character for each term. Chinese and Japanese stay as they
are. A table gives, for each spelling, the pieces that a line must contain. So the browser only looks up.
"""

import base64
import re
import sqlite3
import zlib
from collections.abc import Sequence
from itertools import chain, islice

import msgspec

from rosewire_gateway.page.vocabulary import common_words, likely_spellings
from rosewire_gateway.queries.events import members_of
from rosewire_gateway.queries.expression import NO_WORD, wanted_by
from rosewire_gateway.queries.spellings import spellings_in
from rosewire_gateway.queries.stop_words import main_languages
from rosewire_gateway.store.documents import GAP, UNSPACED_RUN, unspaced_runs
from rosewire_gateway.store.schema import NOT_DELETED, remembered_analysis
from rosewire_shared.text.analyser import Analyser
from rosewire_shared.v1.gateway_pb2 import Change

# Thai, Lao, Burmese and Khmer. The store has the overlapping pieces of their runs, and a line has the runs themselves.
_PIECED_RUN = re.compile("[\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff]+")
# The characters that stand for terms are in none of the scripts that stay as they are. The shortest come first.
_TERM_CHARACTERS = (
    range(0x5D, 0xE00),
    range(0x1800, 0x3000),
    range(0xA000, 0xD800),
    range(0x40000, 0x110000),
)
# No post takes less in the index, so posts past this many for the room are not even read.
_LEAST_POST_BYTES = 8
# In Chinese, what lies between two spaces can be a paragraph, so analysing all at once would take much memory.
_PIECES_AT_ONCE = 4000
# A piece that no line contains.
_NOWHERE = "!"


class _Event(msgspec.Struct, array_like=True):
    main_words: str
    lines: list[str]  # The distinct lines of its posts.
    posts: list[int]  # Each post's line, in the order of `post_rows`.


class _Alphabet(dict[str, str]):
    """Gives the character for each token of a document."""

    def __init__(self) -> None:
        super().__init__({GAP: " "})
        self._unused = chain(*_TERM_CHARACTERS)

    def __missing__(self, token: str) -> str:
        return self.setdefault(token, token if len(token) == 1 else chr(next(self._unused, 0x20)))

    def line(self, indexed: str, text: str = "") -> str:
        """Gives the line of a whole document or, given a post's text too, of the post with these terms."""
        line = "".join(map(self.__getitem__, indexed.split()))
        if text.isascii():
            return line
        return " ".join([line + " ".join(unspaced_runs(text)), *_PIECED_RUN.findall(text)])

    def piece(self, phrase: str) -> str:
        return self.get(phrase, _NOWHERE) if phrase.isascii() else phrase.replace(" ", "")


def search_index(db: sqlite3.Connection, events: Sequence[int], room: int) -> bytes:
    """Encodes an index of these events as JSON of at most `room` bytes, or null if not even their main words fit.

    If not all posts fit, the largest events are cut to their earliest ones, and the index says that it is not whole.
    """
    detection = remembered_analysis(db)
    analyser = Analyser(detection.dictionary, detection.stop_words)
    sizes = [_count_posts(db, number) for number in events]
    posts = min(sum(sizes), room // _LEAST_POST_BYTES)
    while True:
        index = _index(db, analyser, detection.dictionary, events, _most_each(sizes, posts))
        packed = zlib.compress(msgspec.json.encode(index | {"whole": posts == sum(sizes)}))
        if len(encoded := b'"%b"' % base64.b64encode(packed)) <= room:
            return encoded
        if not posts:
            return b"null"
        posts = int(posts * min(0.9 * room / len(encoded), 0.75))


def _count_posts(db: sqlite3.Connection, number: int) -> int:
    [(count,)] = db.execute(f"SELECT count() FROM posts WHERE event IN {members_of(db, number)}", (number,))
    return int(count)


def _most_each(sizes: Sequence[int], posts: int) -> int:
    """Gives the most posts that any one event may have, for all to have no more than `posts`."""
    for place, size in enumerate(sorted(sizes)):
        if size > (share := posts // (len(sizes) - place)):
            return share
        posts -= size
    return max(sizes, default=0)


def _index(
    db: sqlite3.Connection, analyser: Analyser, dictionary: Sequence[str], events: Sequence[int], most: int
) -> dict[str, object]:
    alphabet, indexed = _Alphabet(), []
    texts: list[str] = []
    for number in events:
        rows = db.execute(
            f"""SELECT terms, text FROM posts WHERE event IN {members_of(db, number)} AND {NOT_DELETED}
            ORDER BY time_ms, key LIMIT ?""",
            (number, most),
        ).fetchall()
        line_of = {row: alphabet.line(*row) for row in dict.fromkeys(rows)}
        places = {line: place for place, line in enumerate(dict.fromkeys(line_of.values()))}
        [(main_words, body)] = db.execute(
            """SELECT document, body FROM events JOIN changes ON changes.number = change
            JOIN details ON details.event = events.number WHERE events.number = ?""",
            (number,),
        )
        event = Change.FromString(body).event
        indexed.append(
            _Event(alphabet.line(main_words), list(places), [places[line_of[row]] for row in rows])
        )
        texts += [*(text for _, text in line_of), " ".join(keyword.word for keyword in event.keywords)]
    pieces, written = iter(set(chain.from_iterable(map(str.split, texts)))), set(map(str.lower, dictionary))
    while some := list(islice(pieces, _PIECES_AT_ONCE)):
        written |= spellings_in(analyser.words_of, some)
    return _table(analyser, alphabet, written, main_languages(db)) | {
        "events": indexed,
        "unspaced": f"{UNSPACED_RUN.pattern[:-1]}|{_PIECED_RUN.pattern[:-1]}",
        "nowhere": _NOWHERE,
        "refusal": NO_WORD,
    }


def _table(
    analyser: Analyser, alphabet: _Alphabet, written: set[str], languages: Sequence[str]
) -> dict[str, object]:
    """Gathers spellings by the pieces that each stands for as a query, and lists the doubtful ones."""
    listed = written.union(common_words(), likely_spellings(written, languages, alphabet))
    spellings = sorted([each for each in listed if each.isascii() or not _PIECED_RUN.search(each)])
    groups: dict[tuple[str, ...], list[str]] = {}
    doubtful = []
    for spelling, wanted in zip(spellings, wanted_by(spellings, analyser.words_of, languages), strict=True):
        groups.setdefault(tuple(map(alphabet.piece, wanted.phrases)), []).append(spelling)
        if wanted.is_doubtful and wanted.phrases:
            doubtful.append(spelling)
    return {"spellings": [[pieces, *own] for pieces, own in groups.items()], "doubtful": doubtful}
