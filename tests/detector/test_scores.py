import math
import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from detector_posts import chatter, posts_of
from rosewire_detector import tuning
from rosewire_detector.model import StoryModel
from rosewire_detector.tuning import NEIGHBOURS, WINDOW
from rosewire_shared.durations import HOUR_MS


def scores_of(texts, **options):
    return StoryModel(None).read(posts_of(texts, **options).to_message()).scores


def exact_scores(texts, step_ms):
    """Distance and surprise, from every earlier post and aspect that shares a word."""
    uses, weights, posts, dishes = Counter(), {}, [], []
    for index, words in enumerate(map(str.split, texts)):
        for place, word in enumerate(words):
            idf = math.log((len(posts) + tuning.PRIOR_POSTS) / (uses[word] + tuning.PRIOR_USES))
            weights[word] = idf / (1 + tuning.FADE_PER_TERM * place)

        def fresh(then, now=index):
            return math.exp((then - now) * step_ms / tuning.STALE_MS)

        def mass(some):
            return sum(weights[word] ** 2 for word in some)

        near = [post for post in posts if post["words"] & set(words)]
        cosines = [mass(p["words"] & set(words)) / math.sqrt(mass(p["words"]) * mass(words)) for p in near]
        nearest = max((c * (1 + fresh(p["at"])) / 2 for c, p in zip(cosines, near, strict=True)), default=0)
        odds = {}
        for number in {post["dish"] for post in near}:
            counts, prior, evidence = dishes[number]["counts"], tuning.CONCENTRATION, 0
            for seated, word in enumerate(words):
                base = (uses[word] + 1) / (uses.total() + tuning.BASE_MASS)
                served = (counts[word] + prior * base) / (counts.total() + prior + seated)
                evidence += math.log(served / (prior * base / (prior + seated)))
            popularity = np.interp(fresh(dishes[number]["at"]), [0, 1], [tuning.STALE_POPULARITY, 1])
            odds[number] = math.log(popularity) + evidence / math.sqrt(len(words))
        total = math.exp(-tuning.MOST_SURPRISE) + sum(map(math.exp, odds.values()))
        yield 1 - nearest, max(-math.log(total), tuning.LEAST_SURPRISE)

        if max(cosines, default=0) >= tuning.COPY_COSINE:
            near[np.argmax(cosines)]["at"] = index
            continue
        number = max(odds, key=odds.get, default=None)
        if number is None or odds[number] <= tuning.JOINING_ODDS:
            number = len(dishes)
            dishes.append({"counts": Counter(), "openings": set()})
        dish = dishes[number]
        dish["at"] = index
        posts.append({"words": set(words), "at": index, "dish": number})
        if tuple(words[:3]) not in dish["openings"]:
            dish["openings"].add(tuple(words[:3]))
            dish["counts"].update(words)
        uses.update(words)


# So few posts and words that none of the kernel's limits is reached.
TEXTS = st.lists(st.sampled_from("abcdefghijkl"), min_size=1, max_size=6, unique=True).map(" ".join)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(TEXTS, min_size=1, max_size=NEIGHBOURS + 1), st.sampled_from([0, 1000, 9 * HOUR_MS]))
def test_scores_are_those_of_the_exact_model(texts, step_ms):
    scores = scores_of(texts, step_ms=step_ms)
    expected = np.array(list(exact_scores(texts, step_ms)))
    assert scores["distance"] == pytest.approx(expected[:, 0], abs=1e-5)
    assert scores["surprise"] == pytest.approx(expected[:, 1], abs=1e-5)


def test_the_index_finds_nearly_what_a_full_search_does():
    chance = random.Random(1)
    texts = chatter(100, words=300)
    for _ in range(150):
        kept = chance.sample(chance.choice(texts).split(), 4)
        texts.append(" ".join([*kept, *(f"x{n}" for n in chance.sample(range(300), 3))]))
    expected = np.array(list(exact_scores(texts, 10_000)))[:, 0]
    assert np.mean(np.abs(scores_of(texts)["distance"] - expected) < 0.02) > 0.95


def test_a_repeat_is_old_news_and_an_empty_post_is_none():
    novelty = scores_of(["ferry aground oban", "oban ferry aground", "", "captain arrested"])["novelty"]
    assert (novelty >= tuning.NEW_NOVELTY).tolist() == [True, False, False, True]


def test_dominating_terms_do_not_hide_something_new():
    common = [f"ferry aground oban {text.removeprefix('ferry ')}" for text in chatter(2 * WINDOW)]
    novelty = scores_of([*common, "ferry aground oban captain arrested", "oban captain arrested today"])
    assert novelty["novelty"][-2] >= tuning.NEW_NOVELTY > novelty["novelty"][-1]


def test_a_flood_of_copies_does_not_push_out_what_was_said():
    texts = ["captain arrested drunk", *["ferry aground oban"] * (2 * WINDOW), "drunk captain arrested today"]
    assert scores_of(texts, step_ms=10)["novelty"][-1] < tuning.NEW_NOVELTY
