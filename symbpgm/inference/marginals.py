"""Every variable's posterior from one pass inward and one outward."""

from collections.abc import Collection, Container, Iterable, Sequence
from typing import NamedTuple

from symbpgm.algebra.factor import Factor
from symbpgm.algebra.tensor import Tensor
from symbpgm.algebra.values import Value, parameters_in, quotient
from symbpgm.inference.plan import plan_sum
from symbpgm.inference.posterior import impossible, require_known
from symbpgm.inference.problem import Problem, set_up
from symbpgm.inference.propagation import Propagation, factor_tree, junction_tree
from symbpgm.inference.query import CERTAIN, Event
from symbpgm.models.network import Network
from symbpgm.models.validation import topological_order

_HEAVY = 2_000_000  # cells
_PER_STEP = 500  # cells that cost as much as planning and running one step


class _Job(NamedTuple):
    problem: Problem
    passes: Propagation
    beliefs: dict[str, int]


class Marginals(NamedTuple):
    tables: dict[str, Factor]
    conditions: list[Value]  # they hold where none of these is zero


def unobserved(network: Network, evidence: Event) -> list[str]:
    observed = dict(evidence.findings)
    return [variable for variable in network.states if variable not in observed]


def marginals(network: Network, evidence: Event = CERTAIN, variables: Sequence[str] = ()) -> Marginals:
    """Of these variables, or of all that are not observed."""
    wanted = dict.fromkeys(variables or unobserved(network, evidence))
    whole = _job(set_up(network, evidence, variables, prune=bool(variables)), wanted)
    found, conditions = dict[str, Factor](), []
    for problem, passes, beliefs in _by_ancestors(network, evidence, wanted, whole.passes.plan.cells) or [whole]:
        tables = passes.tables([Tensor(t.scope, t.cells, 1, t.ring) for t in problem.tensors], beliefs.values())
        conditions += conditions_of([tables[root] for root in passes.roots], evidence)
        found |= {variable: Factor.of(network.states, _normalised(tables[i])) for variable, i in beliefs.items()}
    if network.missing:
        require_known(network, [cell for table in found.values() for cell in table.cells.flat])
    return Marginals({variable: found[variable] for variable in wanted}, conditions)


def _job(problem: Problem, wanted: Container[str]) -> _Job:
    scopes, sizes = problem.scopes, problem.sizes
    passes = factor_tree(scopes, sizes) or junction_tree(plan_sum(scopes, sizes, ())[0])
    homes = passes.homes(variable for variable in sizes if variable in wanted)
    passes.reply_to(homes.values())
    return _Job(problem, passes, passes.beliefs(homes))


def _by_ancestors(network: Network, evidence: Event, wanted: Collection[str], budget: int) -> list[_Job]:
    """A tree for each leaf and its ancestors, if that is cheaper: barren leaves can make one tree for all huge."""
    if budget < _HEAVY or not network.owner:
        return []
    jobs, left = [], set(wanted)
    for variable in reversed(topological_order(network.parents)):
        if variable in left:
            jobs.append(job := _job(set_up(network, evidence, [variable]), left))
            left -= job.beliefs.keys()
            budget -= job.passes.plan.cells + _PER_STEP * len(job.passes.plan.steps)
            if budget < 0:
                return []
    return jobs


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
