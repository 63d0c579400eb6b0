"""Each platform's replies, quotes and reposts name their parent by the id that the reader gives it."""

import json

import pytest

from read_back import as_lines, read_references
from rosewire_shared.messages.references import References

ARTICLE, OTHER = "https://news.example/a?b=1&c=2", "https://news.example/other"
FIRST, SECOND, THIRD, FOURTH = (str(1768201234567890123 + number) for number in range(4))
WHEN = "2024-03-14T09:05:00Z"


def entities(*links):
    return {"entities": {"urls": [{"url": "https://t.co/x", "expanded_url": link} for link in links]}}


def on_x(post_id, handle="ann"):
    return f"https://x.com/{handle}/status/{post_id}"


THREAD_ON_X = {
    FIRST: References(on_x(FIRST), links=(ARTICLE,)),
    SECOND: References(on_x(SECOND), reply_to=FIRST),
    THIRD: References(on_x(THIRD), quote_of=FIRST, links=(OTHER,)),
    FOURTH: References(on_x(FOURTH), repost_of=FIRST, links=(ARTICLE,)),
}
QUOTING = entities(OTHER, f"https://twitter.com/ann/status/{FIRST}?s=20")


def tweet_v1(post_id, **more):
    # A JavaScript collector rounds the numbers, and leaves the strings.
    ids = {"id": float(post_id), "id_str": post_id}
    return (
        ids | {"created_at": WHEN, "text": f"Tweet {post_id}", "user": {"id": 5, "screen_name": "ann"}} | more
    )


def tweet_v2(post_id, kind=None, **more):
    referred = {"referenced_tweets": [{"type": kind, "id": FIRST}]} if kind else {}
    return {"id": post_id, "text": f"Tweet {post_id}", "created_at": WHEN, "author_id": "5"} | referred | more


def test_twitter_v1(save):
    cut_short = entities(f"https://twitter.com/i/web/status/{FIRST}")
    first = tweet_v1(FIRST, **cut_short, extended_tweet={"full_text": "Whole"} | entities(ARTICLE))
    tweets = [
        first,
        tweet_v1(SECOND, in_reply_to_status_id=float(FIRST), in_reply_to_status_id_str=FIRST),
        tweet_v1(THIRD, quoted_status_id_str=FIRST, quoted_status=first, **QUOTING),
        tweet_v1(FOURTH, retweeted_status=first, **entities()),
    ]
    assert read_references(save("v1.jsonl", as_lines(tweets))) == THREAD_ON_X


def test_a_tweet_from_before_ids_were_strings_and_links_were_shortened():
    old = tweet_v1("7", in_reply_to_status_id=6, entities={"urls": [{"url": ARTICLE, "expanded_url": None}]})
    del old["id_str"]
    assert read_references([old | {"id": 7}]) == {"7": References(on_x(7), "6", links=(ARTICLE,))}


def test_twitter_v2_as_a_page_and_flattened():
    links = [
        {"expanded_url": "https://bit.example/x", "unwound_url": ARTICLE},
        {"expanded_url": f"https://twitter.com/ann/status/{FIRST}/photo/1"},
    ]
    first, user = tweet_v2(FIRST, entities={"urls": links}), {"id": "5", "username": "ann"}
    tweets = [first, tweet_v2(SECOND, "replied_to"), tweet_v2(THIRD, "quoted", **QUOTING)]
    page = {
        "data": [*tweets, tweet_v2(FOURTH, "retweeted")],
        "includes": {"users": [user], "tweets": [first]},
    }
    assert read_references([page]) == THREAD_ON_X
    tweets.append(tweet_v2(FOURTH, referenced_tweets=[first | {"type": "retweeted"}]))
    assert read_references([tweet | {"author": user} for tweet in tweets]) == THREAD_ON_X


def test_twitters_archive(save):
    tweets = [
        {"id_str": FIRST, "full_text": "First", **entities(ARTICLE)},
        {"id_str": SECOND, "full_text": "Second", "in_reply_to_status_id_str": FIRST, **entities()},
    ]
    path = save("tweets.js", "window.YTD.tweets.part0 = " + json.dumps([{"tweet": each} for each in tweets]))
    assert read_references(path) == {
        FIRST: References(on_x(FIRST, "i/web"), links=(ARTICLE,)),
        SECOND: References(on_x(SECOND, "i/web"), reply_to=FIRST),
    }


@pytest.mark.parametrize("present", [("1", "2", "3"), ("3", "2"), ("3",)])
def test_a_reply_to_an_edited_tweet_names_the_version_that_is_kept(present):
    versions = [tweet_v2(each, edit_history_tweet_ids=["1", "2", "3"]) for each in present]
    reply = tweet_v2("4", referenced_tweets=[{"type": "replied_to", "id": "1"}], **entities(ARTICLE))
    assert read_references([*versions, reply]) == {
        "3": References(on_x(3, "i/web")),
        "4": References(on_x(4, "i/web"), "3", links=(ARTICLE,)),
    }


def test_weibos_reposts_are_quotes_if_they_have_a_comment():
    def status(number, text, **more):
        ids = {"id": 4650178701691650 + number, "mid": str(4650178701691650 + number)}
        return ids | {"created_at": WHEN, "text": text, "user": {"id": 5, "screen_name": "安"}} | more

    first = status(0, "青岚县发生地震", url_struct=[{"short_url": "http://t.cn/x", "long_url": ARTICLE}])
    found = read_references(
        [first, status(1, "平安", retweeted_status=first), status(2, "转发微博", retweeted_status=first)]
    )
    parent, *_ = found
    urls = [f"https://m.weibo.cn/detail/{post_id}" for post_id in found]
    assert list(found.values()) == [
        References(urls[0], links=(ARTICLE,)),
        References(urls[1], quote_of=parent, links=(ARTICLE,)),
        References(urls[2], repost_of=parent, links=(ARTICLE,)),
    ]


