"""Sets of variables that separate two sides: smallest ones, and minimal ones, from which none can be dropped.

All of them are cuts of one undirected graph, the moral graph of the ancestors (Tian, Paz and Pearl, 1998).
"""

import itertools
from collections import deque
from collections.abc import Collection, Iterator
from typing import NamedTuple

from symbpgm.errors import LimitError
from symbpgm.graphs.ball import ways_down
from symbpgm.graphs.graph import Graph, reachable
from symbpgm.graphs.greedy import Neighbours, Scope
from symbpgm.graphs.separation import Statement

MOST_SEPARATORS = 200


class _Sides(NamedTuple):
    neighbours: Neighbours
    left: set[str]
    right: set[str]

    def around(self, variables: set[str]) -> set[str]:
        return set().union(*(self.neighbours[variable] for variable in variables)) - variables

    def fence(self, side: set[str], cut: Collection[str]) -> frozenset[str]:
        """The part of a cut that a walk from one side runs into."""
        return frozenset(self.around(reachable(self.neighbours, side, cut)))

    @property
    def touch(self) -> bool:
        return not self.right.isdisjoint(self.left | self.around(self.left))


def _sides(graph: Graph, statement: Statement) -> _Sides:
    left, right = statement.ends
    relevant = ways_down(graph, [*left, *right, *statement.given])
    ancestral = graph.without(variable for variable in graph.variables if variable not in relevant)
    given = set(statement.given)
    neighbours = {v: around - given for v, around in ancestral.neighbours.items() if v not in given}
    return _Sides(neighbours, set(left), set(right))


def smallest_separator(graph: Graph, statement: Statement) -> Scope | None:
    """The fewest variables that separate the sides when observed with those given, or None if no set does."""
    import networkx as nx

    sides = _sides(graph, statement)
    if sides.touch:
        return None
    # Each variable is a pipe of width 1. Edges have no width, which makes them endless.
    flow: nx.DiGraph[tuple[str, str]] = nx.DiGraph()
    source, sink = ("", "source"), ("", "sink")
    flow.add_nodes_from([source, sink])
    flow.add_edges_from((source, (variable, "out")) for variable in sides.left)
    flow.add_edges_from(((variable, "in"), sink) for variable in sides.right)
    for variable, around in sides.neighbours.items():
        flow.add_edge((variable, "in"), (variable, "out"), capacity=1)
        flow.add_edges_from(((variable, "out"), (other, "in")) for other in around)
    _, (near, far) = nx.minimum_cut(flow, source, sink, flow_func=nx.flow.edmonds_karp)
    return graph.ordered(v for v in sides.neighbours if (v, "in") in near and (v, "out") in far)


def minimal_separator(graph: Graph, statement: Statement) -> Scope | None:
    """The minimal separator nearest to the left side, or None if no set separates."""
    return next(map(graph.ordered, _minimal_cuts(_sides(graph, statement))), None)


def minimal_separators(graph: Graph, statement: Statement) -> list[Scope]:
    """All of them, the smallest first."""
    cuts = list(itertools.islice(_minimal_cuts(_sides(graph, statement)), MOST_SEPARATORS + 1))
    if len(cuts) > MOST_SEPARATORS:
        raise LimitError(f"there are more minimal separators than the limit of {MOST_SEPARATORS}; ask for one only")
    return sorted(map(graph.ordered, cuts), key=lambda cut: (len(cut), [graph.rank[variable] for variable in cut]))


def is_minimal_separator(graph: Graph, statement: Statement, candidate: Collection[str]) -> bool:
    sides, cut = _sides(graph, statement), set(candidate)
    if not cut.isdisjoint(sides.left | sides.right) or not sides.right.isdisjoint(
        reachable(sides.neighbours, sides.left, cut)
    ):
        return False
    return sides.fence(sides.left, cut) == cut == sides.fence(sides.right, cut)


def _minimal_cuts(sides: _Sides) -> Iterator[frozenset[str]]:
    """Start beside the left side, and push each cut past one of its variables at a time (Kloks and Kratsch, 1998)."""
    if sides.touch:
        return
    first = sides.fence(sides.right, sides.around(sides.left))
    seen, waiting = {first}, deque([first])
    yield first
    while waiting:
        cut = waiting.popleft()
        for variable in cut:
            if sides.right.isdisjoint(beyond := sides.neighbours[variable]):
                pushed = sides.fence(sides.right, cut | beyond)
                if pushed not in seen:
                    seen.add(pushed)
                    waiting.append(pushed)
                    yield pushed
