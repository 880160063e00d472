"""Trails, and the role that each variable plays on one."""

import itertools
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

from symbpgm.algebra.names import quoted
from symbpgm.graphs.ball import Node
from symbpgm.graphs.graph import Form, Graph
from symbpgm.graphs.greedy import Scope

_ENDS = 10  # variables shown at each end of a long trail


class Link(StrEnum):
    FORWARD = "->"
    BACKWARD = "<-"
    PLAIN = "--"


class Role(StrEnum):
    CHAIN = "chain"
    FORK = "fork"
    COLLIDER = "collider"
    THROUGH = "through"  # where the edges have no direction


@dataclass(frozen=True, slots=True)
class Stop:
    """An inner variable of a trail."""

    variable: str
    role: Role
    observed: bool
    opened_by: Scope = ()  # the way down from a collider that is not observed, which ends at a descendant that is

    @property
    def blocks(self) -> bool:
        return not (self.observed or self.opened_by) if self.role is Role.COLLIDER else self.observed

    def __str__(self) -> str:
        name, seen = quoted(self.variable), "observed" if self.observed else "not observed"
        if self.role is Role.THROUGH:
            return f"{name} is {seen}"
        if self.opened_by:
            return f"{name} is a collider, opened by its observed descendant {quoted(self.opened_by[-1])}"
        if self.role is Role.COLLIDER and not self.observed:
            return f"{name} is a collider, and neither it nor a descendant is observed"
        return f"{name} is a {self.role}, and {seen}"


@dataclass(frozen=True, slots=True)
class Trail:
    variables: Scope
    links: tuple[Link, ...]
    factors: tuple[str, ...]  # in a factor graph, the name of the factor on each link; else empty texts
    stops: tuple[Stop, ...]

    @property
    def active(self) -> bool:
        return not any(stop.blocks for stop in self.stops)

    def __str__(self) -> str:
        steps = zip(self.links, self.factors, self.variables[1:], strict=True)
        parts = [f"{f'-[{factor}]-' if factor else link} {quoted(variable)}" for link, factor, variable in steps]
        if len(parts) > 3 * _ENDS:
            parts[_ENDS:-_ENDS] = ["…"]
        return " ".join([quoted(self.variables[0]), *parts])


def trail_along(
    graph: Graph, nodes: Sequence[Node], observed: Container[Node], ways: Mapping[Node, Node | None]
) -> Trail:
    """The trail over these variables and factors. `ways` is as `ball.ways_down` gives it."""
    variables = tuple([node for node in nodes if isinstance(node, str)])
    links, factors = [], []
    for before, node in itertools.pairwise(nodes):
        if isinstance(node, int):
            links.append(Link.PLAIN)
            factors.append(graph.terms[node].name if graph.form is Form.FACTORS else "")
        elif isinstance(before, str):
            backward = Link.BACKWARD if node in graph.parents[before] else Link.PLAIN
            links.append(Link.FORWARD if before in graph.parents[node] else backward)
            factors.append("")
    stops = []
    for variable, (into, out) in zip(variables[1:], itertools.pairwise(links), strict=False):
        role = _ROLES.get((into, out), Role.THROUGH)
        way = _way_down(variable, ways) if role is Role.COLLIDER else ()
        stops.append(Stop(variable, role, variable in observed, way))
    return Trail(variables, tuple(links), tuple(factors), tuple(stops))


_ROLES = {
    (Link.FORWARD, Link.FORWARD): Role.CHAIN,
    (Link.BACKWARD, Link.BACKWARD): Role.CHAIN,
    (Link.BACKWARD, Link.FORWARD): Role.FORK,
    (Link.FORWARD, Link.BACKWARD): Role.COLLIDER,
}


def _way_down(collider: str, ways: Mapping[Node, Node | None]) -> Scope:
    way, node = [], ways.get(collider)
    while isinstance(node, str):
        way.append(node)
        node = ways[node]
    return tuple(way)
