"""The posts behind one value of a figure: how many independent voices they are, and the first few of them."""

from bisect import bisect_left
from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np

from rosewire_clusterer.singles import TIME_ORDER, Single, restored_singles, singles_state
from rosewire_shared.runtime.snapshot import State

_KEPT_POSTS = 6  # A value is forgotten once they are all deleted, since the others may have been too.
_KEPT_HASHES = 128  # Voices are counted exactly up to this many, and beyond it to within about a tenth.
_HASHES = 2**64


class Witness(NamedTuple):
    post: Single
    opening: int
    author: int  # Its opening again, if the author is unknown.
    countries: list[str]  # Where it sets the figure. Empty if it does not say.

    def stands_in(self, country: str) -> bool:
        """Says whether the post is neither deleted nor about another country than this one."""
        return bool(self.post.text) and (not (country and self.countries) or country in self.countries)


class Distinct:
    """Counts distinct hashes by keeping the smallest. Adding one again changes nothing."""

    def __init__(self, hashes: Iterable[int] = ()) -> None:
        self.hashes = list(hashes)

    def __len__(self) -> int:
        if len(self.hashes) < _KEPT_HASHES:
            return len(self.hashes)
        return max(_KEPT_HASHES, min((_KEPT_HASHES - 1) * _HASHES // self.hashes[-1], 2**31))

    def __contains__(self, value: int) -> bool:
        place = bisect_left(self.hashes, value)
        return self.hashes[place : place + 1] == [value]

    def add(self, values: list[int]) -> None:
        self.hashes = sorted({*self.hashes, *values})[:_KEPT_HASHES]

    def discard(self, value: int) -> None:
        """An estimate is left as it is: one hash less would make it a count."""
        if len(self.hashes) < _KEPT_HASHES and value in self:
            self.hashes.remove(value)


class Support:
    def __init__(self) -> None:
        self.witnesses: list[Witness] = []  # In time order.
        self.openings, self._authors = Distinct(), Distinct()

    @property
    def sources(self) -> int:
        """Neither the copies of one wording nor the wordings of one author are independent."""
        return max(1, min(len(self.openings), len(self._authors)))

    @property
    def authors_per_source(self) -> float:
        return max(1, len(self._authors) / self.sources)

    def add(self, witness: Witness) -> None:
        self.openings.add([witness.opening])
        self._authors.add([witness.author])
        self._keep([witness])

    def absorb(self, other: "Support", country: str) -> None:
        self.openings.add(other.openings.hashes)
        self._authors.add(other._authors.hashes)
        self._keep([each for each in other.witnesses if each.stands_in(country)])
        self._forget([each for each in other.witnesses if not each.stands_in(country)])

    def _keep(self, witnesses: list[Witness]) -> None:
        """Keeps the earliest. Independent ones go first, as one delete notice cannot take them all."""
        known = {each.post.key: each for each in witnesses + self.witnesses if each.post.text}
        independent: list[Witness] = []
        others: list[Witness] = []
        for each in sorted(known.values(), key=lambda each: TIME_ORDER(each.post)):
            is_echo = any(each.opening == kept.opening or each.author == kept.author for kept in independent)
            (others if is_echo else independent).append(each)
        blanked = [each for each in self.witnesses if not each.post.text]
        kept = (independent + others)[:_KEPT_POSTS]
        self.witnesses = sorted(kept + blanked, key=lambda each: TIME_ORDER(each.post))

    def purge(self, country: str) -> list[int]:
        """Forgets the posts that are deleted or about another country, and gives their keys."""
        if gone := [each for each in self.witnesses if not each.stands_in(country)]:
            self._forget(gone)
        return [each.post.key for each in gone]

    def _forget(self, gone: list[Witness]) -> None:
        keys = {each.post.key for each in gone}
        self.witnesses = [each for each in self.witnesses if each.post.key not in keys]
        for each in gone:
            if all(each.opening != kept.opening for kept in self.witnesses):
                self.openings.discard(each.opening)
            if all(each.author != kept.author for kept in self.witnesses):
                self._authors.discard(each.author)

    def state(self) -> State:
        return {
            "posts": singles_state([each.post for each in self.witnesses]),
            "voices": np.array([(each.opening, each.author) for each in self.witnesses], np.uint64),
            "countries": [" ".join(each.countries) for each in self.witnesses],
            "openings": np.array(self.openings.hashes, np.uint64),
            "authors": np.array(self._authors.hashes, np.uint64),
        }

    @classmethod
    def restored(cls, state: State, stream: str) -> Self:
        support, posts = cls(), restored_singles(state["posts"], stream)
        support.witnesses = [
            Witness(post, opening, author, countries.split())
            for post, (opening, author), countries in zip(
                posts, state["voices"].tolist(), state["countries"], strict=True
            )
        ]
        support.openings, support._authors = (
            Distinct(state["openings"].tolist()),
            Distinct(state["authors"].tolist()),
        )
        return support
