"""The posts that a message quotes, and taking withdrawn ones out."""

from collections.abc import Collection, MutableSequence

import numpy as np

from rosewire_shared.messages.notices import Notices
from rosewire_shared.messages.references import blank_references, set_references
from rosewire_shared.messages.rows import ROW, TOKEN, WITHDRAWN
from rosewire_shared.messages.titles import title_of
from rosewire_shared.v1.event_pb2 import Development, Event, EventPosts, Figure
from rosewire_shared.v1.post_pb2 import Post, Posts

_TITLE_KEYWORDS = 5
# The mark of a repost, with a name that is nobody's.
_AS_REPOST = "RT @-.-.-: "


def quoted_posts(message: Event | Development | EventPosts) -> list[Post]:
    """Gives every post that a message quotes, unless it is blank. The columns of an EventPosts are not among them."""
    return [*_own_posts(message), *_reports(message)]


def quoted_texts(message: Event | Development | EventPosts) -> list[tuple[str, str, str]]:
    """Gives the id, text and author by which notices know each of `quoted_posts`.

    A repost that is shown as its original is known as a repost of that text. It then goes with its original, while
    deleting the repost leaves the original's other reposts alone.
    """
    return [
        (post.id, _AS_REPOST * post.is_credited + post.text, post.author) for post in quoted_posts(message)
    ]


def _own_posts(message: Event | Development | EventPosts) -> list[Post]:
    if not isinstance(message, Event):
        return []
    return [post for post in (*message.posts, message.first_post) if post.text]


def _reports(message: Event | Development | EventPosts) -> list[Post]:
    """Gives a development's post, or the first report and the figures' posts, which may be other events'."""
    if isinstance(message, Development):
        posts = [message.post]
    elif isinstance(message, EventPosts):
        posts = [figure.post for figure in message.new_figures]
    else:
        posts = [message.first_report, *(figure.post for figure in message.figures)]
    return [post for post in posts if post.text]


def scrub(message: Event | Development | EventPosts, notices: Notices) -> bool:
    """Takes out the posts that the notices withdraw, and says whether the message changed.

    A development stays, since announcements are never retracted, but keeps only the post's id and time.
    """
    stream, is_changed = message.stream, False
    if isinstance(message, EventPosts):
        is_changed = scrub_posts(message.posts, stream, notices) | scrub_posts(
            message.inherited, stream, notices
        )
    quoted = quoted_texts(message)
    places = notices.withdrawn(stream, *zip(*quoted, strict=True)) if quoted else []
    if not places:
        return is_changed
    gone = {quoted[place][0] for place in places}
    if isinstance(message, Development):
        message.post.text = message.post.author = ""
        message.post.is_credited = False
        set_references(message.post, "")
        del message.keywords[:]
    elif isinstance(message, EventPosts):
        _scrub_figures(message.new_figures, gone)
    else:
        own = len(_own_posts(message))
        _scrub_own_posts(message, {quoted[place][0] for place in places if place < own})
        if message.first_report.id in gone:
            message.ClearField("first_report")
        _scrub_figures(message.figures, gone)
    return True


def _scrub_own_posts(event: Event, gone: Collection[str]) -> None:
    if event.first_post.id in gone:
        event.ClearField("first_post")
    kept = [post for post in event.posts if post.id not in gone]
    if event.posts and event.posts[0].id in gone:
        drop_borrowed_words(event)
        event.title = title_for(event, kept[0].text if kept else "")
    del event.posts[:]
    event.posts.extend(kept)


def _scrub_figures(figures: MutableSequence[Figure], gone: Collection[str]) -> None:
    """Takes the posts with these ids off the figures. A figure that has no other source goes with its post."""
    for place, figure in reversed(list(enumerate(figures))):
        if figure.HasField("post") and figure.post.id in gone:
            figure.ClearField("post")
            if figure.sources <= 1:
                del figures[place]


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
