"""After a delete notice, nothing that a Detector gives or stores has the post's text or author."""

import random
from dataclasses import replace

import pytest

from rosewire import Detector, Post, detect
from rosewire.engine.pipeline import Pipeline
from rosewire.readers import to_feed
from rosewire_clusterer import register
from rosewire_shared.messages.posts import Posts
from rosewire_shared.settings.detection import DetectionSettings
from rosewire_shared.v1.event_pb2 import Event, EventPosts
from streaming import TICK, in_full, news_from, reports_in
from synthetic import chatter, event, event_words, in_time_order, spread

WORDS = event_words("quake")
SURNAME, AUTHOR = "Zvolenskaya", "eyewitness77"
SECRET = f"{' '.join(WORDS[:4])} {SURNAME} trapped"


def story(stream="", posts=60):
    """Chatter, and an event whose first and most typical post is to be deleted."""
    quake = event("quake", posts, 400, 60, stream=stream)
    secret = Post(
        "secret",
        SECRET,
        quake[0].time,
        AUTHOR,
        stream,
        url=f"https://example.org/{AUTHOR}/1",
        links=(f"https://example.org/{SURNAME}",),
    )
    return in_time_order(chatter(1500, 600, stream=stream), [secret], quake[1:])


def stored(detector, tmp_path):
    detector.save(tmp_path / "state")
    return (tmp_path / "state").read_bytes().decode(errors="ignore")


def leaks(*things):
    return [secret for secret in (SURNAME, AUTHOR) for thing in things if secret in in_full(thing)]


def place_of(posts, post_id):
    return next(place for place, post in enumerate(posts) if post.id == post_id)


PAPER = {"tick": "5h", "profile": "paper", "paper": {"topics": 5}}


@pytest.mark.parametrize("settings", [{"tick": TICK}, {"tick": TICK, "shards": 3}, PAPER], ids=str)
@pytest.mark.parametrize("after", [None, "secret", "quake-4", "quake-40"])
@pytest.mark.parametrize(
    ("stream", "notice"), [("", {"delete": "secret"}), ("wire", {"delete_author": AUTHOR, "stream": "wire"})]
)
def test_a_notice_is_honoured_whenever_it_comes(stream, notice, after, settings, tmp_path):
    posts, detector = story(stream), Detector(**settings)
    cut = place_of(posts, after) + 1 if after else 0
    detector.add(posts[:cut])
    assert bool(leaks(stored(detector, tmp_path))) == bool(after)
    news = detector.add(notice)
    assert not leaks(news, stored(detector, tmp_path))
    detector = Detector.load(tmp_path / "state")
    news = detector.add(posts[cut:]) + detector.flush()
    assert reports_in(news)
    assert not leaks(news, stored(detector, tmp_path))


def test_a_restored_pipeline_answers_later_notices_as_an_unbroken_one():
    posts, settings = story(), DetectionSettings(tick="1m")
    cut = place_of(posts, "quake-4")
    unbroken, restored = Pipeline(settings), Pipeline(settings)
    list(unbroken.feed(to_feed(posts[:cut])))
    list(unbroken.feed(to_feed([{"delete": "secret"}])))
    restored.restore(unbroken.state())
    for rest in (posts[cut:], [{"delete_author": AUTHOR}]):
        assert list(restored.feed(to_feed(rest))) == list(unbroken.feed(to_feed(rest)))


def test_the_event_comes_again_at_once_without_the_post_which_still_counts():
    detector = Detector(tick=TICK)
    before = reports_in(detector.add(story()) + detector.flush())[-1]
    assert before.first_post.id == "secret"
    gone = [{"delete": "secret"}, {"delete": before.posts[0].id}]
    (after,) = detector.add(gone)
    assert (after.id, after.size, after.first_time) == (before.id, before.size, before.first_time)
    assert (after.first_post, len(after.posts)) == (None, len(before.posts))
    assert before.title != after.title == after.posts[0].text
    assert detector.add(gone) == []


def test_a_notice_for_another_stream_changes_nothing():
    detector = Detector(tick=TICK)
    news = detector.add([{"delete": "secret", "stream": "wire"}, *story()]) + detector.flush()
    assert news == news_from(story())


