"""A bounded set of 64-bit keys, at eight bytes each."""

import numpy as np
from numpy.typing import NDArray

from rosewire_shared.runtime.snapshot import State, typed

Keys = NDArray[np.uint64]

# A run joins the one before it once it is this share of its length. Less merges more often; more leaves more to search.
_MERGED_SHARE = 1 / 8
# The oldest keys leave a run at a time, so memory can exceed the capacity by about one such part.
_PARTS = 4


def among(sorted_keys: Keys, keys: Keys) -> NDArray[np.bool_]:
    """Says for each of the keys whether it is one of the sorted ones."""
    if not len(sorted_keys):
        return np.zeros(len(keys), np.bool_)
    found: NDArray[np.bool_] = sorted_keys.take(sorted_keys.searchsorted(keys), mode="clip") == keys
    return found


class RecentKeys:
    """Remembers at least the last `capacity` keys that were added. They lie in sorted runs, the oldest first."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._runs: list[Keys] = []

    def __bool__(self) -> bool:
        return bool(self._runs)

    def contains(self, keys: Keys) -> NDArray[np.bool_]:
        found = np.zeros(len(keys), np.bool_)
        for run in self._runs:
            found |= among(run, keys)
        return found

    def add(self, keys: Keys) -> NDArray[np.bool_]:
        """Remembers the keys, and says which are new. Of equal keys, only the first can be."""
        distinct, firsts = np.unique(keys, return_index=True)
        is_unknown, is_new = ~self.contains(distinct), np.zeros(len(keys), np.bool_)
        is_new[firsts[is_unknown]] = True
        if is_unknown.any():
            self._append(distinct[is_unknown])
        return is_new

    def extend(self, keys: Keys) -> None:
        """Remembers the keys, at a fraction of the cost of `add`. One that is known already takes room again."""
        if len(keys):
            self._append(np.sort(keys))

    def _append(self, run: Keys) -> None:
        runs = self._runs
        while runs and len(runs[-1]) < self._capacity / _PARTS and len(run) >= _MERGED_SHARE * len(runs[-1]):
            run = np.concatenate([runs.pop(), run])
            run.sort(kind="stable")  # This kind merges two sorted halves in one pass.
        runs.append(run)
        while sum(map(len, runs[1:])) >= self._capacity:
            del runs[0]

    def state(self) -> State:
        return {"runs": self._runs}

    def restore(self, state: State) -> None:
        self._runs = [typed(run, np.uint64) for run in state["runs"]]
