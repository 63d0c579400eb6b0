"""What Reddit's dumps, Telegram Desktop and Zeeschuimer save."""

import json

import pytest

from read_back import Read, as_lines, as_table, at, read, read_references, read_with_source, texts
from rosewire.readers import json_document, open_posts
from rosewire.readers.compression import zstd

WHEN = at(2025, 5, 13, 10)


def submission(number, title, selftext, author="ann"):
    fields = {"id": f"k{number}", "author": author, "subreddit": "harbour", "created_utc": WHEN // 1000}
    return fields | {"title": title, "selftext": selftext}


SUBMISSIONS = [
    submission(1, "Pier on fire", ""),
    submission(2, "Road shut", "[removed]"),
    submission(3, "Fire out", "[deleted]", author="[deleted]"),
    submission(4, "Inquiry opens", "Who knows more?"),
]


def test_a_submission_is_its_title_and_its_text(save):
    table = as_table([list(SUBMISSIONS[0]), *(each.values() for each in SUBMISSIONS)])
    for path in (save("a.jsonl", as_lines(SUBMISSIONS)), save("a.csv", table)):
        assert read(path) == [
            Read("k1", "Pier on fire", WHEN, "ann"),
            Read("k2", "Road shut", WHEN, "ann"),
            Read("k3", "Fire out", WHEN, ""),
            Read("k4", "Inquiry opens\nWho knows more?", WHEN, "ann"),
        ]


def test_comments_among_submissions(save):
    comments = [{"id": body, "subreddit": "harbour", "body": body} for body in ("I saw it", "[removed]")]
    posts, source = read_with_source(save("a.jsonl", as_lines([SUBMISSIONS[1], *comments])))
    assert (texts(posts), source.skipped) == (["Road shut", "I saw it"], 1)


def test_a_folder_of_dumps_packed_with_a_long_window(save):
    packer = zstd.ZstdCompressor()
    packed = bytearray(packer.compress(as_lines(SUBMISSIONS).encode()) + packer.flush())
    packed[5] = 31 - 10 << 3  # The frame's window, as `zstd --long=31` declares it.
    with pytest.raises(zstd.ZstdError, match="too much memory"):
        zstd.decompress(packed)
    assert len(read(save("dumps/RS_2025-05.zst", bytes(packed)).parent)) == 4


def message(number, text, **more):
    fields = {
        "id": number,
        "type": "message",
        "date": "2025-05-13T13:00:00",
        "date_unixtime": str(WHEN // 1000),
    }
    return fields | {"from": "Harbour News", "from_id": "channel1", "text": text} | more


def chat(*messages, kind="public_channel", number=1):
    return {"name": 'Harbour "News"', "type": kind, "id": number, "messages": messages}


LINK = {"type": "text_link", "text": "fire", "href": "https://news.example/1"}
CHAT = chat(
    message(1, "", type="service", action="create_channel"),
    message(2, [{"type": "bold", "text": "Pier"}, " on ", LINK]),
    message(3, "", photo="1.jpg"),
    message(4, "Fire out", reply_to_message_id=2),
)


@pytest.mark.parametrize("style", [{"indent": 1}, {}, {"sort_keys": True}])
def test_telegrams_messages_have_their_text_time_and_author(save, style):
    path = save("result.json", json.dumps(CHAT | {"note": "Saved in May"}, **style))
    assert read(path) == [
        Read("2", "Pier on fire", WHEN, "Harbour News"),
        Read("4", "Fire out", WHEN, "Harbour News"),
    ]
    references = read_references(path)
    assert (list(references["2"].links), references["4"].reply_to) == ([LINK["href"]], "2")


def test_a_chat_may_be_larger_than_one_value(save, monkeypatch):
    monkeypatch.setattr(json_document, "MAX_LINE_BYTES", 10_000)
    long = chat(*(message(number, "Fire") for number in range(5000)))
    assert len(read(save("result.json", json.dumps(long, indent=1)))) == 5000


def test_an_accounts_export_gives_only_its_public_chats(save):
    chats = [CHAT, chat(message(2, "For you"), kind="personal_chat"), chat(message(2, "Road shut"), number=7)]
    posts = read(save("result.json", json.dumps({"about": "An export", "chats": {"list": chats}}, indent=1)))
    assert {post.id: post.text for post in posts} == {
        "1/2": "Pier on fire",
        "1/4": "Fire out",
        "7/2": "Road shut",
    }


def web_tweet(number, text, user, legacy=(), **more):
    legacy = {"full_text": text, "created_at": "Tue May 13 10:00:00 +0000 2025", **dict(legacy)}
    return {"rest_id": str(number), "core": {"user_results": {"result": user}}, "legacy": legacy} | more


def collected(tweets):
    return as_lines(
        {"timestamp_collected": 1, "source_platform": "twitter.com", "data": each} for each in tweets
    )


def test_zeeschuimers_tweets_are_whole(save):
    note = {"note_tweet_results": {"result": {"text": "Pier on fire, all of it"}}}
    long = web_tweet(1, "Pier on…", {"legacy": {"screen_name": "ann"}}, note_tweet=note)
    original = {"retweeted_status_result": {"result": {"tweet": long}}}
    repost = web_tweet(2, "RT @ann: Pier…", {"core": {"screen_name": "bob"}}, original)
    path = save("x.ndjson", collected([long, {"tweet": repost}]))
    assert read(path) == [
        Read("1", "Pier on fire, all of it", WHEN, "ann"),
        Read("2", "RT @ann: Pier on fire, all of it", WHEN, "bob"),
    ]
    assert read_references(path)["2"][::3] == ("https://x.com/bob/status/2", "1")


def test_a_protected_accounts_tweet_is_withdrawn(save):
    tweet = web_tweet(1, "For friends", {"core": {"screen_name": "ann"}, "privacy": {"protected": True}})
    with open_posts(save("x.ndjson", collected([tweet]))) as source:
        assert [each.id for feed in source.feeds() for each in feed.deletions] == ["1"]
