"""Posts one by one. They wait and move in handfuls, where columns would cost more than they save."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import accumulate, pairwise, repeat
from operator import attrgetter
from typing import TypeVar

import msgspec
import numpy as np

from rosewire_shared.kernels.compiled import Array
from rosewire_shared.kernels.recent_keys import Keys
from rosewire_shared.messages.notices import Notices, marks_on, wording_mark
from rosewire_shared.messages.posts import Posts
from rosewire_shared.messages.references import parent_in, read_references, set_references, write_references
from rosewire_shared.messages.rows import FLOOD, ROW, TOKEN, UNTIMED
from rosewire_shared.runtime.snapshot import State
from rosewire_shared.v1 import post_pb2

_BYTES_PER_CHARACTER = 4  # At most, in UTF-8.
_QUOTED_CHARACTERS = 5000  # It keeps an event's message well under Kafka's 1 MB.


Finding = TypeVar("Finding")


class Single(msgspec.Struct, dict=True):
    id: str
    text: str  # Empty once it is withdrawn, as its author and references are. It still counts, by its hashed terms.
    author: str
    time_ms: int
    key: int
    flags: int
    row: bytes
    tokens: bytes
    most_bytes: int  # No less than it takes up in a message.
    stream: str
    references: str  # Packed as `messages.references` describes.

    @property
    def parent(self) -> str:
        """The id of the post that it answers or, failing that, quotes."""
        return self.references and parent_in(self.references)

    @cached_property
    def marks(self) -> list[int]:
        """The marks of the delete notices that would withdraw it. They are asked for only once a notice has come."""
        return marks_on(self.stream, self.id, self.text, self.author)

    def once(self, find: Callable[["Single"], Finding]) -> Finding:
        """Gives what a function finds in the post, and remembers that until the post is withdrawn."""
        known = vars(self)
        if (name := find.__qualname__) not in known:
            known[name] = find(self)
        found: Finding = known[name]
        return found


# Ties are broken alike whatever the order of arrival.
TIME_ORDER = attrgetter("time_ms", "key")


def singles_of(posts: post_pb2.Posts, stream: str) -> list[Single]:
    ids, texts, authors = posts.ids[:], posts.texts[:], posts.authors[:]
    rows, tokens = np.frombuffer(posts.rows, ROW), posts.tokens
    token_bytes = rows["tokens"].astype(np.int64) * TOKEN.itemsize
    characters = np.fromiter(map(len, ids + texts + authors), np.int64).reshape(3, -1).sum(axis=0)
    if any(references := read_references(posts)):
        characters += np.fromiter(map(len, references), np.int64)
    return list(
        map(
            Single,
            *(ids, texts, authors, posts.times_ms[:], rows["key"].tolist(), rows["flags"].tolist()),
            rows.view(f"V{ROW.itemsize}").tolist(),
            [tokens[start:end] for start, end in pairwise(accumulate(token_bytes.tolist(), initial=0))],
            (_BYTES_PER_CHARACTER * characters + token_bytes + 2 * ROW.itemsize).tolist(),
            repeat(stream),
            references,
        )
    )


def records_of(posts: Sequence[Single]) -> tuple[Array, Array]:
    """Their ROWs and TOKENs, for kernels to read."""
    rows, tokens = _packed(posts)
    return np.frombuffer(rows, ROW), np.frombuffer(tokens, TOKEN)


def write_singles(posts: Sequence[Single], message: post_pb2.Posts) -> None:
    message.ids.extend([post.id for post in posts])
    message.texts.extend([post.text for post in posts])
    message.authors.extend([post.author for post in posts])
    message.times_ms.extend([post.time_ms for post in posts])
    write_references(message, [post.references for post in posts])
    message.rows, message.tokens = _packed(posts)


def singles_state(posts: Sequence[Single]) -> State:
    write_singles(posts, message := post_pb2.Posts())
    return Posts.from_message(message).state()


def restored_singles(state: State, stream: str) -> list[Single]:
    return singles_of(Posts.restored(state).to_message(), stream)


def quotable(posts: Iterable[Single]) -> list[Single]:
    return [post for post in posts if post.text]


def quote(post: Single, stream: str, message: post_pb2.Post) -> None:
    message.id, message.author, message.stream = post.id, post.author, stream
    message.text = post.text[:_QUOTED_CHARACTERS] + "…" * (len(post.text) > _QUOTED_CHARACTERS)
    if not post.flags & UNTIMED:
        message.time.FromMilliseconds(post.time_ms)
    set_references(message, post.references)


def witnesses(posts: Iterable[Single]) -> list[Single]:
    """The posts that are evidence of an event: those that are neither withdrawn nor part of a flood."""
    return [post for post in posts if post.text and not post.flags & FLOOD]


def bearing(posts: Iterable[Single], marks: set[int]) -> list[Single]:
    """The posts that these marks withdraw, unless others already have."""
    return [post for post in posts if not marks.isdisjoint(post.marks) and post.text]


def withdraw(posts: Sequence[Single], stream: str, notices: Notices) -> Keys:
    """Blanks the posts, and gives the wordings that this adds to the notices."""
    wordings = notices.add([wording_mark(stream, post.text) for post in posts])
    for post in filter(attrgetter("text"), posts):  # One post can be held in two places.
        # It must be just as if it had come blank, since that is how a snapshot brings it back.
        post.most_bytes -= _BYTES_PER_CHARACTER * (len(post.text) + len(post.author) + len(post.references))
        post.text = post.author = post.references = ""
        vars(post).clear()
    return wordings


def _packed(posts: Sequence[Single]) -> tuple[bytes, bytes]:
    return b"".join([post.row for post in posts]), b"".join([post.tokens for post in posts])
