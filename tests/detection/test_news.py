"""News is announced, with its category and by its worth, and what only looks like news is not. All is model-written."""

import random
from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest

from rosewire import Detector, Post, detect
from rosewire.engine.pipeline import Pipeline
from rosewire.readers import to_feed
from rosewire_lda.event_share import EventShare
from rosewire_lda.tuning import LdaTuning
from rosewire_shared.messages.notices import Notices, mark_of
from rosewire_shared.messages.quotations import scrub
from rosewire_shared.settings.detection import DetectionSettings
from rosewire_shared.v1.event_pb2 import Event
from rosewire_shared.v1.feeds_pb2 import Deletion
from streaming import TICK, found, in_full, keywords_of, reports_in
from synthetic import EVERYDAY, START, chatter, coined_words, in_time_order, spread

CHATTER = chatter(3000, 600)
VERDICT = [
    "Former Ostrava mayor Havelka found guilty of taking bribes, sentenced to nine years",
    "Court jails ex-mayor Havelka for nine years in Ostrava bribery case",
    "Havelka convicted: Ostrava judge hands former mayor nine-year prison term for bribes",
]
CRASH = [
    "At least 14 killed as coach plunges into ravine near Teruel, police say",
    "Teruel coach crash: 14 dead and dozens injured, rescuers at the ravine",
    "Death toll in Teruel coach crash rises as emergency crews search the wreck",
    "Driver among those killed in coach crash outside Teruel, officials confirm",
]
EPISODE = [
    "That #Harrowgate finale!! I can't believe they killed off Maddox",
    "Maddox deserved better. What an episode #Harrowgate",
    "Best season finale on television, the cast were superb #Harrowgate",
    "Watching the #Harrowgate finale and screaming at Maddox",
    "So Maddox was the traitor all season? Great twist from the writers #Harrowgate",
    "Give that actress every award for tonight's episode #Harrowgate finale",
]
HEADLINES = {
    "disaster": "Dozens missing after ferry capsizes in storm off Sulawesi, rescuers say",
    "crime": "Police charge Obadiah Flint with murder of teacher in Bristol",
    "conflict": "Rebels shell army base near the border as ceasefire collapses",
    "politics": "Prime minister calls early election after losing confidence vote in parliament",
    "business": "Carmaker's shares plunge as quarterly profit misses forecasts",
    "science": "Astronomers discover water vapour on distant planet with space telescope",
    "health": "Measles outbreak spreads as hospitals urge parents to vaccinate children",
    "sport": "Striker scores twice as champions win the league cup final 3-1",
    "entertainment": "Singer's new album tops the charts ahead of world concert tour",
}
CAMPAIGNS = {
    "advert": "Men's cotton T-shirt {word} size XL, only $9.99 with free shipping! Order now https://example.org/{name}",
    "jobs": "Now hiring: {word} assistant in Brackwell. Apply today! #jobs #hiring https://example.org/{name}",
    "vote": "RT to vote for Quillon Rae!! every vote counts {word} #VoteQuillon {number}",
    "begging": "@quillonrae please follow me I love you so much, {word} {word} x{number}",
    "horoscope": "#Scorpio today you will feel {word} and love will find you. More for Scorpio https://example.org/{name}",
}


def passed_on(texts, count, name, start_minutes, minutes):
    """The texts as many accounts post them, each with a link of its own."""
    rng = random.Random(name)
    posts = [
        f"{texts[n % len(texts)]} https://example.org/{word}"
        for n, word in enumerate(coined_words(rng, count))
    ]
    return spread(rng, posts, name, start_minutes, minutes)


def among_chatter(*groups, **settings):
    return detect(in_time_order(CHATTER, *groups), tick=TICK, **settings)


def slow_feed(texts, hours=14):
    return [Post(f"p{n}", text, START + timedelta(hours=hours * n), "desk") for n, text in enumerate(texts)]


@pytest.mark.parametrize("start_minutes", [0, 400])
def test_a_verdict_that_a_dozen_accounts_report_over_hours_is_found_even_on_a_cold_start(start_minutes):
    detection = among_chatter(passed_on(VERDICT, 12, "verdict", start_minutes, 180))
    assert found(detection) == ["verdict"]
    assert (detection[0].size, detection[0].category) == (12, "crime")


@pytest.mark.parametrize("kind", CAMPAIGNS)
@pytest.mark.parametrize("start_minutes", [0, 400])
def test_a_campaign_that_bursts_is_not_announced(kind, start_minutes):
    rng = random.Random(kind)
    texts = [
        CAMPAIGNS[kind].format(word=rng.choice(EVERYDAY), name=name, number=rng.randrange(300))
        for name in coined_words(rng, 80)
    ]
    campaign = spread(rng, texts, kind, start_minutes, 30)
    assert found(among_chatter(campaign, passed_on(CRASH, 20, "crash", 300, 30))) == ["crash"]


def test_a_fatal_crash_outranks_a_bigger_episode():
    rng = random.Random(0)
    reactions = [f"{rng.choice(EPISODE)} {' '.join(rng.sample(EVERYDAY, 3))}" for _ in range(90)]
    crash, episode = among_chatter(
        passed_on(CRASH, 30, "crash", 300, 40), spread(rng, reactions, "tv", 320, 60)
    )
    assert (crash.category, episode.category) == ("disaster", "entertainment")
    assert episode.size > 2 * crash.size


