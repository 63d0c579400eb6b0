"""Spectral clustering that finds the number of clusters itself, and needs no random start.

The paper's τ rule gives about τ·K clusters whatever the data, so the near-zero eigenvalues are counted instead.
Points are assigned by pivoted QR (Damle, Minden and Ying, 2019).
"""

import numpy as np

from rosewire_shared.kernels.compiled import Array, kernel


def spectral_clusters(affinity: Array, near_zero: float) -> list[Array]:
    """Gives the positions of the points, a cluster at a time. Each eigenvalue under `near_zero` is one cluster."""
    order, bounds, gaps = _components(affinity)
    clusters = []
    for start, end, gap in zip(bounds.tolist(), bounds[1:].tolist(), gaps.tolist(), strict=False):
        members = order[start:end]
        if gap >= near_zero:
            clusters.append(members)
        else:
            labels = _cut(affinity[members[:, None], members], near_zero)
            clusters += [members[labels == label] for label in sorted(set(labels.tolist()))]
    return clusters


@kernel
def _components(affinity: Array) -> tuple[Array, Array, Array]:
    """Points by connected component, where each component starts, and a lower bound on its second eigenvalue.

    The bound is Doeblin's: the mass that every row of the random walk has in common. It spares most components
    their eigendecomposition.
    """
    count = len(affinity)
    order, bounds, gaps = np.empty(count, np.int64), np.zeros(count + 1, np.int64), np.empty(count)
    seen, common = np.zeros(count, np.bool_), np.empty(count)
    filled = components = 0
    for first in range(count):
        if seen[first]:
            continue
        start = visited = filled
        order[filled], seen[first] = first, True
        filled += 1
        while visited < filled:
            for other in range(count):
                if affinity[order[visited], other] > 0 and not seen[other]:
                    order[filled], seen[other] = other, True
                    filled += 1
            visited += 1
        members = order[start:filled]
        common[start:filled] = 1.0
        for member in members:
            degree = 0.0
            for other in members:
                degree += affinity[member, other]
            for place in range(start, filled):
                common[place] = min(common[place], affinity[member, order[place]] / degree)
        gaps[components] = common[start:filled].sum()
        components += 1
        bounds[components] = filled
    return order, bounds[: components + 1], gaps[:components]


def _cut(affinity: Array, near_zero: float) -> Array:
    """A label for each point of one component."""
    # These are one minus the eigenvalues of the normalised Laplacian.
    values, vectors = np.linalg.eigh(normalised(affinity))
    return assign(vectors[:, values > 1 - near_zero])


def normalised(affinity: Array) -> Array:
    scale = affinity.sum(axis=1) ** -0.5
    scaled: Array = scale[:, None] * affinity * scale
    return scaled


def assign(basis: Array) -> Array:
    """A label for each row of some eigenvectors: as many clusters as there are columns."""
    if basis.shape[1] <= 1:
        return np.zeros(len(basis), np.int64)
    from scipy.linalg import qr  # Seldom needed, and slow to import.

    pivots = qr(basis.T, mode="r", pivoting=True)[1][: basis.shape[1]]
    left, _, right = np.linalg.svd(basis[pivots].T)
    labels: Array = np.abs(basis @ left @ right).argmax(axis=1)
    return labels
