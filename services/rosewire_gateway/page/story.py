"""What the page of a story or an event shows, beyond the entries in the catalogue."""

import sqlite3
from typing import Any

from rosewire_gateway.page.catalogue import Counts, PageData, counts_of, time_of
from rosewire_gateway.page.scope import Scope
from rosewire_gateway.page.threads import Threads, count_threads
from rosewire_gateway.queries.briefs import get_brief
from rosewire_gateway.queries.events import summaries
from rosewire_gateway.queries.posts import count_posts
from rosewire_gateway.queries.store import StoreReading
from rosewire_gateway.store.schema import STANDING
from rosewire_shared.messages.figure_labels import named_figures
from rosewire_shared.messages.references import unpack
from rosewire_shared.v1.event_pb2 import Development
from rosewire_shared.v1.gateway_pb2 import Change, GetBriefRequest
from rosewire_shared.v1.post_pb2 import Post

# More make a longer page than anyone reads.
MAX_DEVELOPMENTS = 300
# About as many bars as stay apart on a laptop's screen.
_CHART_STEPS = 160

# Id, text, author and time; then the url, if any; then True if the id is that of a repost of this text.
PostRow = tuple[str, str, str, int | None, *tuple[str | bool, ...]]


class Turn(PageData):
    """Shows one development. Its post's text is empty if the post was deleted."""

    post: PostRow
    support: int
    # Where it falls in the volume, with or without times.
    position: int | None


class Reported(PageData):
    """Shows one figure, and the post that first gave it."""

    kind: str
    value: float
    sources: int
    post: PostRow | None
    # The value, sources and time of each that it replaced, the oldest first.
    earlier: list[tuple[float, int, int | None]]


class Details(PageData):
    event_count: int
    size: int
    last_time: int | None
    volume: Counts | None
    first_report: PostRow | None
    # Only where there is no first report.
    first_post: PostRow | None
    figures: list[Reported]
    typical: list[PostRow]
    development_count: int
    # The latest ones, in the order they were first said.
    developments: list[Turn]
    # The words and the number of posts of each. The last has the other posts, and no words.
    threads: list[tuple[list[str], int]]


def details_of(reading: StoreReading, scope: Scope, threads: Threads) -> Details:
    db = reading.db
    [head] = summaries(reading, [scope.head])
    [(event_count, size, last_ms, development_count)] = db.execute(
        f"""SELECT count(), sum(size), max(last_ms), (SELECT count() FROM developments WHERE event IN {scope.members})
        FROM events WHERE number IN {scope.members} AND status IN {STANDING}""",
        (scope.key, scope.key),
    )
    latest = db.execute(
        f"""SELECT body FROM developments CROSS JOIN changes ON changes.number = change
        WHERE developments.event IN {scope.members} ORDER BY time_ms DESC, id DESC LIMIT {MAX_DEVELOPMENTS}""",
        (scope.key,),
    ).fetchall()
    counts = count_threads(db, scope, threads) if threads.labels else []
    return Details(
        event_count=event_count,
        size=size,
        last_time=last_ms or None,
        volume=counts_of(count_posts(db, scope.members, scope.key, _CHART_STEPS)),
        first_report=_row_if_any(head.first_report),
        first_post=None if head.first_report.text else _row_if_any(head.first_post),
        figures=[
            Reported(
                kind,
                round(figure.value, 2),
                figure.sources,
                _row_if_any(figure.post),
                [(round(each.value, 2), each.sources, time_of(each, "time")) for each in figure.earlier],
            )
            for kind, figure in named_figures(head).items()
        ],
        typical=list(map(post_row, head.posts[:])),
        development_count=development_count,
        developments=[_turn(db, scope, Change.FromString(body).development) for (body,) in reversed(latest)],
        threads=list(zip([*threads.labels, []], counts, strict=False)),
    )


def brief_of(reading: StoreReading, event_id: str) -> str:
    """Tells an event's story in Markdown."""
    return get_brief(reading, GetBriefRequest(event_id=event_id)).markdown


def post_row(post: Post) -> PostRow:
    row = post.id, post.text, post.author, time_of(post, "time")
    if post.is_credited:
        return (*row, post.url, True)
    return (*row, post.url) if post.url else row


def _row_if_any(post: Post) -> PostRow | None:
    return post_row(post) if post.text else None


def stored_post_row(columns: tuple[Any, ...]) -> PostRow:
    """Makes a row of a post's POST_COLUMNS."""
    post_id, text, author, time_ms, references = columns
    url = references and unpack(references).url
    return (post_id, text, author, time_ms, url) if url else (post_id, text, author, time_ms)


def _turn(db: sqlite3.Connection, scope: Scope, development: Development) -> Turn:
    post = post_row(development.post)
    position = post[3]
    if position is None:
        [(position,)] = db.execute(
            f"SELECT min(time_ms) FROM posts INDEXED BY posts_by_id WHERE id = ? AND event IN {scope.members}",
            (development.post.id, scope.key),
        )
    return Turn(post, development.support, position)