def toot(number, content="<p>Toot</p>", **more):
    addresses = {
        "uri": f"https://one.example/users/ann/statuses/{number}",
        "url": f"https://one.example/@ann/{number}",
    }
    own = {
        "id": f"10{number}",
        "created_at": WHEN,
        "content": content,
        "account": {"acct": "ann"},
        "reblog": None,
    }
    return own | addresses | more


def test_mastodon():
    first = toot(
        1,
        '<p><a href="https://one.example/@bo" class="u-url mention">@<span>bo</span></a> '
        '<a class="mention hashtag" href="https://one.example/tags/x" rel="tag">#x</a> '
        '<a href="https://news.example/a?b=1&amp;c=2" rel="nofollow">news.example/a</a></p>',
    )
    quoting = f'<p class="quote-inline">RE: <a href="{first["url"]}">one.example</a></p>'
    statuses = [
        first,
        toot(2, in_reply_to_id="101", card={"url": OTHER}),
        toot(3, quoting, quote={"state": "accepted", "quoted_status": first}),
        toot(4, "", reblog=first, url=None),
        toot(5, quote={"state": "accepted", "quoted_status_id": "101"}),
        toot(6, quote={"state": "revoked", "quoted_status": None}, url=None, uri="tag:one.example,2017:6"),
    ]
    assert read_references(statuses) == {
        "101": References(first["url"], links=(ARTICLE,)),
        "102": References("https://one.example/@ann/2", reply_to="101", links=(OTHER,)),
        "103": References("https://one.example/@ann/3", quote_of="101"),
        "104": References(first["url"], repost_of="101", links=(ARTICLE,)),
        "105": References("https://one.example/@ann/5", quote_of="101"),
        "106": References(),
    }


def jetstream_event(key, record):
    commit = {"operation": "create", "collection": "app.bsky.feed.post", "rkey": key, "record": record}
    return {"did": "did:plc:ann", "time_us": 1710407100_000000, "commit": commit}


def bluesky_view(key, record):
    uri = f"at://did:plc:ann/app.bsky.feed.post/{key}"
    return {"uri": uri, "indexedAt": WHEN, "author": {"handle": "ann.example"}, "record": record}


@pytest.mark.parametrize("shape", [jetstream_event, bluesky_view])
def test_bluesky(shape):
    [parent] = read_references([shape("3k0", {"text": "First"})])
    root, card = {"uri": "at://did:plc:bo/app.bsky.feed.post/3j"}, {"external": {"uri": OTHER}}
    records = [
        {"facets": [{"features": [{"did": "did:plc:bo"}]}, {"features": [{"uri": ARTICLE}]}], "embed": card},
        {"reply": {"root": root, "parent": {"uri": parent}}},
        {"embed": {"record": {"uri": parent}}},
        {"embed": {"record": {"record": {"uri": parent}}, "media": card}},
        {"embed": {"record": {"uri": "at://did:plc:bo/app.bsky.graph.list/3j"}}},
    ]
    found = read_references([shape(f"3k{key}", each | {"text": "Post"}) for key, each in enumerate(records)])
    urls = [f"https://bsky.app/profile/did:plc:ann/post/3k{key}" for key in range(5)]
    assert list(found.values()) == [
        References(urls[0], links=(OTHER, ARTICLE)),
        References(urls[1], reply_to=parent),
        References(urls[2], quote_of=parent),
        References(urls[3], quote_of=parent, links=(OTHER,)),
        References(urls[4]),
    ]


@pytest.mark.parametrize(("story", "comment"), [("", ""), ("t3_", "t1_")])
def test_reddit(story, comment):
    page = "/r/ellery/comments/1k0/fire/"
    records = [
        {"id": f"{story}1k0", "title": "Fire", "permalink": page, "url": ARTICLE},
        {
            "id": f"{story}1k1",
            "title": "Own words",
            "permalink": page,
            "url": f"https://www.reddit.com{page}",
        },
        {"id": f"{story}1k2", "title": "Smoke", "url": OTHER},
        {"id": f"{comment}m0", "body": "Where?", "parent_id": "t3_1k0", "permalink": f"{page}m0/"},
        {"id": f"{comment}m1", "body": "The port", "parent_id": "t1_m0"},
    ]
    assert read_references([each | {"subreddit": "ellery"} for each in records]) == {
        f"{story}1k0": References(f"https://www.reddit.com{page}", links=(ARTICLE,)),
        f"{story}1k1": References(f"https://www.reddit.com{page}"),
        f"{story}1k2": References(links=(OTHER,)),
        f"{comment}m0": References(f"https://www.reddit.com{page}m0/", f"{story}1k0"),
        f"{comment}m1": References(reply_to=f"{comment}m0"),
    }


@pytest.mark.parametrize(
    "odd", [7, "text", [7, None], {"urls": 7, "parent": [], "record": "x"}, True], ids=repr
)
def test_a_malformed_field_costs_only_itself(odd):
    records = [
        tweet_v1(FIRST, entities=odd, url_struct=odd, in_reply_to_status_id_str="6"),
        tweet_v2(SECOND, "replied_to", entities=odd),
        toot(1, card=odd, quote=odd, in_reply_to_id="6"),
        jetstream_event("3k", {"text": "Post", "reply": odd, "embed": odd, "facets": odd}),
    ]
    assert [each[1:] for each in read_references(records).values()] == [
        (parent, "", "", ()) for parent in ("6", FIRST, "6", "")
    ]
