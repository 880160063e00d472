"""The weight of an event: the sum of a product of tables, with planning effort in proportion to its cost."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from symbpgm.algebra.factor import require_size
from symbpgm.algebra.tensor import Possible, Tensor
from symbpgm.inference.execute import run
from symbpgm.inference.pairing import paired
from symbpgm.inference.plan import Plan, plan_sum
from symbpgm.inference.problem import set_up, sizes_of
from symbpgm.inference.query import Event
from symbpgm.inference.support import possible_states, without_barren
from symbpgm.models.network import Network

_MOST_PAIRED = 5000  # variables; the search's bit masks grow with them
_LARGE = 80  # cells in the average table, above which zeros are looked at before anything is planned
_LIGHT = 600  # cells for each table, below which nothing pays for a second look at the plan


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
    tensors, possible, (plan, results) = _planned(tensors, sizes, keep, bool(network.plain))
    *apart, table = run(plan, tensors, wanted=results)
    return Weights(_widened(table, possible, sizes), apart)


def _planned(
    tensors: list[Tensor], sizes: Mapping[str, int], keep: Sequence[str], plain: bool
) -> tuple[list[Tensor], Possible, tuple[Plan, list[int]]]:
    """The tables to run on, the states that are left in them, and the plan with its results."""
    first = None
    if sum([tensor.cells.size for tensor in tensors]) <= _LARGE * len(tensors):
        first = plan_sum([tensor.scope for tensor in tensors], sizes, keep)
        if first[0].cells <= _LIGHT * len(tensors):
            return tensors, {}, first
    if plain:
        tensors, first = without_barren(tensors, keep), None
    possible = possible_states(tensors)
    if first and len(possible) * 20 <= len(sizes):  # too few to plan again for
        possible, (plan, results) = {}, first
    else:
        tensors = [tensor.restricted(possible, keep) for tensor in tensors]
        plan, results = plan_sum([tensor.scope for tensor in tensors], sizes_of(tensors), keep)
    if plan.cells > _LIGHT * len(tensors) and len(sizes) < _MOST_PAIRED and all(t.ring is None for t in tensors):
        plan, results = paired(plan, tensors, results)
    return tensors, possible, (plan, results)


def _widened(table: Tensor, possible: Possible, sizes: Mapping[str, int]) -> Tensor:
    """With zeros for the states that were dropped."""
    if possible.keys().isdisjoint(table.scope):
        return table
    cells = np.zeros([sizes[variable] for variable in table.scope], object)
    cells[np.ix_(*(possible.get(variable, range(sizes[variable])) for variable in table.scope))] = table.cells
    return Tensor(table.scope, cells, table.denominator, table.ring)
