"""Against a local server that speaks both versions of Jetstream's protocol."""

import json
from datetime import UTC, datetime
from itertools import count

import pytest

from live_servers import BREAK, socket_server, unheard_address, until_last
from rosewire.errors import UserError
from rosewire.following import bluesky
from rosewire.following.bluesky import follow_bluesky

START_S = 1_750_000_000
POSTS = "app.bsky.feed.post"
TYPE = "network.bsky.jetstream.subscribeEvents"
V1, V2 = "/subscribe", f"/xrpc/{TYPE}"
both_versions = pytest.mark.parametrize("path", [V1, V2])


def commit(second, operation="create", collection=POSTS, key=None, **record):
    fields = {"rev": "r", "operation": operation, "collection": collection, "rkey": key or f"k{second}"}
    if record:
        fields["record"] = {"$type": collection, "createdAt": "2001-01-01T00:00:00Z"} | record
    return second, "commit", fields


def framed(path, second, kind, fields):
    if path == V1:
        return {"did": "did:plc:ann", "time_us": (START_S + second) * 10**6, "kind": kind, kind: fields}
    time = f"{datetime.fromtimestamp(START_S + second, UTC):%Y-%m-%dT%H:%M:%S.%f}Z"
    payload = {"$type": f"{TYPE}#{kind}", "seq": second, "did": "did:plc:ann", "time": time}
    return {"$type": "message", "payload": payload | (fields if kind == "commit" else {kind: fields})}


def jetstream(events, first_ends=(), paths=(V1, V2)):
    """Plays the events from the cursor on. `first_ends` is a count, and what the first connection sends after them."""
    connections = count()

    def refusal(request):
        if request.path not in paths:
            return 404, "404 page not found"
        if request.path == V2 and "wantedCollections" in request.query:
            return 400, json.dumps({"error": "InvalidRequest", "message": "use collections"})

    def messages(request):
        cursor_s = int(request.query.get("cursor", [0])[0]) / 10**6 - START_S
        due = [
            framed(request.path, *each) if isinstance(each, tuple) else each
            for each in events
            if not isinstance(each, tuple) or each[0] >= cursor_s
        ]
        return [*due[: first_ends[0]], *first_ends[1:]] if first_ends and next(connections) == 0 else due

    return socket_server(messages, refusal)


def key_at(second):
    number = (START_S + second) * 10**6 << 10
    return "".join("234567abcdefghijklmnopqrstuvwxyz"[number >> shift & 31] for shift in range(60, -1, -5))


@both_versions
def test_languages_deletes_and_rubbish(path):
    events = [
        commit(1, text="Fire", langs=["en-GB"]),
        commit(2, text="Feu", langs=["fr"]),
        commit(3, text="No language"),
        commit(4, text="地震", langs=["fr", "ZH"]),
        commit(5, text="Middle English", langs=["enm"]),
        *("not JSON", "[1]", '{"text": "no event"}'),
        (5, "account", {"active": True}),
        (5, "identity", {"handle": "ann.example"}),
        commit(6, "delete", key="k1"),
        commit(7, "delete", "app.bsky.feed.like"),
        (7, "account", {"active": False, "status": "takendown"}),
        commit(8, text="last", langs=["en"]),
    ]
    with jetstream(events) as server:
        feed = until_last(follow_bluesky(server.url + path, ["en,zh"]))
    assert feed.texts == ["Fire", "地震", "last"]
    assert feed.ids[0] == f"at://did:plc:ann/{POSTS}/k1"
    assert [notice.id or notice.author for notice in feed.deletions] == [feed.ids[0], "did:plc:ann"]
    assert feed.times_ms[0] == (START_S + 1) * 1000
    filter_name = "wantedCollections" if path == V1 else "collections"
    assert [request.query for request in server.requests] == [{filter_name: [POSTS]}]


@both_versions
def test_a_broken_connection_loses_nothing(path):
    written = [*map(str, range(39)), "last"]
    with jetstream([commit(second, text=text) for second, text in enumerate(written)], (20, BREAK)) as server:
        feed = until_last(follow_bluesky(server.url + path))
    assert feed.texts == written[:20] + written[14:]
    assert server.requests[1].query["cursor"] == [str((START_S + 14) * 10**6)]


def test_what_the_server_says_of_the_stream_is_passed_on(caplog):
    advice = {"$type": "message", "payload": {"$type": f"{TYPE}#info", "name": "OutdatedCursor"}}
    error = {"$type": "error", "error": "ConsumerTooSlow", "message": "\x1b[2Jbehind"}
    with jetstream([advice, commit(1, text="last")], (1, error, BREAK)) as server:
        assert until_last(follow_bluesky(server.url + V2)).texts == ["last"]
    assert "OutdatedCursor" in caplog.text
    assert r"ConsumerTooSlow: \x1b[2Jbehind" in caplog.text
    assert "Skipped" not in caplog.text


def test_the_old_posts_of_a_repaired_account_are_not_news():
    events = [
        (1, "sync", {"rev": "r"}),
        commit(1, key=key_at(-90 * 86400), text="From the spring"),
        commit(2, key=key_at(-60), text="last"),
    ]
    with jetstream(events) as server:
        feed = until_last(follow_bluesky(server.url + V2))
    assert (feed.texts, feed.deletions) == (["last"], [])


@pytest.mark.parametrize(("paths", "asked"), [((V1, V2), [V2]), ((V1,), [V2, V1])])
def test_a_server_is_asked_for_the_newer_protocol_first(paths, asked, monkeypatch):
    with jetstream([commit(1, text="last")], paths=paths) as server:
        monkeypatch.setattr(bluesky, "PUBLIC_URLS", (server.url + V2, server.url + V1))
        for url in (server.url, None):
            assert until_last(follow_bluesky(url)).texts == ["last"]
    assert [request.path for request in server.requests] == 2 * asked


def test_a_first_connection_that_fails_is_an_error():
    with unheard_address() as address:
        for url in (f"ws://{address}/subscribe", address):
            with pytest.raises(UserError, match="cannot follow Jetstream at"):
                list(follow_bluesky(url))
    with jetstream([]) as server, pytest.raises(UserError, match=r"HTTP 400 .*use collections"):
        list(follow_bluesky(f"{server.url}{V2}?wantedCollections=a.b.c"))
