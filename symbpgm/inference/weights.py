"""The weight of an event: the sum of a product of tables, with planning effort in proportion to its cost."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from symbpgm.algebra.factor import require_size
from symbpgm.algebra.tensor import Cells, Tensor
from symbpgm.inference.execute import run
from symbpgm.inference.pairing import paired
from symbpgm.inference.plan import Plan, plan_sum
from symbpgm.inference.problem import set_up, sizes_of
from symbpgm.inference.query import Event
from symbpgm.inference.support import possible_states, without_barren
from symbpgm.models.network import Network

_LIGHT = 400  # cells for each table, below which nothing pays for a second look at the plan


class Weights(NamedTuple):
    """A table, and the totals of the parts that are not connected to it. Their product is the weight."""

    table: Tensor
    apart: list[Tensor]


def weights(network: Network, event: Event, keep: Sequence[str] = ()) -> Weights:
    """The product of the potentials where the event holds, summed over all but the kept variables."""
    tensors = set_up(network, event, keep).tensors
    sizes = sizes_of(tensors)
    if 1 in sizes.values():  # such variables would only use up NumPy's axes
        only = {variable: 0 for variable, size in sizes.items() if size == 1 and variable not in keep}
        sizes = sizes_of(tensors := [tensor.absorb(only) for tensor in tensors])
    require_size([sizes[variable] for variable in keep])
    plan, results = plan_sum([tensor.scope for tensor in tensors], sizes, keep)
    possible: dict[str, Cells] = {}
    if _is_heavy(plan, tensors):
        tensors = without_barren(tensors, keep) if network.plain else tensors
        if (possible := possible_states(tensors)) or network.plain:
            tensors = [tensor.restricted(possible, keep) for tensor in tensors]
            plan, results = plan_sum([tensor.scope for tensor in tensors], sizes_of(tensors), keep)
        if _is_heavy(plan, tensors) and len(plan.sizes) < 5000 and all(tensor.ring is None for tensor in tensors):
            plan, results = paired(plan, tensors, results)
    *apart, table = run(plan, tensors, wanted=results)
    return Weights(_widened(table, possible, sizes), apart)


def _is_heavy(plan: Plan, tensors: Sequence[Tensor]) -> bool:
    return plan.cells > _LIGHT * len(tensors)


def _widened(table: Tensor, possible: Mapping[str, Cells], sizes: Mapping[str, int]) -> Tensor:
    """With zeros for the states that were dropped."""
    if possible.keys().isdisjoint(table.scope):
        return table
    cells = np.zeros([sizes[variable] for variable in table.scope], object)
    cells[np.ix_(*(possible.get(variable, range(sizes[variable])) for variable in table.scope))] = table.cells
    return Tensor(table.scope, cells, table.denominator, table.ring)
