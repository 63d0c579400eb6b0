import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from detector_posts import (
    START_MS,
    announced,
    chatter,
    message,
    messages,
    new_stage,
    posts_of,
    saying,
    unfolding,
)
from rosewire_detector import stage as stage_module
from rosewire_detector.model import StoryModel
from rosewire_detector.stored import DETECTOR_SNAPSHOT
from rosewire_detector.tuning import WINDOW
from rosewire_shared.durations import DAY_MS, HOUR_MS
from rosewire_shared.messages.categories import category_of
from rosewire_shared.messages.rows import FOLLOWER, HASHTAG, UNTIMED
from rosewire_shared.runtime.stage import Channel
from rosewire_shared.text.lexicon import UNLISTED_ZIPF
from rosewire_shared.v1.event_pb2 import EventPosts, Figure

START = "ferry aground oban"
OPENING = [*saying(START, 3), *chatter(40)]
STORY = "captain arrested drunk"
# Long enough to fill the window and to outgrow the vocabulary.
LONG = posts_of(
    [
        f"{text} u{n} v{n} x{n} y{n}" if text.startswith("ferry") else text
        for n, text in enumerate(unfolding(150))
    ]
)


def told(texts, **options):
    return announced(new_stage(), message(posts_of(texts, **options)))


def test_the_start_of_an_event_is_a_development():
    given = message(posts_of(OPENING, authors=["ann"] + [""] * 42))
    given.tick_end.FromMilliseconds(START_MS + HOUR_MS)
    ((channel, key, start, _),) = new_stage().process(given)
    assert (channel, key) == (Channel.DEVELOPMENTS, "e")
    assert (start.id, start.event_id, start.stream) == ("e-1", "e", "s")
    assert (start.post.text, start.post.author, start.post.stream) == (OPENING[0], "ann", "s")
    assert start.post.time.ToMilliseconds() == START_MS
    assert start.detect_time == given.tick_end
    assert set(start.keywords) == set(START.split())


def test_a_development_has_its_events_category():
    [start] = announced(new_stage(), message(posts_of(OPENING), category="DISASTER"))
    assert category_of(start) == "disaster"


def test_without_times_a_development_has_none():
    (start,) = told(OPENING, start_ms=0, step_ms=1000, flags=UNTIMED)
    assert not start.post.HasField("time")
    assert not start.HasField("detect_time")


def test_a_story_is_announced_once_with_its_first_post_and_its_new_words():
    story = saying(f"ferry {STORY}", 60)
    _, development = told(OPENING + story)
    assert development.post.text == story[0]
    assert set(development.keywords) == set(STORY.split())
    assert 2 <= development.support < 10
    assert development.novelty > 0.5


@pytest.mark.parametrize(
    ("texts", "author"),
    [
        ([STORY] * 60, None),
        ([f"{STORY} comment{n} more{n}" for n in range(60)], None),
        (saying(STORY, 60), "bot"),
    ],
    ids=["copies", "reposts with a comment", "one author"],
)
def test_repetition_alone_is_no_support_for_a_new_subject(texts, author):
    authors = [""] * len(OPENING) + [author or f"user{n}" for n in range(len(texts))]
    assert len(told(OPENING + texts, authors=authors)) == 1


def test_a_lone_post_is_no_development_and_does_not_open_the_timeline():
    [start] = told(["checking in at the harbour cafe", *OPENING, STORY])
    assert start.post.text == OPENING[0]


def test_prayers_are_no_development_however_many_say_them():
    prayers = saying("thoughts prayers everyone aboard", 60)
    assert len(told(OPENING + prayers)) == 2
    assert len(told(OPENING + prayers, reports=[0.8] * len(OPENING) + [0.02] * 60)) == 1


def test_prayers_open_no_timeline_but_a_language_without_word_lists_gets_one():
    posts = posts_of(saying("thoughts prayers everyone aboard", 20), reports=[0.02] * 20)
    assert announced(new_stage(), message(posts)) == []
    posts.tokens["zipf"] = UNLISTED_ZIPF
    assert len(announced(new_stage(), message(posts))) == 1


def test_a_tail_of_hashtags_does_not_make_prayers_a_foreign_language():
    posts = posts_of(saying("prayers oban obanferry prayforoban", 20), reports=[0.02] * 20)
    are_tags = posts.tokens["start"] > 0
    posts.tokens["zipf"][are_tags], posts.tokens["flags"][are_tags] = UNLISTED_ZIPF, HASHTAG
    assert announced(new_stage(), message(posts)) == []


def test_bare_replies_are_no_development():
    replies = posts_of(saying(STORY, 60), start_ms=START_MS + HOUR_MS, flags=FOLLOWER)
    assert len(announced(new_stage(), message(posts_of(OPENING)), message(replies, 2))) == 1


def test_the_post_shown_is_the_first_that_states_the_news():
    texts = ["hm captain arrested", *saying(STORY, 20)]
    reports = [0.8] * len(OPENING) + [0.1] + [0.8] * 20
    assert told(OPENING + texts, reports=reports)[1].post.text == texts[1]


@pytest.mark.parametrize(("desk", "events"), [("one story", ["a", "a"]), ("", ["a", "a", "b"])])
def test_a_story_s_events_do_not_repeat_one_another(desk, events):
    first, second = (
        posts_of(OPENING + saying(STORY, 20)),
        posts_of(saying(STORY, 40)[20:], start_ms=START_MS + HOUR_MS),
    )
    found = announced(
        new_stage(), message(first, event_id="a", desk=desk), message(second, event_id="b", desk=desk)
    )
    assert [each.event_id for each in found] == events


