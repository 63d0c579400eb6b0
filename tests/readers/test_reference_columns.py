"""A post's url, parents and links, from tables, frames, objects and Kafka's records."""

import json
from types import SimpleNamespace

import numpy as np
import pandas
import polars
import pytest

from read_back import as_lines, as_table, read_references, references_by_id
from rosewire import Post
from rosewire.readers import ordering
from rosewire.readers.limits import CHUNK_POSTS
from rosewire_shared.messages.references import References
from rosewire_shared.records.references import MAX_LINKS, MAX_URL_CHARACTERS
from rosewire_shared.runtime.kafka.records import encode
from rosewire_shared.v1 import feeds_pb2, post_pb2
from rosewire_tokenizer.feeds.decoding import Decoded

LINKS = ("https://a.example/1,2?q=it", "http://b.example/é")
WHOLE = References("https://example.org/p/2", "p1", "p8", "p9", LINKS)
EXPECTED = {"p1": References(), "p2": WHOLE}
RECORDS = [{"id": post_id, "text": "Words", **each._asdict()} for post_id, each in EXPECTED.items()]
# No float holds any of these.
LONG_IDS = [str(1768201234567890123 + 4096 * number) for number in range(3)]


def of_one(**fields):
    [found] = read_references([{"id": "5", "text": "Words"} | fields]).values()
    return found


def from_kafka(values):
    decoded = Decoded(SimpleNamespace(refusal=lambda _: None, is_replaying=lambda *_: False))
    encoded = [(json.dumps(each).encode(), []) if isinstance(each, dict) else encode(each) for each in values]
    decoded.read(
        [
            SimpleNamespace(
                topic="feeds", partition=0, offset=offset, timestamp=10**12, value=value, headers=headers
            )
            for offset, (value, headers) in enumerate(encoded)
        ]
    )
    assert decoded.dead_letters == []
    return references_by_id([decoded.feed])


@pytest.mark.parametrize(
    "names",
    [
        "url,reply_to,quote_of,repost_of,links",
        "Permalink,In Reply To Status ID,quoted_status_id,retweeted_status_id,URLs",
        "url,to_tweetid,quoted_id,retweeted_id,links",
        "URL,parent_id,quote_id,retweet_id,outlinks",
        "link,referenced_tweets.replied_to.id,referenced_tweets.quoted.id,referenced_tweets.retweeted.id,entities.urls",
    ],
)
def test_usual_column_names(save, names):
    table = [
        ["id", "text", *names.split(",")],
        ["p1", "Words", *[""] * 5],
        ["p2", "Words", *WHOLE[:4], "|".join(LINKS)],
    ]
    assert read_references(save("posts.csv", as_table(table))) == EXPECTED


def test_objects_lines_and_frames(save, tmp_path):
    polars.DataFrame(RECORDS).write_parquet(parquet := tmp_path / "posts.parquet")
    frame = pandas.DataFrame(RECORDS)
    for source in (
        RECORDS,
        iter(RECORDS),
        [{"id": "p1", "text": "Words"}, RECORDS[1]],
        [Post(**record) for record in RECORDS],
        [Post(**record, identity=record["id"]) for record in RECORDS],
        save("posts.jsonl", as_lines(RECORDS)),
        save("posts.csv", frame.to_csv()),
        parquet,
        frame,
        frame.assign(links=frame["links"].map(np.array)),
        pandas.concat([frame, frame[["url"]]], axis="columns"),
    ):
        assert read_references(source) == EXPECTED


def test_they_stay_with_their_posts_when_sorted_by_way_of_disk(monkeypatch):
    monkeypatch.setattr(ordering, "RUN_BYTES", 1)
    posts = [record | {"time": 1700000000 - number} for number, record in enumerate(RECORDS)]
    assert list(read_references(posts).items()) == list(EXPECTED.items())[::-1]


def test_kafkas_json_and_protobuf():
    messages = [post_pb2.Post(**record) for record in RECORDS]
    assert from_kafka(RECORDS) == from_kafka(messages) == EXPECTED
    assert from_kafka([feeds_pb2.PostBatch(posts=messages)]) == EXPECTED


@pytest.mark.parametrize(
    "records",
    [
        [{"id": "a", "url": LINKS[0]}, {"id": "b", "url": LINKS[0], "subreddit": "ellery"}],
        [{"id": LONG_IDS[0]}, {"id": LONG_IDS[1], "in_reply_to_status_id": "7"}],
        [{"id": LONG_IDS[0]}, {"id": "b", "reply_to": float(LONG_IDS[0])}],
        [{"parent_id": "7"}, {"id": "b", "parent_id": "7"}],
    ],
)
def test_no_record_in_kafka_sways_how_another_is_read(records):
    records = [record | {"text": "Words"} for record in records]
    assert from_kafka(records) == from_kafka(records[:1]) | from_kafka(records[1:])


