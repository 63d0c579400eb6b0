"""Turns a sentence's words into their roles in a claim, a letter each, so that patterns can be matched over them."""

import re
import unicodedata
from typing import NamedTuple

from rosewire_clusterer.claim import DEAD, INJURED, MISSING
from rosewire_clusterer.claim_words import Vocabulary
from rosewire_shared.v1.event_pb2 import Figure

# The letters of the words that have a kind of figure or a value.
STATE, VERB, STATE_OR_VERB, TOLL_NAME, WHOLE, DECIMAL = "SVBTNF"
# The letters of the rest. Any other word is "w", a comma ",", a colon ":", a dash "-" and a plus "+".
_LETTERS = {
    "onward": "o",
    "articles": "e",
    "ranges": "-",
    "links": "l",
    "helpers": "a",
    "people": "p",
    "groups": "g",
    "counts": "c",
    "rises": "r",
    "floors": "f",
    "roughly": "q",
    "hedges": "h",
    "partial": "x",
    "things": "u",
    "unreal": "!",
    "modals": "?",
    "denials": "n",
    "since": "s",
    "quakes": "k",
    "scales": "m",
    "degrees": "d",
}
_MARKS = {",": ",", ":": ":", "-": "-", "–": "-", "+": "+", "%": "u", "$": "x", "£": "x", "€": "u", "°": "d"}
_LONGEST_PHRASE = 4
_ACCENTS = re.compile("[\u0300-\u036f]")
# A number that letters, a colon or a slash are attached to stays one word with them, and so is no number.
# Neither is that of a road, such as I-95.
_WORD = re.compile(
    r"[0-9]{1,3}(?: [0-9]{3}\b)+|\b[a-z]-[0-9]+\b(?![.,][0-9])"
    r"|[@#]?[^\W_]+(?:[.,:/](?<=[0-9].)[0-9]\w*)*|[-–,:;+%$£€°()|&]"
)
_WHOLE = re.compile("[0-9]{1,7}|[0-9]{1,3}(?:[., ][0-9]{3}){1,2}")
_DECIMAL = re.compile("(m[wlbs]?)?([0-9][.,][0-9])(m[wl]?)?")


class Role(NamedTuple):
    letter: str
    kind: Figure.Kind = Figure.KIND_UNSPECIFIED
    value: float = 0
    words: str = ""


def folded(text: str) -> str:
    """Gives the text in lower case and without accents."""
    return (text if text.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFKD", text))).lower()


def words_of(sentence: str) -> list[str]:
    return [word.removeprefix("#") if word[-1] > "9" else word for word in _WORD.findall(folded(sentence))]


class Roles:
    """One language's words, ready to be looked up."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        roles = {mark: Role(letter) for mark, letter in (_MARKS | dict.fromkeys(";()|&", ",")).items()}
        for field, letter in _LETTERS.items():
            roles |= dict.fromkeys(getattr(vocabulary, field).split(), Role(letter))
        for kind, states, verbs, tolls in zip((DEAD, INJURED, MISSING), *vocabulary[:3], strict=True):
            roles |= dict.fromkeys(states.split(), Role(STATE, kind))
            roles |= {verb: Role(STATE_OR_VERB if verb in roles else VERB, kind) for verb in verbs.split()}
            roles |= dict.fromkeys(tolls.split(), Role(TOLL_NAME, kind))
        for names, first, step in (
            (vocabulary.units, 1, 1),
            (vocabulary.tens, 20, 10),
            (vocabulary.hundreds, 100, 100),
            (vocabulary.thousand, 1000, 0),
        ):
            for place, forms in enumerate(names.split()):
                if forms != "-":
                    roles |= dict.fromkeys(forms.split("/"), Role(WHOLE, value=first + step * place))
        self._roles = {words: role._replace(words=words) for words, role in roles.items()}
        self._openers = {words.partition("_")[0] for words in roles if "_" in words}
        self._conjunction, self._origins = vocabulary.conjunction, vocabulary.origins.split()
        self.numbers = frozenset(words for words, role in roles.items() if role.letter == WHOLE)
        # No claim is without one of these words.
        self.cues = frozenset(
            max(words.split("_"), key=len)
            for words, role in roles.items()
            if role.kind or role.letter in "km"
        )

    def of(self, words: list[str]) -> list[Role]:
        roles: list[Role] = []
        start = 0
        while start < len(words):
            word, length = words[start], 1
            if word in self._openers:
                for size in range(min(_LONGEST_PHRASE, len(words) - start), 1, -1):
                    if (phrase := "_".join(words[start : start + size])) in self._roles:
                        word, length = phrase, size
                        break
            start += length
            if not (role := self._roles.get(word)):
                roles += _unlisted(word)
            elif role.letter != WHOLE or not self._extends_number(roles, role):
                roles.append(role)
        return self._asserted(roles)

    def _asserted(self, roles: list[Role]) -> list[Role]:
        """Leaves out what the sentence denies, what it only foresees, and the 70 of "revised from 70 to 14"."""
        kept: list[Role] = []
        clause = part = 0  # Where the last clause began, and where its last "and" stands.
        is_denied = False
        for role in roles:
            if role.letter == "?":
                return kept[: max(clause, part)]
            if role.letter == "n":
                is_denied = True
                del kept[clause:]
            is_denied &= role.letter != ","
            if not is_denied:
                kept.append(role)
            if role.letter == ",":
                clause = len(kept)
            elif role.words == self._conjunction:
                part = len(kept)
            elif role.letter == "l" and self._is_change(kept):
                del kept[-3:-1]
        return kept

    def _is_change(self, roles: list[Role]) -> bool:
        """Says whether the roles end as "rises from 12 to" does. Without the verb, that would be a range."""
        is_span = len(roles) > 3 and roles[-3].words in self._origins and roles[-2].letter == WHOLE
        return is_span and any(role.letter == "r" for role in roles[-7:])

    def _extends_number(self, roles: list[Role], word: Role) -> bool:
        """Makes a number word part of the number that the roles end with, if the two are one."""
        is_joined = bool(roles) and roles[-1].words in ("-", self._conjunction)
        place = len(roles) - 1 - is_joined
        if place < 0 or roles[place].letter != WHOLE:
            return False
        earlier = roles[place]
        rest = earlier.value % 1000
        if word.value == 1000 and earlier.value < 1000:
            value = earlier.value * 1000
        elif word.value == 100 and 0 < rest < 10:
            value = earlier.value + rest * 99
        elif earlier.words[0] > "9" and earlier.value % _room_for(word.value, earlier.value) == 0:
            value = earlier.value + word.value
        else:
            return False
        roles[place:] = [earlier._replace(value=value, words=word.words)]
        return True


def _room_for(part: float, earlier: float) -> int:
    """Gives what a number must be a multiple of for the part to be added to it. French says "sixty-twelve"."""
    if part < 20 and earlier % 100 in (60, 80):
        return 10
    return 10 if part < 10 else 100 if part < 100 else 1000


def _unlisted(word: str) -> list[Role]:
    if word[-1] <= "9" and _WHOLE.fullmatch(word):
        return [Role(WHOLE, value=int(re.sub("[., ]", "", word)), words=word)]
    if len(word) > 2 and word[0] in "m0123456789" and (found := _DECIMAL.fullmatch(word)):
        number = Role(DECIMAL, value=float(found[2].replace(",", ".")), words=word)
        if found[3] == "m" and not found[1]:  # It may as well be metres or millions.
            return [number, Role("M")]
        return [Role("m"), number] if found[1] or found[3] else [number]
    return [Role("w", words=word)]
