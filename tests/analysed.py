"""Posts and words as the clusterer holds them, made from plain texts."""

from functools import cache

import numpy as np
from xxhash import xxh3_64_intdigest

from rosewire_clusterer.singles import singles_of
from rosewire_shared.knowledge.files import load_knowledge
from rosewire_shared.messages.references import write_references
from rosewire_shared.messages.rows import ROW
from rosewire_shared.messages.word_rows import WORD
from rosewire_shared.text.analyser import Analyser
from rosewire_shared.v1.post_pb2 import Posts

START_MS = 1_700_000_000_000


@cache
def _analyser():
    return Analyser(knowledge=load_knowledge())


def single(text, minute=0, author="", post_id="", references=""):
    post_id, analysis = (
        post_id or f"{minute}-{xxh3_64_intdigest((author + text).encode())}",
        _analyser().analyse([text]),
    )
    rows = np.zeros(1, ROW)
    rows["key"], rows["tokens"] = xxh3_64_intdigest(post_id.encode()), analysis.token_counts
    rows["opening"], rows["manner"], rows["language"] = (
        analysis.openings,
        analysis.manners,
        analysis.languages,
    )
    message = Posts(ids=[post_id], texts=[text], authors=[author], times_ms=[START_MS + 60_000 * minute])
    message.rows, message.tokens = rows.tobytes(), analysis.tokens.tobytes()
    write_references(message, [references])
    return singles_of(message, "")[0]


def words_of(text):
    """Gives a distribution of the text's words, the first heaviest."""
    terms = _analyser().analyse([text]).tokens["term"]
    words = np.zeros(len(terms), WORD)
    words["term"], words["weight"] = terms, np.linspace(2, 1, len(terms))
    return words
