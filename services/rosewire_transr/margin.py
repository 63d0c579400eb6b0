"""The gradient of UMH-TransR's margin loss: Equations 17 to 19 of Peng et al.

A triplet (l, r, t) scores ‖(l − t)·M_r + r‖², and loses max(0, margin + its score − that of a wrong triplet).
The gradient is written out, as on so few triplets autograd's bookkeeping costs more than the arithmetic.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from rosewire_shared.compiled import Array
from rosewire_shared.trees import RELATIONS


class Relations(NamedTuple):
    matrices: Tensor  # Each relation's M, side by side, so that one product projects by all.
    translations: Tensor  # Each relation's r, end to end.

    def descend(self, gradient: "Relations", rate: float) -> None:
        for weight, slope in zip(self, gradient, strict=True):
            weight.sub_(slope, alpha=rate)


def relation_columns(kinds: Array, relation_size: int) -> Tensor:
    """A row for each triplet: 1 in its relation's columns, and 0 elsewhere."""
    return torch.from_numpy(np.eye(RELATIONS, dtype=np.float32).repeat(relation_size, axis=1)[kinds])


def margin_gradient(
    differences: Tensor, columns: Tensor, relations: Relations, margin: float
) -> tuple[Tensor, Tensor, Relations]:
    """The triplets that have a loss, the gradient by their differences, and that by the relations.

    `differences` is (2, triplets, size): l − t of the true triplets, then of the wrong ones.
    """
    projected = (differences @ relations.matrices).add_(relations.translations).mul_(columns)
    true, wrong = torch.linalg.vecdot(projected, projected).unbind()
    losing = (wrong - true < margin).nonzero().view(-1)
    slopes = projected.index_select(1, losing).mul_(2)
    slopes[1].neg_()
    flat = slopes.flatten(0, 1)
    by_matrices = differences.index_select(1, losing).flatten(0, 1).T @ flat
    return losing, slopes @ relations.matrices.T, Relations(by_matrices, flat.sum(0))
