"""The forest and the tracker ask whatever views they are given."""

import os
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from rosewire_clusterer.singles import singles_of
from rosewire_clusterer.tracking import Tracker
from rosewire_clusterer.tuning import ClusterTuning
from rosewire_mvbrt.forest import Forest, TopicNews
from rosewire_mvbrt.tuning import TreeTuning
from rosewire_shared.durations import HOUR_MS
from rosewire_shared.knowledge.files import load_knowledge
from rosewire_shared.messages.rows import ROW
from rosewire_shared.messages.topics import MIXTURE
from rosewire_shared.runtime.snapshot import StoredKind
from rosewire_shared.v1.pipeline_pb2 import TreeGroups
from rosewire_shared.v1.post_pb2 import Posts
from rosewire_shared.views import DEFAULT_VIEWS
from rosewire_shared.views.tags import LeafTags
from sparse_rows import word_rows
from toy_views import OtherAuthors, SameAuthor

# One list serves all the tests, as each list is compiled anew.
WITH_TOYS = (*DEFAULT_VIEWS[:3], SameAuthor(), OtherAuthors())
QUAKE, FLOOD, MATCH = ({term: 1, term + 1: 1} for term in (10, 20, 30))
ANNOUNCE_ALL = SimpleNamespace(least_posts=1, is_news=lambda *_: True)


def posts_by(authors):
    texts = ["text"] * len(authors)
    rows = np.zeros(len(authors), ROW).tobytes()
    posts = Posts(ids=texts, texts=texts, authors=authors, times_ms=[0] * len(authors), rows=rows)
    return TreeGroups(posts=posts)


def stored(state):
    kind = StoredKind("test")
    return kind.unpack(kind.pack(state))


def new_forest(views=WITH_TOYS, **tuning):
    return Forest(24 * HOUR_MS, TreeTuning(proposed_posts=1, **tuning), views, load_knowledge())


def grow(forest, topics, hour=1):
    """Gives each topic a post, from {topic: (words, author)}. Returns the leaf ids of each rebuilt tree."""
    words, authors = zip(*topics.values(), strict=True)
    mixtures = np.array([(topic, 0, 0) for topic in topics], MIXTURE)
    times_ms = np.full(len(topics), hour * HOUR_MS)
    news = TopicNews(list(topics), word_rows(words).packed(), mixtures, times_ms, posts_by(authors))
    nodes = forest.update(news, hour * HOUR_MS, event_share=1.0, timed=True).trees.nodes
    leaves = nodes[nodes["leaf"] != 0]
    return sorted(sorted(leaves["leaf"][leaves["root"] == root].tolist()) for root in set(leaves["root"]))


@pytest.mark.parametrize(("views", "trees"), [(DEFAULT_VIEWS, [[1], [2], [3]]), (WITH_TOYS, [[1, 3], [2]])])
def test_a_view_joins_leaves_that_share_no_word(views, trees):
    assert grow(new_forest(views), {1: (QUAKE, "1"), 2: (FLOOD, "2"), 3: (MATCH, "1")}) == trees


@pytest.mark.parametrize(("views", "trees"), [(DEFAULT_VIEWS, [[3]]), (WITH_TOYS, [[2, 3]])])
def test_a_view_reopens_a_tree_that_shares_no_word_even_after_a_restore(views, trees):
    before, after = new_forest(views), new_forest(views)
    grow(before, {1: (QUAKE, "1"), 2: (FLOOD, "2")})
    after.restore(stored(before.state()))
    assert grow(before, {3: (MATCH, "2")}) == grow(after, {3: (MATCH, "2")}) == trees


@pytest.mark.parametrize(("views", "trees"), [(DEFAULT_VIEWS, [[1, 2, 3]]), (WITH_TOYS, [[1, 3], [2]])])
def test_a_view_vetoes_a_merge_of_leaves_with_the_same_words(views, trees):
    assert grow(new_forest(views), {1: (QUAKE, "1"), 2: (QUAKE, "2"), 3: (QUAKE, "1")}) == trees


def test_a_veto_holds_between_merged_nodes():
    trees = grow(new_forest(), {1: (QUAKE, "1"), 2: (QUAKE, ""), 3: (QUAKE, "2"), 4: (QUAKE, "")})
    assert len(trees) == 2
    assert not any({1, 3} <= set(tree) for tree in trees)


