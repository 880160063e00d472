"""Greedy elimination orders, in time close to linear."""

import heapq
import math
from collections.abc import Callable, Iterable, Mapping, Sequence

Scope = tuple[str, ...]
Neighbours = dict[str, set[str]]
Heuristic = Callable[[str, Neighbours, Mapping[str, int]], int]
_HUB = 64  # a variable with more neighbours is put off unscored: scoring it at each step would be quadratic
_LATE = 1 << 4096


def interaction_graph(scopes: Iterable[Sequence[str]]) -> Neighbours:
    """Each variable's neighbours: those that it shares a table with."""
    neighbours: Neighbours = {}
    for scope in scopes:
        for variable in scope:
            if variable in neighbours:
                neighbours[variable].update(scope)
            else:
                neighbours[variable] = set(scope)
    for variable, around in neighbours.items():
        around.discard(variable)
    return neighbours


def eliminate(neighbours: Neighbours, variable: str) -> set[str]:
    """Remove a variable and join its neighbours, which are returned."""
    around = neighbours.pop(variable)
    for other in around:
        theirs = neighbours[other]
        theirs |= around
        theirs.discard(other)
        theirs.discard(variable)
    return around


def min_degree(variable: str, neighbours: Neighbours, sizes: Mapping[str, int]) -> int:
    return len(neighbours[variable])


def min_weight(variable: str, neighbours: Neighbours, sizes: Mapping[str, int]) -> int:
    return math.prod([sizes[other] for other in neighbours[variable]])


def min_fill(variable: str, neighbours: Neighbours, sizes: Mapping[str, int]) -> int:
    around = neighbours[variable]
    return sum([len(around - neighbours[other]) - 1 for other in around]) // 2


def weighted_min_fill(variable: str, neighbours: Neighbours, sizes: Mapping[str, int]) -> int:
    around = neighbours[variable]
    return sum([sizes[a] * sizes[b] for a in around for b in around - neighbours[a] if a != b])


def greedy_order(
    neighbours: Neighbours, sizes: Mapping[str, int], variables: Sequence[str], heuristic: Heuristic
) -> list[str]:
    """Eliminate `variables` from the graph, lowest score first. A tie goes to the one listed first."""

    def score(variable: str) -> int:
        degree = len(neighbours[variable])
        return heuristic(variable, neighbours, sizes) if degree <= _HUB else _LATE + degree

    rank = {variable: i for i, variable in enumerate(variables)}
    scores = {variable: score(variable) for variable in variables}
    heap = [(points, rank[variable], variable) for variable, points in scores.items()]
    heapq.heapify(heap)
    counts_fill = heuristic in (min_fill, weighted_min_fill)
    order = []
    while heap:
        points, _, variable = heapq.heappop(heap)
        if scores.get(variable) != points:
            continue
        del scores[variable]
        order.append(variable)
        changed = eliminate(neighbours, variable)
        if counts_fill and 0 < points < _LATE:  # a fill edge also helps those next to both its ends
            near = set().union(*(neighbours[other] for other in changed if len(neighbours[other]) <= _HUB))
            changed = changed | {other for other in near if len(neighbours[other] & changed) > 1}
        for other in changed:
            if other in scores and (points := score(other)) != scores[other]:
                scores[other] = points
                heapq.heappush(heap, (points, rank[other], other))
    return order
