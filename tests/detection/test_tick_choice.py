"""The tick that a file gets when none is given."""

from datetime import timedelta

import numpy as np
import pytest

import rosewire
from rosewire import Post
from rosewire.engine.tick_choice import with_tick_for
from rosewire.readers import open_posts
from rosewire_shared.settings.detection import DetectionSettings
from synthetic import START, event, in_time_order


def tick_for(posts, days, **settings):
    seconds = START.timestamp() + np.linspace(0, days * 86_400, posts)
    with open_posts([{"text": "a post", "time": int(each)} for each in seconds]) as source:
        return with_tick_for(source, DetectionSettings(**settings)).tick


@pytest.mark.parametrize(
    ("posts", "days", "tick"),
    [
        (60_000, 1 / 24, timedelta(minutes=2)),
        (600, 1 / 2, timedelta(minutes=30)),
        (600, 300, timedelta(hours=1)),
        (20_000, 100, timedelta(hours=1)),
        (20_000, 3000, timedelta(hours=6)),
    ],
)
def test_it_follows_the_rate_but_passes_an_hour_only_for_a_large_file_of_years(posts, days, tick):
    assert tick_for(posts, days) == tick


def test_it_leaves_room_for_several_ticks_in_the_horizon_and_yields_to_a_given_one():
    assert tick_for(600, 300, horizon="2h") == timedelta(minutes=10)
    assert tick_for(600, 300, tick="2h") == timedelta(hours=2)


def test_an_event_in_a_thin_file_of_months_is_announced_within_hours():
    remarks = [Post(f"r{day}", f"remark{day}", START + timedelta(days=day)) for day in range(-100, 100)]
    (found,) = [
        each for each in rosewire.detect(in_time_order(remarks, event("x", 30, 0, 20))) if each.size > 9
    ]
    assert found.detect_time - found.first_time <= timedelta(hours=2)
