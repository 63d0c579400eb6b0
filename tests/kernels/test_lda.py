import itertools
import math
import random
from collections import Counter

import numpy as np
import pytest

from rosewire.engine.batches import Batcher
from rosewire.engine.chain import Chain
from rosewire.engine.profiles import Profile
from rosewire_lda.gibbs import sweep_post
from rosewire_lda.model import TopicModel
from rosewire_lda.topic_table import (
    add_weight,
    close_topic,
    mark,
    marked_weights,
    open_topic,
    post_word,
    renumber_words,
    unmark,
)
from rosewire_lda.tuning import POSTINGS, ROW_WORDS, LdaTuning
from rosewire_shared.durations import HOUR_MS
from rosewire_shared.kernels.key_table import lookup
from rosewire_shared.knowledge.files import load_gazetteer
from rosewire_shared.messages.feed import Feed
from rosewire_shared.runtime.topology import steps_until
from rosewire_shared.settings.detection import DetectionSettings
from synthetic import coined_words

# Three tokens and three topics. COUNTS[token, topic] and MASSES[topic] are from other posts.
SHARES = np.array([0.1, 0.3, 0.05])
COUNTS = np.array([[3.0, 0.0, 1.0], [1.0, 2.0, 0.0], [0.0, 1.0, 0.5]])
MASSES = np.array([6.0, 3.0, 2.0])


def joint_probability(choices, alpha, beta):
    """Collapsed LDA's p(words, topics), up to a constant."""
    log_p = sum(math.log(COUNTS[token, topic] + beta * SHARES[token]) for token, topic in enumerate(choices))
    for topic, mass in enumerate(MASSES):
        taken = choices.count(topic)
        log_p += math.lgamma(taken + alpha) - math.lgamma(mass + taken + beta)
    return math.exp(log_p)


def sweep(weights, seed, tuning, shares=SHARES, counts=COUNTS):
    choices, in_post = np.empty(3, np.int64), np.empty(3)
    sweep_post(weights, shares, counts, MASSES, np.uint64(seed), tuning, choices, in_post, np.empty(3))
    return tuple(choices.tolist()), in_post


@pytest.mark.parametrize(("alpha", "beta"), [(0.3, 2.0), (2.0, 0.5)])
def test_gibbs_samples_follow_the_enumerated_posterior(alpha, beta):
    tuning, draws = LdaTuning(alpha=alpha, beta=beta, sweeps=30), 20_000
    seen = Counter(sweep(np.ones(3, np.float32), seed, tuning)[0] for seed in range(draws))
    states = list(itertools.product(range(3), repeat=3))
    exact = np.array([joint_probability(state, alpha, beta) for state in states])
    expected = draws * exact / exact.sum()
    chi_square = ((np.array([seen[state] for state in states]) - expected) ** 2 / expected).sum()
    assert chi_square < 54  # Passed 999 times in 1,000, with 26 degrees of freedom.


def chances_after_sweeps(weights, shares, counts, tuning):
    """The exact chance of each assignment, by following every draw from the start, where all are in topic 0."""
    chances = {(0, 0, 0): 1.0}
    for token in list(range(3)) * tuning.sweeps:
        moved = Counter()
        for choices, chance in chances.items():
            others = np.bincount(choices, np.where(np.arange(3) == token, 0, weights), 3)
            odds = (others + tuning.alpha) * (counts[token] + tuning.beta * shares[token])
            odds /= MASSES + others + tuning.beta
            for topic in range(3):
                moved[(*choices[:token], topic, *choices[token + 1 :])] += chance * odds[topic] / odds.sum()
        chances = moved
    return chances


def test_the_sampler_is_exact_at_the_default_priors_with_weighted_tokens():
    # With so small an α, a token leaves its post's topic only for one that has thousands of times its odds.
    weights, shares = np.array([0.8, 0.5, 0.2], np.float32), np.array([1e-7, 1e-6, 1e-5])
    counts, tuning = np.array([[0.0, 0.4, 0.2], [0.0, 0.5, 0.1], [0.01, 0.2, 0.3]]), LdaTuning()
    draws, chances = 20_000, chances_after_sweeps(weights, shares, counts, tuning)
    seen = Counter(sweep(weights, seed, tuning, shares, counts)[0] for seed in range(draws))
    assert sum(chance > 0.005 for chance in chances.values()) >= 3
    for choices, chance in chances.items():
        assert seen[choices] == pytest.approx(draws * chance, abs=4 * math.sqrt(draws * chance) + 2)


