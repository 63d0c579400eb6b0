"""Reading figures from text, and following them through an event's posts."""

import random
import time
from itertools import count

import numpy as np
import pytest

from rosewire_clusterer.claim_sieve import worth_reading
from rosewire_clusterer.claims import claims_in
from rosewire_clusterer.running_figure import MOST_EARLIER
from rosewire_clusterer.singles import restored_singles, singles_of, singles_state, withdraw
from rosewire_clusterer.tally import Tally
from rosewire_shared.knowledge.files import load_knowledge
from rosewire_shared.messages.notices import Notices
from rosewire_shared.messages.rows import FLOOD, ROW, UNTIMED
from rosewire_shared.runtime.snapshot import StoredKind
from rosewire_shared.text.characters import hash_texts
from rosewire_shared.v1.event_pb2 import Event, Figure
from rosewire_shared.v1.post_pb2 import Posts

START_MS, HOUR_MS, YEAR = 1_717_200_000_000, 3_600_000, 2024
STORED = StoredKind("tally")


def read(text):
    return {Figure.Kind.Name(claim.kind).lower(): claim.value for claim in claims_in(text, YEAR)}


@pytest.mark.parametrize(
    ("text", "figures"),
    [
        ("At least 12 people were killed in the blast", {"dead": 12}),
        ("Ferry fire kills 3, injures 140", {"dead": 3, "injured": 140}),
        ("3 killed 12 injured 4 missing", {"dead": 3, "injured": 12, "missing": 4}),
        ("Death toll from the landslide rises to 1,079", {"dead": 1079}),
        ("Toll tops 200. Twenty-five are still missing", {"dead": 200, "missing": 25}),
        ("Two hundred and six dead", {"dead": 206}),
        ("One dead after a storm destroys 2000 homes", {"dead": 1}),
        ("Flight 17 crash killed 98 people", {"dead": 98}),
        ("2 firefighters killed, 19 dead in all", {"dead": 19}),
        ("30 dead, including 4 children killed at school", {"dead": 30}),
        ("Worst flood since 1953 leaves 9 dead", {"dead": 9}),
        ("Between 5-15 people killed", {"dead": 5}),
        ("M7.6 quake off the coast", {"magnitude": 7.6}),
        ("A 6.1-magnitude tremor leaves 2 dead", {"magnitude": 6.1, "dead": 2}),
        ("Magnitude 7 earthquake", {"magnitude": 7}),
        ("Sube a 44 el número de muertos", {"dead": 44}),
        ("La cifra de fallecidos por el alud asciende a 1.204", {"dead": 1204}),
        ("Sismo de 7,6 grados deja treinta y cinco heridos", {"magnitude": 7.6, "injured": 35}),
        ("Un alud mata a once personas", {"dead": 11}),
        ("Le bilan s'alourdit à 1 250 morts et soixante-douze blessés", {"dead": 1250, "injured": 72}),
        ("Quatre-vingt-dix-sept personnes portées disparues", {"missing": 97}),
        ("Séisme de magnitude 5,4", {"magnitude": 5.4}),
        ("Número de mortos na enchente chega a 239", {"dead": 239}),
        ("Deslizamento mata duas pessoas e deixa vinte e três feridos", {"dead": 2, "injured": 23}),
        ("Frana, ventotto morti e 7 dispersi", {"dead": 28, "missing": 7}),
        ("Sale a 17 il numero delle vittime", {"dead": 17}),
        ("发生6.8级地震，已造成三十五人死亡，1.2万人受伤", {"magnitude": 6.8, "dead": 35, "injured": 12_000}),
        ("遇难人数上升至一百零五人，２８人失联", {"dead": 105, "missing": 28}),
        ("车祸致3死15伤", {"dead": 3, "injured": 15}),
        ("两百五人罹難", {"dead": 250}),
        ("Death toll revised down from 70 to 14", {"dead": 14}),
        ("El número de muertos sube de 12 a 31", {"dead": 31}),
        ("Sobe de 12 para 31 o número de mortos", {"dead": 31}),
        ("死亡人数从12人上升至31人", {"dead": 31}),
        ("Reports of 70 dead are false, police confirm 14 dead", {"dead": 14}),
        ("网传70人死亡不实，已确认14人死亡", {"dead": 14}),
        ("14 people were killed and the toll could rise", {"dead": 14}),
        ("A quake two hours ago killed 12 people", {"dead": 12}),
        ("Dead: 12 Injured: 300", {"dead": 12, "injured": 300}),
        ("Il bilancio: 300 sfollati e 7 morti", {"dead": 7}),
        ("7.6M earthquake", {"magnitude": 7.6}),
    ],
)
def test_a_figure_is_read(text, figures):
    assert read(text) == figures
    assert worth_reading(["nothing here", text.upper(), "", "好天气", text]) == [1, 4]


