"""The bulky fields of an event's latest version, and its words in the search index."""

import sqlite3
from collections.abc import Iterable

import numpy as np

from rosewire_gateway.store.documents import document, spell_terms
from rosewire_shared.v1.event_pb2 import Event


def write_details(db: sqlite3.Connection, events: Iterable[tuple[int, Event]]) -> None:
    """The events come with their numbers, in rising order, which the index takes fastest."""
    outdated, changed = [], []
    for number, event in events:
        words = event.words[:]
        db.execute(
            "REPLACE INTO details VALUES (?, ?, ?, ?)",
            (
                number,
                np.array(event.embedding, "<f4").tobytes(),
                Event(words=words).SerializeToString(),
                Event(tree=event.tree[:]).SerializeToString(),
            ),
        )
        # Sorted, so that a mere change of weights leaves the index alone.
        spelt = sorted({(word.term, word.word) for word in words + event.keywords[:]})
        indexed = document(spell_terms([term for term, _ in spelt]), " ".join([word for _, word in spelt]))
        stored = db.execute("SELECT document FROM event_index WHERE rowid = ?", (number,)).fetchone()
        if stored != (indexed,):
            changed.append((number, indexed))
            if stored:
                outdated.append((number,))
    # Last and together, as other statements in between make the index flush its buffer.
    db.executemany("DELETE FROM event_index WHERE rowid = ?", outdated)
    db.executemany("INSERT INTO event_index (rowid, document) VALUES (?, ?)", changed)
