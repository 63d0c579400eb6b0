"""Saving, resuming, and how much there is to save."""

import itertools
import json
import math
import os
import random
import subprocess
import sys
from functools import partial

import pandas
import polars
import pytest

from rosewire import Detector, UserError
from streaming import SAMPLE, TICK, news_from, reports_in
from synthetic import coined_words, event, in_time_order, planted, spread


def ever_new_words(count, minutes):
    rng = random.Random(0)
    return spread(rng, [" ".join(coined_words(rng, 6)) for _ in range(count)], "new", 0, minutes)


def crowded():
    """Several times the topics and words that max_topics=1000 allows."""
    return in_time_order(planted(6, chatter_posts=1500), ever_new_words(2500, 600))


def sample():
    return list(map(json.loads, SAMPLE.read_text("utf-8").splitlines()))


@pytest.mark.parametrize(
    ("make_posts", "settings"),
    [
        pytest.param(sample, {"dictionary": ["Port Ellery", "青岚县"], "stop_words": ["whale"]}, id="sample"),
        pytest.param(crowded, {"max_topics": 1000}, id="pruned and evicted"),
        pytest.param(planted, {"horizon": "1h"}, id="expired"),
        pytest.param(planted, {"shards": 3}, id="shards"),
        pytest.param(lambda: in_time_order(*(planted(1, 40, 500, stream=s) for s in "ab")), {}, id="streams"),
        pytest.param(lambda: [post.text for post in planted()], {}, id="untimed"),
        pytest.param(lambda: [post for post in planted() for _ in range(2)], {}, id="repeats"),
    ],
)
def test_a_resumed_run_equals_an_unbroken_one(make_posts, settings, tmp_path):
    posts, path = make_posts(), tmp_path / "state"
    cuts = [0, 0, *sorted(random.Random(0).sample(range(len(posts)), 7)), len(posts)]
    detector, news = Detector(tick=TICK, **settings), []
    for start, end in itertools.pairwise(cuts):
        news += detector.add(posts[start:end])
        detector.save(path)
        detector = Detector.load(path)
    assert news
    # Streams are independent, so only the order within each is promised.
    by_stream = partial(sorted, key=lambda item: item.stream)
    assert by_stream(news + detector.flush()) == by_stream(news_from(posts, **settings))


def test_state_levels_off_under_ever_new_words(tmp_path):
    minutes, path = 2000, tmp_path / "state"
    bursts = [event(f"burst{start}", 30, start, 10) for start in range(100, minutes, 100)]
    posts = in_time_order(ever_new_words(12_000, minutes), *bursts)
    detector, sizes, news = Detector(tick="1m", horizon="2h", max_topics=1000, remember=500), [], []
    for start in range(0, len(posts), 500):
        news += detector.add(posts[start : start + 500])
        detector.save(path)
        # Each post's key and id are remembered, for far more posts than these.
        sizes.append(path.stat().st_size - 16 * start)
    assert max(sizes[-8:]) < 1.1 * max(sizes[:12])
    reports = reports_in(news)
    assert bursts[-1][0].id in {report.first_post.id for report in reports}
    for report in reports:
        assert all(map(math.isfinite, [report.burst, report.score, *(word.weight for word in report.words)]))


@pytest.mark.parametrize(
    "damage", [lambda data: data[: len(data) // 2], lambda _: b"", lambda _: b'{"id": 1}']
)
def test_a_damaged_file_is_named(damage, tmp_path):
    path = tmp_path / "state"
    Detector().save(path)
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(UserError, match=r"state: .*damaged"):
        Detector.load(path)


@pytest.mark.parametrize("library", [pandas, polars])
def test_a_detector_takes_the_rows_of_a_frame(library):
    posts = [{key: post[key] for key in ("id", "text", "time")} for post in sample()]
    detector = Detector(tick=TICK)
    news = detector.add(library.DataFrame(posts)) + detector.flush()
    assert news
    assert news == news_from(posts)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_small_stream_takes_little_memory():
    script = """
import resource
from rosewire import Detector

detector = Detector()
for streams in (1, 50):
    detector.add({"text": " ".join(f"term{s}x{n}" for n in range(400)), "stream": f"s{s}"} for s in range(streams))
    detector.flush()
    print(int(open("/proc/self/statm").read().split()[1]) * resource.getpagesize())
"""
    # How many huge pages a barely used array touches depends on where it happens to lie.
    small_pages = os.environ | {"NUMPY_MADVISE_HUGEPAGE": "0"}
    before, after = map(int, subprocess.check_output([sys.executable, "-c", script], env=small_pages).split())
    assert (after - before) / 50 < 2 << 20
