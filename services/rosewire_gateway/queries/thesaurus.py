"""The words of any language that mean much the same as a given one, by the word vectors."""

from functools import cache, lru_cache
from importlib.resources import files
from pathlib import Path

import numpy as np

from rosewire_shared.kernels.compiled import Array, kernel
from rosewire_shared.knowledge.files import load_vectors
from rosewire_shared.text.analyser import Analyser

# Translations lie at about 0.85 and above. Below 0.8 come words that merely go together, as "river" with "flood".
LEAST_COSINE = 0.8
# More alike words reach rarer languages, and make a longer query for the index.
_MOST_ALIKE = 128
_REMEMBERED_TERMS = 2048


class Thesaurus:
    """Looks terms up, from any number of threads. `alike(term)` maps each alike term to its cosine."""

    def __init__(self, knowledge: Path | None) -> None:
        records = load_vectors(knowledge).records
        records = records[np.argsort(records["term"])]
        self._terms, self._vectors = records["term"].copy(), records["vector"].copy()
        squares = np.einsum("ij,ij->i", self._vectors, self._vectors, dtype=np.float32)
        self._scales = 1 / np.sqrt(np.maximum(squares, 1))
        self._glosses = _read_glossary()
        self.alike = lru_cache(_REMEMBERED_TERMS)(self._find_alike)

    def _find_alike(self, term: int) -> dict[int, float]:
        meant = self._glosses.get(term, term)
        alike = {meant: 1.0}
        place = int(np.searchsorted(self._terms, np.uint64(meant)))
        if place < len(self._terms) and int(self._terms[place]) == meant:
            cosines = _cosines(self._vectors, self._scales, place)
            near = np.flatnonzero(cosines >= LEAST_COSINE)
            near = near[np.argsort(-cosines[near])[:_MOST_ALIKE]]
            alike = dict(zip(self._terms[near].tolist(), cosines[near].tolist(), strict=True)) | alike
        return alike | {word: alike[gloss] for word, gloss in self._glosses.items() if gloss in alike}


@cache
def load_thesaurus(knowledge: Path | None) -> Thesaurus:
    return Thesaurus(knowledge)


def _read_glossary() -> dict[int, int]:
    """Maps the term of each word in glossary.txt to that of the English word whose meaning it takes."""
    text = files("rosewire_gateway.queries").joinpath("glossary.txt").read_text(encoding="utf-8")
    analyser = Analyser()
    glosses: dict[int, int] = {}
    for line in text.splitlines():
        if line and not line.startswith("#"):
            english, *others = analyser.analyse(line.replace(":", "").split()).tokens["term"].tolist()
            glosses |= dict.fromkeys(others, english)
    return glosses


@kernel
def _cosines(vectors: Array, scales: Array, place: int) -> Array:
    """Gives the cosine of each row of bytes with the one at `place`. `scales` is one over each row's length."""
    cosines, own = np.empty(len(vectors), np.float32), vectors[place]
    for row in range(len(vectors)):
        total = np.int32(0)
        for axis in range(vectors.shape[1]):
            total = np.int32(total + np.int32(vectors[row, axis]) * np.int32(own[axis]))
        cosines[row] = total * scales[row] * scales[place]
    return cosines
