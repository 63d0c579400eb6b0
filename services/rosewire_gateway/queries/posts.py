"""An event's posts, one by one or counted over time."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Sequence

from rosewire_gateway.queries.events import find_event, members_of
from rosewire_gateway.queries.filters import ALL_TIME_MS, limits_time, time_range
from rosewire_gateway.queries.paging import Integer, Pager
from rosewire_gateway.queries.store import StoreReading
from rosewire_gateway.store.schema import NOT_DELETED
from rosewire_gateway.store.volume import Volume, fitting_step
from rosewire_shared.messages.references import set_references
from rosewire_shared.v1 import gateway_pb2 as api
from rosewire_shared.v1.post_pb2 import Post

TIMELINE_STEPS = 300
POST_COLUMNS = """posts.id, text, author, iif(untimed, NULL, time_ms),
    (SELECT packed FROM post_references WHERE post_references.post = posts.number)"""


def post_of(
    stream: str, post_id: str, text: str, author: str, time_ms: int | None, references: str | None
) -> Post:
    """Builds a post from a stream and POST_COLUMNS."""
    post = Post(id=post_id, text=text, author=author, stream=stream)
    if time_ms is not None:
        post.time.FromMilliseconds(time_ms)
    if references:
        set_references(post, references)
    return post


def post_rows(
    db: sqlite3.Connection,
    survivor: int,
    newest_first: bool = False,
    after: Sequence[int] = (),
    limit: int = -1,
) -> sqlite3.Cursor:
    """Selects an event's posts. A row has the post's two sort keys, then its POST_COLUMNS."""
    beyond, direction = ("<", "DESC") if newest_first else (">", "ASC")
    return db.execute(
        f"""SELECT time_ms, key, {POST_COLUMNS} FROM posts WHERE event IN {members_of(db, survivor)}
        AND {NOT_DELETED} {f"AND (time_ms, key) {beyond} (?, ?)" if after else ""}
        ORDER BY time_ms {direction}, key {direction} LIMIT ?""",
        (survivor, *after, limit),
    )


def list_posts(reading: StoreReading, request: api.ListPostsRequest) -> api.ListPostsResponse:
    pager = Pager(request, tuple[Integer, Integer])
    found = find_event(reading, request.event_id)
    rows = post_rows(reading.db, found.survivor, request.newest_first, pager.after, pager.limit).fetchall()
    page, token = pager.cut([post_of(found.stream, *row[2:]) for row in rows], [row[:2] for row in rows])
    return api.ListPostsResponse(posts=page, next_page_token=token)


def get_timeline(reading: StoreReading, request: api.GetTimelineRequest) -> api.Timeline:
    survivor = find_event(reading, request.event_id).survivor
    members = members_of(reading.db, survivor)
    volume = count_posts(reading.db, members, survivor, TIMELINE_STEPS, time_range(request))
    if volume is None or (volume.untimed and limits_time(request)):
        return api.Timeline()
    return volume.to_timeline()


def count_posts(
    db: sqlite3.Connection, members: str, key: int, most_steps: int, times_ms: tuple[int, int] = ALL_TIME_MS
) -> Volume | None:
    """Counts the volume of some events from their posts, in time that grows with their number.

    `members` names the events, in SQL that takes `key` as its parameter.
    """
    chosen = f"FROM posts WHERE event IN {members} AND time_ms >= ? AND time_ms < ?"
    values = (key, *times_ms)
    [(untimed, first_ms, last_ms)] = db.execute(
        f"""SELECT (SELECT min(untimed) FROM volumes WHERE event IN {members}),
        (SELECT min(time_ms) {chosen}), (SELECT max(time_ms) {chosen})""",
        (key, *values, *values),
    )
    if first_ms is None:
        return None
    step_ms = fitting_step(first_ms, last_ms, most_steps)
    counts = db.execute(f"SELECT time_ms, count() {chosen} GROUP BY time_ms / ?", (*values, step_ms))
    return Volume.counted(bool(untimed), first_ms, last_ms, step_ms, counts)


def sparklines(db: sqlite3.Connection, survivors: Sequence[int]) -> dict[int, Volume]:
    """Gives these events' coarse volumes. They come from running counts, so the cost does not grow with the posts."""
    parts = defaultdict(list)
    for survivor, *row in db.execute(
        """SELECT survivor, untimed, step_ms, first, counts FROM events CROSS JOIN volumes ON event = number
        WHERE survivor IN (SELECT value FROM json_each(?))""",
        (json.dumps(survivors),),
    ):
        parts[survivor].append(Volume.from_row(*row))
    return {survivor: Volume.summed(own) for survivor, own in parts.items()}
