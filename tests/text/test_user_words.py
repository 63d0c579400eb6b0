import pytest

from tokens import terms, words


@pytest.mark.parametrize(
    ("term", "text"),
    [
        ("歼-20", "今天歼-20首飞"),
        ("长征5号B-遥2", "长征5号B-遥2发射"),
        ("Port Ellery", "Fire at Port Ellery, again"),
        ("C++", "a C++ compiler"),
        ("The Who", "tickets for The Who tonight"),
    ],
)
def test_a_term_stays_whole(term, text):
    assert term not in words(text)
    assert term in words(text, dictionary=(term,))


def test_a_term_matches_in_any_case_or_width():
    dictionary = ("covid-19",)
    assert words("ＣＯＶＩＤ－１９", dictionary=dictionary) == ["ＣＯＶＩＤ－１９"]
    assert terms("ＣＯＶＩＤ－１９", dictionary=dictionary) == terms("Covid-19", dictionary=dictionary)


def test_a_term_does_not_match_inside_a_word():
    assert words("airport portal", dictionary=("port",)) == ["airport", "portal"]


def test_the_longest_term_wins():
    dictionary = ("Port Ellery", "Port Ellery Docks")
    assert words("Port Ellery Docks, Port Ellery", dictionary=dictionary) == [
        "Port Ellery Docks",
        "Port Ellery",
    ]


def test_a_term_in_decomposed_form_matches():
    assert words("부산 항구 화재", dictionary=("\u1107\u116e\u1109\u1161\u11ab 항구",)) == [
        "부산 항구",
        "화재",
    ]


@pytest.mark.parametrize(
    "text", ["https://example.org/ferry/wreck", "www.ferry.example", "#ferry", "RT @ferry:", "@ferry_news"]
)
def test_a_term_leaves_links_and_names_as_they_are(text):
    assert terms(f"{text} aground", dictionary=("ferry",)) == terms(f"{text} aground")


def test_a_term_matches_after_an_emoji_or_an_invisible_mark():
    assert words("⚠️Port Ellery \u200ePort Ellery", dictionary=("\ufeffPort Ellery",)) == ["Port Ellery"]


@pytest.mark.parametrize(
    ("stop_word", "text", "expected"),
    [
        ("Ferry", "ferries aground #ferry", ["aground"]),
        ("地震", "地震震感", ["震感"]),
        ("云栖动物园", "云栖动物园小熊猫", ["小熊猫"]),
        ("breaking news", "Breaking News: ferry breaking", ["ferry", "breaking"]),
        ("#ferry", "#ferry aground", ["aground"]),
        ("@harbour_news", "@harbour_news aground", ["aground"]),
    ],
)
def test_a_stop_word_is_dropped(stop_word, text, expected):
    assert words(text, stop_words=(stop_word,)) == expected


def test_blank_entries_change_nothing():
    assert words("ferry aground", dictionary=("", " "), stop_words=("", " ")) == ["ferry", "aground"]
