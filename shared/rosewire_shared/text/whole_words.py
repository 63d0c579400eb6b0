"""Widens a piece of Japanese, Thai, Lao, Khmer or Burmese to the words that it lies in, for showing it.

Detection cuts these scripts into overlapping pieces, which is quick and needs no dictionary. Only the few pieces
that people will read are looked up in ICU's.
"""

import re
from collections.abc import Iterator

_KANA = re.compile("[ぁ-ヿ]")
_KANJI = re.compile("[々㐀-鿿]+")
_SOUTHEAST_ASIAN = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]+")
# By the rules of spelling no word ends or starts here. ICU does cut there, in names and verb forms that it lacks.
_NO_BOUNDARY = re.compile("(?<=[っヶヵ])[ぁ-ゖ㐀-鿿]|[っんゃゅょヶヵ々]")
# ICU lacks most inflected forms, and leaves such a verb as one kanji. Its ending runs up to a particle.
_PARTICLE = "[がをにはのでともへやねよ]|から|まで|など|だけ"
_ENDING = re.compile(f"(?!だ)(?:(?!{_PARTICLE})[ぁ-ゖ]){{1,6}}")
# This much text on each side is enough to find the boundaries, and keeps an article cheap.
_CONTEXT_CHARACTERS = 40


def whole_words(text: str, start: int, end: int) -> str:
    """Gives `text[start:end]` with the rest of its first and last words. Other scripts' words are already whole."""
    piece = text[start:end]
    # Without kana the text is Chinese, which jieba has cut.
    if not (_SOUTHEAST_ASIAN.fullmatch(piece) or (_KANJI.fullmatch(piece) and _KANA.search(text))):
        return piece
    offset = max(start - _CONTEXT_CHARACTERS, 0)
    boundaries = [offset + each for each in _boundaries(text[offset : end + _CONTEXT_CHARACTERS])]
    first = max(each for each in boundaries if each <= start)
    last = min(each for each in boundaries if each >= end)
    if last - first == 1 and (ending := _ENDING.match(text, last)):
        last = max(each for each in boundaries if each <= ending.end())
    return text[first:last]


def _boundaries(text: str) -> Iterator[int]:
    from icu4py.breakers import WordBreaker  # Other languages need not load it.

    position = 0
    for word in WordBreaker(text, "und"):
        if position == 0 or not _NO_BOUNDARY.match(text, position):
            yield position
        position += len(word)
    yield position
