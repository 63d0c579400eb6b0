"""Compiles the kernels once, rather than in every service as its first posts arrive."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from importlib.resources import files

from rosewire.cluster.child import Child


@contextmanager
def warming_up() -> Iterator[None]:
    """Compiles in another process while the block runs, and then waits for it. Its memory goes with it."""
    with Child([sys.executable, "-P", "-m", __name__]) as process:
        yield
        process.wait()


def _detect_in_sample() -> None:
    from rosewire.engine.pipeline import Pipeline
    from rosewire.readers import open_posts
    from rosewire_shared.messages.feed import Feed
    from rosewire_shared.settings.detection import DetectionSettings

    pipeline = Pipeline(DetectionSettings(tick=timedelta(hours=1), shards=2, max_topics=1000))
    # With more words than it has room for, lda reaches kernels that the sample does not.
    new_words = Feed()
    for post in range(100):
        new_words.add(f"new {post}", " ".join(f"w{post}x{word}" for word in range(40)), 0, "", "new words")
    list(pipeline.feed(new_words, flush=True))
    with open_posts(str(files("rosewire") / "sample" / "posts.jsonl")) as source:
        for feed in source.feeds():
            list(pipeline.feed(feed, flush=True))


if __name__ == "__main__":
    _detect_in_sample()