def test_a_sweep_counts_each_weighted_token_in_its_topic():
    weights = np.array([0.2, 0.5, 0.8], np.float32)
    for seed in range(50):
        choices, in_post = sweep(weights, seed, LdaTuning(alpha=1.0, beta=2.0))
        assert in_post == pytest.approx(np.bincount(choices, weights, 3), abs=1e-6)


@pytest.fixture
def table():
    return TopicModel(0, 1000, HOUR_MS, LdaTuning(), load_gazetteer())._table


def weight_of(table, slot, word):
    words, found = np.array([word + 1, word], np.int32), np.empty(3, np.float32)
    mark(table, words)
    marked_weights(table, slot, found)
    unmark(table, words)
    return found[2]


def test_postings_agree_with_a_plain_list(table):
    rng, slots, plain = np.random.default_rng(0), [open_topic(table) for _ in range(3 * POSTINGS)], []
    table.topics["square_norm"] = 1
    for slot, strength in zip(rng.choice(slots, 400).tolist(), rng.uniform(0.1, 1, 400), strict=True):
        post_word(table, slot, 5, strength)
        own, weakest = (
            [each for each in plain if each[0] == slot],
            min(plain, key=lambda each: each[1], default=None),
        )
        if own:
            own[0][1] = strength
        elif len(plain) < POSTINGS:
            plain.append([slot, strength])
        elif strength > weakest[1]:
            weakest[:] = slot, strength
        else:
            plain = [[topic, 0.9 * held] for topic, held in plain]
        assert np.array(table.postings[5, : len(plain)].tolist()) == pytest.approx(np.array(plain), rel=1e-3)


def test_topic_counts_agree_with_a_dense_matrix_as_tokens_move(table):
    rng, slots = np.random.default_rng(0), [open_topic(table) for _ in range(4)]
    dense = np.zeros((4, 40))
    tokens = [(rng.integers(40), rng.uniform(0.1, 1), *rng.choice(slots, 2)) for _ in range(500)]
    for word, weight, first, _ in tokens:
        add_weight(table, first, word, weight)
    for word, weight, first, second in tokens:
        add_weight(table, first, word, -weight)
        add_weight(table, second, word, weight)
        dense[second, word] += weight
    stored = np.array([[weight_of(table, slot, word) for word in range(40)] for slot in slots])
    assert stored == pytest.approx(dense, abs=1e-3)
    assert table.topics["mass"][:4] == pytest.approx(dense.sum(axis=1))
    assert table.topics["square_norm"][:4] == pytest.approx((dense**2).sum(axis=1), rel=1e-4)


def test_a_full_row_keeps_its_heavy_words_and_all_its_mass(table):
    slot = open_topic(table)
    for word in range(1000):
        add_weight(table, slot, word, 50.0 if word % 100 == 0 else 0.5)
    topic = table.topics[slot]
    assert topic["length"] <= ROW_WORDS
    assert [weight_of(table, slot, word) for word in range(0, 1000, 100)] == [50] * 10
    assert topic["mass"] == 10 * 50 + 990 * 0.5
    assert topic["square_norm"] == pytest.approx((table.weights[slot, : topic["length"]] ** 2).sum())


def test_counts_follow_their_words_through_a_pruning(table):
    slot = open_topic(table)
    for word in range(4):
        add_weight(table, slot, word, word + 1.0)
    renumber_words(table, np.array([-1, 0, -1, 1], np.int32))
    assert [weight_of(table, slot, word) for word in range(4)] == [2, 4, 0, 0]
    assert table.topics[slot]["square_norm"] == 20


def test_a_reused_slot_starts_empty_under_a_new_id(table):
    slot = open_topic(table)
    old_id = int(table.topics["id"][slot])
    add_weight(table, slot, 3, 1.0)
    close_topic(table, slot)
    assert open_topic(table) == slot
    assert table.topics["id"][slot] > old_id
    assert weight_of(table, slot, 3) == table.topics["mass"][slot] == 0


def test_the_vocabulary_still_finds_its_words_after_pruning():
    chain = Chain(Profile(DetectionSettings(max_topics=1000)), steps_until("lda"))
    batcher, rng = Batcher(), random.Random(0)
    for tick in range(12):
        feed = Feed()
        for number in range(200):
            feed.add(f"{tick}-{number}", " ".join(coined_words(rng, 4)), 10**12 + tick * HOUR_MS, "", "")
        list(chain.feed(batcher.batch(feed, flush=True)))
        background = chain.stages["lda 0"]._streams["default"].model._model._background
        terms = background.words["term"][: background.totals["words"][0]]
        assert [lookup(background.table, term) for term in terms] == list(range(len(terms)))
    assert len(terms) <= 3000
