"""The user's dictionary and stop words, from files."""

import codecs
import re
from pathlib import Path

from rosewire.errors import UserError

# jieba's dictionaries follow a term with its frequency and a part of speech, or with either.
# Only its own tags count, or "boeing 737 max" would be read as "boeing".
_TAG = r"(?:[a-z]|[abdmnrtvz]g|a[dn]|df|mq|n[rstxz]|nrt|nrfg|r[rz]|u[dgjlvz]|v[dinq]|eng)"
_JIEBA_COLUMNS = re.compile(rf"\s+\d+\s+{_TAG}$|(?<=[一-鿿])\s+(?:\d+|{_TAG})$")


def read_word_list(path: Path) -> tuple[str, ...]:
    """A term a line."""
    try:
        data = path.read_bytes()
        # What Notepad and Excel call Unicode.
        is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        lines = data.decode("utf-16" if is_utf16 else "utf-8-sig").splitlines()
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise UserError(f"{path} is not in UTF-8; save it so and try again") from None
    return tuple(term for line in lines if (term := _JIEBA_COLUMNS.sub("", line.strip())))
