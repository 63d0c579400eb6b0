"""Analysed posts for the detector's tests. Each word of a text is a term, and a rare one."""

import hashlib
import random
import re

import numpy as np

from rosewire.engine.profiles import Profile
from rosewire_shared.messages.posts import Posts, text_column
from rosewire_shared.messages.rows import CERTAIN, REPORT, ROW, TOKEN
from rosewire_shared.settings.detection import DetectionSettings
from rosewire_shared.v1.event_pb2 import EventPosts

START_MS = 1_700_000_000_000
ZIPF = 40


def hashed(text):
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest()) if text else 0


def posts_of(texts, step_ms=10_000, start_ms=START_MS, authors=None, flags=0, reports=None):
    authors = authors or [""] * len(texts)
    rows = [
        (index, index, 0, hashed(" ".join(text.split()[:3])), hashed(author), len(text.split()), 0, flags, 0)
        for index, (text, author) in enumerate(zip(texts, authors, strict=True))
    ]
    tokens = [
        (hashed(word[0]), word.start(), len(word[0]), ZIPF, 0)
        for text in texts
        for word in re.finditer(r"\S+", text)
    ]
    times_ms = start_ms + step_ms * np.arange(len(texts))
    rows = np.array(rows, ROW)
    rows["tick_end_ms"] = times_ms + 1
    rows["manner"][:, REPORT] = CERTAIN * np.array(reports or [0.8] * len(texts))
    ids = [f"p{time_ms}" for time_ms in times_ms]
    return Posts(
        text_column(ids),
        text_column(texts),
        text_column(authors),
        times_ms,
        rows,
        np.array(tokens, TOKEN),
    )


def saying(story, count):
    """Posts that tell one story, each in its own way."""
    return [f"{story.replace(' ', '')}{number} {story}" for number in range(count)]


def chatter(count, seed=0, words=3000):
    chance = random.Random(f"chatter {seed}")
    return [" ".join(["ferry", *(f"w{n}" for n in chance.sample(range(words), 6))]) for _ in range(count)]


def unfolding(stories, each=60, seed=0):
    """An event with a new story every so often, amid chatter."""
    texts = []
    for story in range(stories):
        texts += chatter(each // 2, (seed, story)) + saying(f"a{story} b{story} c{story} d{story}", each // 2)
    return texts


def message(posts, version=1, event_id="e", **fields):
    return EventPosts(event_id=event_id, stream="s", version=version, posts=posts.to_message(), **fields)


def messages(posts, cuts, event_id="e"):
    runs = np.split(np.arange(len(posts)), sorted(cuts))
    return [message(posts.take(run), version, event_id) for version, run in enumerate(runs, 1)]


def new_stage():
    return Profile(DetectionSettings()).detector()


def announced(stage, *inputs):
    return [output.message for given in inputs for output in stage.process(given)]
