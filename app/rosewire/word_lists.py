"""The user's dictionary and stop words, from files."""

import re
from pathlib import Path

from rosewire.errors import UserError

# jieba's dictionaries follow a term with its frequency and a part of speech, or with either.
_JIEBA_COLUMNS = re.compile(r"\s+\d+\s+[a-z]{1,4}$|(?<=[一-鿿])\s+(?:\d+|[a-z]{1,4})$")


def read_word_list(path: Path) -> tuple[str, ...]:
    """A term a line."""
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise UserError(f"{path} is not in UTF-8; save it so and try again") from None
    return tuple(term for line in lines if (term := _JIEBA_COLUMNS.sub("", line.strip())))
