"""A post's url, parents and links pass through every stage, and go when it is withdrawn."""

import json
from itertools import product

import pytest

from rosewire.engine.batches import Batcher
from rosewire.engine.pipeline import Pipeline
from rosewire.readers.objects import to_feed
from rosewire_clusterer import singles
from rosewire_shared.messages.notices import Notices, mark_of
from rosewire_shared.messages.posts import Posts, append_posts
from rosewire_shared.messages.quotations import quoted_posts, scrub
from rosewire_shared.messages.references import References, read_references, unpack
from rosewire_shared.messages.rows import FOREIGN
from rosewire_shared.settings.detection import DetectionSettings
from rosewire_shared.text.characters import hash_texts
from rosewire_shared.v1 import post_pb2
from rosewire_shared.v1.event_pb2 import Development, Event, EventPosts
from rosewire_shared.v1.feeds_pb2 import Deletion
from rosewire_tokenizer.stage import TokenizerStage
from streaming import SAMPLE

LINKS = ("https://a.example/1", "https://b.example/2")
GIVEN = {
    "plain": References(),
    "located": References(url="https://example.org/ann/1"),
    "reply": References(reply_to="plain", quote_of="located"),
    "quote": References(quote_of="located"),
    "whole": References("https://example.org/bo/2", "", "", "reply", LINKS),
}


def tokenized(ids=GIVEN, shards=1):
    feed = to_feed([{"id": each, "text": f"Some {each} words", **GIVEN[each]._asdict()} for each in ids])
    outputs = TokenizerStage(DetectionSettings(shards=shards)).process(Batcher().batch(feed))
    return [output.message.streams["default"] for output in outputs]


def of_post(post):
    return References(post.url, post.reply_to, post.quote_of, post.repost_of, tuple(post.links))


def by_id(message):
    return dict(zip(message.ids, map(unpack, read_references(message)), strict=True))


def noticed(post_id):
    (notices := Notices()).add([mark_of(Deletion(id=post_id))])
    return notices


def test_posts_give_their_parents_and_links():
    [posts], [plain] = tokenized(), tokenized(["plain"])
    assert posts.parents().tolist() == [0, 0, *hash_texts(["plain", "located"]).tolist(), 0]
    assert posts.linked() == [(), (), ("plain", "located"), ("located",), ("reply", *LINKS)]
    assert (posts.has_links, plain.has_links, posts.cut(0, 1).has_links) == (True, False, False)
    assert (plain.parents().tolist(), plain.linked()) == ([0], [()])


def test_they_stay_with_their_posts_in_every_form():
    posts = Posts.joined([*tokenized(["plain"]), *tokenized(list(GIVEN)[1:])])
    posts = Posts.restored(Posts.from_message(posts.take(posts.time_order()).to_message()).state())
    assert {posts.ids[index]: of_post(posts.post(index, "")) for index in range(len(posts))} == GIVEN
    each = singles.restored_singles(singles.singles_state(singles.singles_of(posts.to_message(), "")), "")
    assert {post.id: post.parent for post in each if post.parent} == {"reply": "plain", "quote": "located"}
    for post in each:
        singles.quote(post, "", quoted := post_pb2.Post())
        assert of_post(quoted) == GIVEN[post.id]


@pytest.mark.parametrize(("first", "second"), [pair for pair in product(GIVEN, GIVEN) if len(set(pair)) == 2])
def test_joined_messages_keep_their_columns_in_line(first, second):
    whole = post_pb2.Posts()
    for post_id in (first, second):
        append_posts(whole, tokenized([post_id])[0].to_message())
    assert whole == Posts.joined([*tokenized([first]), *tokenized([second])]).to_message()
    assert by_id(whole) == {first: GIVEN[first], second: GIVEN[second]}


def test_a_shard_has_only_the_ids_of_another_shards_posts():
    for posts in tokenized(shards=4):
        is_foreign = posts.rows["flags"] & FOREIGN
        expected = [
            References() if foreign else own for foreign, own in zip(is_foreign, GIVEN.values(), strict=True)
        ]
        assert by_id(posts.to_message()) == dict(zip(GIVEN, expected, strict=True))


def test_a_withdrawn_post_loses_them():
    [posts], left = tokenized(), GIVEN | {"whole": References()}
    public = EventPosts(posts=posts.to_message())
    development = Development(post=posts.post(4, ""))
    each = singles.singles_of(posts.to_message(), "")

    posts.withdraw("", noticed("whole"))
    assert by_id(posts.to_message()) == left
    assert scrub(public, noticed("whole"))
    assert (by_id(public.posts), public.posts.links) == (left, [])
    assert scrub(development, noticed("whole"))
    assert of_post(development.post) == References()
    singles.withdraw(each[4:], "", Notices())
    assert each == singles.restored_singles(singles.singles_state(each), "")
    assert b"example.org/bo" not in repr(each).encode()


@pytest.mark.parametrize("shards", [1, 2])
def test_results_have_those_of_their_posts(shards):
    posts = list(map(json.loads, SAMPLE.read_text("utf-8").splitlines()))[:600]
    given = {
        post["id"]: References(
            f"https://example.org/{post['id']}/", links=(f"https://{number}.example",) * (number % 2)
        )
        for number, post in enumerate(posts)
    }
    feed = to_feed([post | given[post["id"]]._asdict() for post in posts])
    messages = list(Pipeline(DetectionSettings(tick="10m", shards=shards)).feed(feed, flush=True))
    assert {Event, EventPosts, Development} <= set(map(type, messages))
    for message in messages:
        if isinstance(message, EventPosts):
            assert by_id(message.posts).items() <= given.items()
        elif isinstance(message, Event | Development):
            assert all(of_post(post) == given[post.id] for post in quoted_posts(message))
