"""Lengths of time as people type them: 10s, 5m, 1h30m, 3d."""

import re
from datetime import timedelta

SECOND_MS = 1000
MINUTE_MS = 60 * SECOND_MS
HOUR_MS = 60 * MINUTE_MS
DAY_MS = 24 * HOUR_MS

_UNITS_MS = {"d": DAY_MS, "h": HOUR_MS, "m": MINUTE_MS, "s": SECOND_MS, "ms": 1}
_AMOUNT = r"(\d{1,9}(?:\.\d+)?) ?(ms|d|h|m|s)(?:(?<=m)ins?|(?<=s)ecs?|(?<=d)ays?|(?<=h)ours?)? ?"


def parse_duration(text: str) -> timedelta:
    typed = text.strip().lower()
    if not re.fullmatch(f"(?:{_AMOUNT})+", typed):
        raise ValueError(f"{text!r} is not a length of time; write it like 10s, 5m, 2h or 3d")
    amounts = re.findall(_AMOUNT, typed)
    return timedelta(milliseconds=sum(float(number) * _UNITS_MS[unit] for number, unit in amounts))


def format_duration(duration: timedelta) -> str:
    total = milliseconds(duration)
    return next(f"{total // size}{unit}" for unit, size in _UNITS_MS.items() if total % size == 0)


def milliseconds(duration: timedelta) -> int:
    return duration // timedelta(milliseconds=1)
