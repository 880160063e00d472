"""The shape of a graph: its cliques, the parents that moralising marries, and whether it is a tree."""

import itertools
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from symbpgm.algebra.names import quoted
from symbpgm.errors import LimitError, listing
from symbpgm.graphs.ball import Node, above, below
from symbpgm.graphs.graph import Form, Graph, Pair, reachable, require_pairs
from symbpgm.graphs.greedy import Scope
from symbpgm.graphs.trails import Trail, trail_along

MOST_CLIQUES = 200_000


class Marriage(NamedTuple):
    """Two parents of `child` with no arrow between them."""

    first: str
    second: str
    child: str


class Finding(NamedTuple):
    holds: bool
    reason: str


def v_structures(graph: Graph) -> list[Marriage]:
    graph.require_directed("a v-structure")
    require_pairs(map(len, graph.parents.values()))
    arrows = set(graph.edges)
    return [
        Marriage(a, b, child)
        for child, parents in graph.parents.items()
        for a, b in itertools.combinations(graph.ordered(parents), 2)
        if (a, b) not in arrows and (b, a) not in arrows
    ]


def marriages(graph: Graph) -> list[Marriage]:
    """The edges that moralising adds, each with the first child that calls for it."""
    found: dict[Pair, Marriage] = {}
    for marriage in v_structures(graph) if graph.form is Form.DIRECTED else ():
        found.setdefault(marriage[:2], marriage)
    return list(found.values())


def cliques(graph: Graph) -> list[Scope]:
    """The maximal cliques of the Markov network or moral graph."""
    import networkx as nx

    # Each clique is looked for around its member of least degree, which keeps a sparse graph linear.
    neighbours, done = graph.neighbours, set[str]()
    found: list[Scope] = []
    for variable in sorted(graph.variables, key=lambda variable: len(neighbours[variable])):
        later, earlier = neighbours[variable] - done, neighbours[variable] & done
        done.add(variable)
        if any(later <= neighbours[other] for other in earlier):
            continue
        around: nx.Graph[str] = nx.from_dict_of_lists({other: neighbours[other] & later for other in later})
        for clique in map(set, nx.find_cliques(around) if later else [[]]):
            if not any(clique <= neighbours[other] for other in earlier):
                found.append(graph.ordered([variable, *clique]))
            if len(found) > MOST_CLIQUES:
                raise LimitError(f"this graph has more maximal cliques than the limit of {MOST_CLIQUES:,}")
    return sorted(found, key=lambda clique: [graph.rank[variable] for variable in clique])


def is_polytree(graph: Graph) -> Finding:
    """Whether exactly one trail joins any two nodes. In a factor graph the factors are nodes too."""
    links = _skeleton(graph)
    if (cycle := _loop(graph, links)) is not None:
        return Finding(False, f"it has the loop {cycle}")
    joined = reachable(links, graph.variables[:1])
    for variable in graph.variables:
        if variable not in joined:
            return Finding(
                False, f"it has no loop, but no trail joins {quoted(graph.variables[0])} and {quoted(variable)}"
            )
    return Finding(True, "it is connected and has no loop")


def is_tree(graph: Graph) -> Finding:
    """A directed tree is a polytree in which no variable has two parents."""
    finding = is_polytree(graph)
    for child, parents in graph.parents.items() if finding.holds else ():
        if len(parents) > 1:
            return Finding(
                False, f"it is a polytree, but {quoted(child)} has the parents {listing(map(quoted, parents))}"
            )
    return finding


def _skeleton(graph: Graph) -> Mapping[Node, Sequence[Node]]:
    if graph.form is Form.UNDIRECTED:
        return {variable: graph.ordered(around) for variable, around in graph.neighbours.items()}
    nodes: list[Node] = [*graph.variables, *(i for i, term in enumerate(graph.terms) if not term.heads)]
    return {node: [*above(graph, node), *below(graph, node)] for node in nodes}


def _loop(graph: Graph, links: Mapping[Node, Sequence[Node]]) -> Trail | None:
    import networkx as nx

    forest: nx.utils.UnionFind[Node] = nx.utils.UnionFind()
    so_far: nx.Graph[Node] = nx.Graph()
    for node, around in links.items():
        for other in around:
            if so_far.has_edge(node, other):
                continue
            if forest[node] == forest[other]:
                return trail_along(graph, [node, *nx.shortest_path(so_far, other, node)], (), {})
            forest.union(node, other)
            so_far.add_edge(node, other)
    return None
