"""The probability of a rose tree (Blundell et al., 2010; Equations 4 and 5 of Peng et al.), in logs.

The marginal f is a Dirichlet-multinomial over the summed word counts of a node's leaves. Every ratio that decides
a merge has each leaf once above and once below the line, so f is kept relative to the product over its leaves.
"""

import math

import numpy as np

from rosewire_shared.kernels.compiled import Array, inner_kernel
from rosewire_shared.messages.trees import COLLAPSE, JOIN, LEFT_ABSORB, RELATIONS, RIGHT_ABSORB

EVIDENCE = np.dtype(
    [
        ("log_f", "<f8"),  # The log probability of all its leaves as one cluster.
        ("log_p", "<f8"),  # The log probability of its leaves under the tree: Equation 4.
        ("log_children", "<f8"),  # The log of the product of its children's p.
        ("children", "<i8"),
        ("mass", "<f8"),  # Its word counts, summed.
    ]
)
# The last terms of Stirling's series for log Γ, the smallest first. From 4 on, they are right to 3e-11.
_STIRLING = (1 / 156, -691 / 360360, 1 / 1188, -1 / 1680, 1 / 1260, -1 / 360, 1 / 12)


@inner_kernel
def pooling_gain(prior: float, first: float, second: float) -> float:
    """Gives one word's part in log f(both) − log f(first) − log f(second). It is 0 unless both have the word.

    Given the totals in place of one word's counts, it is what must be subtracted from the sum over words.
    """
    both, both_steps = _raised_log_gamma(prior + first + second)
    one, one_steps = _raised_log_gamma(prior + first)
    other, other_steps = _raised_log_gamma(prior + second)
    neither, neither_steps = _raised_log_gamma(prior)
    return both - one - other + neither + math.log(one_steps * other_steps / (both_steps * neither_steps))


@inner_kernel
def _raised_log_gamma(value: float) -> tuple[float, float]:
    """Gives log Γ(value + 4) but for a linear term that cancels in `pooling_gain`, and Γ(value + 4) / Γ(value).

    It uses Stirling's series, which is several times quicker than `math.lgamma`.
    """
    raised, series = value + 4, 0.0
    inverse = 1 / raised
    for coefficient in _STIRLING:
        series = coefficient + series * inverse**2
    return (raised - 0.5) * math.log(raised) + series * inverse, value * (value + 1) * (value + 2) * (
        value + 3
    )


@inner_kernel
def best_merge(evidence: Array, left: int, right: int, merged: int, log_f: float, gamma: float) -> int:
    """Chooses among join, the two absorbs and collapse by Equation 4, and writes the evidence of `merged`."""
    first, second, result = evidence[left], evidence[right], evidence[merged]
    result.log_f, result.log_p, result.mass = log_f, -np.inf, first.mass + second.mass
    best, log_kept = JOIN, math.log(1 - gamma)
    for relation in range(RELATIONS):
        opens_left, opens_right = relation in (LEFT_ABSORB, COLLAPSE), relation in (RIGHT_ABSORB, COLLAPSE)
        if (opens_left and first.children == 0) or (opens_right and second.children == 0):
            continue
        children = (first.children if opens_left else 1) + (second.children if opens_right else 1)
        log_children = first.log_children if opens_left else first.log_p
        log_children += second.log_children if opens_right else second.log_p
        log_split = (children - 1) * log_kept  # 1 − π
        log_p = np.logaddexp(math.log1p(-math.exp(log_split)) + log_f, log_split + log_children)
        if log_p > result.log_p:
            best, result.log_p, result.log_children, result.children = relation, log_p, log_children, children
    return best
