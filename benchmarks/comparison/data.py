"""The labelled sets, and their posts as each kind of method takes them."""

import gzip
import json
from collections import namedtuple
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

from sklearn.feature_extraction.text import TfidfVectorizer

from rosewire import Post
from rosewire.evaluation.coherence import terms_of
from rosewire.evaluation.labels import LabelledPost, read_labels
from rosewire_shared.text.analyser import Analyser

_Post = namedtuple("_Post", [*LabelledPost._fields, "reply_to"])
Posts = Sequence[_Post]
TIMELINES = ("timelines-2011", "timelines-2015")
# A block is a day, or on a timeline a topic.
_BLOCK_FIELDS = {"event2012": "block", "event2018": "block"} | dict.fromkeys(TIMELINES, "topic")


def file_of(folder: Path, name: str) -> Path:
    return folder / f"{name}.jsonl.gz"


@cache
def load(folder: Path, name: str) -> Posts:
    posts = read_labels([file_of(folder, name)], block_field=_BLOCK_FIELDS.get(name, ""))
    with gzip.open(file_of(folder, name)) as lines:
        parents = {post["id"]: post.get("reply_to") or "" for post in map(json.loads, lines)}
    return [_Post(*post, parents.get(post.id, "")) for post in posts]


def unlabelled(posts: Posts, blocks_as_streams: bool = False) -> list[Post]:
    return [
        Post(
            post.id,
            post.text,
            datetime.fromtimestamp(post.time_ms / 1000, UTC) if post.time_ms else None,
            stream=post.block if blocks_as_streams else "",
            reply_to=post.reply_to,
        )
        for post in posts
    ]


def tokens(posts: Posts) -> list[list[str]]:
    """Gives each post's terms, exactly as Rosewire works from them."""
    return terms_of([post.text for post in posts], Analyser())


def tf_idf(posts: Posts):
    return TfidfVectorizer(analyzer=list).fit_transform(tokens(posts))


def true_count(posts: Posts) -> int:
    return len({post.label for post in posts})


def is_mostly_chatter(posts: Posts) -> bool:
    return 2 * sum(not post.label for post in posts) > len(posts)