@pytest.mark.parametrize(
    "text",
    [
        *(
            "8-year-old killed in the blast",
            "A man, 62, died",
            "Driver aged 45 killed",
            "Police killed 17 year old",
        ),
        *("2 more dead", "Another 5 killed", "One of the dead was a nurse", "3 of the injured went home"),
        *("Suspect killed", "2 suspects killed", "2 men killed a guard", "He was the one killed"),
        *("Killed at 10:30", "Killed at 5 pm", "We killed them 3-0", "Killed 3-0", "Killed 90% of the crop"),
        *("She killed it", "I'm dead", "Killing 2 hours", "Kill two birds with one stone", "20 dead lol"),
        *("Fire kills 300 sheep", "40 dead whales", "Structure toll rises to 189", "He claims 3 in a row"),
        *(
            "Are 70 dead?",
            "If 100 people died we would know",
            "A flood could kill 500",
            "Mayor denies 9 dead",
        ),
        *(
            "Es falso que haya 70 muertos",
            "Não há 70 mortos",
            "无一人死亡",
            "Bilan de l'incendie : 40 évacués",
        ),
        *("Quake triggers 2.5m tsunami", "Boeing 737 missing", "Driver on I-95 killed in crash"),
        *("The 1976 quake killed 23,000", "Ten years ago 50 died", "The toll rises to 1,1…"),
        *(
            "Aftershock of magnitude 4.1",
            "The new M3.5 phone",
            "Hace 7,6 grados",
            "See http://a.example/3-dead",
        ),
        *(
            "Otros 3 muertos",
            "Dos muertos de risa",
            "Um dos mortos era bombeiro",
            "Une mort atroce",
            "Sei morto",
        ),
        *(
            "新增3人死亡",
            "如果100人死亡",
            "2008年地震造成69227人遇难",
            "数十人受伤",
            "两三人受伤",
            "九死一生",
            "20头牛死亡",
        ),
    ],
)
def test_other_numbers_are_not(text):
    assert read(text) == {}


def test_portuguese_is_not_read_as_spanish():
    assert claims_in("Famílias dos desaparecidos", YEAR, "pt") == []
    assert [claim.value for claim in claims_in("Hay dos desaparecidos", YEAR, "es")] == [2]


@pytest.mark.parametrize(
    "piece", ["1", "1,", "1 ", "one ", "toll ", "at least ", "dead 1 ", "一", "1人死", ".", "é\0"]
)
def test_a_long_text_is_read_quickly(piece):
    began = time.process_time()
    assert read("4 dead. " + piece * 100_000)["dead"] == 4
    assert time.process_time() - began < 0.5


class Desk:
    """One event and its tally, with posts that each have their own wording and author unless told otherwise."""

    numbers = count()

    def __init__(self, category=Event.DISASTER, size=100, country="NP"):
        self.tally, self.event = Tally(), Event(category=category, size=size, place={"country": country})

    def hear(self, text, hour, times=1, wording=None, author=None, flags=0, ahead_hours=0):
        numbers = [next(self.numbers) for _ in range(times)]
        authors, rows = [author or f"author{number}" for number in numbers], np.zeros(times, ROW)
        rows["key"], rows["author"], rows["flags"] = numbers, hash_texts(authors), flags
        rows["opening"] = hash_texts([wording or f"wording{number}" for number in numbers])
        rows["tick_end_ms"] = START_MS + int((hour + 0.1) * HOUR_MS)
        message = Posts(ids=map(str, numbers), texts=[text] * times, authors=authors, rows=rows.tobytes())
        message.times_ms.extend(
            START_MS + int((hour + ahead_hours) * HOUR_MS) + place for place in range(times)
        )
        posts = singles_of(message, "")
        self.take(posts)
        return posts

    def take(self, posts):
        self.tally.read(posts, self.event, np.zeros(0), load_knowledge())
        self.tally.write(self.event)

    def absorb(self, other):
        self.tally.absorb(other.tally)
        self.tally.write(self.event)

    def delete(self, posts):
        ids = {post.id for post in posts}
        withdraw([post for post in self.tally.held() if post.id in ids], "", Notices(1000))
        self.tally.write(self.event)

    @property
    def history(self):
        return [each.value for figure in self.event.figures for each in (*figure.earlier, figure)]

    @property
    def stored(self):
        return STORED.pack(self.tally.state())


def test_a_toll_rises_on_one_post_where_posts_are_few():
    desk = Desk()
    desk.hear("12 dead", 0, 5)
    [post] = desk.hear("Death toll rises to 15", 30)
    [figure] = desk.event.figures
    assert (figure.value, figure.sources, figure.post.id) == (15, 1, post.id)
    assert [(each.value, each.sources, each.time.ToMilliseconds()) for each in figure.earlier] == [
        (12, 5, START_MS)
    ]


def test_a_post_dated_ahead_does_not_hold_a_toll_back():
    desk = Desk()
    desk.hear("12 dead", 0, ahead_hours=10_000)
    desk.hear("15 dead", 20, 2)
    assert desk.history == [12, 15]


