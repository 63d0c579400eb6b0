"""An event's title, made from one post by leaving out whatever a headline would not have."""

import re
from collections.abc import Sequence

from rosewire_shared.messages.reposts import layers_of

TITLE_CHARACTERS = 110
_READ_CHARACTERS = 600
# A text that is longer than this and has several lines is an article, whose first line is its title.
_LONGEST_POST = 280
# In bytes, which even out the scripts: less than the first says nothing, and less than the second too little.
_LEAST_BYTES, _AMPLE_BYTES = 18, 36
# A lead that repeats so many of the headline's first characters is cut off.
_ECHO_CHARACTERS = 18
# The name of an outlet, after a dash or a bar, has this many words at most, or characters of Chinese.
_OUTLET_WORDS, _OUTLET_CHARACTERS = 4, 12

_HAN = "一-鿿"
_BREAK = "\n"
_LABEL = (
    r"breaking(?: news)?|just in|update[ds]?|developing|urgente?|alert|flash|watch|live|videos?|v[ií]d[eé]o|photos?"
    r"|fotos?|pics?|news|new post|[uú]ltima ?hora|[uú]ltimo minuto|ultim'ora|alerte"
    r"|eilmeldung|快讯|突发|视频|组图|图|最新"
)
_LINK = re.compile(r"(?:https?:/|www\.|pic\.twitter\.com/)[!-~]*|\bh(?:t(?:t(?:ps?:?)?)?)? ?(?:…|\.\.\.)\s*$")
_CLUTTER = re.compile(
    rf"[\[(（] ?(?:{_LABEL}|cont|ap|afp|reuters) ?[\])）]|\[[{_HAN}]{{1,6}}\]|\(?\b(?:v[ií]a|h/t|cc):? ?@\w+\)?"
    r"|\((?:from|by) @\w+\)"
    r"|[(（](?:本报)?记者[^()（）]{1,12}[)）]|[\x00-\x09\x0b-\x1f\x7f-\x9f\u200b\ufe0f\u2600-\u27bf\ue000-\uf8ff\U0001f000-\U0001faff]",
    re.IGNORECASE,
)
_LEADING = re.compile(
    rf"(?:[\s:：|>*.,，!~\-–—]|RT \w+:|(?:RT|MT)\b|[\"“]?@[A-Za-z0-9_]+(?=[\s:])|#(?i:{_LABEL}|breakingnews)\b"
    rf"|(?i:#?(?:{_LABEL}))(?= ?[:：|!\-–—](?![a-z]))"
    r"|BREAKING(?: NEWS)?\b|【[^【】]{1,6}】|#\w+ (?=#|RT )|#[a-z]+ (?=[A-Z])|#[^#\s]{1,40}#)*"
)
_BRACKETED = re.compile(r"【([^【】]{1,120})】")
# A full stop ends a sentence unless it follows an initial or a short capitalised word, as in "U.S." or "St.".
_SENTENCE_END = re.compile(
    r"\n|(?<=[。！？])(?![。！？”」])|(?<=。[”」])|(?<=[!?…]) "
    r"|(?<=\.)(?<!\b\w\.)(?<!\b[A-Z][a-z]\.)(?<!\b[A-Z][a-z]{2}\.) (?![a-z])"
)
_DIVIDER = re.compile(rf" [-–—]{{1,2}} | ?[|｜] ?|(?<=[{_HAN}？！”])[_-]+(?=[{_HAN}])")
_DATELINE = re.compile(r": [A-Z]{3}[\w ,.]{0,30}(?:\(\w{2,10}\) ?)?[-–—] ")
_CLAUSE_END = re.compile(r"[,;:] | [-–—] |[，；：、]")
_CHINESE = re.compile(f"[{_HAN}]")
_HASH = re.compile(rf"(?<![A-Za-z0-9&])#(?=[^\W\d])|(?<=[{_HAN}])#")
_CUT_OFF = ("…", "...")
_LOOSE_ENDS = " -–—|:：,，;、>~/(（"
# A hashtag after one of these is part of the sentence.
_LINKING_WORDS = re.compile(
    r"in|at|of|on|to|for|from|near|the|an?|and|by|with|over|en|del?|la|el|em|n[oa]|di|à|au|du"
)
# So is one after the verbs with which headlines say where something struck.
_STRIKING_VERBS = re.compile(
    r"(?:hit|strike|rock|shake|jolt|batter|slam|reache|devastate|sacude|golpea|frappe|secoue|atinge)s?|struck|colpisce"
)
# A verdict after a dash is no outlet's name.
_VERDICT = re.compile(r"false|fake|hoax|untrue|unconfirmed|debunked|fals[oa]|faux|不实|谣言", re.IGNORECASE)


def title_of(text: str, keywords: Sequence[str] = ()) -> str:
    """Gives a post's headline. Of several sentences, it takes the one with the most keywords.

    >>> title_of("RT @desk: BREAKING: Dam bursts near #Varnholm - Daily Post https://a.example/1 #flood")
    'Dam bursts near Varnholm'
    """
    return title_among(sentences_of(text), keywords)


