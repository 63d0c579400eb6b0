import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rosewire_shared.text import word_cache
from rosewire_shared.text.analyser import MAX_TERMS, Analyser
from tokens import analyser, terms, tokens_by_text, words

PIECES = [
    *"#@[]'._-:/& \n\0\u0301\u200d\ufe0faZ7泪のカ한ก่😀",
    *("http://", "www.", "RT ", "via ", "n't", "&amp;", "&#", "地震", "歼-20", "Port Ellery", "지진이"),
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=25).map("".join)
DICTIONARIES = st.sampled_from([(), ("歼-20", "Port Ellery", "#", "a.", "\u200d")])
LONG = 100_000
UNITS = [
    *("a", "aB", "7", "1.", "a.", "a'", "l'", "#", "#a", "#aaB", "#震", "@", "@a", "@震", "[", "[泪", "_"),
    *(
        "&",
        "&#",
        "&amp;",
        "http://",
        "www.",
        "ha",
        "震",
        "地震",
        "の震",
        "カ",
        "한",
        "ก",
        "่",
        "😀",
        "\0",
        "\n",
    ),
    *("\u200d", "\u0301\u0316", "\u0f73", "\ufdfa"),
]


def assert_sound(analysis):
    for text, tokens in zip(analysis.texts, tokens_by_text(analysis), strict=True):
        assert len(set(tokens["term"].tolist())) == len(tokens) <= MAX_TERMS
        assert (tokens["length"] > 0).all()
        assert (tokens["start"] + tokens["length"] <= len(text)).all()


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(st.lists(TEXTS, max_size=4), DICTIONARIES)
def test_tokens_lie_in_their_text_and_depend_on_it_alone(texts, dictionary):
    together = analyser(dictionary).analyse(texts)
    assert_sound(together)
    for text, tokens, opening in zip(texts, tokens_by_text(together), together.openings, strict=True):
        alone = analyser(dictionary).analyse([text])
        assert (alone.tokens.tolist(), alone.openings[0]) == (tokens.tolist(), opening)


@pytest.mark.parametrize("unit", UNITS, ids=ascii)
def test_a_huge_post_leaves_its_neighbours_alone(unit):
    huge = unit * (LONG // len(unit))
    analysis = analyser().analyse([huge, f"#{huge}", f"@{huge}", "ferry aground"])
    assert_sound(analysis)
    assert tokens_by_text(analysis)[-1]["term"].tolist() == terms("ferry aground")


def test_a_character_reference_may_have_any_number_of_digits():
    assert words(f"ferry &#{'9' * LONG}; aground") == ["ferry", "aground"]


def test_a_long_text_is_composed_like_a_short_one():
    assert analyser().analyse(["se\u0301isme " * 1000]).texts == ["séisme " * 1000]


def test_a_long_article_keeps_its_first_words():
    numbers = [str(number) for number in range(1000, 3000)]
    assert words(" ".join(numbers)) == numbers[:MAX_TERMS]


def test_a_full_word_cache_changes_no_token(monkeypatch):
    texts = [f"ferry {number} aground 地震 dock{number}" for number in range(100)]
    expected = [terms(text) for text in texts]
    monkeypatch.setattr(word_cache, "_CAPACITY", 16)
    cramped = Analyser()
    assert [cramped.analyse([text]).tokens["term"].tolist() for text in texts] == expected