def test_tags_follow_a_folded_leaf_and_go_with_a_forgotten_one():
    forest = new_forest(most_leaves=1, urgent_leaves=1, kept_leaves=1)
    assert grow(forest, {1: (QUAKE, ""), 2: (QUAKE, "7")}) == [[1]]
    tags = forest.state()["tags_of_SameAuthor"]
    assert (tags["leaves"].tolist(), tags["words"]["term"].tolist()) == ([1], [7])
    grow(forest, {3: (FLOOD, "8")}, hour=100)
    assert forest.state()["tags_of_SameAuthor"]["leaves"].tolist() == [3]


def test_a_forest_stored_before_a_view_was_added_carries_on():
    before, after = new_forest(DEFAULT_VIEWS), new_forest()
    grow(before, {1: (QUAKE, "1")})
    after.restore(stored(before.state()))
    assert grow(after, {2: (QUAKE, "2")}) == [[1, 2]]


def test_tags_that_do_not_match_the_posts_are_refused():
    with pytest.raises(ValueError, match="SameAuthor gave 0 rows of tags for 1 posts"):
        new_forest().update(TopicNews([], [], np.zeros(1, MIXTURE), np.zeros(1), posts_by([])), 0, 1.0, True)


def track(tracker, clusters, authors):
    """Applies a tick with clusters of {leaf: words}, and a post for each of {leaf: author}."""
    news = [[(leaf, 1, word_rows([words]).packed()[0]) for leaf, words in each.items()] for each in clusters]
    message = posts_by(list(authors.values()))
    return tracker.update(news, message, singles_of(message.posts, ""), list(authors), [], ANNOUNCE_ALL)


@pytest.mark.parametrize(
    ("views", "words", "author", "merged_into"),
    [
        (DEFAULT_VIEWS, QUAKE, "2", {2: 1}),
        (WITH_TOYS, QUAKE, "2", {}),
        (DEFAULT_VIEWS, FLOOD, "1", {}),
        (WITH_TOYS, FLOOD, "1", {2: 1}),
    ],
)
def test_a_view_vetoes_or_brings_about_the_merge_of_announced_events(views, words, author, merged_into):
    before, after = (Tracker(ClusterTuning(), views, load_knowledge()) for _ in range(2))
    assert track(before, [{1: QUAKE}, {2: words}], {1: "1", 2: author}).gains.keys() == {1, 2}
    after.restore(stored(before.state()), "")
    for tracker in (before, after):
        assert track(tracker, [{1: QUAKE, 2: words}], {}).merged_into == merged_into


@pytest.mark.parametrize("event", [1, 2])
def test_a_new_leaf_between_two_events_goes_to_the_one_that_the_views_prefer(event):
    tracker = Tracker(ClusterTuning(), WITH_TOYS, load_knowledge())
    track(tracker, [{1: QUAKE}, {2: QUAKE}], {1: "1", 2: "2"})
    assert track(tracker, [{1: QUAKE, 2: QUAKE, 3: QUAKE}], {3: str(event)}).gains.keys() == {event}


PROGRAM = """
from typing import NamedTuple
from rosewire_shared.kernels.compiled import inner_kernel
from rosewire_shared.views.asking import similarities_among
from rosewire_shared.views.contract import opinion

class Constant(NamedTuple):
    @inner_kernel
    def compare(self, summaries, left, right):
        return opinion(SIMILARITY, 1.0)

def main():
    print(similarities_among(((Constant(), 0),), 2)[0][0, 1])
"""


def test_a_kernel_is_kept_on_disk_until_one_of_its_views_changes(tmp_path):
    def run(similarity):
        """Gives the kernel's answer, and whether it came from the disk."""
        (tmp_path / "constant.py").write_text(PROGRAM.replace("SIMILARITY", similarity))
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path), "NUMBA_DEBUG_CACHE": "1"}
        command = [sys.executable, "-B", "-c", "import constant; constant.main()"]
        output = subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)
        return output.split()[-1], "data loaded" in output

    assert [run("0.25"), run("0.25"), run("0.75")] == [("0.25", False), ("0.25", True), ("0.75", False)]


def test_tags_that_came_with_a_tick_are_not_worked_out_again():
    tick = posts_by(["7"])
    LeafTags(WITH_TOYS, load_knowledge()).add(tick, [1])
    tick.posts.authors[0] = "8"
    (later := LeafTags(WITH_TOYS, load_knowledge())).add(tick, [1])
    assert later.state()["tags_of_SameAuthor"]["words"]["term"].tolist() == [7]
