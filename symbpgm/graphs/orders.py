"""Elimination orders, and what each of their steps costs."""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from symbpgm.algebra.names import quoted
from symbpgm.errors import Error
from symbpgm.graphs.graph import Pair, require_pairs
from symbpgm.graphs.greedy import Heuristic, Neighbours, Scope, eliminate, greedy_order, interaction_graph, min_fill
from symbpgm.graphs.markov import require_distinct
from symbpgm.limits import require_within


@dataclass(frozen=True, slots=True)
class Task:
    """Sum all but the kept variables out of tables with these scopes."""

    scopes: Sequence[Scope]
    sizes: Mapping[str, int]  # of every variable that is not observed; ties are broken in this order
    keep: Scope = ()

    @property
    def hidden(self) -> list[str]:
        keep = set(self.keep)
        return [variable for variable in self.sizes if variable not in keep]

    def neighbours(self) -> Neighbours:
        require_pairs(map(len, self.scopes))
        return interaction_graph([*((variable,) for variable in self.sizes), *self.scopes])

    def cells(self, variables: Iterable[str]) -> int:
        return math.prod([self.sizes[variable] for variable in variables])


class Step(NamedTuple):
    variable: str
    scope: Scope  # of the new table; the product also holds the variable
    fill: tuple[Pair, ...]
    before: int  # cells of the product
    after: int  # cells once the variable is summed out


@dataclass(frozen=True, slots=True)
class Order:
    steps: tuple[Step, ...]

    @property
    def variables(self) -> Scope:
        return tuple([step.variable for step in self.steps])

    @property
    def largest_before(self) -> int:
        return max((step.before for step in self.steps), default=0)

    @property
    def largest_after(self) -> int:
        return max((step.after for step in self.steps), default=0)

    @property
    def width(self) -> int:
        """The induced width: the most variables in a new table."""
        return max((len(step.scope) for step in self.steps), default=0)

    @property
    def fill(self) -> list[Pair]:
        return [edge for step in self.steps for edge in step.fill]


def follow_order(task: Task, first: Sequence[str] = (), heuristic: Heuristic = min_fill) -> Order:
    """Eliminate the variables of `first` in that order, and then the rest as the heuristic chooses."""
    require_distinct(first)
    for variable in first:
        if variable in task.keep or variable not in task.sizes:
            why = "asked about" if variable in task.keep else "observed"
            raise Error(f"{quoted(variable)} is {why}, so it is not eliminated; leave it out of the order")
    neighbours, rank = task.neighbours(), {variable: i for i, variable in enumerate(task.sizes)}
    steps, edges = [], 0

    def take(variables: Iterable[str]) -> None:
        nonlocal edges
        for variable in variables:
            scope = tuple(sorted(neighbours[variable], key=rank.__getitem__))
            require_within("cells", edges + math.comb(len(scope), 2), "this order could add {} fill edges")
            fill = tuple([(a, b) for a, b in itertools.combinations(scope, 2) if b not in neighbours[a]])
            edges += len(fill)
            eliminate(neighbours, variable)
            steps.append(Step(variable, scope, fill, task.cells((variable, *scope)), task.cells(scope)))

    take(first)
    rest = [variable for variable in task.hidden if variable in neighbours]
    take(greedy_order({v: set(around) for v, around in neighbours.items()}, task.sizes, rest, heuristic))
    return Order(tuple(steps))
