"""The words of texts as they are written, so that a page can look them up and mark them with no language logic."""

import re
from collections.abc import Iterable

from rosewire_gateway.queries.expression import WordsOf, query_phrases, wanted_by
from rosewire_gateway.queries.stop_words import main_languages
from rosewire_gateway.queries.store import StoreReading
from rosewire_gateway.store.abbreviations import abbreviations_in
from rosewire_shared.text.characters import spell
from rosewire_shared.text.plain import plain_texts
from rosewire_shared.text.scanner import END, START

# As a query, each of these means something else than its words apart: don't, #flood_relief, @ann.example.org.
_COMPOUND = re.compile(
    r"(?<![\w'’])[a-zà-ɏ]{1,30}(?:['’][a-zà-ɏ]{1,30}){1,2}|[#@]\w{1,60}(?:[_.@-]\w{1,60}){1,8}", re.IGNORECASE
)


def spellings_in(words_of: WordsOf, pieces: Iterable[str]) -> set[str]:
    """Gives the words in these pieces of text in lower case, and the abbreviations among them in capitals too."""
    plain = plain_texts(pieces)
    words = words_of(plain)
    text, starts, ends = spell(words.codes), words.spans[:, START], words.spans[:, END]
    found = set(_COMPOUND.findall(text))
    particles = words.spellings["particle"]
    for own_starts, own_ends in ((starts, ends), (starts[particles > 0], (ends - particles)[particles > 0])):
        found.update(
            [text[start:end] for start, end in zip(own_starts.tolist(), own_ends.tolist(), strict=True)]
        )
    abbreviations = set(abbreviations_in(text))
    return {each.lower() for each in found} | {each.upper() for each in abbreviations}


def spellings_of(reading: StoreReading, query: str, texts: Iterable[str]) -> list[str]:
    """Gives the ways in which these texts write a query's words."""
    phrases, words_of = query_phrases(reading, query), reading.store.words_of
    spellings = sorted(spellings_in(words_of, {piece for text in (query, *texts) for piece in text.split()}))
    terms = {phrase for phrase in phrases if phrase.isascii()}
    return [phrase.replace(" ", "") for phrase in phrases if phrase not in terms] + [
        spelling
        for spelling, own in zip(
            spellings, wanted_by(spellings, words_of, main_languages(reading.db)), strict=True
        )
        if own.phrases and terms.issuperset(own.phrases)
    ]
