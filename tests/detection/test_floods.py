"""A flood of one wording, or from one author, is no event and changes nothing for other posts."""

import random
from dataclasses import replace

import pytest

from rosewire import detect
from streaming import TICK, found, origins
from synthetic import EVERYDAY, chatter, coined_words, event, event_words, in_time_order, planted, spread

POSTS = planted(3)
ADVERT = "Win a free phone today at Zorbatron Deals and claim your exclusive prize"


def flood(accounts, added_words, text=ADVERT):
    rng, texts = random.Random(0), []
    for _ in range(2000):
        words = text.split()
        for word in coined_words(rng, added_words):
            words.insert(rng.randrange(len(words) + 1), word)
        texts.append(" ".join(words))
    posts = spread(rng, texts, "flood", 290, 60)
    return [replace(post, author=f"a{n % accounts}" if accounts else "") for n, post in enumerate(posts)]


def homes(detection):
    """The event of every post but the flood's."""
    return {post: home for post, home in detection.assignments.items() if not post.startswith("flood")}


@pytest.fixture(scope="module")
def plain():
    return detect(POSTS, tick=TICK)


@pytest.mark.parametrize(
    ("accounts", "added_words"), [(1, 0), (1, 1), (2000, 0), (2000, 1), (2000, 2), (0, 0), (0, 1)]
)
def test_copies_of_an_advert_change_nothing(plain, accounts, added_words):
    flooded = detect(POSTS + flood(accounts, added_words), tick=TICK)
    assert found(flooded) == ["plant0", "plant1", "plant2"]
    assert homes(flooded) == homes(plain)


@pytest.mark.parametrize(
    ("text", "added_words", "mentions"), [("Cheap Zorbatron followers", 1, 0), (ADVERT, 4, 0), (ADVERT, 0, 3)]
)
def test_nor_do_short_ones_or_ones_with_much_noise_added(plain, text, added_words, mentions):
    rng = random.Random(1)
    posts = [
        replace(post, text=" @".join([post.text, *coined_words(rng, mentions)]))
        for post in flood(2000, added_words, text)
    ]
    flooded = detect(POSTS + posts, tick=TICK)
    assert found(flooded) == ["plant0", "plant1", "plant2"]
    assert homes(flooded) == homes(plain)


def test_copies_with_two_fixed_words_change_nothing_for_other_posts(plain):
    flooded = detect(POSTS + flood(2000, 1, "Zorbatron followers"), tick=TICK)
    assert [name for name in found(flooded) if name != "flood"] == found(plain)


def test_a_busy_author_may_be_the_first_to_report_an_event():
    rng, quake = random.Random(0), event("quake", 40, 400, 30)
    busy = spread(rng, [" ".join(coined_words(rng, 6)) for _ in range(300)], "busy", 370, 30)
    others = [replace(post, author=post.id) for post in chatter(1500, 600) + quake[1:]]
    posts = in_time_order(others, [replace(post, author="wire") for post in [*busy, quake[0]]])
    detection = detect(posts, tick=TICK)
    assert found(detection) == ["quake"]
    assert detection.events[0].first_post.author == "wire"


def test_one_authors_many_wordings_change_nothing(plain):
    rng = random.Random(0)
    products = coined_words(rng, 12)
    texts = [" ".join(rng.sample(products, 4) + coined_words(rng, 3)) for _ in range(2000)]
    posts = [replace(post, author="shop") for post in spread(rng, texts, "flood", 290, 60)]
    flooded = detect(POSTS + posts, tick=TICK)
    assert found(flooded) == ["plant0", "plant1", "plant2"]
    assert homes(flooded) == homes(plain)


def test_every_repost_of_real_news_still_joins_its_event():
    reposts = spread(random.Random(0), [" ".join(event_words("quake")[:6])] * 300, "repost", 410, 20)
    detection = detect(in_time_order(chatter(1500, 600), event("quake", 40, 400, 30), reposts), tick=TICK)
    assert [counts["repost"] for counts in origins(detection).values()] == [300]


def test_a_feed_of_a_few_busy_sources_is_no_flood():
    rng = random.Random(0)
    posts = [replace(post, author=rng.choice(EVERYDAY[:5])) for post in planted(3, chatter_posts=4000)]
    assert found(detect(posts, tick=TICK)) == ["plant0", "plant1", "plant2"]
