"""Separation, with an active trail or with what blocks the trails as its witness."""

from __future__ import annotations

import itertools
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from symbpgm.algebra.names import quoted
from symbpgm.graphs.ball import Node, Visit, above, below, roll, ways_down
from symbpgm.graphs.graph import Form, Graph, Term, names_text, set_text
from symbpgm.graphs.greedy import Scope
from symbpgm.graphs.trails import Role, Stop, Trail, trail_along

if TYPE_CHECKING:
    import networkx as nx

_SOURCE, _SINK = -1, -2  # joined to the left and to the right side
_MOST_LINES = 20  # of a reason
_MOST_LISTED = 60  # nodes between the two sides, past which their trails are not listed


@dataclass(frozen=True, slots=True)
class Statement:
    left: Scope
    right: Scope
    given: Scope = ()

    def __str__(self) -> str:
        left, right = (quoted(side[0]) if len(side) == 1 else set_text(side) for side in (self.left, self.right))
        return f"{left} ⊥ {right} | {names_text(self.given)}" if self.given else f"{left} ⊥ {right}"

    @property
    def ends(self) -> tuple[list[str], list[str]]:
        """The two sides without the observed variables, which depend on nothing."""
        given = set(self.given)
        return [v for v in self.left if v not in given], [v for v in self.right if v not in given]


@dataclass(frozen=True, eq=False)
class Separation:
    graph: Graph
    statement: Statement
    trail: Trail | None  # a shortest active one

    @property
    def holds(self) -> bool:
        return self.trail is None

    @cached_property
    def blockers(self) -> tuple[Stop, ...]:
        """Where the sides are separated, each trail between them is blocked at one of these."""
        return _blockers(self.graph, self.statement) if self.holds else ()

    @property
    def reason(self) -> str:
        if self.trail is not None:
            if not self.trail.links:
                return f"{self.trail} is on both sides"
            return _listed(f"the trail {self.trail} is active", self.trail.stops)
        if not all(self.statement.ends):
            return "all of one side is observed"
        return _listed("every trail is blocked", self.blockers) if self.blockers else "no trail joins them"


def _listed(headline: str, stops: tuple[Stop, ...]) -> str:
    if len(stops) < 2:
        return ": ".join([headline, *map(str, stops)])
    more = [f"… and {len(stops) - _MOST_LINES:,} more"] if len(stops) > _MOST_LINES else []
    return "\n  ".join([f"{headline}:", *map(str, stops[:_MOST_LINES]), *more])


def separation(graph: Graph, left: Iterable[str], right: Iterable[str], given: Iterable[str] = ()) -> Separation:
    """Decide d-separation, or separation in an undirected or factor graph, in linear time."""
    statement = Statement(tuple(left), tuple(right), tuple(given))
    (start, end), observed = statement.ends, set(statement.given)
    goal, ways = set(end), ways_down(graph, statement.given)
    came_from: dict[Visit, Visit | None] = {}
    for visit, before in roll(graph, start, observed, ways):
        came_from[visit] = before
        if visit.node in goal:
            nodes: list[Node] = [visit.node]
            while before is not None:  # a shortest active walk never repeats a node
                nodes.append(before.node)
                before = came_from[before]
            return Separation(graph, statement, trail_along(graph, nodes[::-1], observed, ways))
    return Separation(graph, statement, None)


def all_trails(graph: Graph, statement: Statement, most: int = 12) -> list[Trail] | None:
    """Every trail between the two sides, blocked or not and shortest first, unless they are too many to read."""
    import networkx as nx

    if graph.form is Form.UNDIRECTED:  # an edge counts once, whatever tables hold it
        graph = replace(graph, terms=tuple(Term("", edge) for edge in graph.edges))
    (left, right), between = statement.ends, _between(graph, statement)
    if len(between) > _MOST_LISTED:
        return None
    steps: nx.DiGraph[Node] = nx.DiGraph()
    steps.add_nodes_from([_SOURCE, _SINK])
    steps.add_edges_from([*((_SOURCE, variable) for variable in left), *((variable, _SINK) for variable in right)])
    for node in between:
        onward = () if node in right else [*above(graph, node), *below(graph, node)]
        steps.add_edges_from((node, other) for other in onward if other in between and other not in left)
    if not nx.has_path(steps, _SOURCE, _SINK):
        return []
    paths = [path[1:-1] for path in itertools.islice(nx.shortest_simple_paths(steps, _SOURCE, _SINK), most + 1)]
    ways = ways_down(graph, statement.given)
    return [trail_along(graph, path, statement.given, ways) for path in paths] if len(paths) <= most else None


def _between(graph: Graph, statement: Statement) -> dict[Node, None]:
    """The nodes that lie on a trail between the sides: those on a cycle with an edge that closes such a trail."""
    import networkx as nx

    left, right = statement.ends
    merged: dict[Node, Node] = {v: end for side, end in ((left, _SOURCE), (right, _SINK)) for v in side}
    skeleton: nx.Graph[Node] = nx.Graph([(_SOURCE, _SINK)])
    skeleton.add_edges_from(
        (merged.get(variable, variable), merged.get(child, child))
        for variable in graph.variables
        for child in below(graph, variable)
    )
    inner = next(part for part in nx.biconnected_components(skeleton) if _SOURCE in part and _SINK in part)
    nodes: list[Node] = [*graph.variables, *range(len(graph.terms))]
    return {node: None for node in nodes if node in inner or node in merged}


def _blockers(graph: Graph, statement: Statement) -> tuple[Stop, ...]:
    between, observed, ways = _between(graph, statement), set(statement.given), ways_down(graph, statement.given)
    left = dict.fromkeys(statement.ends[0])
    found: dict[Stop, None] = {}
    for (node, down), before in roll(graph, left, observed, ways, between.__contains__):
        if before is None or isinstance(node, int) or node in left:
            continue
        upward, downward = (
            any(other in between and other not in left and other != before.node for other in side(graph, node))
            for side in (above, below)
        )
        onward = [
            (upward, Role.COLLIDER if down else Role.CHAIN),
            (downward, Role.THROUGH if graph.form is not Form.DIRECTED else Role.CHAIN if down else Role.FORK),
        ]
        for possible, role in onward:
            if possible and (node not in ways if role is Role.COLLIDER else node in observed):
                found[Stop(node, role, node in observed)] = None
    return tuple(found)