def test_a_rumour_is_replaced_downwards_and_its_reposts_do_not_bring_it_back():
    desk = Desk()
    desk.hear("70 dead", 0, 30, wording="rumour")
    desk.hear("70 dead", 1, 6)
    desk.hear("14 dead", 9)
    assert desk.history == [70]
    desk.hear("14 dead", 10, 3)
    desk.hear("70 dead", 40, 200, wording="rumour")
    desk.hear("70 dead", 90, 2)
    assert desk.history == [70, 14]


def test_a_rough_number_or_a_smaller_incident_does_not_lower_a_toll():
    desk = Desk()
    desk.hear("132 dead", 0, 60)
    desk.hear("More than 120 dead", 20, 30)
    desk.hear("2 dead", 40, 30)
    assert desk.history == [132]
    desk.hear("Death toll lowered to 41", 60, 3)
    assert desk.history == [132, 41]


def test_two_rival_tolls_do_not_take_turns():
    desk, seen = Desk(), []
    for turn in range(60):
        desk.hear(f"{78 + turn % 2} dead", turn / 2)
        seen.append(desk.history[-1])
    assert seen == sorted(seen)


def test_a_stray_claim_counts_neither_in_a_huge_event_nor_in_a_match():
    huge, match = Desk(size=100_000), Desk(Event.SPORT)
    huge.hear("12 dead", 0, 20)
    huge.hear("Death toll rises to 13", 100)
    match.hear("12 dead", 0, 50, wording="spam")
    assert (huge.history, match.history) == ([12], [])
    match.hear("12 dead", 1, 3)
    assert match.history == [12]


def test_an_aftershock_does_not_replace_a_magnitude_but_a_revision_does():
    desk = Desk()
    desk.hear("7.9 earthquake", 0, 10)
    desk.hear("7.6 earthquake", 2, 8)
    desk.hear("4.5 earthquake", 30, 6)
    assert desk.history == [7.9, 7.6]


def test_sources_are_independent_voices():
    desk = Desk()
    desk.hear("12 dead", 0, 9, flags=FLOOD)
    desk.hear("12 dead", 0, 9, wording="wire")
    desk.hear("12 dead", 0, 2)
    desk.hear("5 injured", 0, 9, author="bot")
    desk.hear("8 missing", 0, 1000)
    assert [figure.sources for figure in desk.event.figures] == [3, 1, pytest.approx(1000, rel=0.3)]


def test_another_countrys_toll_goes_even_if_the_place_is_known_late():
    desk = Desk(country="")
    desk.hear("80 dead in Pakistan", 0, 3)
    assert desk.history == [80]
    desk.event.place.country = "NP"
    desk.hear("Floods in Pakistan kill 90, as Nepal mourns", 1, 3)
    assert desk.history == []
    desk.hear("6 dead in Kathmandu", 2)
    assert desk.history == [6]


def test_a_deleted_post_gives_way_to_the_next_and_then_its_value_goes():
    desk = Desk()
    desk.hear("12 dead", 0, 2)
    first, second = desk.hear("Zvolen says 15 dead", 20, 2)
    desk.delete([first])
    assert (desk.event.figures[0].post.id, desk.event.figures[0].sources) == (second.id, 1)
    desk.delete([second])
    assert desk.history == [12]
    assert b"Zvolen" not in desk.stored


def test_absorbing_again_changes_neither_tally():
    lead, other = Desk(), Desk()
    lead.hear("12 dead", 0, 3)
    for hour, sources in ((20, 2), (21, 4)):
        other.hear("15 dead", hour, 2)
        before = other.stored
        lead.absorb(other)
        once = lead.stored
        lead.absorb(other)
        assert (lead.stored, other.stored) == (once, before)
        assert (lead.history, lead.event.figures[0].sources) == ([12, 15], sources)


def test_without_times_an_earlier_value_has_none():
    desk = Desk()
    desk.hear("12 dead", 0, flags=UNTIMED)
    desk.hear("15 dead", 0.001, 2, flags=UNTIMED)
    assert [each.HasField("time") for each in desk.event.figures[0].earlier] == [False]


def test_state_is_bounded_and_a_restored_tally_goes_on_alike():
    rng, steady, restarted = random.Random(1), Desk(), Desk()
    for step in range(150):
        text = f"Nepal: {step + rng.randint(1, 9)} dead"
        posts = steady.hear(text, step, rng.randint(1, 3))
        restarted.take(restored_singles(singles_state(posts), ""))
        if step % 7 == 0:
            steady.delete(posts[:1])
            restarted.delete(posts[:1])
        if step % 10 == 0:
            state, restarted.tally = STORED.unpack(restarted.stored), Tally()
            restarted.tally.restore(state, "")
        assert restarted.event == steady.event
    assert restarted.stored == steady.stored
    assert len(steady.history) == MOST_EARLIER + 1
    assert steady.history[-1] > 140
    assert len(steady.tally.held()) <= 24 * 6


def test_a_few_voices_give_a_large_match_no_toll():
    small, large = Desk(Event.SPORT, size=1000), Desk(Event.SPORT, size=40_000)
    for desk in (small, large):
        desk.hear("21 dead in a blast", 1, times=10)
    assert [figure.value for figure in small.event.figures] == [21]
    assert not large.event.figures
