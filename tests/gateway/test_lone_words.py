"""Words that an event shows, once the only posts that had them are gone."""

import itertools

import pytest

from gateway_messages import event, event_posts, post
from rosewire_gateway.store.bulk import BulkWriter
from rosewire_gateway.store.documents import spell_terms
from rosewire_gateway.store.words import QUIET_S
from rosewire_shared.settings.detection import DetectionSettings
from rosewire_shared.v1.event_pb2 import TreeNode
from rosewire_shared.v1.feeds_pb2 import Deletion

LONE = post("lone", "Zabriskie 饕 Li floods")
OTHERS = [
    post(str(number), text, number)
    for number, text in enumerate(["flood", "flood", "flood", "Gondolas like 서울에서", "@Mayor 2011"], 1)
]
TREE = [
    TreeNode(parent=-1, size=6, words=["flood", "gondolas", "서울", "@mayor", "2011"]),
    TreeNode(parent=0, size=1, words=["Zabriskie", "Li", "饕", "20"]),
]
NOTICE, POSTS = Deletion(id="lone"), event_posts("a", [LONE, *OTHERS])


def version(number, event_id="a", **fields):
    made = event(
        event_id, [LONE], number, **{"size": 6, "tree": TREE, "posts": [], "first_post": None} | fields
    )
    del made.keywords[:]
    made.keywords.extend(made.words)
    made.title = " ".join(keyword.word for keyword in made.keywords)
    return made


def labels(gateway):
    return [node.words for node in gateway.client.event("a").tree]


def traces(path):
    data = b"".join(each.read_bytes() for each in path.parent.iterdir())
    term = spell_terms([version(1).words[0].term])[2:]
    return [sign for sign in ("Zabriskie", "饕", term) if sign.encode() in data]


@pytest.mark.parametrize("story", list(itertools.permutations([NOTICE, POSTS, version(1), version(2)])))
def test_they_go_and_the_others_stay_in_any_order(gateway, story):
    for message in story:
        gateway.apply(message)
    watch = gateway.client.watch(from_start=True)
    next(watch)
    for shown in (gateway.client.event("a"), *(change.event for change in next(watch).changes)):
        # Other posts have this word's term.
        assert (shown.title, [(each.word, each.weight) for each in shown.keywords]) == (
            "floods",
            [("floods", 1)],
        )
    assert [each.word for each in gateway.client.event("a").words] == ["floods"]
    assert labels(gateway) == [TREE[0].words, []]
    assert list(gateway.client.search("Zabriskie")) == list(gateway.client.search("饕")) == []
    gateway.close()
    assert traces(gateway.path) == []


def test_they_go_from_a_finished_file(tmp_path):
    with BulkWriter(tmp_path / "rosewire.db", DetectionSettings()) as database:
        for message in (version(1, size=99), POSTS, NOTICE):
            database.add(message)
    assert b"gondolas" in (tmp_path / "rosewire.db").read_bytes()
    assert traces(tmp_path / "rosewire.db") == []


def test_a_word_goes_with_the_last_post_that_has_it(gateway):
    gateway.apply(version(1), POSTS, NOTICE)
    gateway.apply(Deletion(id="4"))
    assert labels(gateway)[0] == ["flood", "@mayor", "2011"]


def test_they_go_from_the_event_that_theirs_merged_into(gateway):
    gateway.apply(event("b", [LONE]), event_posts("b", [LONE]), NOTICE, event_posts("a", OTHERS))
    gateway.apply(version(2, "b", merged_into="a"))
    gateway.apply(version(2))
    assert labels(gateway) == [TREE[0].words, []]


def test_words_wait_for_posts_that_are_on_their_way_but_not_for_ever(gateway):
    gateway.apply(version(1, size=7), NOTICE, event_posts("a", [LONE]))
    gateway.now_s += QUIET_S - 1
    gateway.apply(event_posts("a", OTHERS, 2))
    gateway.now_s += QUIET_S
    gateway.apply()
    assert labels(gateway) == [TREE[0].words, []]


def test_an_event_that_lost_no_post_keeps_its_words(gateway):
    gateway.apply(version(1, size=5), event_posts("a", OTHERS), NOTICE)
    assert labels(gateway) == [node.words for node in TREE]


def test_a_dropped_word_is_shown_again_once_a_new_post_has_it(gateway):
    gateway.apply(version(1), POSTS, NOTICE)
    gateway.apply(version(2, size=7), event_posts("a", [post("new", "Mayor Li speaks", 9)], 2))
    assert labels(gateway) == [TREE[0].words, ["Li"]]
