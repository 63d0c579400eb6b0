"""Both Gibbs samplers, against posteriors found by enumeration or integration."""

import math
from collections import Counter
from itertools import pairwise, product

import numpy as np
import pytest
from scipy import integrate, stats
from scipy.special import gammaln

from rosewire_detector.paper import franchise
from rosewire_lda.paper import gibbs
from rosewire_lda.paper.model import theta_blocks
from rosewire_shared.settings.paper import PaperSettings

SAMPLES = 30_000


def log_polya(counts, prior):
    """The probability of one sequence with these counts, under a Dirichlet prior."""
    prior = np.broadcast_to(prior, len(counts))
    return (
        (gammaln(prior + counts) - gammaln(prior)).sum()
        + gammaln(prior.sum())
        - gammaln((prior + counts).sum())
    )


def distance(sampled, weights):
    """In total variation."""
    total = sum(weights.values())
    assert sampled.keys() <= weights.keys()
    return sum(abs(sampled[state] / SAMPLES - weight / total) for state, weight in weights.items()) / 2


def test_lda_samples_the_exact_posterior():
    corpus, alpha, beta = gibbs.Corpus(np.array([0, 3, 5]), np.array([0, 0, 1, 1, 2])), 0.4, 0.3
    weights = {}
    for state in product(range(2), repeat=5):
        topics = np.array(state)
        log_p = sum(log_polya(np.bincount(post, minlength=2), alpha) for post in np.split(topics, [3]))
        log_p += sum(log_polya(np.bincount(corpus.words[topics == k], minlength=3), beta) for k in range(2))
        weights[state] = math.exp(log_p)

    topics, counts = np.zeros(5, np.int64), np.array([[2.0, 0], [2, 0], [1, 0]])
    random, sampled = np.random.default_rng(0), Counter()
    for _ in range(SAMPLES):
        gibbs.sweep(corpus, topics, counts, alpha, beta, random)
        sampled[tuple(topics.tolist())] += 1
    assert distance(sampled, weights) < 0.03


def test_theta_is_the_smoothed_share_of_each_post():
    corpus = gibbs.Corpus(np.array([0, 3, 4]), np.zeros(4, np.int64))
    ((_, theta),) = theta_blocks(corpus, np.array([0, 0, 1, 1]), PaperSettings(topics=2))
    assert theta == pytest.approx(np.array([[2.1 / 3.2, 1.1 / 3.2], [0.1 / 1.2, 1.1 / 1.2]]))


def restaurant_seatings(customers, concentration, occupied=()):
    """Each way to seat them in turn, as table numbers, with its chance in a Chinese restaurant process."""
    if customers == 0:
        yield (), 1.0
        return
    for table, weight in enumerate([*occupied, concentration]):
        after = [size + (number == table) for number, size in enumerate([*occupied, 0])]
        for rest, chance in restaurant_seatings(
            customers - 1, concentration, [size for size in after if size]
        ):
            yield (table, *rest), chance * weight / (sum(occupied) + concentration)


def renamed(labels, kept=0):
    """Labels from `kept` up are numbered in order of appearance."""
    names = {label: label for label in range(kept)}
    return tuple(names.setdefault(label, len(names)) for label in labels)


@pytest.mark.parametrize(
    "earlier", [[], [(2, [2, 1, 0]), (1, [0, 0, 1])]], ids=["first epoch", "later epoch"]
)
def test_the_franchise_samples_the_exact_posterior(earlier):
    """`earlier` has the tables and word counts of each dish from earlier epochs."""
    offsets, words, vocabulary, gamma, alpha = np.array([0, 3, 5]), np.array([0, 0, 1, 1, 2]), 3, 1.5, 0.8
    old_tables, weights = [tables for tables, _ in earlier], Counter()
    per_post = [list(restaurant_seatings(end - start, alpha)) for start, end in pairwise(offsets)]
    for (first, first_chance), (second, second_chance) in product(*per_post):
        tables = (*first, *(max(first) + 1 + table for table in second))
        for dishes, chance in restaurant_seatings(max(tables) + 1, gamma, old_tables):
            eaten, log_p = np.array(dishes)[list(tables)], 0.0
            for dish in set(dishes):
                prior = franchise.LAMBDA + np.array(earlier[dish][1] if dish < len(earlier) else [0, 0, 0])
                log_p += log_polya(np.bincount(words[eaten == dish], minlength=vocabulary), prior)
            weights[tables, tuple(eaten.tolist())] += first_chance * second_chance * chance * math.exp(log_p)

    menu = franchise.Menu(*np.zeros((2, 8), np.int64), np.zeros((vocabulary, 8), np.int64), vocabulary)
    for dish, (tables, counts) in enumerate(earlier):
        menu.tables[dish], menu.customers[dish], menu.counts[:, dish] = tables, sum(counts), counts
    seating, random, sampled = franchise.empty_seating(offsets, words), np.random.default_rng(0), Counter()
    for _ in range(SAMPLES):
        franchise.sweep(seating, menu, gamma, alpha, random)
        eaten = seating.dish_of[seating.table_of].tolist()
        sampled[renamed(seating.table_of.tolist()), renamed(eaten, len(earlier))] += 1
    assert distance(sampled, weights) < 0.03


@pytest.mark.parametrize(("tables", "sizes"), [(3, [40]), (12, [5, 0, 9, 14])])
def test_concentrations_follow_their_posterior(tables, sizes):
    def density(value):
        log_likelihood = tables * math.log(value) + sum(gammaln(value) - gammaln(value + n) for n in sizes)
        return stats.gamma.pdf(value, 10) * math.exp(log_likelihood + sum(gammaln(n + 1) for n in sizes))

    mass, first, second = (integrate.quad(lambda x, p=p: x**p * density(x), 0, 60)[0] for p in range(3))
    random, values = np.random.default_rng(0), [1.0]
    for _ in range(SAMPLES):
        values.append(franchise.resample_concentration(values[-1], tables, np.array(sizes), random))
    assert np.mean(values) == pytest.approx(first / mass, rel=0.02)
    assert np.mean(np.square(values)) == pytest.approx(second / mass, rel=0.03)
