"""A text as it is read: entities resolved and characters composed."""

import html
import re
from collections.abc import Iterable
from unicodedata import normalize

# html.unescape raises on thousands of digits, and no character has this many.
_OVERLONG_REFERENCE = re.compile(r"&#[0-9]{20,};?")
# Composing is quadratic in a run of accents, so a long text goes in pieces, cut at spaces if it has any.
_PIECE_LENGTH = 500
_PIECE = re.compile(rf".{{1,{_PIECE_LENGTH}}}(?:\s|\Z)|.{{{_PIECE_LENGTH}}}", re.DOTALL)


def plain_texts(texts: Iterable[str]) -> list[str]:
    resolved = [_resolved(text) if "&" in text else text for text in texts]
    return [
        normalize("NFC", text) if len(text) <= _PIECE_LENGTH else _composed_in_pieces(text)
        for text in resolved
    ]


def _resolved(text: str) -> str:
    return html.unescape(_OVERLONG_REFERENCE.sub("\N{REPLACEMENT CHARACTER}", text))


def _composed_in_pieces(text: str) -> str:
    return "".join(normalize("NFC", piece) for piece in _PIECE.findall(text))
