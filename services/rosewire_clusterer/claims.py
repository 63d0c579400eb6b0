"""Reads the figures that a text gives: the dead, the injured, the missing and a quake's magnitude.

A sentence becomes a string of letters, one for the role of each word (see `claim_roles`), and the same patterns find
claims in it whatever its language. "At least 12 people were killed" is "fNpaB".

N is a whole number and F a decimal one. S is a state such as "dead", V a verb such as "kills", B a word that can be
either, and T a toll's name.
"""

import re
from collections.abc import Iterator

from rosewire_clusterer.chinese_claims import chinese_claims
from rosewire_clusterer.claim import MAGNITUDE, PLAIN, TOLL, WEAK, Claim, is_possible
from rosewire_clusterer.claim_roles import WHOLE, Role, Roles, words_of
from rosewire_clusterer.claim_words import ENGLISH, SPANISH, VOCABULARIES

LEAD_CHARACTERS = 500  # An article gives its own figures early, and those of other happenings later.
ROLES = tuple(map(Roles, VOCABULARIES))
# A text is read in every language, but for those in which its own words would mislead: English "Mata 2" is a
# scorer's tally, and Portuguese "dos mortos" is not two dead.
_READ_IN = {
    "en": (ROLES[VOCABULARIES.index(ENGLISH)],),
    "pt": tuple(roles for roles, words in zip(ROLES, VOCABULARIES, strict=True) if words is not SPANISH),
}
_AFTERSHOCKS = frozenset(word for vocabulary in VOCABULARIES for word in vocabulary.aftershocks.split())
_YEARS = range(1800, 2100)

_LINK = re.compile(r"https?://\S*")
# The last word of a text that was cut short may be part of a number.
_CUT_NUMBER = re.compile(r"[0-9][0-9.,]{0,12}(?:…|\.\.\.| \.\.\.$)")
_SENTENCE = re.compile(r"(?:[^.!?\n。！？]|\.(?=\w))+[?？]?")
_CLAUSE_END = re.compile(r"[,;] ")

_ANY_NUMBER = re.compile("[NF]")
_NUMBER = r"(?P<before>[fqh]{0,3})(?P<number>N)(?P<range>-N)?(?P<plus>\+?)"
_WHO = r"(?P<who>(?:w{0,2}[pg]{1,3})?)"
_ENDS = r"(?![uNFmkdx]|-[uNmk])"
# Each pattern has a number and, as `what`, the word that gives its kind. An earlier pattern has first call on both.
_COUNTS = tuple(
    (weight, re.compile(pattern))
    for weight, pattern in (
        # "Dead: 12, injured: 300"
        (PLAIN, rf"(?<![Npga])(?P<what>[SB]):{_NUMBER}(?=,?[SB]:[fqh]*N)"),
        (PLAIN, rf"(?:(?<=:N)|(?<=:N,))(?P<what>[SB]):{_NUMBER}{_ENDS}"),
        # "Sube a 44 el número de muertos"
        (TOLL, rf"rl?{_NUMBER}[ea]?cp?(?P<what>[SB])(?!u)"),
        # "Asciende a 45 muertos", "toll rises to 30 injured"
        (TOLL, rf"[rT]l{_NUMBER}{_WHO}a?(?P<what>[SB])(?![uN])"),
        # "3 dead", "12 factory workers were killed", but not "Flight 17 killed 298" or "2 men killed a guard"
        (PLAIN, rf"{_NUMBER}{_WHO}(?:a|h|r){{0,4}}(?P<what>S(?!u)|B(?![eug]|[fqh]*N(?![pg]?a*[SB])))"),
        # "Death toll from the collapse rises to 79", "número de mortos chega a 239"
        (
            TOLL,
            rf"(?<!u)(?:cp?(?=[SB])|(?=T))(?P<what>[TSB])(?!u)[^NSBTu]{{0,12}}?(?:[rl:]|(?=q)){_NUMBER}{_ENDS}",
        ),
        (TOLL, rf"(?<!u)(?P<what>T){_NUMBER}{_ENDS}"),
        (TOLL, rf"(?P<what>S)[^NSBTu,:]{{0,6}}?rl{_NUMBER}{_ENDS}"),
        # "Kills at least 3", "mata a 12 personas"
        (PLAIN, rf"(?P<what>[VB])l?{_NUMBER}{_WHO}(?:(?<=[pg])(?!u)|(?=[,:olVB]|-(?![uN])|$))"),
    )
)
# These verbs also take money, votes and titles, so their victims must be named.
_LOOSE_VERBS = frozenset(("claims", "claimed", "claiming"))
# These tolls also count the homeless, arrests and votes, so no other word may follow their number.
_LOOSE_TOLLS = frozenset(("bilan", "bilancio"))
_MAGNITUDES = tuple(
    map(
        re.compile,
        (
            r"m[-:lw]?(?P<number>F)(?!u)",
            r"(?P<number>F)d?[-w]?m",
            r"(?P<number>F)(?:M?-?k|d)",
            r"k[^NF]{0,2}(?P<number>F)(?!u|M[wp])",
            r"m-?(?P<number>N)(?![uF])",
            r"(?P<number>N)(?:-?m(?![-:lw]?F)|d)",
        ),
    )
)


