"""The tree, TransR and clustering on one tick with very many live topics: real ones, with lda's gate held open."""

import time
from itertools import islice

import numpy as np
from large_input import endless_posts

from rosewire.pipeline import EventFinder
from rosewire.topic_finder import TopicFinder, feed_batch
from rosewire_lda.tuning import LdaTuning
from rosewire_mvbrt.stage import MvbrtStage
from rosewire_shared.feed import Feed
from rosewire_shared.settings.detection import DetectionSettings
from rosewire_shared.stage import Channel


def time_one_tick(folder, topics):
    settings, texts = (
        DetectionSettings(),
        [text for _, text in islice(endless_posts(folder), 60_000, 60_000 + 2 * topics)],
    )
    for posts in (500, 2 * topics):  # The first round loads the kernels.
        feed = Feed()
        for number, text in enumerate(texts[:posts]):
            feed.add(str(number), text, 1_700_000_000_000, "", "")
        (tick,) = TopicFinder(settings, LdaTuning(gate_share=0.0)).find(feed_batch(feed, 0, flush=True))
        trees, finder = MvbrtStage(settings), EventFinder(settings)
        del finder.readers[Channel.EVENT_POSTS]
        started = time.process_time()
        list(finder.find([output.message for output in trees.process(tick)]))
        taken_s = time.process_time() - started
    found = len(np.unique(np.frombuffer(tick.topic_ids, np.uint64)))
    return f"{found:,} topics in one tick: {taken_s:.1f} s"