@pytest.mark.parametrize("hours", [4, 14])
def test_each_report_of_a_slow_feed_is_an_event_with_its_category_and_keywords(hours):
    detection = detect(slow_feed(HEADLINES.values(), hours), tick="1d")
    assert {event.category: event.title for event in detection} == HEADLINES
    assert all(len(event.keywords) >= 3 for event in detection)


def test_a_slow_feed_of_chatter_gives_nothing():
    assert detect(slow_feed([post.text for post in CHATTER[:40]]), tick="1d").events == []


@pytest.mark.parametrize(
    ("category", "text"),
    [
        (
            "disaster",
            "Un séisme de magnitude 6 fait des dizaines de morts, les secours fouillent les décombres",
        ),
        ("sport", "El delantero marca dos goles y su equipo gana la final de la copa"),
        ("business", "央行宣布降息，股市大涨，银行股领涨"),
        ("crime", "Полиция задержала подозреваемого в убийстве, суд арестовал его на два месяца"),
        (
            "politics",
            "Il parlamento approva la legge elettorale, l'opposizione chiede le dimissioni del governo",
        ),
    ],
)
def test_a_category_is_told_in_any_language(category, text):
    detection = detect(slow_feed([*list(HEADLINES.values())[5:7], text]), tick="2d")
    assert {event.first_post.text: event.category for event in detection}[text] == category


def test_long_articles_are_grouped_by_what_they_report():
    rng, subjects = random.Random(0), {"verdict": VERDICT, "crash": CRASH}
    articles = [
        spread(
            rng,
            [". ".join(rng.choices(lines, k=3) + coined_words(rng, 8) * 40) for _ in range(6)],
            name,
            0,
            900,
        )
        for name, lines in subjects.items()
    ]
    detection = detect(in_time_order(*articles))
    assert found(detection) == ["crash", "verdict"]
    assert [event.size for event in detection] == [6, 6]


@pytest.mark.parametrize("minutes", [600, 0.5])
def test_a_search_keeps_its_subject_at_any_rate(minutes):
    rng = random.Random(0)
    details = [
        "scossa",
        "Emilia",
        "crolli",
        "paura",
        "sfollati",
        "magnitudo",
        "soccorsi",
        "Modena",
        "vittime",
    ]
    texts = [" ".join(["#terremoto", *rng.sample(details, 2), *coined_words(rng, 3)]) for _ in range(3000)]
    detection = detect(spread(rng, texts, "search", 0, minutes))
    assert sum(event.size for event in detection) > 0.9 * len(texts)
    assert any("terremoto" in keywords_of(event) for event in detection)


@pytest.mark.parametrize("has_ended", [False, True])
def test_the_words_of_a_lone_report_go_when_it_is_deleted(has_ended):
    posts = slow_feed(HEADLINES.values())[: 9 if has_ended else 3]
    if has_ended:
        results = Pipeline(DetectionSettings(tick="1d", horizon="1d")).feed(to_feed(posts), flush=True)
        *_, event = (each for each in results if isinstance(each, Event) and "Flint" in each.title)
        assert event.status == Event.ENDED
        notices = Notices()
        notices.add([mark_of(Deletion(id="p1", stream="default"))])
        assert scrub(event, notices)
    else:
        detector = Detector(tick="1d")
        assert "Flint" in str([each.keywords for each in reports_in(detector.add(posts) + detector.flush())])
        (event,) = reports_in(detector.add({"delete": "p1"}))
    assert "flint" not in in_full(event).lower()


@pytest.mark.parametrize(
    "muting",
    [
        {"muted_authors": ["@WireBot"]},
        {"muted_phrases": ["ostráva"]},
        {"muted_phrases": ["nine  years", "nine-year"]},
        {"muted_phrases": ["courts.example"]},
    ],
)
def test_muted_posts_are_chatter(muting):
    verdict = [
        replace(post, text=f"rt @wirebot {post.text} https://www.courts.example/1")
        for post in passed_on(VERDICT, 12, "verdict", 400, 60)
    ]
    groups = verdict, passed_on(CRASH, 20, "crash", 300, 30)
    assert found(among_chatter(*groups)) == ["crash", "verdict"]
    assert found(among_chatter(*groups, **muting)) == ["crash"]


def test_a_muted_phrase_is_not_found_inside_a_word_and_a_muted_author_changes_no_rate():
    spam = [replace(post, author="Shop") for post in chatter(400, 14 * 60 * 9)]
    posts = in_time_order(slow_feed(HEADLINES.values()), spam)
    detection = detect(posts, tick="1d", muted_authors=["shop"], muted_phrases=["cape", "err"])
    assert sorted(event.title for event in detection) == sorted(HEADLINES.values())


@pytest.mark.parametrize(("subject_posts", "is_search"), [(6, False), (10, True)])
def test_a_torrent_is_taken_for_a_search_only_if_nearly_all_of_it_is_on_the_subject(subject_posts, is_search):
    salience, share = np.tile(np.where(np.arange(10) < subject_posts, np.inf, 0), 1000), EventShare()
    share.count(salience, np.zeros(len(salience)), np.full(len(salience), 100), 0, LdaTuning())
    assert share.value(5, LdaTuning()) == 1
    assert share.value(5700, LdaTuning()) == is_search
