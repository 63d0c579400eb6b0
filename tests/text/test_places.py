"""Finding place names in texts, settling them, and choosing an event's place."""

import math
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rosewire_shared.knowledge.files import GAZETTEER_FILE, check_folder, load_gazetteer, load_knowledge
from rosewire_shared.messages.word_rows import WORD, WordRows
from rosewire_shared.places import settling
from rosewire_shared.places.areas import area_named
from rosewire_shared.places.choice import place_of
from rosewire_shared.places.distance import EARTH_RADIUS_KM, degrees_of, kilometres, point_at
from rosewire_shared.places.gazetteer import (
    CERTAIN,
    COUNTRY,
    REGION,
    TOWN,
    WHOLE_SHARE,
    described,
    name_of,
    packed,
    terms_of,
)
from rosewire_shared.places.mentions import LEAD_CHARACTERS, mentions_in
from rosewire_shared.places.settling import settle
from rosewire_shared.v1.event_pb2 import Place

GAZETTEER = load_gazetteer()
NAMES, PLACES = GAZETTEER.names, GAZETTEER.places


def label(place):
    return place and f"{place.name} {place.country}"


def places_in(text, least=0.25):
    row = settle(GAZETTEER, mentions_in(GAZETTEER, [text])).words
    return {label(described(GAZETTEER, word["term"])) for word in row if word["weight"] >= least}


def event_place(counts):
    texts = [text for text, count in counts.items() for _ in range(count)]
    return label(place_of(GAZETTEER, mentions_in(GAZETTEER, texts).total(128), len(texts)))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Strong quake hits Costa Rica", "Costa Rica CR"),
        ("so scary #CostaRica", "Costa Rica CR"),
        ("so scary #costarica", "Costa Rica CR"),
        ("#PrayForBoston", "Boston US"),
        ("#bostonmarathon", "Boston US"),
        ("#prayfornepal", "Nepal NP"),
        ("Storms cross the U.S. tonight", "United States US"),
        ("Floods in the UK", "United Kingdom GB"),
        ("traffic in nyc is stopped", "New York City US"),
        ("Fire in New York", "New York City US"),
        ("Roads shut in St. Louis", "St. Louis US"),
        ("Blast near Waco, TX", "Waco US|Texas US"),
        ("Crash in Reading, PA", "Reading US|Pennsylvania US"),
        ("Tornado hits Paris, Texas", "Paris US|Texas US"),
        ("Two Australian climbers are missing", "Australia AU"),
        ("Incendie à Londres", "London GB"),
        ("Enchente em Sao Paulo", "São Paulo BR"),
        ("Sismo en Guatemala", "Guatemala GT"),
        ("四川省雅安市发生地震", "Sichuan CN|Ya'an CN"),
        ("四川雅安发生地震", "Sichuan CN|Ya'an CN"),
        ("廣州暴雨", "Guangzhou CN"),
        ("北京时间今晚，智利发生地震", "Chile CL"),
        ("タイで洪水", "Thailand TH"),
        ("서울에서 화재", "Seoul KR"),
        ("Взрыв в Челябинске", "Chelyabinsk RU"),
        ("Пожар в Нижнем Новгороде", "Nizhny Novgorod RU"),
        ("Паводок в Краснодарском крае", "Krasnodar RU"),
        ("岚县发生地震", "Dongcun CN"),
        ("西藏地震", "Tibet CN"),
        ("Взрыв в Белгородской области", "Belgorod RU"),
        ("内蒙古大雪", "Inner Mongolia CN"),
        ("снег в Москве", "Moscow RU"),
        ("انفجار ببغداد", "Baghdad IQ"),
        ("مساعدات للعراق", "Iraq IQ"),
    ],
)
def test_a_place_is_found_however_it_is_written(text, expected):
    assert places_in(text) == set(expected.split("|"))


@pytest.mark.parametrize(
    "text",
    [
        "Nice work, I am reading it now",
        "Reading is good for us",
        "I have to go, OK?",
        "COME AND JOIN US TONIGHT",
        "what a shot by Michael Jordan",
        "an interview with Paris Jackson",
        "it opens in March",
        "says the New York Times",
        "thanks @boston and @London_Calling",
        "回复@北京小王:好的",
        "青岚县发生地震",
        "https://example.org/london/paris www.boston.com tokyo.jp/berlin",
        "我们热爱和平，迎着朝阳下馆子",
        "タイムライン",
        "vou sair agora",
    ],
)
def test_common_words_people_and_links_are_no_places(text):
    assert places_in(text) == set()


