"""Markov equivalence: two DAGs imply the same independences if they have the same skeleton and v-structures."""

from collections.abc import Iterable
from dataclasses import dataclass

from symbpgm.algebra.names import quoted
from symbpgm.errors import Error, listing
from symbpgm.graphs.graph import Graph, Pair, edge_text
from symbpgm.graphs.shape import Marriage, v_structures


@dataclass(frozen=True, slots=True)
class Equivalence:
    """What only the first graph has, and what only the second has."""

    edges: tuple[list[Pair], list[Pair]]
    v_structures: tuple[list[Marriage], list[Marriage]]
    shared: list[Marriage]

    @property
    def holds(self) -> bool:
        return not any(self.edges + self.v_structures)

    @property
    def reason(self) -> str:
        if any(self.edges):
            return _differences("the skeletons differ", (map(edge_text, side) for side in self.edges))
        if any(self.v_structures):
            return _differences("the v-structures differ", (map(v_text, side) for side in self.v_structures))
        if not self.shared:
            return "they have the same skeleton, and no v-structure"
        return f"they have the same skeleton and the same v-structures: {listing(map(v_text, self.shared))}"


def _differences(headline: str, sides: Iterable[Iterable[str]]) -> str:
    texts = zip(("first", "second"), map(listing, sides), strict=True)
    return f"{headline}: " + "; ".join(f"only the {which} has {text}" for which, text in texts if text)


def v_text(structure: Marriage) -> str:
    return f"{quoted(structure.first)} -> {quoted(structure.child)} <- {quoted(structure.second)}"


def equivalence(first: Graph, second: Graph) -> Equivalence:
    for graph in (first, second):
        graph.require_directed("Markov equivalence")
    if odd := [v for v in first.variables + second.variables if (v in first.rank) != (v in second.rank)]:
        mend = "name a variable that has no arrow with `var`"
        raise Error(
            f"the two graphs must have the same variables, but only one has {listing(map(quoted, odd))}; {mend}"
        )
    a, b = ({frozenset(edge): edge for edge in graph.edges} for graph in (first, second))
    v, w = ({(frozenset(s[:2]), s.child): s for s in v_structures(graph)} for graph in (first, second))
    return Equivalence(
        ([a[key] for key in a if key not in b], [b[key] for key in b if key not in a]),
        ([v[key] for key in v if key not in w], [w[key] for key in w if key not in v]),
        [v[key] for key in v if key in w],
    )
