"""Putting what strangers wrote into Markdown, so that it stays text and still reads well unrendered."""

import re
import unicodedata
from bisect import bisect_right
from itertools import accumulate
from urllib.parse import quote, urlsplit

_LONGEST_URL = 2000
# A cut moves back to a space if one is this near.
_LONGEST_WORD = 25
# Emoji and some scripts need these two. Every other invisible character goes.
_JOINERS = "\u200c\u200d"
_HIDDEN_CATEGORIES = ("Cc", "Cf", "Cs")

# Mail programs and many renderers link an address even if it is escaped, so addresses are visibly broken.
_HOST = re.compile(r"(?:https?://|(?<=//)|(?<=[^\s/]@)|(?=www\.))([\w-]*(?:\.[\w-]+)+)", re.IGNORECASE)
_SCHEME_COLON = re.compile(r":(?=//)|(?<=mailto):|(?<=xmpp):", re.IGNORECASE)
_SLASHES_BEFORE_HOST = re.compile(r"//(?=[^\s/@])")
_DOT_BEFORE_SENTENCE = re.compile(r"(?<=\S)\.(?=[A-Z][a-z])")
_DOT_BEFORE_DOMAIN = re.compile(r"(?<=[^\s.])\.(?=[a-z]{2}|рф)|(?<=www)\.", re.IGNORECASE)

_ENTITY = r"&(?=[#]?\w+;)"
_MARKUP = re.compile(
    rf"""[\\`*~] | {_ENTITY}
    | (?<![^\W_])_ | _(?![^\W_])  # Between letters or digits, an underscore does nothing.
    | \[(?![^\[\]]*\](?!\())      # Nor does a pair of brackets that no target follows.
    | <(?![\sA-Za-z/!?])
    | \#$                         # A heading would lose it.
    """,
    re.VERBOSE,
)
# Not every renderer honours a backslash before a tag.
_TAG_START = re.compile(r"<(?=[A-Za-z/!?])")


def inert(text: str, width: int) -> str:
    """Gives a text as one line in which nothing takes effect, cut to a width. It must not begin a line."""
    head, rest = text[: 4 * width], text[4 * width :]
    line = " ".join("".join(filter(_is_shown, head)).split())
    widths = accumulate(1 + (unicodedata.east_asian_width(each) in "WF") for each in line)
    fitting = bisect_right(list(widths), width)
    if fitting < len(line) or rest.strip():
        space = line.rfind(" ", max(fitting - _LONGEST_WORD, 0), fitting)
        line = line[: space if space > 0 else fitting] + "…"
    return _TAG_START.sub("&lt;", _MARKUP.sub(r"\\\g<0>", _without_addresses(line)))


def link_to(url: str) -> str:
    """Makes a link that names its host. Anything but the plain address of a web page gives an empty string."""
    if len(url) > _LONGEST_URL or not url.isprintable() or " " in url:
        return ""
    try:
        parts = urlsplit(url)
    except ValueError:
        return ""
    if (
        parts.scheme not in ("http", "https")
        or not parts.hostname
        or not {"@", "\\"}.isdisjoint(parts.netloc)
    ):
        return ""
    label = parts.hostname if re.fullmatch(r"[a-z0-9.-]+", parts.hostname) else "link"
    target = re.sub(_ENTITY, r"\\&", quote(url, safe="%/:?#@!$&+,;="))
    return f"[{label}]({target})"


def _is_shown(character: str) -> bool:
    return (
        character.isspace()
        or character in _JOINERS
        or unicodedata.category(character) not in _HIDDEN_CATEGORIES
    )


def _without_addresses(line: str) -> str:
    """Turns "https://example.com/a" into "example[.]com/a", and "dead.More" into "dead. More"."""
    line = _HOST.sub(lambda found: found[1].replace(".", "[.]"), line)
    line = _SLASHES_BEFORE_HOST.sub("// ", _SCHEME_COLON.sub("[:]", line))
    line = _DOT_BEFORE_SENTENCE.sub(". ", line)
    return _DOT_BEFORE_DOMAIN.sub("[.]", line)
