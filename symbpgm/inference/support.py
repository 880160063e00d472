"""What the numbers let an elimination leave out: states that zeros rule out, and factors that sum to a constant."""

from collections import defaultdict
from collections.abc import Collection, Sequence

import numpy as np

from symbpgm.algebra.tensor import Tensor, boxed, contract


def possible_states(tensors: Sequence[Tensor]) -> dict[str, list[int]]:
    """The positions of the states that are left, for each variable that loses some (arc consistency).

    Where a variable would lose all, the product is zero everywhere, and one state is left to show it.
    """
    waiting = dict.fromkeys(sorted([t for t in tensors if t.nonzero is not None], key=lambda t: -t.cells.size))
    holders = defaultdict(list)
    for tensor in waiting:
        for variable in tensor.scope:
            holders[variable].append(tensor)
    left: dict[str, list[int]] = {}
    again: dict[Tensor, None] = {}
    while waiting:  # in rounds, small tables first, so that a large one has shrunk before it is looked at
        tensor, _ = waiting.popitem()
        for variable, states in tensor.support(left).items():
            left[variable] = states
            again.update([(other, None) for other in holders[variable] if other is not tensor and other not in waiting])
        if not waiting:
            waiting, again = again, {}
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