def claims_in(text: str, year: int, language: str = "") -> list[Claim]:
    """Gives the first claim of each kind in the text's lead. A sentence that names a year before `year` is history."""
    languages = _READ_IN.get(language, ROLES)
    lead = text[:LEAD_CHARACTERS] + "…" * (len(text) > LEAD_CHARACTERS)
    claims: dict[int, Claim] = {}
    for sentence in _SENTENCE.findall(_CUT_NUMBER.sub(" cut. ", _LINK.sub(" \n", lead))):
        if sentence[-1] not in "?？":
            for claim in (*chinese_claims(sentence, year), *_spaced_claims(sentence, year, languages)):
                if is_possible(claim.kind, claim.value):
                    claims.setdefault(claim.kind, claim)
    return list(claims.values())


def _spaced_claims(sentence: str, year: int, languages: tuple[Roles, ...]) -> list[Claim]:
    words = words_of(sentence)
    claims: list[Claim] = []
    is_aftershock = not _AFTERSHOCKS.isdisjoint(words)
    for language in languages:
        if not language.cues.isdisjoint(words):
            roles = language.of(words)
            letters = "".join([role.letter for role in roles])
            if not _ANY_NUMBER.search(letters):
                continue
            found = _counts(roles, letters, sentence)
            if not is_aftershock and ("k" in letters or "m" in letters):
                found += _magnitudes(roles, letters, sentence)
            if found:
                counted = {claim.value for claim in found}
                if "!" in letters or _is_history(roles, year, counted):
                    return []
                claims += found
    return claims


def _is_history(roles: list[Role], year: int, counted: set[float]) -> bool:
    """Says whether an earlier year is named. The 2000 of "2000 homes" is none."""
    padded = [Role("w"), *roles, Role("w")]
    return any(
        role.value < year and role.value not in counted and before.letter != "s" and after.letter not in "upg"
        for before, role, after in zip(padded, roles, padded[2:], strict=False)
        if _is_year(role)
    )


def _is_year(role: Role) -> bool:
    return (
        role.letter == WHOLE and len(role.words) == 4 and role.words.isdigit() and int(role.value) in _YEARS
    )


def _counts(roles: list[Role], letters: str, sentence: str) -> list[Claim]:
    taken: set[int] = set()
    claims: dict[int, Claim] = {}
    for weight, pattern in _COUNTS if WHOLE in letters else ():
        for found in pattern.finditer(letters):
            place, what = found.start("number"), found.start("what")
            if taken.isdisjoint((place, what)):
                taken |= {place, what}
                if _is_a_total(found, roles, letters):
                    is_weak = "h" in found[0] or "g" in found.groupdict().get("who", "")
                    is_rough = "q" in found["before"] or bool(found["plus"] or found["range"])
                    claims[place] = Claim(
                        roles[what].kind,
                        roles[place].value,
                        WEAK if is_weak else weight,
                        is_rough,
                        _clause_with(roles[place], sentence),
                    )
    # Of "10 journalists killed, 12 dead in all", the second is the total.
    return sorted((claims[place] for place in sorted(claims)), key=lambda claim: claim.weight == WEAK)


def _is_a_total(found: re.Match[str], roles: list[Role], letters: str) -> bool:
    """Says whether a match counts the victims, and is no addition, part, score, year or figure of speech."""
    number, what, start = roles[found.start("number")], roles[found.start("what")], found.start("before")
    is_named = bool(found.groupdict().get("who"))
    if letters[:start].endswith(("x", "N-", "F")) or (what.words in _LOOSE_VERBS and not is_named):
        return False
    if what.words in _LOOSE_TOLLS and letters[found.end() :].startswith("w"):
        return False
    if found["range"] and roles[found.end("range") - 1].value <= number.value:
        return False
    if _is_year(number) and not (is_named or found["before"] or what.letter == "T"):
        return False
    # "One" is also a pronoun or an article: "the one killed", "une mort atroce", "um homem morto".
    if number.value == 1 and number.words != "1" and not found["before"]:
        is_alone = (
            letters[found.end() :][:1] not in ("w", "e") and "w" not in found[0] and "g" not in found[0]
        )
        return is_alone and not letters[:start].endswith("e")
    return True


def _magnitudes(roles: list[Role], letters: str, sentence: str) -> Iterator[Claim]:
    # Without a word for a quake, "M7.6" may be a model's name and "7,6 grados" the weather.
    is_spelt_out = any(role.letter == "m" and len(role.words) > 3 for role in roles)
    for pattern in _MAGNITUDES:
        for found in pattern.finditer(letters):
            number = roles[found.start("number")]
            if "k" in letters or (is_spelt_out and number.letter != WHOLE):
                yield Claim(MAGNITUDE, number.value, PLAIN, False, _clause_with(number, sentence))


def _clause_with(number: Role, sentence: str) -> str:
    clauses = _CLAUSE_END.split(sentence)
    return next((clause for clause in clauses[:-1] if number.words in words_of(clause)), clauses[-1])
