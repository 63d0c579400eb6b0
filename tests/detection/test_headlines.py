"""Which post gives an event its title."""

from analysed import single, words_of
from rosewire_clusterer.gist import Gist
from rosewire_clusterer.headline import headline_post
from rosewire_shared.messages.titles import title_of
from rosewire_shared.v1.event_pb2 import Event

WORDS = "Varnholm explosion factory killed chemical prayers"


def chosen(texts, event=None, incumbent=None, words=WORDS):
    event, gist, posts = event or Event(), Gist(), list(map(single, texts))
    gist.follow(words_of(words), 100)
    event.title = "" if incumbent is None else title_of(texts[incumbent])
    return posts.index(
        headline_post(event, gist.words, posts, None if incumbent is None else posts[incumbent])
    )


def test_a_report_beats_a_prayer_a_question_and_a_pile_of_tags():
    texts = [
        "My prayers are with everyone killed in the Varnholm chemical factory explosion, I am so sad!",
        "Was anyone killed in the Varnholm chemical factory explosion?",
        "#Varnholm #explosion #factory #killed #chemical #prayers",
        "Explosion destroys a factory in Varnholm, police say",
    ]
    assert chosen(texts) == 3


def test_a_sentence_that_goes_on_from_another_is_no_headline():
    report = "explosion destroys a chemical factory in Varnholm, police say"
    assert chosen([f"But an {report}", f"An {report}"]) == 1


def test_the_title_is_in_the_main_language():
    texts = [
        "Explosion destroys a chemical factory in Varnholm, police say",
        "Una explosión destruye una fábrica química en Varnholm, según la policía",
    ]
    words = "Varnholm explosion fábrica factory química chemical"
    assert [chosen(texts, Event(languages=[code]), words=words) for code in ("en", "es")] == [0, 1]


def test_a_title_stays_unless_it_is_clearly_beaten():
    texts = [
        "Explosion destroys a chemical factory in Varnholm, police say",
        "Explosion wrecks a chemical factory in Varnholm, officials say",
        "Roads are closed around Varnholm this morning, police say",
    ]
    assert [chosen(texts, incumbent=place) for place in (0, 1)] == [0, 1]
    assert chosen(texts, incumbent=2) != 2


def test_a_replaced_figure_loses_the_title_however_many_repeat_it():
    rumours = [
        f"Source {name * 3} says seventy killed in Varnholm chemical factory explosion"
        for name in "abcdefghijkl"
    ]
    texts = [
        "70 killed in Varnholm chemical factory explosion",
        *rumours,
        "Crews search the factory in Varnholm",
    ]
    event = Event(figures=[{"kind": "DEAD", "value": 70}])
    assert chosen(texts, event, incumbent=0) == 0
    event = Event(figures=[{"kind": "DEAD", "value": 14, "earlier": [{"value": 70}]}])
    assert chosen(texts, event, incumbent=0) == len(texts) - 1
    assert chosen([*texts, "Officials say 14 killed in Varnholm factory explosion"], event, 0) == len(texts)


def test_a_revised_magnitude_loses_the_title_even_where_no_word_marks_it():
    texts = ["Tsunami alert for Varnholm after earthquake off the coast at 7,9", "Earthquake shakes Varnholm"]
    event = Event(figures=[{"kind": "MAGNITUDE", "value": 7.6, "earlier": [{"value": 7.9}]}])
    assert [chosen(texts, each, 0, "Varnholm earthquake tsunami") for each in (Event(), event)] == [0, 1]


def test_a_match_is_titled_with_its_latest_score():
    texts = [
        "Velmora Rovers lead Varnholm United 1-0 in the cup final",
        "Velmora Rovers beat Varnholm United 2-1 in the cup final",
        "Full time in the cup final: Varnholm United 1-2 Velmora Rovers",
        "Velmora Rovers win the cup final 2-1 against Varnholm United",
    ]
    words = "Velmora Varnholm Rovers United cup final"
    assert chosen(texts, Event(category=Event.SPORT), incumbent=0, words=words) != 0


def test_the_gist_keeps_what_happened_above_a_late_side_issue():
    gist, early, late = Gist(), words_of("explosion factory"), words_of("lawsuit insurers")
    gist.follow(early, 1000)
    gist.follow(late, 2500)
    assert gist.words["term"][0] == early["term"][0]
    assert late["term"][0] in gist.words["term"]