def test_a_closed_event_s_texts_leave_its_story_s_desk():
    stage, other = new_stage(), posts_of(["a secret of this event"], start_ms=START_MS + HOUR_MS)
    announced(stage, message(posts_of(OPENING), desk="d"), message(other, event_id="b", desk="d"))
    assert "a secret" in repr(DETECTOR_SNAPSHOT.unpack(stage.snapshot()))
    announced(stage, EventPosts(event_id="b", stream="s", version=2, desk="d", closed=True))
    kept = repr(DETECTOR_SNAPSHOT.unpack(stage.snapshot()))
    assert "a secret" not in kept
    assert OPENING[0] in kept


def test_each_new_toll_is_a_development_and_a_small_change_in_the_injured_is_not():
    stage, found = new_stage(), []
    for version, (kind, value) in enumerate(
        [("DEAD", 12), ("DEAD", 12), ("DEAD", 13), ("INJURED", 40), ("INJURED", 41)]
    ):
        figure = Figure(kind=kind, value=value, sources=3, post={"id": f"f{version}", "text": f"now {value}"})
        found += announced(
            stage, EventPosts(event_id="e", stream="s", version=version + 1, new_figures=[figure])
        )
    assert [(each.id, each.keywords[:], each.support) for each in found] == [
        ("e-1", ["12"], 3),
        ("e-2", ["13"], 3),
        ("e-3", ["40"], 3),
    ]


def test_a_busier_event_needs_more_support():
    texts = chatter(3000) + saying(STORY, 120)
    slow, fast = (told(texts, step_ms=step_ms)[-1] for step_ms in (60_000, 100))
    assert set(slow.keywords) == set(fast.keywords) == set(STORY.split())
    assert fast.support > 2 * slow.support


def test_a_day_of_endless_stories_gives_a_few_dozen_developments_spread_over_it():
    texts = unfolding(600, each=100)
    developments = told(texts, step_ms=DAY_MS // len(texts))
    assert 12 < len(developments) <= 48
    assert developments[-1].post.time.ToMilliseconds() > START_MS + 20 * HOUR_MS


def test_posts_that_join_late_can_be_a_development():
    late = posts_of(saying(STORY, 20), start_ms=START_MS - DAY_MS)
    _, development = announced(new_stage(), message(posts_of(OPENING)), message(late, 2))
    assert development.post.id == late.ids[0]


def test_inherited_posts_are_learnt_and_not_announced():
    story = posts_of(saying(STORY, 40), start_ms=START_MS + HOUR_MS)
    before, after = story.take(np.arange(20)), story.take(np.arange(20, 40))
    first = message(posts_of(OPENING))
    assert len(announced(new_stage(), first, message(after, 2))) == 2
    assert len(announced(new_stage(), first, message(after, 2, inherited=before.to_message()))) == 1


@settings(derandomize=True, deadline=None, max_examples=8)
@given(st.lists(st.integers(0, len(LONG)), min_size=1, max_size=6))
def test_cuts_replays_and_restarts_change_nothing(cuts):
    whole = announced(new_stage(), message(LONG))
    assert len(whole) > 10
    stage, found, inputs = new_stage(), [], messages(LONG, cuts)
    for count in range(1, len(inputs) + 1):
        found += announced(stage, *inputs[:count])
        snapshot, stage = stage.snapshot(), new_stage()
        stage.restore(snapshot)
        assert stage.snapshot() == snapshot
    assert found == whole


def test_events_do_not_affect_each_other():
    one = messages(posts_of(unfolding(5)), [50, 170], "one")
    other = messages(posts_of(unfolding(5, seed=1)), [20, 200], "other")
    together = announced(new_stage(), *[given for pair in zip(one, other, strict=True) for given in pair])
    assert [found for found in together if found.event_id == "other"] == announced(new_stage(), *other)


def test_a_closed_event_is_freed_and_stays_closed():
    stage, inputs = new_stage(), messages(posts_of(OPENING + saying(STORY, 20)), [30])
    inputs[-1].closed = True
    assert len(announced(stage, *inputs)) == 2
    restored = new_stage()
    restored.restore(stage.snapshot())
    assert announced(restored, *inputs) == []
    assert len(restored.snapshot()) < 100


def test_only_so_many_closed_events_are_remembered(monkeypatch):
    monkeypatch.setattr(stage_module, "MAX_TOMBSTONES", 3)
    stage = new_stage()
    inputs = [message(posts_of(saying(STORY, 3)), event_id=f"e{n}", closed=True) for n in range(4)]
    announced(stage, *inputs)
    assert [found.event_id for found in announced(stage, *reversed(inputs))] == ["e0"]


def test_memory_levels_off_under_ever_new_words():
    stage, sizes = new_stage(), []
    for version in range(1, 13):
        texts = [" ".join(f"{version:02}.{n:04}.{k}" for k in range(8)) for n in range(WINDOW)]
        announced(stage, message(posts_of(texts, start_ms=START_MS + version * DAY_MS), version))
        sizes.append(len(stage.snapshot()))
    assert sizes[-1] == sizes[3] < 4_000_000


def test_a_small_event_is_small():
    stage = new_stage()
    announced(stage, message(posts_of(chatter(8))))
    assert len(stage.snapshot()) < 16_000


def test_scores_stay_between_zero_and_one():
    long_post = " ".join(f"long{n}" for n in range(500))
    model = StoryModel(None)
    for posts in (LONG, posts_of([long_post, long_post, ""], start_ms=START_MS + 3650 * DAY_MS), LONG):
        novelty = model.read(posts.to_message()).scores["novelty"]
        assert ((novelty >= 0) & (novelty <= 1)).all()
