"""Corrections and new tolls, from posts to timelines."""

import random

import pytest

import rosewire
from dispatches import QUAKE, told
from rosewire_shared.briefs.timeline import timeline_of
from rosewire_shared.messages.credit import credit_original
from rosewire_shared.messages.notices import Notices, id_mark
from rosewire_shared.messages.quotations import scrub
from rosewire_shared.messages.titles import title_of
from rosewire_shared.v1.event_pb2 import Development, Event
from rosewire_shared.v1.post_pb2 import Post
from synthetic import in_time_order, spread

OPENINGS, DETAILS = QUAKE
RUMOUR = "Strong earthquake hits Istanbul, at least 70 people killed and dozens injured"


def saying(ending, name, start_minutes, times=3):
    texts = [f"{opening.format('Istanbul')}, {ending}" for opening in OPENINGS] * times
    return spread(random.Random(name), texts, name, start_minutes, 20 * times)


def story_after(toll, *later):
    first = told((OPENINGS, [each.replace("12", str(toll)) for each in DETAILS]), "Istanbul", "a", 40, 0, 60)
    rest = told((OPENINGS, [each for each in DETAILS if "12" not in each]), "Istanbul", "z", 30, 60, 90)
    return rosewire.detect(in_time_order(first, rest, *later), tick="10m")


@pytest.mark.parametrize(
    "correction",
    ["death toll revised down from 70 to 14", "reports of 70 dead are false, police confirm 14 dead"],
)
def test_a_correction_that_names_the_rumour_replaces_it(correction):
    found = story_after(70, saying(correction, "c", 80))
    dead = found.stories[0].lead.figures["dead"]
    assert (dead.value, [each.value for each in dead.earlier]) == (14, [70])


def test_a_toll_is_told_though_as_many_were_injured():
    found = story_after(12, saying("31 injured", "i", 30, times=1), saying("death toll rises to 31", "c", 80))
    assert any("toll rises to 31" in each.post.text for each in found.developments)


def test_a_correcting_comment_is_not_shown_as_what_it_corrects():
    post = Post(id="1", text=f"Wrong, toll revised to 14. RT @rumour: {RUMOUR}", author="ann")
    credit_original(post, ["14"])
    assert (post.author, post.text[:5]) == ("ann", "Wrong")


def test_a_credited_repost_keeps_nothing_of_the_reposter():
    text = f"So sad RT @desk: {RUMOUR}"
    post = Post(id="1", text=text, author="ann", reply_to="7", links=["https://ann.example"])
    credit_original(post, ["70"])
    assert post == Post(id="1", text=RUMOUR, author="desk", is_credited=True)


@pytest.mark.parametrize("is_credited", [False, True])
def test_deleting_a_developments_post_takes_its_reposts_only_if_it_is_their_original(is_credited):
    notices = Notices(100)
    notices.add([id_mark("", "1")])
    event = Event(title=RUMOUR, posts=[Post(id="2", text=f"RT @desk: {RUMOUR}")])
    assert scrub(Development(post=Post(id="1", text=RUMOUR, is_credited=is_credited)), notices)
    scrub(event, notices)
    assert event.title == (RUMOUR if is_credited else "")


def test_a_short_timeline_keeps_the_latest_toll():
    points = [
        ("70 dead", ["70"], 9),
        ("Awful", ["Awful"], 8),
        ("Sirens", ["Sirens"], 7),
        ("14 dead", ["14"], 1),
    ]
    developments = [Development(post={"text": text}, keywords=words, support=n) for text, words, n in points]
    assert [each.post.text for each in timeline_of(developments, 2).points] == ["70 dead", "14 dead"]


@pytest.mark.parametrize(
    "headline",
    ["Powerful early morning earthquake hits #Istanbul", "Reports say 70 dead in the blast - FALSE"],
)
def test_a_title_keeps_its_object_and_its_verdict(headline):
    assert title_of(headline) == headline.replace("#", "")
