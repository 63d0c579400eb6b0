import pytest

from gateway_messages import LiveGateway, development, event, event_posts, post
from rosewire_gateway.store.bulk import BulkWriter
from rosewire_shared.settings.detection import DetectionSettings
from rosewire_shared.v1.feeds_pb2 import Deletion

REFERENCES = {
    "url": "https://example.org/telltale/1",
    "reply_to": "telltale-parent",
    "quote_of": "telltale-quoted",
    "repost_of": "telltale-original",
    "links": ["https://example.org/telltale/a", "https://example.org/telltale/b"],
}
LINKED = post("linked", "flood at the home of Telltale Smith", 1, **REFERENCES)
POSTS = [
    post("bare", "flood in Venice, says Ann Lee"),
    LINKED,
    post("reply", "flood again", 2, reply_to="bare"),
]
MESSAGES = [
    event("a", POSTS[:1], posts=POSTS, size=3, names=["Telltale Smith", "Ann Lee"]),
    event_posts("a", POSTS),
    development("a", LINKED),
]


def test_posts_come_back_with_their_references_until_they_expire(gateway):
    gateway.apply(*MESSAGES)
    assert list(gateway.client.posts("a")) == POSTS
    assert [result.post for result in gateway.client.search_posts("flood")] == POSTS[::-1]
    assert next(gateway.client.search("smith")).post == LINKED
    gateway.now_s += 31 * 86_400
    gateway.apply()
    gateway.add("b", later := [post(str(number), "fire", number) for number in range(3)])
    assert list(gateway.client.posts("b")) == later


@pytest.mark.parametrize("place", range(len(MESSAGES) + 1))
def test_a_deleted_post_takes_its_references_and_the_names_that_only_it_had(gateway, place):
    for message in [*MESSAGES[:place], Deletion(id="linked"), *MESSAGES[place:]]:
        gateway.apply(message)
    assert list(gateway.client.posts("a")) == POSTS[::2]
    assert gateway.client.event("a").names == ["Ann Lee"]
    gateway.close()
    assert b"telltale" not in b"".join(path.read_bytes() for path in gateway.path.parent.iterdir()).lower()


def test_a_finished_runs_file_has_no_references_of_a_deleted_post(tmp_path):
    for notices in ([], [Deletion(id="linked")]):
        with BulkWriter(tmp_path / "rosewire.db", DetectionSettings()) as database:
            for message in [*MESSAGES, *notices]:
                database.add(message)
        assert (b"telltale" in (tmp_path / "rosewire.db").read_bytes().lower()) == (not notices)


def test_publish_hands_the_references_to_the_feed(tmp_path):
    fed = []
    with LiveGateway(tmp_path, publish=fed.extend) as gateway:
        gateway.client.publish(POSTS)
    assert fed == POSTS
