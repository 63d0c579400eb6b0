"""A bare reply belongs where its parent does, and posts that share a link belong together."""

import random
from dataclasses import replace
from datetime import timedelta

import pytest

from dispatches import ELECTION, QUAKE, told
from rosewire import Detector, Post, detect
from rosewire_clusterer.stored import CLUSTERER_SNAPSHOT
from streaming import TICK, news_from, reports_in
from synthetic import EVERYDAY, START, chatter, coined_words, in_time_order

REMARKS = ("oh no", "wow", "is this true?", "I can't believe it", "so sorry", "😢", "thanks for sharing")


def answers(parents, name, seconds=30, field="reply_to"):
    rng = random.Random(name)
    return [
        Post(
            f"{name}-{number}",
            f"{rng.choice(REMARKS)} {rng.choice(EVERYDAY)}",
            parent.time + timedelta(seconds=seconds),
            f"{name}{number}",
            **{field: parent.id},
        )
        for number, parent in enumerate(parents)
    ]


def conversation():
    """Gives the posts, and each reply with the post that began its thread."""
    talk = chatter(600, 300)
    roots = told(QUAKE, "Lima", "quake", start_minutes=100) + told(
        ELECTION, "Oslo", "vote", start_minutes=100
    )
    roots += talk[::20]
    soon, quotes = answers(roots, "soon"), answers(roots, "quote", 1500, "quote_of")
    deeper = answers(soon, "deeper", 3600)
    threads = [pair for replies in (soon, quotes, deeper) for pair in zip(replies, roots, strict=True)]
    return in_time_order(talk, roots[:80], soon, quotes, deeper), threads


@pytest.mark.parametrize("shards", [1, 4])
def test_a_bare_reply_joins_the_event_of_its_thread_or_stays_chatter_with_it(shards):
    posts, threads = conversation()
    detection = detect(posts, tick=TICK, shards=shards)
    homes = detection.assignments
    assert [homes[reply.id] for reply, _ in threads] == [homes[root.id] for _, root in threads]
    assert len({homes[reply.id] for reply, _ in threads}) == 3
    assert sum(homes[reply.id] is not None for reply, _ in threads) >= 3 * 75
    for event in detection:
        assert event.size == list(homes.values()).count(event.id)
        assert not any(post.reply_to or post.quote_of for post in event.posts)


def test_a_reply_to_a_post_that_the_stream_never_had_goes_by_its_words():
    posts = [
        replace(post, text=f"omg {post.text}!! so scary", reply_to="unseen")
        for post in told(QUAKE, "Lima", "q")
    ]
    assert sum(event.size for event in detect(posts, tick=TICK)) >= 35


def test_a_reply_that_reports_another_happening_goes_by_its_words():
    quake = told(QUAKE, "Lima", "quake")
    vote = [replace(post, reply_to=quake[0].id) for post in told(ELECTION, "Oslo", "vote", start_minutes=60)]
    homes = detect(in_time_order(quake, vote), tick=TICK).assignments
    assert homes[vote[-1].id] not in (None, homes[quake[0].id])


def test_a_muted_author_s_reply_is_chatter():
    quake = told(QUAKE, "Lima", "quake")
    replies = answers(quake[-2:], "reply")
    homes = detect(in_time_order(quake, replies), tick=TICK, muted_authors=["reply0"]).assignments
    assert [homes[reply.id] for reply in replies] == [None, homes[quake[-1].id]]


def test_replies_find_their_parents_after_any_restart(tmp_path):
    (posts, _), path = conversation(), tmp_path / "state"
    detector, news = Detector(tick=TICK), []
    for start in range(0, len(posts), 90):
        news += detector.add(posts[start : start + 90])
        detector.save(path)
        detector = Detector.load(path)
    assert max(report.size for report in reports_in(news)) > 120
    assert news + detector.flush() == news_from(posts)


def remembered_by(detector):
    return repr(CLUSTERER_SNAPSHOT.unpack(detector._pipeline.state()["stages"]["clusterer"]))


def test_a_waiting_reply_that_is_deleted_leaves_the_snapshot():
    talk = chatter(200, 100)
    reply = replace(
        answers(talk[:1], "reply")[0], text="my own secret, so sorry", url="https://example.org/me"
    )
    detector = Detector(tick=TICK)
    detector.add(in_time_order(talk, [reply]))
    assert all(part in remembered_by(detector) for part in (reply.text, reply.url))
    detector.add([{"delete": reply.id}])
    assert not any(part in remembered_by(detector) for part in (reply.text, reply.url))


@pytest.mark.parametrize(
    ("link", "joins"),
    [("http://www.example.org/lima-quake?utm_source=app", True), ("https://example.org/", False)],
)
def test_a_post_with_no_word_in_common_joins_the_event_that_has_its_link(link, joins):
    links = ("https://example.org/lima-quake", "https://example.org/")
    quake = [replace(post, links=links) for post in told(QUAKE, "Lima", "quake")]
    text = " ".join(coined_words(random.Random(0), 4))
    later = Post("later", text, quake[-1].time + timedelta(minutes=40), "reader", links=(link,))
    homes = detect([*quake, later], tick=TICK).assignments
    assert homes["later"] == (homes[quake[-1].id] if joins else None)


def test_pages_that_differ_only_after_a_tracking_parameter_are_two_links():
    quake = [
        replace(post, links=("https://example.org/watch?utm_source=x&v=a",))
        for post in told(QUAKE, "Lima", "q")
    ]
    later = [
        Post(
            page,
            " ".join(coined_words(random.Random(page), 4)),
            quake[-1].time + timedelta(minutes=40),
            links=(link,),
        )
        for page, link in (
            ("same", "https://example.org/watch?v=a"),
            ("other", "https://example.org/watch?utm_source=x&v=b"),
        )
    ]
    homes = detect(quake + later, tick=TICK).assignments
    assert (homes["same"], homes["other"]) == (homes[quake[-1].id], None)


def test_talk_of_a_happening_under_small_talk_goes_by_its_words():
    root = Post("root", "good morning everyone, have a lovely day!", START, "host")
    thread = [
        replace(post, text=f"omg {post.text}!! so scary", reply_to="root")
        for post in told(QUAKE, "Lima", "q")
    ]
    assert sum(event.size for event in detect([root, *thread], tick=TICK)) >= 35


def test_a_misdated_reply_does_not_open_its_event():
    quake = told(QUAKE, "Lima", "quake")
    [event] = detect(in_time_order(quake, answers(quake[:1], "early", seconds=-60)), tick=TICK)
    assert (event.size, event.first_post.id, event.first_time) == (41, quake[0].id, quake[0].time)


def test_a_reply_to_chatter_is_let_go_after_a_day():
    talk, detector = chatter(200, 100), Detector(tick=TICK)
    reply = replace(answers(talk[:1], "reply")[0], text="my own secret, so sorry")
    detector.add(in_time_order(talk, [reply]))
    assert reply.text in remembered_by(detector)
    detector.add([replace(post, id=f"later {post.id}", time=post.time + timedelta(days=2)) for post in talk])
    assert reply.text not in remembered_by(detector)
