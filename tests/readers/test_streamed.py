"""What Jetstream and Mastodon's streaming API send, saved to a file."""

import json

import pytest

from read_back import Read, as_lines, at, posts_of, read, read_with_source, texts
from rosewire.readers import open_posts
from rosewire.readers.event_stream import event_messages, is_event_stream

WHEN = at(2025, 5, 13, 10)
URI = "at://did:plc:ann/app.bsky.feed.post/k"


def posts_and_notices(path):
    with open_posts(path) as source:
        feeds = list(source.feeds())
    assert source.problems == []
    return posts_of(feeds), [
        (each.stream, each.id or each.author) for feed in feeds for each in feed.deletions
    ]


def frame(kind, **fields):
    event = {"$type": f"network.bsky.jetstream.subscribeEvents#{kind}", "seq": 1, "did": "did:plc:ann"}
    return {"$type": "message", "payload": event | {"time": "2025-05-13T10:00:00.000999Z"} | fields}


def commit(operation="create", collection="app.bsky.feed.post", **record):
    return frame("commit", operation=operation, collection=collection, rkey="k", record=record)


def test_jetstream_v2_gives_posts_and_notices(save):
    frames = [
        frame("info", name="OutdatedCursor"),
        commit(text="Fire", createdAt="2099-01-01T00:00:00Z"),
        commit(collection="app.bsky.feed.like"),
        frame("identity", identity={}),
        frame("sync", sync={}),
        commit("delete"),
        frame("account", account={"active": False, "status": "takendown"}),
        {"$type": "error", "error": "ConsumerTooSlow"},
    ]
    expected = [Read(URI, "Fire", WHEN, "did:plc:ann")], [("", URI), ("", "did:plc:ann")]
    assert posts_and_notices(save("frames.jsonl", as_lines(frames))) == expected
    events = [each["payload"] for each in frames[:-1]]
    assert posts_and_notices(save("events.jsonl", as_lines(events))) == expected


@pytest.mark.parametrize(
    ("text", "embed", "whole"),
    [
        ("Wow", {"external": {"title": "Pier on fire", "description": "All the news"}}, "Wow\nPier on fire"),
        ("Pier on fire, look", {"external": {"title": "Pier on Fire"}}, "Pier on fire, look"),
        ("", {"images": [{"alt": "Smoke"}, {"alt": ""}, {"alt": "A pier"}]}, "Smoke\nA pier"),
        ("", {"record": {}, "media": {"external": {"title": "Pier on fire"}}}, "Pier on fire"),
        ("Look", {"video": {}, "alt": "Flames"}, "Look\nFlames"),
        ("Look", "odd", "Look"),
    ],
)
def test_link_cards_and_alt_text_are_part_of_the_text(text, embed, whole):
    assert texts(read([commit(text=text, embed=embed)])) == [whole]


def status(number, text, **more):
    return {
        "id": str(number),
        "uri": f"https://one.example/{number}",
        "created_at": "2025-05-13T10:00:00.000Z",
        "spoiler_text": "",
        "content": f"<p>{text}</p>",
        "account": {"acct": "ann"},
    } | more


EVENTS = [
    ("update", json.dumps(status(1, "Two hurt"))),
    ("update", json.dumps(status(2, "Look", media_attachments=[{"description": "Smoke"}]))),
    ("update", json.dumps(status(3, "For you", visibility="direct"))),
    ("notification", json.dumps({"id": "9", "status": status(4, "For you")})),
    ("filters_changed", "undefined"),
    ("announcement.delete", "1"),
    ("status.update", json.dumps(status(1, "Three hurt", edited_at="2025-05-13T10:05:00.000Z"))),
    ("delete", "2"),
]
SSE = ":)\n" + ":thump\n".join(f"event: {name}\ndata: {data}\n\n" for name, data in EVENTS)
WEBSOCKET = as_lines({"stream": ["public"], "event": name, "payload": data} for name, data in EVENTS)


@pytest.mark.parametrize(
    "saved",
    [
        SSE,
        SSE.replace("\n", "\r\n"),
        SSE.replace("\n\n", "\n").strip(),
        SSE[3:],
        SSE.replace("\n", " \n"),
        WEBSOCKET,
    ],
)
def test_mastodons_streams_give_statuses_edits_and_deletes(save, saved):
    assert posts_and_notices(save("stream.txt", saved)) == (
        [Read("2", "Look\nSmoke", WHEN, "ann"), Read("1", "Three hurt", WHEN, "ann")],
        [("", "2")],
    )


def test_events_are_the_same_however_the_bytes_arrive():
    def records(blocks):
        return [record for messages in event_messages(blocks) for record in messages.records]

    whole = records([SSE.encode()])
    assert len(whole) == len(EVENTS)
    assert records(bytes([byte]) for byte in SSE.encode()) == whole


def test_a_broken_event_is_named_by_its_line(save):
    posts, source = read_with_source(save("stream.txt", 'event: update\ndata: {"id": \n\n' + SSE))
    assert len(posts) == 2
    assert "line 2: it is not JSON" in source.problems[0]


def test_another_servers_events_give_their_data(save):
    assert texts(read(save("stream.txt", 'id: 1\ndata: {"text":\ndata: "Fire"}\n\n'))) == ["Fire"]


def test_a_live_stream_is_known_by_its_first_line_and_prose_is_not():
    assert all(map(is_event_stream, [b":)\n", b":thump\n", b"event: update\n"]))
    assert not any(
        map(is_event_stream, [b":) good day\nso it is\n", b"event: pier on fire\n", b"data: none\n"])
    )