def sentences_of(text: str) -> list[str]:
    """Gives what a post's title can be made from: its headline if it has one, or else its tidied sentences."""
    head = text[:_READ_CHARACTERS]
    if is_article(text):
        headline = head.partition("\n")[0]
    else:
        bracketed = _BRACKETED.search(head)
        headline = bracketed[1].replace("#", " ") if bracketed and _size(bracketed[1]) > _LEAST_BYTES else ""
    if title := headline and _tidied(_CLUTTER.sub(" ", _LINK.sub(" ", headline))):
        return [title]
    sentences: list[str] = []
    for _, start, end in reversed(layers_of(head)):
        plain = _without_lead(_CLUTTER.sub(" ", _LINK.sub(_BREAK, head[start:end])))
        sentences += filter(None, map(_tidied, _SENTENCE_END.split(plain)))
    if len(sentences) > 1:
        return sentences
    return ["".join(sentences).removesuffix("。") or " ".join(_CLUTTER.sub(" ", head).split())]


def title_among(sentences: list[str], keywords: Sequence[str]) -> str:
    return _shortened(_best_sentences(sentences, keywords) if len(sentences) > 1 else sentences[0])


def is_article(text: str) -> bool:
    """Says whether a text is long and begins with a line that could be its title."""
    return (
        len(text) > _LONGEST_POST and _size(text[: max(text.find("\n", 0, _LONGEST_POST), 0)]) >= _LEAST_BYTES
    )


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))


def _best_sentences(sentences: list[str], keywords: Sequence[str]) -> str:
    """Gives the most telling sentence, with those after it if it is too short to stand alone."""
    folded = [word.casefold() for word in keywords]

    def merit(place: int) -> tuple[bool, bool, int]:
        sentence = sentences[place].casefold()
        is_statement = not sentence.endswith(("?", "？"))
        return _size(sentence) >= _LEAST_BYTES, is_statement, sum(word in sentence for word in folded)

    best = max(range(len(sentences)), key=merit)
    title = sentences[best]
    for sentence in sentences[best + 1 :]:
        if _size(title) >= _AMPLE_BYTES or not title.endswith((".", "!", "。", "！")):
            break
        title += sentence if _CHINESE.match(sentence) else f" {sentence}"
    return title.removesuffix("。")


def _without_lead(text: str) -> str:
    """Cuts off the start of an article that a feed has put after its headline and a colon."""
    if dateline := _DATELINE.search(text, _AMPLE_BYTES // 2):
        return text[: dateline.start()]
    colon = text.find(": ", _AMPLE_BYTES)
    if colon < 0:
        return text
    headline, lead = text[:colon], text[colon + 2 :].partition(_BREAK)[0].rstrip()
    return headline if lead.endswith(_CUT_OFF) or headline[:_ECHO_CHARACTERS] in lead else text


def _tidied(sentence: str) -> str:
    """Takes labels, names and tags off the ends of a sentence. Nothing is left of one that is only those."""
    words = sentence.split()
    if all(word[0] in "#@" and not _CHINESE.search(word) for word in words):
        return ""
    sentence = " ".join(words)
    leading = _LEADING.match(sentence)
    sentence = sentence[leading.end() if leading else 0 :] or sentence
    sentence = _without_outlet(_without_tail(sentence))
    sentence = _HASH.sub("", _without_tail(sentence))
    for opening, closing in ("“”", '""'):
        if sentence.endswith(closing) and opening not in sentence[:-1]:
            sentence = _without_tail(sentence[:-1])
    return sentence if any(map(str.isalnum, sentence)) else ""


def _without_tail(sentence: str) -> str:
    words = sentence.rstrip(_LOOSE_ENDS).split(" ")
    while len(words) > 1 and (words[-1][0] in "#@" or words[-1] in ("RT", "via", "vía", *_CUT_OFF)):
        before = words[-2].lower()
        if words[-1][0] in "#@" and (_LINKING_WORDS.fullmatch(before) or _STRIKING_VERBS.fullmatch(before)):
            break
        words.pop()
    return " ".join(words).rstrip(_LOOSE_ENDS)


def _without_outlet(sentence: str) -> str:
    """Cuts off the short names that follow a headline's last dashes or bars."""
    for divider in reversed(list(_DIVIDER.finditer(sentence))):
        headline, name = sentence[: divider.start()], sentence[divider.end() :]
        if _CHINESE.search(name):
            is_name = len(name) <= _OUTLET_CHARACTERS
        else:
            words = name.split()
            is_name = len(words) <= _OUTLET_WORDS and not any(
                word[0].isdigit()
                or (word.isalpha() and word.islower() and not _LINKING_WORDS.fullmatch(word))
                for word in words
            )
        if not is_name or _VERDICT.search(name) or _size(headline) < _LEAST_BYTES:
            break
        sentence = headline
    return sentence


def _shortened(title: str) -> str:
    """Ends a title that is too long, or that came cut off, at its last whole clause or else at a word."""
    # A Chinese character takes the room of two letters.
    room = (
        TITLE_CHARACTERS // 2
        if 2 * len(title) < _size(title) and _CHINESE.search(title)
        else TITLE_CHARACTERS
    )
    if len(title) <= room and not title.endswith(_CUT_OFF):
        return title
    head = title[:room].rstrip(".… ")
    ends = [found.start() for found in _CLAUSE_END.finditer(head)]
    if ends and ends[-1] >= len(head) // 2 and _size(head[: ends[-1]]) >= _AMPLE_BYTES:
        return head[: ends[-1]]
    cut = head.rfind(" ", max(len(head) - 20, 0))
    return head[: cut if cut > 0 else room - 1].rstrip(" ,;:-.，、") + "…"
