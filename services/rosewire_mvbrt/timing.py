"""The third view: when a node's posts were written, as a mean and a variance in hours."""

from rosewire_mvbrt.tuning import TreeTuning
from rosewire_shared.compiled import also_kernel, inner_kernel


@also_kernel
def pooled(
    mean: float, variance: float, other_mean: float, other_variance: float, other_share: float
) -> tuple[float, float]:
    gap, share = other_mean - mean, 1 - other_share
    return (
        mean + other_share * gap,
        share * variance + other_share * other_variance + share * other_share * gap**2,
    )


@inner_kernel
def time_agreement(gap_hours: float, variance: float, tuning: TreeTuning) -> float:
    """The same words on another day are less likely to be the same event."""
    return tuning.time_floor + (1 - tuning.time_floor) / (
        1 + gap_hours**2 / (variance + tuning.time_hours**2)
    )
