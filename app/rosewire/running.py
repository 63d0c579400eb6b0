"""Driving the pipeline over a source of posts."""

import time
from collections.abc import Iterator

from rosewire.findings import Findings
from rosewire.pipeline import Pipeline, Result
from rosewire.readers import PostSource
from rosewire_shared.feed import Feed
from rosewire_shared.settings.detection import DetectionSettings


def run_source(
    source: PostSource, settings: DetectionSettings, findings: Findings
) -> Iterator[Feed | Result]:
    """Each feed as it is taken, and each result as it comes, after `findings` has seen it."""
    pipeline = Pipeline(settings)
    for feed, flush in _with_flushes(source, settings):
        findings.expect(len(feed))
        yield feed
        for result in pipeline.feed(feed, flush):
            findings.add(result)
            yield result


def _with_flushes(source: PostSource, settings: DetectionSettings) -> Iterator[tuple[Feed, bool]]:
    """A burst followed by silence must still go out, and so must the last tick."""
    heard_s = time.monotonic()
    for feed in source.feeds():
        yield (
            feed,
            source.is_live and not feed and time.monotonic() - heard_s >= settings.idle.total_seconds(),
        )
        if feed:
            heard_s = time.monotonic()
    yield Feed(), True
