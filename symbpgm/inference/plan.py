"""Plans: which tables meet and which variables go, worked out from scopes alone."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from symbpgm.graphs.greedy import (
    Scope,
    eliminate,
    greedy_order,
    interaction_graph,
    min_fill,
    min_weight,
    weighted_min_fill,
)

_WORTH_ANOTHER_TRY = 1500  # cells for each variable, above which a slower heuristic can pay for itself
_SMALL_CORE = 60  # states in all, up to which the quicker heuristic does as well
_EASY = 64  # cells


class Step(NamedTuple):
    inputs: tuple[int, ...]  # positions in the plan's scopes
    gone: tuple[str, ...]
    maximise: bool
    cells: int  # of the product, before anything is removed


@dataclass(slots=True)
class Plan:
    """Tables are numbered: first the given ones, then each step's result. Steps may share inputs."""

    scopes: list[Scope]
    sizes: Mapping[str, int]
    steps: list[Step] = field(default_factory=list)

    def add(self, inputs: Sequence[int], gone: Collection[str] = (), maximise: bool = False) -> int:
        """Append a step that multiplies tables and removes variables, and return its result's number."""
        union = dict.fromkeys([variable for i in inputs for variable in self.scopes[i]])
        cells = self.size(union)
        self.steps.append(Step(tuple(inputs), tuple([v for v in gone if v in union]), maximise, cells))
        self.scopes.append(tuple([variable for variable in union if variable not in gone]))
        return len(self.scopes) - 1

    def size(self, scope: Collection[str]) -> int:
        return math.prod([self.sizes[variable] for variable in scope])

    def last_uses(self) -> dict[int, Step]:
        """For each table that some step takes, the step after which it can be let go."""
        return {i: step for step in self.steps for i in step.inputs}

    @property
    def cells(self) -> int:
        return sum([step.cells for step in self.steps])


def follow(
    order: Sequence[str], scopes: Sequence[Scope], sizes: Mapping[str, int], maximised: Collection[str] = ()
) -> Plan:
    """Variable elimination: one step for each variable of the order, and a last one that multiplies what is left."""
    plan = Plan(list(scopes), sizes)
    last = len(order)
    position = dict.fromkeys(sizes, last) | {variable: i for i, variable in enumerate(order)}
    buckets: list[list[int]] = [[] for _ in range(last + 1)]
    for i, scope in enumerate(scopes):
        buckets[min(map(position.__getitem__, scope), default=last)].append(i)
    for variable, bucket in zip(order, buckets, strict=False):
        i = plan.add(bucket, (variable,), variable in maximised)
        buckets[min(map(position.__getitem__, plan.scopes[i]), default=last)].append(i)
    plan.add(buckets[last])
    return plan


def plan_elimination(
    scopes: Sequence[Scope],
    sizes: Mapping[str, int],
    keep: Collection[str] = (),
    maximised: Collection[str] = (),
    first: Sequence[str] = (),
) -> Plan:
    """Remove all but the kept variables: those of `first` in that order, then the summed, then the maximised."""
    settled = {*keep, *first}
    stages = [[v for v in sizes if v not in settled and (v in maximised) == late] for late in (False, True)]
    best = None
    for heuristic in (min_weight, min_fill, weighted_min_fill):
        neighbours = interaction_graph(scopes)
        for variable in first:
            eliminate(neighbours, variable)
        order = [*first, *(v for stage in stages for v in greedy_order(neighbours, sizes, stage, heuristic))]
        plan = follow(order, scopes, sizes, maximised)
        if best is None or plan.cells < best.cells:
            best = plan
        if best.cells < _WORTH_ANOTHER_TRY * (len(order) + 1):
            break
    assert best is not None
    return best


def plan_sum(scopes: Sequence[Scope], sizes: Mapping[str, int], keep: Collection[str]) -> tuple[Plan, list[int]]:
    """Sum out all but the kept variables, quickly. Also gives the results: each part without variables, then the rest.

    Most variables need no search: those whose sum adds no edge, or only joins two variables in a small table.
    """
    plan = Plan(list(scopes), sizes)
    tables, steps = plan.scopes, plan.steps
    holders: dict[str, set[int]] = {variable: set() for variable in sizes}
    for i, scope in enumerate(scopes):
        for variable in scope:
            holders[variable].add(i)

    def sum_out(variable: str, if_easy: bool) -> bool:
        inputs, union, cells, widest = tuple(holders[variable]), [], 1, 2
        for i in inputs:
            if len(tables[i]) > widest:
                widest = len(tables[i])
            for other in tables[i]:
                if other not in union:
                    union.append(other)
                    cells *= sizes[other]
        if if_easy and len(union) > widest and (len(union) > 3 or cells > _EASY):
            return False
        gone, scope, number = [], [], len(tables)
        for other in union:
            theirs = holders[other]
            theirs.difference_update(inputs)
            if theirs or other in keep:
                theirs.add(number)
                scope.append(other)
            else:
                gone.append(other)
        steps.append(Step(inputs, tuple(gone), False, cells))
        tables.append(tuple(scope))
        return True

    waiting = [variable for variable in sizes if variable not in keep]
    hard: dict[str, None] = {}
    while waiting:
        variable = waiting.pop()
        if holders[variable] and (len(holders[variable]) > 8 or not sum_out(variable, True)):
            hard[variable] = None
        elif hard:
            for other in tables[-1]:
                if other in hard:
                    del hard[other]
                    waiting.append(other)
    if len(left := [variable for variable in hard if holders[variable]]) > 1:
        core = [tables[i] for i in {i for variable in left for i in holders[variable]}]
        small = sum([sizes[variable] for variable in left]) <= _SMALL_CORE
        left = greedy_order(interaction_graph(core), sizes, left, min_weight if small else weighted_min_fill)
    for variable in left:
        if holders[variable]:
            sum_out(variable, False)
    joined = sorted({i for variable in keep for i in holders[variable]})
    apart = [i for i, scope in enumerate(tables) if not scope]
    return plan, [*apart, joined[0] if len(joined) == 1 else plan.add(joined)]