REPOSTS = [f"RT @someone: {SECRET}", f"so sad //@某人: {SECRET}", f"look at this\n{SECRET}"]


@pytest.mark.parametrize("is_notice_first", [True, False])
def test_its_reposts_go_with_it(is_notice_first, tmp_path):
    posts = in_time_order(story(), spread(random.Random(0), REPOSTS * 3, "repost", 410, 40))
    detector, notice = Detector(tick=TICK), [{"delete": "secret"}]
    if not is_notice_first:
        assert SURNAME in str(reports_in(detector.add(posts) + detector.flush())[-1].words)
    news = detector.add(notice + posts * is_notice_first) + detector.flush()
    assert reports_in(news)
    assert not leaks(news, stored(detector, tmp_path))


@pytest.mark.parametrize("line", ["Stay safe everyone", "#earthquake #breaking #news"])
def test_a_common_last_line_is_not_taken_for_a_repost(line):
    posts = [replace(post, text=f"{post.text}\n{line}") for post in story()]
    detector = Detector(tick=TICK)
    detector.add([{"delete": "wish"}, Post("wish", line, posts[0].time)])
    assert SURNAME in in_full(reports_in(detector.add(posts) + detector.flush()))


def test_a_platforms_notice_holds_for_a_stream_that_has_yet_to_show(tmp_path):
    detector = Detector(tick=TICK)
    detector.add({"delete": {"status": {"id_str": "secret"}}})
    detector.save(tmp_path / "state")
    detector = Detector.load(tmp_path / "state")
    news = detector.add(story("wire")) + detector.flush()
    assert reports_in(news)
    assert not leaks(news, stored(detector, tmp_path))


def test_deleting_a_repost_leaves_the_original():
    posts = in_time_order(story(), spread(random.Random(0), REPOSTS[:1], "repost", 410, 40))
    (found,) = detect([*posts, {"delete": "repost-0"}], tick=TICK)
    assert found.first_post.text == SECRET


@pytest.mark.parametrize("most_marks", [register._MOST_MARKS, 10])
def test_a_post_that_only_the_detector_still_holds_is_found(most_marks, tmp_path, monkeypatch):
    monkeypatch.setattr(register, "_MOST_MARKS", most_marks)
    posts = story(posts=400)
    place = place_of(posts, "quake-150")
    posts[place] = replace(posts[place], text=f"{posts[place].text} yesterday afternoon Kowalczyk", author="")
    detector = Detector(tick=TICK)
    detector.add(posts)
    detector.add({"delete": "quake-150"})
    assert "Kowalczyk" not in stored(detector, tmp_path)


def test_no_thread_is_labelled_with_a_word_of_one_post():
    alone = spread(random.Random(0), [f"{WORDS[0]} {WORDS[1]} Kowalczyk Brzeszczot"], "alone", 430, 1)
    feed = to_feed(in_time_order(story(), alone))
    results = list(Pipeline(DetectionSettings(tick=TICK)).feed(feed, flush=True))
    assert any("alone-0" in each.posts.ids for each in results if isinstance(each, EventPosts))
    labels = {
        word for each in results if isinstance(each, Event) for node in each.tree for word in node.words
    }
    assert labels
    assert labels.isdisjoint(["Kowalczyk", "Brzeszczot"])


def test_a_withdrawn_post_is_delivered_without_its_terms():
    feed = to_feed([{"delete": "secret"}, *story()])
    results = Pipeline(DetectionSettings(tick=TICK)).feed(feed, flush=True)
    posts = Posts.from_message(next(each.posts for each in results if isinstance(each, EventPosts)))
    assert (posts.ids[0], posts.texts[0], posts.authors[0]) == ("secret", "", "")
    assert posts.rows[0][["tokens", "author", "opening"]].tolist() == (0, 0, 0)
    assert len(posts.tokens) == posts.rows["tokens"].sum() > 0


def test_posts_that_are_all_withdrawn_are_not_announced():
    notices = [{"delete": post.id} for post in story() if not post.id.startswith("chatter")]
    assert len(detect(story(), tick=TICK)) == 1
    assert len(detect(story() + notices, tick=TICK)) == 0
