import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components

from rosewire_clusterer.spectral import _components, _cut, spectral_clusters

NEAR_ZERO = 0.05


def gaussian(points):
    affinity = np.exp((points @ points.T - 1) / 0.3**2)
    return affinity * (affinity >= 0.05)


def blocks_of(labels):
    return sorted(np.flatnonzero(labels == label).tolist() for label in np.unique(labels))


def planted_labels(rng, sizes):
    return rng.permutation(np.repeat(np.arange(len(sizes)), sizes))


@pytest.mark.parametrize("sizes", [[], [1], [12], [5, 5, 5], [40, 3, 1], [4] * 20])
def test_the_number_of_clusters_is_found(sizes):
    rng = np.random.default_rng(0)
    labels = planted_labels(rng, sizes)
    points = rng.normal(size=(len(sizes), 64))[labels] + rng.normal(scale=0.15, size=(len(labels), 64))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    clusters = spectral_clusters(gaussian(points), NEAR_ZERO)
    assert sorted(sorted(cluster.tolist()) for cluster in clusters) == blocks_of(labels)


def test_two_clusters_that_touch_are_told_apart():
    angles = np.r_[np.linspace(0, 0.25, 15), np.linspace(0.95, 1.2, 15)]
    points = np.stack([np.cos(angles), np.sin(angles)], axis=1)
    assert gaussian(points)[14, 15] > 0
    clusters = sorted(sorted(cluster.tolist()) for cluster in spectral_clusters(gaussian(points), NEAR_ZERO))
    assert clusters == [list(range(15)), list(range(15, 30))]


@pytest.mark.parametrize("sizes", [[9], [6, 6], [20, 8, 4], [5] * 6])
def test_weakly_joined_blocks_are_cut_apart(sizes):
    rng = np.random.default_rng(1)
    labels = planted_labels(rng, sizes)
    affinity = rng.uniform(0.5, 1, (len(labels),) * 2) * np.where(labels[:, None] == labels, 1, 0.002)
    assert blocks_of(_cut(affinity + affinity.T, NEAR_ZERO)) == blocks_of(labels)


@pytest.mark.parametrize("density", [0.05, 0.3, 0.8, 1.0])
def test_components_are_exact_and_their_bound_is_below_the_second_eigenvalue(density):
    rng = np.random.default_rng(2)
    for _ in range(20):
        upper = np.triu(rng.uniform(0.1, 1, (12, 12)) * (rng.random((12, 12)) < density), 1)
        affinity = upper + upper.T + np.eye(12)
        order, bounds, gaps = _components(affinity)
        components = np.split(order, bounds[1:-1])
        assert sorted(sorted(part.tolist()) for part in components) == blocks_of(
            connected_components(affinity)[1]
        )
        for members, gap in zip(components, gaps, strict=True):
            block = affinity[np.ix_(members, members)]
            laplacian = np.eye(len(block)) - block / np.sqrt(np.outer(block.sum(axis=1), block.sum(axis=1)))
            assert len(block) == 1 or gap <= np.linalg.eigvalsh(laplacian)[1] + 1e-6
            assert gap > 0 or density < 1
