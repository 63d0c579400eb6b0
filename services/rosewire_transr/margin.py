"""The gradient of UMH-TransR's margin loss: Equations 17 to 19 of Peng et al. It runs on numpy and on torch.

A triplet (l, r, t) scores ‖(l − t)·M_r + r‖², and loses max(0, margin + its score − that of a wrong triplet).
The gradient is written out, as on so few triplets autograd's bookkeeping costs more than the arithmetic.
"""

from typing import Any, NamedTuple

import numpy as np
from array_api_compat import array_namespace

from rosewire_shared.kernels.compiled import Array
from rosewire_shared.messages.trees import RELATIONS

Tensor = Any  # An array of numpy or of torch.


class Relations(NamedTuple):
    matrices: Tensor  # Each relation's M, side by side, so that one product projects by all.
    translations: Tensor  # Each relation's r, end to end.

    def descend(self, by_matrices: Tensor, slopes: Tensor, rate: float) -> None:
        """Steps down the gradient. The translations' is the sum of the `slopes` of `margin_slopes`."""
        matrices, translations = self
        matrices -= rate * by_matrices
        translations -= rate * array_namespace(slopes).sum(slopes, axis=(0, 1))


def relation_columns(kinds: Array, relation_size: int) -> Array:
    """Gives a row for each triplet, with 1 in its relation's columns and 0 elsewhere."""
    return np.eye(RELATIONS, dtype=np.float32).repeat(relation_size, axis=1).take(kinds, axis=0)


def margin_slopes(projected: Tensor, columns: Tensor, relations: Relations, margin: float) -> Tensor:
    """Gives the loss's gradient by the projected differences.

    `projected` is (2, triplets, columns): (l − t)·M of the true triplets, then of the wrong ones.
    """
    errors = (projected + relations.translations) * columns
    scores = array_namespace(errors).sum(errors * errors, axis=2)
    slopes = 2 * errors * (scores[1] - scores[0] < margin)[:, None]
    slopes[1] *= -1
    return slopes
