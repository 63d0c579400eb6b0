"""The posts that a message quotes, and taking withdrawn ones out."""

from collections.abc import Collection

import numpy as np

from rosewire_shared.messages.notices import Notices
from rosewire_shared.messages.references import blank_references, set_references
from rosewire_shared.messages.rows import ROW, TOKEN, WITHDRAWN
from rosewire_shared.messages.titles import title_of
from rosewire_shared.v1.event_pb2 import Development, Event, EventPosts
from rosewire_shared.v1.post_pb2 import Post, Posts

_TITLE_KEYWORDS = 5


def quoted_posts(message: Event | Development) -> list[Post]:
    if isinstance(message, Development):
        return [message.post]
    return [*message.posts, *([message.first_post] if message.HasField("first_post") else [])]


def scrub(message: Event | Development | EventPosts, notices: Notices) -> bool:
    """Takes out the posts that the notices withdraw, and says whether the message changed.

    A development stays, since announcements are never retracted, but keeps only the post's id and time.
    """
    if isinstance(message, EventPosts):
        stream = message.stream
        return scrub_posts(message.posts, stream, notices) | scrub_posts(message.inherited, stream, notices)
    quoted = [post for post in quoted_posts(message) if post.text]
    columns = ([getattr(post, field) for post in quoted] for field in ("id", "text", "author"))
    gone = {quoted[place].id for place in notices.withdrawn(message.stream, *columns)}
    if not gone:
        return False
    if isinstance(message, Development):
        message.post.text = message.post.author = ""
        set_references(message.post, "")
        del message.keywords[:]
        return True
    if message.first_post.id in gone:
        message.ClearField("first_post")
    kept = [post for post in message.posts if post.id not in gone]
    if message.posts and message.posts[0].id in gone:
        drop_borrowed_words(message)
        message.title = title_for(message, kept[0].text if kept else "")
    del message.posts[:]
    message.posts.extend(kept)
    return True


def drop_borrowed_words(event: Event) -> None:
    """Takes off the event the words that it had from its most typical post alone."""
    drop_words(event, {word.word for word in (*event.words, *event.keywords) if word.borrowed})


def drop_words(event: Event, gone: Collection[str]) -> None:
    """Takes these words off the event's keywords, its distribution and its tree."""
    for shown in (event.words, event.keywords):
        for place in reversed([place for place, keyword in enumerate(shown) if keyword.word in gone]):
            del shown[place]
    best = event.keywords[0].weight if event.keywords else 0
    for keyword in event.keywords if best else ():
        keyword.weight /= best
    for node in event.tree:
        node.words[:] = [word for word in node.words if word not in gone]


def title_for(event: Event, text: str) -> str:
    """Makes a title from the event's most typical text or, if none may be quoted, from its keywords."""
    keywords = [keyword.word for keyword in event.keywords]
    return title_of(text, keywords) if text else " ".join(keywords[:_TITLE_KEYWORDS])


def scrub_posts(posts: Posts, stream: str, notices: Notices) -> bool:
    """Blanks the posts that the notices withdraw, and says whether there were any."""
    texts = posts.texts[:]
    gone = [each for each in notices.withdrawn(stream, posts.ids[:], texts, posts.authors[:]) if texts[each]]
    blank_posts(posts, gone)
    return bool(gone)


def blank_posts(posts: Posts, places: list[int]) -> None:
    """Leaves the posts at these places only their ids and times."""
    if not places:
        return
    for place in places:
        posts.texts[place] = posts.authors[place] = ""
    blank_references(posts, places)
    if not posts.rows:  # A client drops the packed records of a layout that it does not know.
        return
    rows, is_kept = np.frombuffer(posts.rows, ROW).copy(), np.ones(len(posts.ids), np.bool_)
    is_kept[places] = False
    posts.tokens = np.frombuffer(posts.tokens, TOKEN)[is_kept.repeat(rows["tokens"])].tobytes()
    rows["flags"][places] |= WITHDRAWN
    rows["tokens"][places] = rows["author"][places] = rows["opening"][places] = 0
    posts.rows = rows.tobytes()
