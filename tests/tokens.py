"""Reading the analyser's tokens back as words."""

from functools import cache

import numpy as np

from rosewire_shared.text.analyser import Analyser


@cache
def analyser(dictionary=(), stop_words=()):
    return Analyser(dictionary, stop_words)


def tokens_by_text(analysis):
    return np.split(analysis.tokens, np.cumsum(analysis.token_counts, dtype=np.int64))[:-1]


def flagged_words(text, **settings):
    """Each token as it is spelled in the text, with its flags."""
    analysis = analyser(**settings).analyse([text])
    spans = analysis.tokens[["start", "length", "flags"]].tolist()
    return {analysis.texts[0][start : start + length]: flags for start, length, flags in spans}


def words(text, **settings):
    return list(flagged_words(text, **settings))


def terms(text, **settings):
    return analyser(**settings).analyse([text]).tokens["term"].tolist()
