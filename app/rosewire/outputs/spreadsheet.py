"""Values as CSV cells that a spreadsheet neither runs nor alters."""

import re
from datetime import datetime
from typing import Any

# Excel's limits.
MAX_ROWS = 1_048_576
_MAX_CELL_UNITS = 32_767

_SIGNS = "[=+\\-@＝＋－＠]"
_FORMULA = re.compile(rf"\s*{_SIGNS}")
# A spreadsheet that expects another separator starts cells after these, whatever the quotes say.
_FORMULA_INSIDE = re.compile(rf'([,;\t\r\n]"*)(?={_SIGNS})')
_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")
# Excel shortens a number of 12 digits, rounds one of 16, drops leading zeros, and reads 12e34 as a number.
# It makes a date of a score such as 2-1.
_ALTERED_NUMBER = re.compile(r"\d{12,}|0\d+|\d+[eE]\d+|\d\d?[-/]\d\d?")
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,10})(?:\.\d+)?", re.ASCII)


def cell(value: Any, separator: str) -> str:
    if value is None:
        return ""
    if isinstance(value, datetime):
        return value.isoformat(" ", "seconds")[:19]
    if not isinstance(value, str):
        return _number(str(round(value, 4)), separator)
    text = value if value.isprintable() else _CONTROLS.sub("", value)
    if _FORMULA_INSIDE.search(text):  # It is rare, and looking is much quicker than replacing.
        text = _FORMULA_INSIDE.sub(r"\1 ", text)
    if _ALTERED_NUMBER.fullmatch(text):
        return f"{text}\t"
    if _FORMULA.match(text):
        text = f"'{text}"
    if 2 * len(text) > _MAX_CELL_UNITS and len(units := text.encode("utf-16-le")) > 2 * _MAX_CELL_UNITS:
        return units[: 2 * (_MAX_CELL_UNITS - 1)].decode("utf-16-le", "ignore") + "…"
    return text


def input_cell(text: str, separator: str) -> str:
    """As `cell`, for a column of the user's whose type is not known. A plain number stays one, with all its digits."""
    return _number(text, separator) if _PLAIN_NUMBER.fullmatch(text) else cell(text, separator)


def _number(digits: str, separator: str) -> str:
    """Where the semicolon separates, the comma is the decimal sign."""
    return digits.replace(".", ",") if separator == ";" else digits