def test_a_name_counts_once_a_text_and_only_in_its_lead():
    texts = ["Tokyo, tokyo, #TOKYO", "", "." * LEAD_CHARACTERS + " Tokyo"]
    rows = mentions_in(GAZETTEER, texts)
    assert rows.offsets.tolist() == [0, 1, 1, 1]
    # Snapshots keep terms, so this number must not change.
    assert rows.words["term"].tolist() == terms_of(["tokyo"]).tolist() == [0xCE56B368E902817E]


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ({"Quake in San José": 5, "Quake in Costa Rica": 20}, "San José CR"),
        ({"Quake in San Jose": 5, "Quake in California": 20}, "San Jose US"),
        ({"Storm in Paris": 20, "Storm in Texas": 15}, "Paris US"),
        ({"Storm in Paris": 200, "Storm in France": 20, "Love from Texas": 5}, "Paris FR"),
        ({"Meteor over Russia": 70, "Метеорит в Челябинске": 20}, "Chelyabinsk RU"),
        ({"Meteor over Russia": 70, "Seen from Omsk": 2}, "Russia RU"),
        ({"Floods in Houston": 10, "Floods in Dallas": 10, "Floods in El Paso": 10}, "Texas US"),
        ({"Attack in Nice": 20, "Attack in France": 10}, "Nice FR"),
        ({"Come on Spain": 30, "Come on Japan": 25}, None),
        ({"Fire in Tokyo": 1, "So sad": 4}, None),
        ({"New phone": 500, "New phone, says Tokyo": 5}, None),
        ({"So says Ferguson": 50, "I believe in Ferguson": 10}, None),
        ({"So sad": 5}, None),
        ({"Fire in Cambridge": 20}, None),
        ({"Fire in Cambridge": 200, "France sends help": 20}, None),
        ({"Fire in Cambridge": 20, "Fire in Massachusetts": 2}, "Cambridge US"),
        ({"Fire in Birmingham": 20}, "Birmingham GB"),
    ],
)
def test_an_event_gets_the_most_exact_place_that_its_posts_support(counts, expected):
    assert event_place(counts) == expected


def slow_relation(one, other):
    first, second = PLACES[one], PLACES[other]
    if first["country"] != second["country"]:
        return 0
    if first["country"] in (one, other):
        return settling._IN_COUNTRY
    are_near = math.dist(first["point"], second["point"]) * EARTH_RADIUS_KM <= settling._NEAR_KM
    is_close = first["region"] == other or second["region"] == one
    is_close |= first["kind"] == second["kind"] == TOWN and are_near
    return settling._CLOSE if is_close else settling._SAME_COUNTRY


def slow_settle(row):
    known = []
    for word in row:
        for name in np.flatnonzero(NAMES["term"][:-1] == word["term"]):
            if readings := GAZETTEER.readings[slice(*NAMES["first_reading"][name : name + 2])].tolist():
                known.append((name, float(word["weight"]), readings))
    settled = Counter()
    for name, weight, readings in known:
        others = [
            (other, say, share / WHOLE_SHARE)
            for witness, say, its_readings in known[: settling._WITNESSES]
            for other, share in its_readings
            if witness != name
        ]
        full = max(weight, settling._LEAST_SAY * known[0][1])
        scores = {
            place: prior
            * (
                1
                + sum(
                    min(say / full, 1) * share * slow_relation(place, other) for other, say, share in others
                )
            )
            for place, prior in readings
        }
        place = max(scores, key=scores.get)
        company = sum(say * share for other, say, share in others if slow_relation(place, other))
        is_doubtful = NAMES["chances"][name].max() < settling._DOUBTFUL * CERTAIN
        settled[place] += weight * (
            settling._ALONE if is_doubtful and company < settling._COMPANY * weight else 1
        )
    return settled


def test_settling_agrees_with_a_slow_version_and_passes_over_other_terms():
    chance, rows = np.random.default_rng(0), []
    ambiguous = NAMES["term"][:-1][np.diff(NAMES["first_reading"]) > 3]
    for length in (0, 1, 2, 5, 5, 20):
        others = [*terms_of(["in", "Texas", "Brazil", "no such place"]), *chance.choice(NAMES["term"], 3)]
        terms = chance.permutation(np.unique([*chance.choice(ambiguous, length), *others[:length]]))
        rows.append(np.zeros(len(terms), WORD))
        rows[-1]["term"], rows[-1]["weight"] = terms, -np.sort(-chance.lognormal(2, 1, len(terms)))
    settled = settle(GAZETTEER, WordRows.from_packed([row.tobytes() for row in rows]))
    for index, row in enumerate(rows):
        found = settled.row(index)
        assert dict(found[["term", "weight"]].tolist()) == pytest.approx(dict(slow_settle(row)), rel=1e-5)
        assert (np.diff(found["weight"]) <= 0).all()


def test_the_sieve_and_the_buckets_lose_no_name():
    for position in [0, len(NAMES) - 2, *range(1, len(NAMES) - 1, 97)]:
        assert name_of(GAZETTEER, NAMES["term"][position]) == position


