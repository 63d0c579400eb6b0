import re
import sys
import threading
import tomllib
from functools import partial
from pathlib import Path

import pytest

from rosewire_alerts.rules import Candidate, matchers_for
from rosewire_alerts.service import run_alerts
from rosewire_shared.settings.root import Settings, SettingsError, load_settings
from rosewire_shared.v1.event_pb2 import Development, Event

MANUAL = (Path(__file__).parents[2] / "docs/how-to/alerts.md").read_text("utf-8")
WEBHOOK = '[alerts.webhooks.desk]\nurl = "http://127.0.0.1/hunter2"\nformat = "slack"\n'
RULE = WEBHOOK + '[alerts.rules.r]\nwebhook = "desk"\n'


def matches(subject, **rule):
    webhooks = tomllib.loads(WEBHOOK)["alerts"]["webhooks"]
    settings = Settings(alerts={"webhooks": webhooks, "rules": {"r": {"webhook": "desk"} | rule}})
    return matchers_for(settings)["r"].matches(Candidate(subject))


@pytest.mark.parametrize(
    ("keyword", "text", "is_found"),
    [
        ("earthquake", "Two EARTHQUAKES overnight", True),
        ("cafe", "Fire at the Café", True),
        ("war", "A warning on software", False),
        ("flood", "#flood in town", True),
        ("#flood", "Flooding in town", True),
        ("covid 19", "ＣＯＶＩＤ-19 cases", True),
        ("new york", "New York's subway", True),
        ("new york", "York has a new mayor", False),
        ("地震", "中国地震台网正式测定", True),
        ("地震", "各地，震惊", False),
        ("iphone", "苹果发布iPhone新品", True),
        ("지진", "서울에서 지진이 발생", True),
        ("ガス", "カステラ", False),
        ("c++", "c is old", False),
        ("🔥", "so 🔥🔥", True),
    ],
)
def test_keywords(keyword, text, is_found):
    assert matches(Event(status=Event.NEW, posts=[{"text": text}]), keywords=["zzz", keyword]) == is_found
    assert matches(Development(post={"text": text}), keywords=[keyword], on="developments") == is_found


def test_every_condition_must_hold():
    event = Event(status=Event.UPDATED, stream="a", size=20, burst=8, keywords=[{"word": "flood"}])
    rule = {"stream": "a", "min_size": 20, "min_burst": 8, "keywords": ["flood"]}
    assert matches(event, **rule)
    for change in ({"stream": "b"}, {"min_size": 21}, {"min_burst": 8.5}, {"keywords": ["fire"]}):
        assert not matches(event, **rule | change)
    assert not matches(event, on="developments")
    assert not any(matches(Event(status=status, size=99)) for status in (Event.MERGED, Event.ENDED))
    development = Development(support=3)
    assert [matches(development, on="developments", min_size=size) for size in (3, 4)] == [True, False]
    assert not matches(development)


@pytest.mark.parametrize(
    ("on", "subject"), [("events", partial(Event, status="NEW")), ("developments", Development)]
)
def test_any_one_category_will_do_and_none_counts_as_other(on, subject):
    assert matches(subject(category="CRIME"), on=on, categories=["disaster", "Crime"])
    assert not matches(subject(category="SPORT"), on=on, categories=["disaster", "crime"])
    assert not matches(subject(), on=on, categories="crime")
    assert matches(subject(), on=on, categories="other")


@pytest.mark.parametrize(
    ("rule", "matched"),
    [
        ({"places": ["Texas"]}, {"Houston", "Paris, US"}),
        ({"places": ["FR"]}, {"Paris, FR"}),
        ({"places": ["Paris, Texas", "Houston"]}, {"Houston", "Paris, US"}),
        ({"near": {"lat": 50.63, "lon": 3.06, "km": 250}}, {"Paris, FR"}),
        ({"near": {"lat": 50.63, "lon": 3.06, "km": 150}}, set()),
        ({"near": {"lat": 0, "lon": 0, "km": 10}}, set()),
        ({"places": ["US"], "near": {"lat": 29.3, "lon": -94.8, "km": 100}}, {"Houston"}),
    ],
)
def test_places(rule, matched):
    places = {
        "Houston": {"name": "Houston", "country": "US", "lat": 29.76328, "lon": -95.36327},
        "Paris, US": {"name": "Paris", "country": "US", "lat": 33.66094, "lon": -95.55551},
        "Paris, FR": {"name": "Paris", "country": "FR", "lat": 48.85341, "lon": 2.3488},
        "nowhere": None,
    }
    assert {
        name for name, place in places.items() if matches(Event(status="NEW", place=place), **rule)
    } == matched


def test_any_one_language_will_do():
    assert matches(Event(status="NEW", languages=["en", "zh"]), languages=["fr", "ZH"])
    assert not matches(Event(status="NEW", languages=["en"]), languages=["fr", "zh"])
    assert not matches(Event(status="NEW"), languages=["en"])


def test_an_unknown_place_is_refused_at_the_start():
    settings = Settings.model_validate(tomllib.loads(RULE + 'places = ["FR", "Qwxzland"]'))
    with pytest.raises(SettingsError, match=r"alerts\.rules\.r\.places: .*Qwxzland"):
        run_alerts(settings, None, threading.Event())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (RULE + "min_sise = 3", r"alerts.rules.r.min_sise .* did you mean min_size"),
        (RULE + 'categories = ["sports"]', r"rules.r.categories .*did you mean sport.* disaster, crime"),
        (RULE + 'languages = ["English"]', "rules.r.languages .*ISO 639"),
        (RULE + "near = {lat = 95, lon = 0, km = 5}", "rules.r.near.lat"),
        (RULE + "categories = 3", "no category '3'"),
        (RULE + 'keywords = [" "]', "keywords is empty"),
        (RULE + 'on = "developments"\nmin_burst = 3', "has no burst"),
        (WEBHOOK + '[alerts.rules.r]\nwebhook = "http://127.0.0.1/hunter2"', "must name one .*: desk"),
        (WEBHOOK.replace("http:", "ftp:"), "alerts.webhooks.desk.url .*whole URL"),
        (WEBHOOK.replace("slack", "json"), "needs a secret"),
        (WEBHOOK + 'secret = "hunter2"', "at least 16"),
    ],
)
def test_a_fault_is_named_and_no_secret_is_shown(tmp_path, text, message):
    (tmp_path / "rosewire.toml").write_text(text)
    with pytest.raises(SettingsError, match=message) as error:
        load_settings(tmp_path / "rosewire.toml")
    assert "hunter2" not in str(error.value)


def test_the_manuals_settings_load_and_print_no_secret():
    settings = Settings.model_validate(tomllib.loads(re.search(r"```toml\n(.*?)```", MANUAL, re.S)[1]))
    assert len(settings.alerts.rules) == 2
    assert "https:" not in repr(settings) + settings.model_dump_json()


def test_it_says_when_rules_or_faust_are_missing(monkeypatch):
    with pytest.raises(SettingsError, match="no rules"):
        run_alerts(Settings(), None, threading.Event())
    monkeypatch.setitem(sys.modules, "faust", None)
    with pytest.raises(SettingsError, match=r"\[alerts\]"):
        run_alerts(Settings.model_validate(tomllib.loads(RULE)), None, threading.Event())
