"""Writing an event's keywords, word distribution, embedding and tree into its message."""

from collections.abc import Iterable

import numpy as np

from rosewire_clusterer.clusters import EmbeddedTrees
from rosewire_clusterer.spellings import find_spellings
from rosewire_shared.compiled import Array
from rosewire_shared.posts import Posts
from rosewire_shared.trees import EMBEDDING_SIZE, NONE
from rosewire_shared.v1.event_pb2 import Event

KEYWORDS = 10
DISTRIBUTION_WORDS = 30
_NODE_WORDS = 3
_MOST_SPELLINGS = 300


def describe(
    event: Event,
    words: Array,
    leaves: Iterable[int],
    parts: list[EmbeddedTrees],
    posts: Posts,
    spellings: dict[int, str],
) -> None:
    """`spellings` is the event's own memory of them, and is brought up to date from `posts`."""
    nodes, embedding = _trees_of(np.fromiter(leaves, np.uint64), parts)
    head = words[:DISTRIBUTION_WORDS]
    terms = dict.fromkeys([*head["term"].tolist(), *(term for _, _, terms in nodes for term in terms)])
    if len(spellings) > _MOST_SPELLINGS:
        for term in spellings.keys() - terms:
            del spellings[term]
    if missing := [term for term in terms if term not in spellings]:
        spellings |= find_spellings(missing, head["term"][head["weight"] > 0.25 * head["weight"][0]], posts)

    del event.words[:], event.keywords[:]
    total = float(words["weight"].sum())
    for term, weight in zip(head["term"].tolist(), head["weight"].tolist(), strict=True):
        if term in spellings:
            event.words.add(word=spellings[term], weight=weight / total, term=term)
    shown: set[str] = set()
    for word in event.words:
        if len(shown) < KEYWORDS and word.word not in shown:
            shown.add(word.word)
            event.keywords.add(word=word.word, weight=word.weight / event.words[0].weight, term=word.term)
    if nodes:
        del event.tree[:]
        event.embedding[:] = (embedding / np.linalg.norm(embedding)).tolist()
    for parent, size, node_terms in nodes:
        label = dict.fromkeys(spellings[term] for term in node_terms if term in spellings)
        event.tree.add(parent=parent, size=size, words=list(label))


def _trees_of(leaves: Array, parts: list[EmbeddedTrees]) -> tuple[list[tuple[int, int, list[int]]], Array]:
    """Parent, size and top terms of each node above these leaves, from the roots down; and their summed embedding."""
    shown: list[tuple[int, int, list[int]]] = []
    embedding = np.zeros(EMBEDDING_SIZE)
    for part in parts:
        nodes, parents, sizes, own = part.above(leaves)
        if len(nodes):
            embedding += part.nodes["size"][own] @ part.embeddings[own]
            first, starts, terms = len(shown), part.words.offsets, part.words.words["term"]
            for node, parent, size in zip(nodes.tolist(), parents.tolist(), sizes.tolist(), strict=True):
                top = terms[starts[node] : starts[node + 1]][:_NODE_WORDS].tolist()
                shown.append((NONE if parent == NONE else first + parent, size, top))
    return shown, embedding
