"""Parses one date and time, as Twitter, mail, spreadsheets or people write it."""

import re
from datetime import datetime, timedelta, timezone, tzinfo
from functools import lru_cache
from typing import NamedTuple

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {name[:length]: n for n, name in enumerate(_MONTHS.split(), 1) for length in (3, 4, None)}
# Only abbreviations that mean one thing.
_ZONES_BY_HOURS = {
    -10: "hst", -9: "akst", -8: "pst akdt", -7: "mst pdt", -6: "mdt", -5: "est cdt cot pet", -4: "edt clt",
    -3: "brt art clst", -2: "brst", 0: "z utc gmt wet", 1: "cet west wat", 2: "cest eet sast cat",
    3: "eest msk eat", 5: "pkt", 7: "wib ict", 8: "hkt sgt pht myt awst", 9: "jst kst", 9.5: "acst",
    10: "aest", 10.5: "acdt", 11: "aedt", 12: "nzst", 13: "nzdt",
}  # fmt: skip
ZONES = {
    name: timezone(timedelta(hours=hours))
    for hours, names in _ZONES_BY_HOURS.items()
    for name in names.split()
}
_UNCLEAR_ZONES = ("cst", "ist", "bst", "ast", "gst")
_ZONE_NAMES = "|".join(sorted([*ZONES, *_UNCLEAR_ZONES], key=len, reverse=True))
# These count from the moment at which a page was saved, or lack the year.
_RELATIVE = re.compile(
    r"(?i)刚刚|\d+ ?(?:秒|分钟|小时|天)前|(?:[今昨前]天|\d\d?月\d\d?日) ?(?:\d\d?:\d\d)?|\d\d-\d\d \d\d:\d\d"
    r"|just now|(?:\d+|an?) ?[a-z]{1,7} ago|(?:today|yesterday)(?: at)?(?: \d\d?:\d\d ?(?:[ap]m)?)?"
)

_CLOCK = re.compile(
    r"(?:(?<=\d)t|at )?(上午|下午)? ?(?<!\d)(\d\d?)[:时点](\d\d?)(?:[:分](\d\d?)(?:[.,](\d+))?秒?|分)?"
    rf" ?(?:([ap])\.?m\b\.?)? ?({_ZONE_NAMES})? ?(?:([+-])(\d\d?)(?::?(\d\d))?\b)?"
)
_WEEKDAY = re.compile(
    r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?:星期|周)[一二三四五六日天]|(?<=\d)(?:st|nd|rd|th)"
)
_DATE_PART = re.compile(r"[^\s,./年月日·-]+")


class WrittenTime(NamedTuple):
    year: int
    month: int
    day: int
    may_swap: bool  # `month` is then merely the number that came first.
    clock: tuple[int, int, int, int]
    zone: tzinfo | None
    unclear_zone: str = ""  # An abbreviation that several zones share.

    def on(self, month: int, day: int) -> datetime:
        return datetime(self.year, month, day, *self.clock, self.zone)


def parse_written_time(text: str) -> WrittenTime:
    """Splits a text into date, clock and zone. Raises ValueError unless every part of it is understood."""
    typed = " ".join(text.lower().split())
    found = _CLOCK.search(typed)
    if not found:
        return WrittenTime(*_parse_date(typed), (0, 0, 0, 0), None)
    half_zh, hours, minutes, seconds, fraction, half, *zone = found.groups("")
    hour = int(hours)
    if (half or half_zh) and hour <= 12:
        hour = hour % 12 + (12 if half == "p" or half_zh == "下午" else 0)
    clock = (hour, int(minutes), int(seconds or 0), int(fraction[:6].ljust(6, "0")))
    day = _parse_date(f"{typed[: found.start()]} {typed[found.end() :]}")
    return WrittenTime(*day, clock, _zone(*zone), "" if _zone(*zone) else zone[0].upper())


def is_relative(text: str) -> bool:
    """Tells whether a time is one such as "3 hours ago", which does not say when that was."""
    return bool(_RELATIVE.fullmatch(text.strip()))


@lru_cache(256)
def _zone(name: str, sign: str, hours: str, minutes: str) -> tzinfo | None:
    if sign:
        return timezone(timedelta(hours=int(sign + hours), minutes=int(sign + (minutes or "0"))))
    return ZONES.get(name)


@lru_cache(4096)
def _parse_date(text: str) -> tuple[int, int, int, bool]:
    first, second, third = _DATE_PART.findall(_WEEKDAY.sub("", text))
    if first in _MONTH_NUMBERS:
        return _year(third), _MONTH_NUMBERS[first], int(second), False
    if len(first) == 4 or "年" in text:
        return _year(first), _MONTH_NUMBERS.get(second) or int(second), int(third), False
    if second in _MONTH_NUMBERS:
        return _year(third), _MONTH_NUMBERS[second], int(first), False
    return _year(third), int(first), int(second), True


def _year(digits: str) -> int:
    if len(digits) == 4:
        return int(digits)
    return datetime.strptime(digits, "%y").year
