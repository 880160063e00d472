"""Every variable's posterior from one pass inward and one outward."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from symbpgm.algebra.factor import Factor
from symbpgm.algebra.tensor import Tensor
from symbpgm.algebra.values import Value, parameters_in, quotient
from symbpgm.inference.posterior import impossible, require_known
from symbpgm.inference.problem import set_up
from symbpgm.inference.propagation import inward
from symbpgm.inference.query import CERTAIN, Event
from symbpgm.models.network import Network


class Marginals(NamedTuple):
    tables: dict[str, Factor]
    conditions: list[Value]  # they hold where none of these is zero


def unobserved(network: Network, evidence: Event) -> list[str]:
    observed = dict(evidence.findings)
    return [variable for variable in network.states if variable not in observed]


def marginals(network: Network, evidence: Event = CERTAIN, variables: Sequence[str] = ()) -> Marginals:
    """Of these variables, or of all that are not observed."""
    problem = set_up(network, evidence, variables, prune=bool(variables))
    passes = inward(problem.scopes, problem.sizes)
    homes = passes.homes(variables or unobserved(network, evidence))
    passes.reply_to(homes.values())
    beliefs = passes.beliefs(homes)
    tables = passes.tables([Tensor(t.scope, t.cells, 1, t.ring) for t in problem.tensors], beliefs.values())
    conditions = conditions_of([tables[root] for root in passes.roots], evidence)
    found = {variable: Factor.of(network.states, _normalised(tables[i])) for variable, i in beliefs.items()}
    if network.missing:
        require_known(network, [cell for table in found.values() for cell in table.cells.flat])
    return Marginals(found, conditions)


def _normalised(belief: Tensor) -> Tensor:
    return Tensor(belief.scope, belief.cells, sum(belief.cells.tolist()), belief.ring)


def conditions_of(totals: Iterable[Tensor], evidence: Event) -> list[Value]:
    """The totals of the trees that depend on parameters. A total of zero is an error."""
    conditions = []
    for total in totals:
        if total.cells.item() == 0:
            raise impossible(evidence)
        if total.ring and parameters_in(value := quotient(total.ring, total.cells.item())):
            conditions.append(value)
    return conditions
