"""What a story remembers of an event, or of several together. It holds hashes and numbers, and no text."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from rosewire_clusterer.story_tuning import STORY_TAGS, SUBJECT_WORDS
from rosewire_shared.kernels.compiled import Array
from rosewire_shared.messages.word_rows import WORD, packed_total
from rosewire_shared.runtime.snapshot import State, typed
from rosewire_shared.views.groups import Group


class Sketch(NamedTuple):
    """Every weight is a sum over the posts, so sketches add up."""

    size: int
    words: bytes  # Its subject, packed.
    tags: Mapping[str, bytes]  # Packed, by the name of the view that gave them.
    embedding: Array
    categories: Array  # How many of its posts are expected to be of each.
    first_ms: int
    last_ms: int

    def group(self) -> Group:
        return Group(self.size, self.words, self.tags)

    def bulk(self) -> float:
        """Says how much it tells: an article as much as many posts, and a bare reaction little."""
        return float(np.frombuffer(self.words, WORD)["weight"].sum())

    def state(self) -> State:
        tags = [{"view": view, "tags": np.frombuffer(row, WORD)} for view, row in self.tags.items()]
        return self._asdict() | {"words": np.frombuffer(self.words, WORD), "tags": tags}

    @staticmethod
    def restored(state: State) -> "Sketch":
        return Sketch(
            state["size"],
            typed(state["words"], WORD).tobytes(),
            {each["view"]: typed(each["tags"], WORD).tobytes() for each in state["tags"]},
            typed(state["embedding"], np.float32),
            typed(state["categories"], np.float32),
            state["first_ms"],
            state["last_ms"],
        )


def together(sketches: Sequence[Sketch]) -> Sketch:
    if len(sketches) == 1:
        return sketches[0]
    sizes, words, tags, embeddings, categories, firsts_ms, lasts_ms = zip(*sketches, strict=True)
    return Sketch(
        sum(sizes),
        packed_total(words, SUBJECT_WORDS),
        {
            view: packed_total([each.get(view, b"") for each in tags], STORY_TAGS)
            for view in sorted(set().union(*tags))
        },
        np.add.reduce(embeddings),
        np.add.reduce(categories),
        min(firsts_ms),
        max(lasts_ms),
    )
