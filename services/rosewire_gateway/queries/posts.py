"""An event's posts, one by one or counted over time."""

import json
from collections import defaultdict
from collections.abc import Sequence

from rosewire_gateway.queries.events import MEMBERS, find_event
from rosewire_gateway.queries.filters import limits_time, time_range
from rosewire_gateway.queries.paging import Integer, Pager
from rosewire_gateway.queries.store import Reading
from rosewire_gateway.store.schema import NOT_DELETED
from rosewire_gateway.store.volume import Volume, fitting_step
from rosewire_shared.v1 import gateway_pb2 as api
from rosewire_shared.v1.post_pb2 import Post

TIMELINE_STEPS = 300
POST_COLUMNS = "posts.id, text, author, iif(untimed, NULL, time_ms)"


def post_of(stream: str, post_id: str, text: str, author: str, time_ms: int | None) -> Post:
    """From a stream and POST_COLUMNS."""
    post = Post(id=post_id, text=text, author=author, stream=stream)
    if time_ms is not None:
        post.time.FromMilliseconds(time_ms)
    return post


def list_posts(reading: Reading, request: api.ListPostsRequest) -> api.ListPostsResponse:
    pager = Pager(request, tuple[Integer, Integer])
    found = find_event(reading, request.event_id)
    beyond, direction = ("<", "DESC") if request.newest_first else (">", "ASC")
    rows = reading.db.execute(
        f"""SELECT time_ms, key, {POST_COLUMNS} FROM posts WHERE event IN {MEMBERS} AND {NOT_DELETED}
        {f"AND (time_ms, key) {beyond} (?, ?)" if pager.after else ""}
        ORDER BY time_ms {direction}, key {direction} LIMIT ?""",
        (found.survivor, *pager.after, pager.limit),
    ).fetchall()
    page, token = pager.cut([post_of(found.stream, *row[2:]) for row in rows], [row[:2] for row in rows])
    return api.ListPostsResponse(posts=page, next_page_token=token)


def get_timeline(reading: Reading, request: api.GetTimelineRequest) -> api.Timeline:
    """Counted from the posts, in time that grows with their number."""
    survivor = find_event(reading, request.event_id).survivor
    [(untimed,)] = reading.db.execute(
        f"SELECT min(untimed) FROM volumes WHERE event IN {MEMBERS}", (survivor,)
    )
    chosen = f"FROM posts WHERE event IN {MEMBERS} AND time_ms >= ? AND time_ms < ?"
    values = (survivor, *time_range(request))
    [(first_ms, last_ms)] = reading.db.execute(
        f"SELECT (SELECT min(time_ms) {chosen}), (SELECT max(time_ms) {chosen})", values * 2
    )
    if first_ms is None or (untimed and limits_time(request)):
        return api.Timeline()
    step_ms = fitting_step(first_ms, last_ms, TIMELINE_STEPS)
    counts = reading.db.execute(f"SELECT time_ms / ?, count() {chosen} GROUP BY 1", (step_ms, *values))
    return Volume(bool(untimed), step_ms, dict(counts)).to_timeline()


def sparklines(reading: Reading, event_ids: Sequence[str]) -> dict[str, api.Timeline]:
    """Coarse timelines of surviving events, from running counts: their cost does not grow with the posts."""
    parts = defaultdict(list)
    for event_id, *row in reading.db.execute(
        """SELECT asked.id, untimed, step_ms, first, counts FROM events AS asked
        CROSS JOIN events AS member ON member.survivor = asked.number
        CROSS JOIN volumes ON event = member.number
        WHERE asked.id IN (SELECT value FROM json_each(?))""",
        (json.dumps(list(event_ids)),),
    ):
        parts[event_id].append(Volume.from_row(*row))
    return {event_id: Volume.summed(volumes).to_timeline() for event_id, volumes in parts.items()}
