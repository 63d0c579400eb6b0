import json
from collections import Counter

import pytest

from rosewire import detect
from streaming import SAMPLE

# A word that only the posts of one of the sample's events have.
NAMES = ["ellery", "青岚", "varnholm", "skerrow", "小熊猫", "aldermoor"]


@pytest.fixture(scope="module")
def detection():
    return detect(str(SAMPLE))


@pytest.mark.parametrize("name", NAMES)
def test_each_event_is_found_whole_with_its_developments(detection, name):
    posts = map(json.loads, SAMPLE.read_text("utf-8").splitlines())
    homes = Counter(detection.assignments[post["id"]] for post in posts if name in post["text"].lower())
    home, count = homes.most_common(1)[0]
    (event,) = (event for event in detection[:6] if event.id == home)
    assert count >= 0.85 * max(homes.total(), 0.9 * event.size)
    assert any(name in keyword.word.lower() for keyword in event.keywords[:5])
    assert any(development.event == home for development in detection.developments)


def test_the_chatter_is_not_announced(detection):
    assert [event.title for event in detection[6:]] == []
