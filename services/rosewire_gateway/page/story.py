"""What the page of one event shows, beyond its entry in the catalogue."""

import sqlite3
from typing import Any

from rosewire_gateway.page.catalogue import Counts, PageData, counts_of, time_of
from rosewire_gateway.queries.events import members_of
from rosewire_gateway.queries.posts import count_posts
from rosewire_shared.messages.figure_labels import named_figures
from rosewire_shared.messages.references import unpack
from rosewire_shared.v1.event_pb2 import Development, Event
from rosewire_shared.v1.gateway_pb2 import Change
from rosewire_shared.v1.post_pb2 import Post

# More of each make a longer page than anyone reads.
MAX_DEVELOPMENTS = 300
_MAX_TREE_NODES = 300
# About as many bars as stay apart on a laptop's screen.
_CHART_STEPS = 160

# Id, text, author and time, and then the url if the post has one.
PostRow = tuple[str, str, str, int | None] | tuple[str, str, str, int | None, str]


class Turn(PageData):
    """Shows one development. Its post's text is empty if the post was deleted."""

    post: PostRow
    keywords: list[str]
    support: int
    # Where it falls in the event's volume, with or without times.
    position: int | None


class Reported(PageData):
    """Shows one figure, with the values that it replaced, the oldest first."""

    kind: str
    value: float
    sources: int
    earlier: list[float]


class Story(PageData):
    volume: Counts | None
    first_post: PostRow | None
    first_report: PostRow | None
    sources: int
    figures: list[Reported]
    typical: list[PostRow]
    # The latest ones, in the order they were first said.
    developments: list[Turn]
    # Parent, posts and words. A parent comes before its children.
    tree: list[tuple[int, int, list[str]]]


def story_of(db: sqlite3.Connection, number: int) -> Story:
    [(body, tree)] = db.execute(
        """SELECT body, tree FROM events JOIN changes ON changes.number = change
        JOIN details ON details.event = events.number WHERE events.number = ?""",
        (number,),
    )
    event, members = Change.FromString(body).event, members_of(db, number)
    latest = db.execute(
        f"""SELECT body FROM developments CROSS JOIN changes ON changes.number = change
        WHERE developments.event IN {members} ORDER BY time_ms DESC, id DESC LIMIT {MAX_DEVELOPMENTS}""",
        (number,),
    ).fetchall()
    nodes = Event.FromString(tree).tree[:_MAX_TREE_NODES]
    return Story(
        volume=counts_of(count_posts(db, number, _CHART_STEPS)),
        first_post=post_row(event.first_post) if event.HasField("first_post") else None,
        first_report=post_row(event.first_report) if event.HasField("first_report") else None,
        sources=event.sources,
        figures=[
            Reported(kind, figure.value, figure.sources, [each.value for each in figure.earlier])
            for kind, figure in named_figures(event).items()
        ],
        typical=list(map(post_row, event.posts[:])),
        developments=[_turn(db, number, Change.FromString(row[0]).development) for row in reversed(latest)],
        tree=[(node.parent, node.size, node.words[:]) for node in nodes],
    )


def post_row(post: Post) -> PostRow:
    row = post.id, post.text, post.author, time_of(post, "time")
    return (*row, post.url) if post.url else row


def stored_post_row(columns: tuple[Any, ...]) -> PostRow:
    """Makes a row of a post's POST_COLUMNS."""
    post_id, text, author, time_ms, references = columns
    url = references and unpack(references).url
    return (post_id, text, author, time_ms, url) if url else (post_id, text, author, time_ms)


def _turn(db: sqlite3.Connection, number: int, development: Development) -> Turn:
    post = post_row(development.post)
    position = post[3]
    if position is None:
        [(position,)] = db.execute(
            f"""SELECT min(time_ms) FROM posts INDEXED BY posts_by_id
            WHERE id = ? AND event IN {members_of(db, number)}""",
            (development.post.id, number),
        )
    return Turn(post, development.keywords[:], development.support, position)
