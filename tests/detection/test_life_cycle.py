"""An event's id and description over time."""

import random
from datetime import timedelta

from rosewire import Detector, detect
from streaming import TICK, keywords_of, news_from, reports_in
from synthetic import START, chatter, event, event_words, in_time_order, planted, spread


def test_an_event_keeps_its_id_while_a_larger_one_starts():
    posts = in_time_order(chatter(1500, 600), event("quake", 60, 400, 30), event("final", 400, 410, 40))
    reports = reports_in(news_from(posts))
    quake = [report for report in reports if keywords_of(report) & set(event_words("quake"))]
    assert len(quake) >= 3
    assert len({report.id for report in quake}) == 1
    assert [report.status for report in quake] == ["new"] + ["updated"] * (len(quake) - 1)
    assert not any(keywords_of(report) & set(event_words("final")) for report in quake)


def test_an_event_keeps_its_description_through_silence_and_at_its_end():
    detector = Detector(tick=TICK, horizon="6h")
    early = in_time_order(chatter(1000, 400), event("quake", 40, 370, 30))
    before = reports_in(detector.add(early) + detector.flush())[-1]
    later = [post for post in chatter(2500, 1500, seed=1) if post.time > START + timedelta(minutes=430)]
    after = [
        report for report in reports_in(detector.add(later) + detector.flush()) if report.id == before.id
    ]
    assert after[-1].status == "ended"
    assert before.title
    assert set(event_words("quake")[:4]) <= keywords_of(before)
    assert {(report.title, report.keywords) for report in after} == {(before.title, before.keywords)}


def test_two_events_that_turn_out_to_be_one_merge():
    rng, blast, blaze = random.Random(0), event_words("blast"), event_words("blaze")
    both = [" ".join(rng.sample(blast[:4], 3) + rng.sample(blaze[:4], 3)) for _ in range(150)]
    apart = event("blast", 10, 300, 8), event("blaze", 100, 320, 20)
    posts = in_time_order(chatter(1500, 600), *apart, spread(rng, both, "both", 350, 100))
    detection = detect(posts, tick=TICK)
    (survivor,) = detection
    assert detection.merged
    assert all(old.merged_into == survivor.id and old.status == "merged" for old in detection.merged)
    assert survivor.first_post.id == "blast-0"
    assert survivor.detect_time < min(old.detect_time for old in detection.merged)
    assert {blast[0], blaze[0]} <= keywords_of(survivor)
    assert survivor.size == list(detection.assignments.values()).count(survivor.id)
    assert {detection.assignments[post.id] for group in apart for post in group} == {survivor.id}


def test_cutting_the_input_short_changes_nothing_announced_before_the_cut():
    posts = planted(3)
    whole = news_from(posts)
    for minutes in (230, 330, 420):
        cut = START + timedelta(minutes=minutes)
        head = [post for post in posts if post.time < cut]
        early = news_from(head)
        assert 0 < len(early) < len(whole)
        assert early == whole[: len(early)]
        announced = {(story.id, story.detect_time) for story in reports_in(whole) if story.detect_time <= cut}
        assert {(story.id, story.detect_time) for story in detect(head, tick=TICK)} == announced
