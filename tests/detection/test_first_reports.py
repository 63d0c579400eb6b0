"""An event's first report, and whom it credits."""

import pytest

from analysed import START_MS, single, words_of
from rosewire_clusterer.origin import MOST_CANDIDATES, Origin
from rosewire_clusterer.singles import bearing, withdraw
from rosewire_shared.messages.notices import Notices, mark_of, wording_mark
from rosewire_shared.messages.references import pack
from rosewire_shared.v1.event_pb2 import Event
from rosewire_shared.v1.feeds_pb2 import Deletion

WORDS = "Varnholm explosion festival injured stage police"
REPORT = "Explosion reported at the Varnholm festival, police say"
LATER = "Dozens injured in explosion near the stage of the Varnholm festival, police say"


def origin_of(*posts, words=WORDS):
    origin = Origin()
    origin.read(list(posts), Event(), words_of(words), None)
    return origin


def report_of(origin):
    origin.write(event := Event())
    return event.first_report


def x_id(minute):
    return str(START_MS + 60_000 * minute - 1_288_834_974_657 << 22)


def test_check_ins_cries_and_questions_are_passed_over_once_the_words_show_the_happening():
    early = [
        single(f"I am at the Varnholm festival with my {number} friends, love it", number)
        for number in range(80)
    ]
    origin = origin_of(*early, words="Varnholm festival friends love")
    cries = [single("omg #Varnholm", 300), single("Was that an explosion at the Varnholm festival?", 301)]
    origin.read(
        [*cries, single(REPORT, 302)], Event(), words_of("Varnholm festival friends love explosion"), None
    )
    origin.read([single(LATER, 303 + number) for number in range(400)], Event(), words_of(WORDS), None)
    assert report_of(origin).text == REPORT
    assert len(origin.held()) <= MOST_CANDIDATES


@pytest.mark.parametrize(
    "text", [f"RT @desk: {REPORT}", f"Oh no RT @fan: RT @desk: {REPORT}", f"天哪//@desk:{REPORT}"]
)
def test_a_repost_credits_its_original(text):
    report = report_of(origin_of(single(text, 5, "reader")))
    assert (report.author, report.text) == ("desk", REPORT)
    assert report.time.ToMilliseconds() == START_MS + 5 * 60_000


def test_the_originals_time_is_read_from_its_id_only_on_x():
    references = pack(f"https://x.com/reader/status/{x_id(9)}", "", "", x_id(2), "")
    on_x, elsewhere = (
        report_of(origin_of(single(f"RT @desk: {REPORT}", 9, "reader", post_id, references)))
        for post_id in (x_id(9), "4900000000000000")
    )
    assert [(each.time.ToMilliseconds() - START_MS) // 60_000 for each in (on_x, elsewhere)] == [2, 9]
    assert "reader" not in f"{on_x}{elsewhere}"


def test_a_lead_takes_an_earlier_report_from_its_story_but_none_from_a_small_stranger():
    lead, kin = (
        origin_of(*(single(LATER, 60 + number) for number in range(50))),
        origin_of(single(REPORT, 50)),
    )
    stranger = origin_of(
        single("Police say two were injured in a Varnholm bus crash", 40), words="bus crash driver road"
    )
    for other in (stranger, kin, kin, stranger):
        lead.absorb(other)
    assert report_of(lead).text == report_of(kin).text == REPORT
    assert len({post.key for post in lead.held()}) == len(lead.held())


@pytest.mark.parametrize("mark", [mark_of(Deletion(author="desk")), wording_mark("", REPORT)])
def test_a_notice_for_the_original_withdraws_the_credited_form_also_after_a_restart(mark):
    origin, restored, event = (
        origin_of(single(f"RT @desk: {REPORT}", 1, "reader"), single(LATER, 2)),
        Origin(),
        Event(),
    )
    restored.restore(origin.state(), "")
    restored.write(event)
    assert event.first_report == report_of(origin)
    assert event.first_report.author == "desk"
    withdraw(bearing(restored.held(), {mark}), "", Notices())
    restored.write(event)
    assert event.first_report.text == LATER
    withdraw(restored.held(), "", Notices())
    restored.write(event)
    assert not event.HasField("first_report")
