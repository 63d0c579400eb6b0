"""The bookkeeping of stories, on sketches whose words are numbers."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from rosewire_clusterer import stories as stories_module
from rosewire_clusterer.affinity import Affinity
from rosewire_clusterer.sketch import Sketch
from rosewire_clusterer.stories import Stories
from rosewire_clusterer.story_tuning import StoryTuning
from rosewire_shared.kernels.shortlists import merge_shortlists, shortlists_of
from rosewire_shared.knowledge.files import load_knowledge
from rosewire_shared.messages.categories import CATEGORIES
from rosewire_shared.messages.trees import EMBEDDING_SIZE
from rosewire_shared.runtime.snapshot import StoredKind
from rosewire_shared.views import DEFAULT_VIEWS
from sparse_rows import random_rows, word_rows

CRIME = np.array([name == "crime" for name in CATEGORIES], np.float32)


def new_stories():
    return Stories(Affinity(DEFAULT_VIEWS, load_knowledge(), StoryTuning()))


def about(*subjects, size=50):
    """Gives a sketch with five words for each subject, and its size as its score."""
    words = word_rows([{1000 * (subject + 1) + word: 10 * size for subject in subjects for word in range(5)}])
    tags = {"MeaningView": word_rows([{1: size}]).packed()[0]}
    return Sketch(
        size, words.packed()[0], tags, np.zeros(EMBEDDING_SIZE, np.float32), size * CRIME, 0, 0
    ), size


def leads(stories, events):
    return [stories.standing_of(event)[0] for event in events]


def stored(stories):
    return StoredKind("test").pack({"stories": stories.state()})


def test_a_small_event_about_two_stories_does_not_join_them():
    stories = new_stories()
    stories.update({1: about(0, size=1000), 2: about(1, size=1000)}, {})
    stories.update({3: about(0, 1, size=10)}, {})
    first, second, bridge = leads(stories, [1, 2, 3])
    assert (first, second) == (1, 2)
    assert bridge in (1, 2)


def test_an_event_leaves_a_story_once_it_is_about_something_else():
    stories = new_stories()
    stories.update({1: about(0), 2: about(0, size=5)}, {})
    assert leads(stories, [1, 2]) == [1, 1]
    assert 2 in stories.update({2: about(1, size=40)}, {}).touched
    assert leads(stories, [1, 2]) == [1, 2]


def test_the_lead_changes_only_when_it_is_far_outweighed():
    stories = new_stories()
    stories.update({1: about(0)}, {})
    stories.update({2: about(0, size=90)}, {})
    assert leads(stories, [1, 2]) == [1, 1]
    assert stories.update({2: about(0, size=130)}, {}).touched == {1, 2}
    assert leads(stories, [1, 2]) == [2, 2]


def test_ended_stories_are_bounded_and_a_large_one_outlasts_the_small(monkeypatch):
    monkeypatch.setattr(stories_module, "MOST_ENDED_STORIES", 20)
    stories = new_stories()
    for event in range(1, 200):
        stories.update({event: about(event, size=5000 if event == 1 else 50)}, {})
        stories.end([event], 0)
        assert len(stories.state()) <= 20
    stories.update({200: about(1), 201: about(2)}, {})
    assert leads(stories, [200, 201]) == [1, 201]


STEPS = st.tuples(
    st.sampled_from(["new", "new", "grow", "end", "merge", "restore"]),
    st.integers(0, 99),
    st.sets(st.integers(0, 3), min_size=1, max_size=2),
    st.sampled_from([1, 10, 100, 1000]),
)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(STEPS, max_size=30))
def test_a_reader_of_the_records_can_always_follow_any_event_to_a_lead(steps):
    stories, unbroken, live, named = new_stories(), new_stories(), [], {}
    for action, pick, subjects, size in steps:
        grown, merged_into, ended = {}, {}, []
        if action == "new" or not live:
            live.append(len(named) + 1)
            grown[live[-1]] = about(*subjects, size=size)
        elif action == "end":
            ended.append(live.pop(pick % len(live)))
        elif action == "restore":
            state, stories = StoredKind("test").unpack(stored(stories))["stories"], new_stories()
            stories.restore(state)
        else:
            if action == "merge" and len(live) > 1:
                merged = live.pop()
                merged_into[merged] = live[pick % len(live)]
            grown[live[pick % len(live)]] = about(*subjects, size=size)
        for each in (unbroken, stories):
            regrouping = each.update(grown, merged_into)
            told = {event: each.standing_of(event)[0] for event in regrouping.touched}
            each.end(ended, 0)
        named |= told | merged_into
        named |= {former: event for event, formers in regrouping.former_leads.items() for former in formers}
        assert [named[event] for event in live] == leads(stories, live)
        for event in named:
            for _ in named:
                event = named[event]
            assert event in {story["lead"] for story in stories.state()}
    assert stored(stories) == stored(unbroken)


def test_merged_shortlists_are_the_heaviest_of_the_sums():
    rng = np.random.default_rng(0)
    for _ in range(50):
        rows = random_rows(rng, 2, 7, 4)
        lists = shortlists_of(word_rows(rows), 3, 4)
        merge_shortlists(lists, 0, 1, 2)
        sums = {term: rows[0].get(term, 0) + rows[1].get(term, 0) for term in rows[0] | rows[1]}
        expected = sorted(sums, key=sums.get, reverse=True)[:4]
        assert lists.terms[2].tolist() == expected
        np.testing.assert_allclose(lists.weights[2], [sums[term] for term in expected], rtol=1e-5)
