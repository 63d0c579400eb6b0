"""Reads the figures that a Chinese sentence gives, in simplified or traditional characters."""

import re
import unicodedata
from collections.abc import Iterator

from rosewire_clusterer.claim import DEAD, INJURED, MAGNITUDE, MISSING, PLAIN, TOLL, WEAK, Claim

_STATES = {
    DEAD: "死亡|遇难|遇難|罹难|罹難|丧生|喪生|身亡|丧命|喪命|遇害",
    INJURED: "受伤|受傷|负伤|負傷",
    MISSING: "失踪|失蹤|失联|失聯|下落不明",
}
_BRIEF = {DEAD: "死", INJURED: "伤傷", MISSING: ""}  # As in 3死5伤.
# No claim is without one of these.
CUES = (*(word[:2] for words in _STATES.values() for word in words.split("|")), *"死伤傷震")

_DIGITS = dict(zip("零〇一二两兩三四五六七八九", (0, 0, 1, 2, 2, 2, 3, 4, 5, 6, 7, 8, 9), strict=True))
_UNITS = {"十": 10, "百": 100, "千": 1000, "万": 10_000, "萬": 10_000}
_HAN = "".join([*_DIGITS, *_UNITS])
_NUMBER = (
    rf"(?P<before>超过|超過|逾|近|约|約|超)?(?<![0-9.{_HAN}第数數几幾上])"
    rf"(?P<number>(?:[0-9]{{1,3}}(?:,[0-9]{{3}}){{1,2}}|[0-9]{{1,7}}(?:\.[0-9]{{1,2}})?)[千万萬]?|[{_HAN}]{{1,9}})"
    r"(?P<after>[余餘多][万萬]?)? ?"
)
_HOW = "(?:已经|已經|已|不幸|确认|確認|证实|證實|当场|當場|仍然|仍|因灾|因災|不同程度|经?抢救无效){0,3}"
_FROM = "[从從由][0-9]{1,7}[人名]?"
_RISE = f"(?:人数|人數|者|人员|人員)(?:已经|已經|已|{_FROM}|上升|攀升|增加|修正|下调|[升增至到达達为為有共:]){{0,4}}"
_COUNTS = tuple(
    (kind, weight, re.compile(pattern))
    for kind, states in _STATES.items()
    for weight, pattern in (
        (TOLL, rf"(?:{states}){_RISE}{_NUMBER}(?:[人名]|(?!\w))"),
        (PLAIN, rf"{_NUMBER}(?:名?人员?|[名位](?P<who>[^\W0-9]{{1,5}}?)){_HOW}(?:{states})"),
        (PLAIN, rf"(?<![人员員])(?:{states}){_NUMBER}人"),
        *[(PLAIN, rf"{_NUMBER}人?[{_BRIEF[kind]}](?=[0-9{_HAN}]{{1,6}}[余多]?人?[重轻]?[伤傷失]|\W|$)")]
        * bool(_BRIEF[kind]),
    )
)
_SIZE = r"(?<![0-9.])(?P<number>[0-9](?:\.[0-9])?|[三四五六七八九])"
_MAGNITUDE = (
    re.compile(rf"{_SIZE} ?[级級](?:左右|强烈|強烈|浅源|大|的){{0,2}}(?:地震|强震|強震)"),
    re.compile(rf"(?:震级|震級|里氏|芮氏规模|芮氏規模|地震规模|地震規模)[为為达達:]?{_SIZE}(?![0-9])"),
)
_CUE = re.compile("|".join(CUES))
_PARTIAL = re.compile("(?:其中|包括|新增|又|再|另|每)[^,;]{0,3}$|(?:[无無]|[没沒]有|未造成|[并並]非|不是)$")
_DENIAL = re.compile("不[实實]|失[实實]|不[属屬][实實]|假消息")
_CULPRIT = re.compile("嫌|凶|兇|歹徒|恐怖|袭击|襲擊|枪手|槍手")
_UNREAL = re.compile(
    "如果|假如|要是|假设|假設|万一|萬一|每年|每天|去年|年前|当年|當年|周年|週年|谣言|謠言|哈哈"
)
_CLAUSE_END = re.compile("[,;](?![0-9]{3})")
_YEAR = re.compile("((?:18|19|20)[0-9]{2})年(?!以来|以來)")


def chinese_claims(sentence: str, year: int) -> Iterator[Claim]:
    if sentence.isascii() or not _CUE.search(sentence):
        return
    sentence = unicodedata.normalize("NFKC", sentence)
    if _UNREAL.search(sentence) or any(int(named) < year for named in _YEAR.findall(sentence)):
        return
    sentence = ",".join(clause for clause in _CLAUSE_END.split(sentence) if not _DENIAL.search(clause))
    for kind, weight, pattern in _COUNTS:
        for found in pattern.finditer(sentence):
            who = found.groupdict().get("who") or ""
            if not (_PARTIAL.search(sentence[: found.start()][-5:]) or _CULPRIT.search(who)):
                value = _value_of(found["number"]) * _UNITS.get((found["after"] or " ")[-1], 1)
                is_rough = bool(found["before"] or found["after"])
                yield Claim(kind, value, WEAK if who else weight, is_rough, sentence)
    for pattern in _MAGNITUDE:
        for found in pattern.finditer(sentence):
            if "余震" not in sentence[: found.start()][-6:]:
                yield Claim(MAGNITUDE, _value_of(found["number"]), PLAIN, False, sentence)


def _value_of(number: str) -> float:
    """Reads 35, 1,200, 1.5万 or 三十五. It gives 0 for a guess such as 两三, "two or three"."""
    if number[0].isascii():
        return round(float(number.rstrip("千万萬").replace(",", "")) * _UNITS.get(number[-1], 1), 2)
    total = digit = 0
    for character in number:
        if character in _DIGITS:
            if digit:
                return 0
            digit = _DIGITS[character]
        elif (unit := _UNITS[character]) == _UNITS["万"]:
            total, digit = (total + digit) * unit, 0
        else:
            total, digit = total + (digit or 1) * unit, 0
    # The last unit may go unsaid: 两百五 is 250.
    return total + digit * _UNITS.get(number[-2:-1], 10) // 10
