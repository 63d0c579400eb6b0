"""A text as it is read: entities resolved and characters composed."""

import html
import re
import unicodedata

# html.unescape raises on thousands of digits, and no character has this many.
_OVERLONG_REFERENCE = re.compile(r"&#[0-9]{20,};?")
# Composing is quadratic in a run of accents, so a long text goes in pieces, cut at spaces if it has any.
_PIECE_LENGTH = 500
_PIECE = re.compile(rf".{{1,{_PIECE_LENGTH}}}(?:\s|\Z)|.{{{_PIECE_LENGTH}}}", re.DOTALL)


def plain_text(text: str) -> str:
    if "&" in text:
        text = html.unescape(_OVERLONG_REFERENCE.sub("\N{REPLACEMENT CHARACTER}", text))
    if len(text) <= _PIECE_LENGTH:
        return unicodedata.normalize("NFC", text)
    return "".join(unicodedata.normalize("NFC", piece) for piece in _PIECE.findall(text))