@pytest.mark.parametrize(
    "nothing",
    [
        None,
        "",
        " ",
        0,
        0.0,
        "0.0",
        -1,
        "-1.0",
        "None",
        "NULL",
        "nan",
        np.nan,
        np.inf,
        pandas.NA,
        False,
        "4.81E+15",
        "[]",
        "5",
        "x" * 513,
        "7\n8",
    ],
    ids=lambda value: repr(value)[:12],
)
def test_values_that_name_no_other_post(nothing):
    assert (
        of_one(reply_to=nothing, quote_of=nothing, repost_of=nothing, url=nothing, links=nothing)
        == References()
    )


@pytest.mark.parametrize(
    "parent",
    [7, 7.0, "7.0", " 7 ", np.int64(7), {"id": 7, "name": "ann"}, "https://twitter.com/ann/status/7"],
    ids=repr,
)
def test_spellings_of_a_parent(parent):
    assert of_one(reply_to=parent).reply_to == "7"


def test_a_parent_id_is_not_taken_for_a_rows_number():
    assert read_references([{"comment_id": 8, "parent_id": 2, "text": "Words"}]) == {"1": References()}


@pytest.mark.parametrize("id_type", ["int64", "float64"])
def test_long_ids_that_pandas_made_floats_find_their_posts(save, id_type):
    parents = [None, *map(float, LONG_IDS[:2])]
    frame = pandas.DataFrame(
        {"id": np.array(list(map(int, LONG_IDS)), id_type), "text": list("abc"), "reply_to": parents}
    )
    for source in (frame, save("posts.csv", frame.to_csv())):
        found = read_references(source)
        assert [each.reply_to for each in found.values()] == ["", *list(found)[:2]]


def test_a_rounded_id_finds_a_post_of_an_earlier_batch():
    ids = [int(LONG_IDS[0]) + 4096 * number for number in range(CHUNK_POSTS + 1)]
    found = read_references([{"id": each, "text": "Words", "reply_to": float(ids[0])} for each in ids])
    assert (found[LONG_IDS[0]].reply_to, found[str(ids[-1])].reply_to) == ("", LONG_IDS[0])


@pytest.mark.parametrize(
    "written",
    [
        *(separator.join(LINKS) for separator in (" ", ",", ", ", "|", " ; ", "\n")),
        json.dumps(LINKS).replace("/", "\\/"),
        json.dumps([{"url": "https://t.co/x", "expanded_url": link} for link in LINKS]),
        repr({"hashtags": [], "urls": [{"url": "https://t.co/x", "expanded_url": link} for link in LINKS]}),
        repr(list(LINKS)),
        str(np.array(LINKS)),
        f"[{', '.join(LINKS)}]",
        [LINKS[0], None, "javascript:alert(1)", *LINKS],
    ],
)
def test_spellings_of_links(written):
    assert of_one(links=written).links == LINKS


@pytest.mark.parametrize(
    "read", [read_references, from_kafka, lambda posts: from_kafka([post_pb2.Post(**posts[0])])]
)
def test_a_value_past_a_limit_is_dropped_and_its_post_is_kept(read):
    longest = "https://a.example/".ljust(MAX_URL_CHARACTERS, "x")
    many = [f"https://a.example/{number}" for number in range(MAX_LINKS)]
    bad = [
        f"{longest}x",
        "ftp://a.example",
        "https://",
        "https://a.example/two words",
        "https://a.example/\x1b[2J",
    ]
    ids = {"reply_to": "x" * 513, "quote_of": "7\n8", "repost_of": "x" * 512}
    for url in bad:
        found = read([{"id": "5", "text": "Words", "url": url, "links": [*bad, longest, *many], **ids}])
        assert found == {"5": References(repost_of="x" * 512, links=(longest, *many[:-1]))}


@pytest.mark.parametrize(
    ("fields", "url"),
    [
        ({"tweet_id": LONG_IDS[0]}, f"https://x.com/i/web/status/{LONG_IDS[0]}"),
        ({"id": "4650178701691656", "bid": "Kl3no764M"}, "https://m.weibo.cn/detail/4650178701691656"),
        ({"uri": "at://did:plc:ann/app.bsky.feed.post/3k"}, "https://bsky.app/profile/did:plc:ann/post/3k"),
        ({"tweet_id": LONG_IDS[0], "url": LINKS[0]}, LINKS[0]),
        ({"tweet_id": "17"}, ""),
        ({"id": "4.81E+15", "bid": "Kl3no764M"}, ""),
        ({"id": LONG_IDS[0]}, ""),
    ],
)
def test_a_url_follows_from_the_id_where_the_columns_show_the_platform(fields, url):
    records = [fields | {"text": "Words"}]
    for source in (records, polars.DataFrame(records)):
        assert [each.url for each in read_references(source).values()] == [url]


def test_weibos_tables_tell_quotes_from_reposts(save):
    table = [["id", "微博正文", "retweet_id"], ["1", "地震", ""], ["2", "平安", "1"], ["3", "转发微博", "1"]]
    found = read_references(save("weibo.csv", as_table(table)))
    assert found == {"1": References(), "2": References(quote_of="1"), "3": References(repost_of="1")}
