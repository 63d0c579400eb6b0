"""Places, languages and stories, from posts to results."""

import random
from dataclasses import replace

import pytest

from dispatches import CHINESE_QUAKE, CUP_FINAL, ELECTION, QUAKE, ROBBERY, TRIAL, told
from rosewire import Detector, detect
from streaming import TICK, news_from, origins, reports_in
from synthetic import chatter, coined_words, in_time_order, planted

YEAR_MINUTES = 365 * 24 * 60


def main_events(detection):
    """Gives for each planted group the event that has most of its posts."""
    counts, events = origins(detection), {event.id: event for event in detection}
    groups = {group for each in counts.values() for group in each}
    return {group: events[max(counts, key=lambda event: counts[event][group])] for group in groups}


@pytest.mark.parametrize(
    ("first", "second", "countries"),
    [("Istanbul", "Kathmandu", ("TR", "NP")), ("Seattle", "San Diego", ("US", "US"))],
)
def test_like_happenings_in_two_cities_are_two_stories(first, second, countries):
    detection = detect(in_time_order(told(QUAKE, first, "a"), told(QUAKE, second, "b")), tick=TICK)
    events = main_events(detection)
    assert [(events[name].place.name, events[name].place.country) for name in "ab"] == list(
        zip((first, second), countries, strict=True)
    )
    assert events["a"].story != events["b"].story
    counts = origins(detection)
    assert counts[events["a"].id]["a"] >= 30 > 5 >= counts[events["a"].id]["b"]


@pytest.mark.parametrize(
    ("happening", "name", "place"),
    [(CUP_FINAL, "Glasgow", "Glasgow"), (CUP_FINAL, "Honduras", None), (QUAKE, "Honduras", "Honduras")],
)
def test_a_country_is_no_place_in_sport_where_it_names_a_team(happening, name, place):
    event = main_events(detect(told(happening, name, "a"), tick=TICK))["a"]
    assert (event.place and event.place.name) == place


@pytest.mark.parametrize("shards", [1, 4])
def test_a_happening_in_english_and_chinese_is_one_event_and_a_like_one_elsewhere_is_not(shards):
    posts = in_time_order(
        told(QUAKE, "Chengdu", "english"),
        told(CHINESE_QUAKE, "成都", "chinese"),
        told(CHINESE_QUAKE, "东京", "elsewhere"),
    )
    events = main_events(detect(posts, tick=TICK, shards=shards))
    assert events["english"] is events["chinese"]
    assert (events["english"].place.name, sorted(events["english"].languages)) == ("Chengdu", ["en", "zh"])
    assert (events["elsewhere"].place.country, events["elsewhere"].languages) == ("JP", ("zh",))
    assert events["elsewhere"].story != events["english"].story


def test_unlike_happenings_in_one_city_are_two_stories_in_any_languages():
    posts = in_time_order(told(ELECTION, "Tokyo", "vote"), told(CHINESE_QUAKE, "东京", "quake"))
    events = main_events(detect(posts, tick=TICK))
    assert events["vote"].story != events["quake"].story


def test_events_whose_posts_name_no_place_have_none():
    detection = detect(planted(), tick=TICK)
    assert [event.place for event in detection] == [None] * 3


def crime_and_trial():
    return in_time_order(
        told(ROBBERY, "Glasgow", "crime"),
        told(QUAKE, "Lima", "quake", start_minutes=YEAR_MINUTES // 4),
        told(ELECTION, "Glasgow", "vote", start_minutes=YEAR_MINUTES // 2),
        told(TRIAL, "Glasgow", "trial", 20, start_minutes=YEAR_MINUTES),
        told(QUAKE, "Lima", "next quake", start_minutes=YEAR_MINUTES + YEAR_MINUTES // 4),
    )


def test_a_trial_joins_the_crime_of_a_year_before_and_a_second_earthquake_stands_alone():
    events = main_events(detect(crime_and_trial(), tick=TICK))
    assert events["crime"].status == "ended"
    assert events["trial"] is not events["crime"]
    assert events["trial"].story == events["crime"].story
    assert len({events[name].story for name in ("crime", "vote", "quake", "next quake")}) == 4
    assert "Velmora Jewellers" in events["trial"].names


def test_an_event_that_far_outweighs_an_ended_lead_takes_over_its_story():
    posts = told(ROBBERY, "Glasgow", "crime", 12) + told(TRIAL, "Glasgow", "trial", 200, YEAR_MINUTES)
    events = main_events(detect(posts, tick=TICK))
    assert events["crime"].story == events["trial"].story == events["trial"].id
    assert reports_in(news_from(posts))[-1].former_leads == (events["crime"].id,)


def test_a_name_goes_with_the_posts_that_had_it_even_if_they_are_no_longer_the_latest():
    posts, detector = told(QUAKE, "Istanbul", "quake", 1300, minutes=600), Detector(tick=TICK)
    words = coined_words(random.Random(0), len(posts))
    posts = [replace(post, text=f"{word} {post.text}") for word, post in zip(words, posts, strict=True)]
    named = [
        replace(post, text=f"{post.text}, said Harriet Quillon at the scene") for post in posts[5:900:12]
    ]
    by_id = {post.id: post for post in posts + named}
    names = [event.names for event in reports_in(detector.add(list(by_id.values())[:1030]))]
    assert "Harriet Quillon" in names[-1]
    assert (
        "Harriet Quillon" not in reports_in(detector.add([{"delete": post.id} for post in named]))[-1].names
    )


def test_stories_are_the_same_after_any_restart(tmp_path):
    posts, path = crime_and_trial(), tmp_path / "state"
    detector, news = Detector(tick=TICK), []
    for start in range(0, len(posts), 13):
        news += detector.add(posts[start : start + 13])
        detector.save(path)
        detector = Detector.load(path)
    assert any(report.story != report.id for report in reports_in(news))
    assert news + detector.flush() == news_from(posts)


def test_detail_makes_events_coarser_or_finer():
    rng, shared = random.Random(0), ["Zorvath", "Quillon", "Brastow", "Menveer", "Ulmarek"]
    strands = [
        [
            replace(post, text=f"{post.text} {' '.join(rng.sample(shared, 1))}")
            for post in told(kind, "", kind[0][0])
        ]
        for kind in (ROBBERY, TRIAL, ELECTION, QUAKE)
    ]
    posts = in_time_order(*strands, chatter(100, 120))
    coarse, normal, fine = (
        len(detect(posts, tick=TICK, detail=each).events) for each in ("coarse", "normal", "fine")
    )
    assert coarse <= normal <= fine
    assert coarse < fine


@pytest.mark.parametrize(("chatter_posts", "is_filed"), [(0, True), (400, False)])
def test_a_stray_remark_is_filed_with_its_story_only_in_a_stream_of_news(chatter_posts, is_filed):
    quake, vote = (
        told(QUAKE, "Istanbul", "quake", 300, minutes=1200),
        told(ELECTION, "Oslo", "vote", 100, minutes=1200),
    )
    texts = {
        "stray": " ".join(["survivors", *coined_words(random.Random(0), 12)]),
        "unrelated": " ".join(coined_words(random.Random(1), 12)),
    }
    remarks = [replace(quake[50], id=name, text=text, author=name) for name, text in texts.items()]
    posts = in_time_order(quake, vote, remarks, chatter(chatter_posts, 1200))
    early = detect([post for post in posts if post.time < quake[150].time], tick=TICK).assignments
    homes = detect(posts, tick=TICK).assignments
    assert (early["stray"], homes["unrelated"]) == (None, None)
    assert homes["stray"] == (homes[quake[-1].id] if is_filed else None)
