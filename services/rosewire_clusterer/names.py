"""The people and organisations that an event's posts name most."""

import numpy as np

from rosewire_clusterer.capitalised_names import capitalised_names
from rosewire_clusterer.chinese_names import chinese_names
from rosewire_clusterer.singles import Single, records_of, witnesses
from rosewire_shared.messages.rows import LANGUAGES, ROW
from rosewire_shared.places.gazetteer import Gazetteer

MOST_NAMES = 8
_LEAD_CHARACTERS = 600  # An article names its subjects early. More finds minor names, and takes longer.
_LEAST_SHARE = 0.1  # Of the first name's posts. Names that are used less are mostly asides or mistakes.
_WHOLE_SHARE = 0.05  # A word gives way to a longer name with this share of its posts. Lower lets in slips.
# A word with such an ending is mostly a nationality or a faith.
_PEOPLES = ("ian", "ians", "ien", "iens", "ienne", "iennes", "ist", "ists", "ese", "ish")
_CHINESE = LANGUAGES.index("zh") + 1


def names_in(posts: list[Single], gazetteer: Gazetteer) -> list[str]:
    """Gives the names as they were written, the most used first.

    Each is used by two independent posts, since a name from one would go on showing it after it was deleted.
    """
    posts = witnesses(posts)
    rows = np.frombuffer(b"".join([post.row for post in posts]), ROW)
    # Of the posts that open alike, only the latest is read.
    distinct = dict(
        zip(rows["opening"].tolist(), zip(posts, rows["language"].tolist(), strict=True), strict=True)
    )
    counts: dict[str, int] = {}
    for find, is_chinese in ((capitalised_names, False), (chinese_names, True)):
        own = [post for post, language in distinct.values() if (language == _CHINESE) == is_chinese]
        if len(own) > 1:
            counts |= find([post.text[:_LEAD_CHARACTERS] for post in own], *records_of(own), gazetteer)
    wholes = _whole_names(counts)
    ranked = sorted(
        (-count, name) for name, count in wholes.items() if " " in name or not name.endswith(_PEOPLES)
    )
    return [name for _, name in ranked[:MOST_NAMES] if wholes[name] >= -_LEAST_SHARE * ranked[0][0]]


def _whole_names(counts: dict[str, int]) -> dict[str, int]:
    """Gathers the forms of each name under one, with the sum of their counts.

    A short form joins the most used name that contains it. A single word gives way more readily than several.
    """
    wholes: dict[str, int] = {}
    keys = {name: _key_of(name) for name in counts}
    for name in sorted(counts, key=lambda name: (-len(name), name)):
        longer = [whole for whole in wholes if keys[name] in keys[whole]]
        if not longer:
            wholes[name] = counts[name]
            continue
        whole = max(longer, key=counts.__getitem__)
        if counts[whole] < counts[name] * (1 if " " in name else _WHOLE_SHARE):
            wholes[name] = wholes.pop(whole) + counts[name]
        else:
            wholes[whole] += counts[name]
    return wholes


def _key_of(name: str) -> str:
    """Gives a form that is part of another name's only by whole words, or by characters in Chinese."""
    return name if name[0] >= "\u4e00" else f" {name.casefold().replace('-', ' ')} "