def test_every_large_place_is_found_whole_by_its_own_name():
    numbers = np.flatnonzero(
        (PLACES["kind"] == COUNTRY) | (PLACES["kind"] == TOWN) & (PLACES["radius_km"] > 15)
    )
    names = [
        name for number in numbers if (name := described(GAZETTEER, number).name).replace(" ", "").isalpha()
    ]
    names = [name for name in names if len(name.split()) <= 4]
    rows, terms = mentions_in(GAZETTEER, [f"a fire in {name} today" for name in names]), terms_of(names)
    assert len(names) > 300
    assert [
        name for index, name in enumerate(names) if rows.row(index)["term"].tolist() != [terms[index]]
    ] == []


FRAGMENTS = [
    *"#@_.,-/:' \n\u200d\u0301ー市",
    "://",
    "www",
    "in ",
    "New",
    "York",
    "US",
    "TX",
    "Waco",
    "北京",
    "タイ",
]
TEXTS = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=3), max_size=12).map("".join)


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(st.lists(TEXTS | TEXTS.map(lambda text: text * 400), max_size=4))
def test_any_text_is_safe_and_its_mentions_depend_on_it_alone(texts):
    rows = mentions_in(GAZETTEER, texts)
    assert rows.packed() == [mentions_in(GAZETTEER, [text]).words.tobytes() for text in texts]
    assert ((rows.words["weight"] > 0) & (rows.words["weight"] <= 1)).all()
    assert len(settle(GAZETTEER, rows).words) <= len(rows.words)


@pytest.mark.parametrize(
    ("area", "inside", "outside"),
    [
        ("jp", ["Japan", "Osaka", "Hokkaido"], ["Seoul"]),
        ("Allemagne", ["Berlin"], ["Vienna"]),
        ("CA", ["Toronto"], ["California"]),
        ("Texas", ["Texas", "Waco", "Paris, Texas"], ["Paris", "US", "Oklahoma", "Shreveport"]),
        ("四川", ["Chengdu"], ["Chongqing", "CN"]),
        ("Paris, TX, US", ["Paris, Texas"], ["Paris", "Texas", "Dallas"]),
        ("Madrid", ["Madrid", "Getafe"], ["Spain", "Barcelona"]),
    ],
)
def test_an_area_contains_itself_and_what_lies_inside(area, inside, outside):
    area = area_named(GAZETTEER, area)
    assert [name for name in inside + outside if area.contains(area_named(GAZETTEER, name).place)] == inside


def test_a_place_from_another_gazetteer_is_judged_by_the_nearest_town():
    village = Place(name="Abbott", country="US", lat=31.88, lon=-97.07)
    assert area_named(GAZETTEER, "Texas").contains(village)
    assert not area_named(GAZETTEER, "Oklahoma").contains(village)


@pytest.mark.parametrize("name", ["Xyzzyville", "Tokyo, Texas", "", ",", "near"])
def test_an_unknown_area_is_refused(name):
    with pytest.raises(ValueError, match="no place is known as"):
        area_named(GAZETTEER, name)


def test_a_region_and_a_country_contain_themselves():
    for kind, field in ((REGION, "region"), (COUNTRY, "country")):
        numbers = np.flatnonzero(PLACES["kind"] == kind)
        assert (PLACES[field][numbers] == numbers).all()


def test_distances_are_along_great_circles():
    assert kilometres(51.507, -0.128, 48.857, 2.352) == pytest.approx(344, abs=1)
    assert kilometres(0, 179.5, 0, -179.5) == pytest.approx(111.2, abs=0.1)
    assert kilometres(10, 20, -10, -160) == pytest.approx(math.pi * EARTH_RADIUS_KM)
    assert degrees_of(*point_at(-33.9, 151.2)) == pytest.approx((-33.9, 151.2))


def test_distances_need_no_numba():
    code = "import sys, rosewire_shared.places.distance; sys.exit('numba' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_folder_replaces_the_gazetteer(tmp_path):
    labels = np.frombuffer(GAZETTEER.labels.tobytes().replace(b"JPTokyo", b"JPTokio"), np.uint8)
    np.save(tmp_path / GAZETTEER_FILE, packed(GAZETTEER._replace(labels=labels)))
    check_folder(tmp_path)
    assert area_named(load_knowledge(tmp_path).gazetteer, "東京").place.name == "Tokio"


@pytest.mark.parametrize("field", GAZETTEER._fields)
def test_a_gazetteer_that_points_outside_itself_is_refused(tmp_path, field):
    np.save(tmp_path / GAZETTEER_FILE, packed(GAZETTEER._replace(**{field: getattr(GAZETTEER, field)[:-9]})))
    with pytest.raises(ValueError, match=r"gazetteer\.npy is not as"):
        check_folder(tmp_path)


@pytest.mark.parametrize("content", [np.zeros(3), np.zeros(0, [("names", "u1")]), np.float32(1)])
def test_another_array_is_no_gazetteer(tmp_path, content):
    np.save(tmp_path / GAZETTEER_FILE, content)
    with pytest.raises(ValueError, match=r"gazetteer\.npy is not as"):
        check_folder(tmp_path)
