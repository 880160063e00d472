"""Dropping the states that zeros rule out. In networks with many zeros it shrinks every table."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from symbpgm.algebra.tensor import Cells, Tensor


def possible_states(tensors: Sequence[Tensor]) -> dict[str, Cells]:
    """The positions of the states that are left, for each variable that loses some (arc consistency).

    Where a variable would lose all, the product is zero everywhere, and one state is left to show it.
    """
    masks = {i: tensor.nonzero for i, tensor in enumerate(tensors) if tensor.scope and tensor.nonzero is not None}
    holders = defaultdict(list)
    for i in masks:
        for variable in tensors[i].scope:
            holders[variable].append(i)
    left: dict[str, Cells] = {}
    waiting = dict.fromkeys(masks)
    while waiting:
        del waiting[i := next(iter(waiting))]
        scope = tensors[i].scope
        for axis, variable in enumerate(scope):
            mask = masks[i]
            rows = mask.reshape(-1, math.prod(mask.shape[axis:])).any(axis=0) if axis else mask
            supported = rows.reshape(mask.shape[axis], -1).any(axis=1).nonzero()[0]
            if len(supported) < mask.shape[axis] and mask.shape[axis] > 1:
                supported = supported if len(supported) else np.zeros(1, int)
                left[variable] = left[variable][supported] if variable in left else supported
                for other in holders[variable]:
                    masks[other] = masks[other].take(supported, tensors[other].scope.index(variable))
                    if other != i:
                        waiting[other] = None
    return left
