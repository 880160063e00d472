"""What the numbers let an elimination leave out: states that zeros rule out, and factors that sum to a constant."""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence

import numpy as np

from symbpgm.algebra.tensor import Cells, Tensor, boxed, contract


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


def without_barren(tensors: Sequence[Tensor], keep: Collection[str]) -> list[Tensor]:
    """Plain factors that are conditional distributions in disguise sum to a constant, and then join nothing."""
    tables = list(tensors)
    holders = defaultdict(set)
    for i, tensor in enumerate(tables):
        for variable in tensor.scope:
            holders[variable].add(i)
    waiting = list(holders)
    while waiting:
        variable = waiting.pop()
        if len(holders[variable]) == 1 and variable not in keep:
            table = tables[i := holders[variable].pop()]
            scope, cells = contract([(table.scope, table.cells)], [variable])
            if all(cell == cells.flat[0] for cell in cells.flat):
                for other in scope:
                    holders[other].discard(i)
                    if holders[other]:
                        waiting.append(other)
                    else:  # it still counts, once for each of its states
                        tables.append(Tensor((other,), np.ones(cells.shape[scope.index(other)], object)))
                scope, cells = (), boxed(cells.flat[0])
            tables[i] = Tensor(scope, cells, table.denominator, table.ring)
    return tables
