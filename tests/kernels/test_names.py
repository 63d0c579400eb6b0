"""The people and organisations that an event's posts name."""

from itertools import accumulate, pairwise

import numpy as np
import pytest

from rosewire_clusterer.names import MOST_NAMES, names_in
from rosewire_clusterer.singles import Single
from rosewire_shared.knowledge.files import load_gazetteer
from rosewire_shared.messages.rows import FLOOD, ROW
from rosewire_shared.text.analyser import Analyser


def posts_of(texts, authors=0):
    analysis, rows = Analyser().analyse(texts), np.zeros(len(texts), ROW)
    rows["tokens"], rows["opening"] = analysis.token_counts, analysis.openings
    rows["language"], rows["author"] = analysis.languages, authors
    spans = pairwise(accumulate(analysis.token_counts.tolist(), initial=0))
    return [
        Single("", text, "", 0, 0, 0, row.tobytes(), analysis.tokens[start:end].tobytes(), 0, "", "")
        for text, row, (start, end) in zip(analysis.texts, rows, spans, strict=True)
    ]


def names_of(*texts, authors=0):
    return names_in(posts_of(texts, authors), load_gazetteer())


def told_twice(words):
    return f"crowds waited for {words} all morning", f"nobody expected {words} at the harbour"


@pytest.mark.parametrize(
    "name", ["Red Cross", "FBI", "Boston Police", "Nicolas de Quarvel", "Maria O'Varrel", "Anna K. Velmor"]
)
def test_a_name_is_given_whole(name):
    assert names_of(*told_twice(name)) == [name]


@pytest.mark.parametrize(
    "words",
    [
        *("Boston", "Costa Rica", "North Texas", "Italians", "Palestinian", "Monday", "October", "God"),
        *("Breaking News", "Velmor Street", "OMG", "HUGE QUARVEL BLAST", "#AnnaQuarvel", "@Quarvel"),
        *("https://example.org/Quarvel", "RT @Quarvel", "via Quarvel", "boats in Quarvel"),
    ],
)
def test_other_capitals_make_no_name(words):
    assert names_of(*told_twice(f"Unicef and {words}")) == ["Unicef"]


def test_forms_of_a_name_count_as_one_and_the_most_named_is_first():
    assert names_of(
        *told_twice("Unicef"),
        "more tents from Unicef arrive",
        "President Anna Quarvel visits the harbour",
        "a speech by Anna Quarvel is due",
        "critics say Quarvel came late",
        "why did Quarvel's boat turn back",
        "WE LOVE ANNA QUARVEL",
        "ANNA QUARVEL IS HERE",
    ) == ["Anna Quarvel", "Unicef"]


def test_headlines_and_first_words_make_no_name():
    headlines = (
        "Ferry Sinks Near Harbour Wall, Crew Rescued",
        "Storm Damage Closes Harbour Wall, Crew Rescued",
    )
    first_words = "Divers search the wreck with Unicef", "Divers found nothing, says Unicef"
    assert names_of(*headlines, *first_words) == ["Unicef"]


@pytest.mark.parametrize(
    ("texts", "names"),
    [
        (["llegan voluntarios de la Cruz Roja al puerto", "hoy la Cruz Roja reparte agua"], ["Cruz Roja"]),
        (["сегодня Иван Кварвелов открыл мост", "вчера вечером Иван Кварвелов уехал"], ["Иван Кварвелов"]),
        (
            [
                "die Fähre ist gesunken, sagt Anna Quarvel der Zeitung",
                "heute hat Anna Quarvel die Fähre nicht gesehen",
            ],
            ["Anna Quarvel"],
        ),
        (["记者采访了邹则南，她在北京表示感谢", "昨天邹则南去了北京，大家表示感谢"], ["邹则南"]),
        (["中国红十字会向上海送去了帐篷", "感谢中国红十字会对上海的帮助"], ["中国红十字会"]),
        (["科学家泽连诺夫在莫斯科发表讲话", "昨天泽连诺夫离开了莫斯科"], ["泽连诺夫"]),
        (["@陈岚峰 今天港口的风很大", "大家都要注意安全 @陈岚峰"], []),
        (["وصل الصليب الأحمر إلى الميناء", "شكرا لفريق الصليب الأحمر"], []),
    ],
)
def test_other_languages(texts, names):
    assert names_of(*texts) == names


@pytest.mark.parametrize(
    "texts", [told_twice("Anna Quarvel"), ("记者采访了陈岚峰，他表示感谢", "昨天陈岚峰去了港口")]
)
def test_a_name_needs_two_independent_posts(texts):
    assert len(names_of(*texts, authors=[1, 2])) == 1
    assert names_of(*texts, authors=[1, 1]) == []
    assert names_of(texts[0], f"RT @ferry: {texts[0]}") == []
    withdrawn, flooding = posts_of(texts), posts_of(texts)
    withdrawn[0].text, flooding[0].flags = "", FLOOD
    assert names_in(withdrawn, load_gazetteer()) == names_in(flooding, load_gazetteer()) == []


def test_a_long_form_from_one_post_is_not_shown():
    assert names_of(*told_twice("Quarvel"), "a speech by Anna Quarvel is due") == ["Quarvel"]


def test_ties_are_in_alphabetical_order_up_to_the_limit():
    names = [f"Quarvel{letter}" for letter in "abcdefghij"]
    assert names_of(*told_twice(" and then ".join(reversed(names)))) == names[:MOST_NAMES]


def test_only_the_start_of_a_long_text_is_read():
    assert names_of(*told_twice(f"Unicef {'and more boats ' * 100} and Anna Quarvel")) == ["Unicef"]


@pytest.mark.parametrize("texts", [[], ["🌊", "the"], ["A.", "- B -", "#", "@"]])
def test_posts_without_words_have_no_names(texts):
    assert names_of(*texts) == []
