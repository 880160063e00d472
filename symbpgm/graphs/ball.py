"""The Bayes ball: where influence can flow, in time linear in the graph.

A plain factor acts as an observed child of its variables, so the rules of d-separation serve all three kinds of model.
"""

from collections import deque
from collections.abc import Callable, Container, Iterable, Iterator
from typing import NamedTuple

from symbpgm.graphs.graph import Graph

Node = str | int  # a variable, or the position of a plain factor


class Visit(NamedTuple):
    node: Node
    down: bool  # whether the ball came from a parent


def above(graph: Graph, node: Node) -> Iterable[Node]:
    return graph.parents[node] if isinstance(node, str) else graph.terms[node].scope


def below(graph: Graph, node: Node) -> Iterable[Node]:
    if isinstance(node, int):
        return ()
    return [*graph.children[node], *(i for i in graph.terms_of[node] if not graph.terms[i].heads)]


def plain_factors(graph: Graph) -> list[Node]:
    return [i for i, term in enumerate(graph.terms) if not term.heads]


def ways_down(graph: Graph, given: Iterable[str]) -> dict[Node, Node | None]:
    """The nodes that are open as colliders, each with its next step towards the nearest observed descendant."""
    found: dict[Node, Node | None] = dict.fromkeys([*given, *plain_factors(graph)])
    waiting = deque(found)
    while waiting:
        for parent in above(graph, node := waiting.popleft()):
            if parent not in found:
                found[parent] = node
                waiting.append(parent)
    return found


def roll(
    graph: Graph,
    start: Iterable[str],
    observed: Container[Node],
    opened: Container[Node],
    inside: Callable[[Node], bool] | None = None,
) -> Iterator[tuple[Visit, Visit | None]]:
    """Each visit that an active trail from `start` makes, nearest first, with the visit before it.

    `opened` holds the nodes that let the ball through as colliders. It stays on the nodes that are `inside`.
    """
    waiting: deque[tuple[Visit, Visit | None]] = deque((Visit(variable, False), None) for variable in start)
    seen = {visit for visit, _ in waiting}
    while waiting:
        visit, before = waiting.popleft()
        yield visit, before
        node, down = visit
        onward = [] if node in observed else [Visit(child, True) for child in below(graph, node)]
        if node in opened if down else node not in observed:
            onward += [Visit(parent, False) for parent in above(graph, node)]
        for following in onward:
            if following not in seen and (inside is None or inside(following.node)):
                seen.add(following)
                waiting.append((following, visit))
