"""One term of a network's factorisation."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from symbpgm.algebra.factor import Factor, States, require_size
from symbpgm.algebra.names import assignment_text, quoted
from symbpgm.algebra.tensor import Array, aligned, array_of, contract
from symbpgm.algebra.values import ONE, Value, symbol, total
from symbpgm.errors import LimitError
from symbpgm.models.helpers import is_helper
from symbpgm.models.noisy import NoisyMax

FROM_EDGES = "--"  # the rule of a factor that only stands for a clique of lines
MOST_UNKNOWNS = 4096  # cells of a table without numbers that a question may need


@dataclass(frozen=True, eq=False)
class Potential:
    """A conditional distribution of its `heads` given its other variables, or, without heads, a plain factor."""

    states: Mapping[str, States]  # of its variables in order: the parents, then the heads
    heads: tuple[str, ...] = ()
    given: tuple[Factor, ...] = ()  # their product, summed over helpers, is the table; none if it has no numbers
    name: str = ""  # of a plain factor
    rule: NoisyMax | str | None = None  # what it was built from; text is a statement of the language
    implied: frozenset[int] = frozenset()  # the flat positions of entries that were left to take a remainder

    @classmethod
    def conditional(cls, table: Factor, heads: int = 1) -> Potential:
        """The distribution of the table's last variables given the others."""
        return cls(table.states, table.variables[-heads:], (table,))

    @classmethod
    def plain(cls, name: str, table: Factor) -> Potential:
        return cls(table.states, (), (table,), name)

    @classmethod
    def noisy_max(cls, rule: NoisyMax) -> Potential:
        states = {cause.variables[0]: cause.states[cause.variables[0]] for cause in rule.causes} | rule.leak.states
        return cls(states, (rule.child,), rule.chain(), rule=rule)

    @cached_property
    def scope(self) -> tuple[str, ...]:
        return tuple(self.states)

    @property
    def parents(self) -> tuple[str, ...]:
        return self.scope[: len(self.scope) - len(self.heads)]

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(map(len, self.states.values()))

    @property
    def size(self) -> int:
        """The cells of its whole table, which may be far too many to build."""
        return math.prod(self.shape)

    @property
    def width(self) -> int:
        """The cells of one row: those that sum to 1, or just one in a plain factor."""
        return math.prod([len(self.states[head]) for head in self.heads])

    @property
    def has_numbers(self) -> bool:
        return bool(self.given)

    @property
    def label(self) -> str:
        """As in `P(G | B, F)` or `psi(A, B)`."""
        if not self.heads:
            return f"{quoted(self.name)}({', '.join(map(quoted, self.scope))})"
        return probability_text(", ".join(map(quoted, self.heads)), ", ".join(map(quoted, self.parents)))

    def entry_label(self, states: Sequence[str]) -> str:
        """As in `P(G=1 | B=0, F=0)` or `psi(A=0, B=1)`."""
        pairs, split = list(zip(self.scope, states, strict=True)), len(self.parents)
        if not self.heads:
            return f"{quoted(self.name)}({assignment_text(pairs)})"
        return probability_text(assignment_text(pairs[split:]), assignment_text(pairs[:split]))

    def unknowns(self) -> list[str]:
        """The labels of its entries, if it has no numbers and few enough to be symbols."""
        if self.given or self.size > MOST_UNKNOWNS:
            return []
        return [self.entry_label(row) for row in itertools.product(*self.states.values())]

    @cached_property
    def factors(self) -> tuple[Factor, ...]:
        """What an elimination multiplies. Without numbers, each free entry is a symbol named by its label."""
        if self.given:
            return self.given
        if require_size(self.shape) > MOST_UNKNOWNS:
            raise LimitError(
                f"{self.label} has no numbers, and more unknown entries than the limit of {MOST_UNKNOWNS:,}"
            )
        rows = [list(itertools.product(*(self.states[v] for v in part))) for part in (self.parents, self.heads)]
        cells: list[Value] = []
        for row in rows[0]:
            labels = [self.entry_label(row + entry) for entry in rows[1]]
            cells += unknown_row(labels, ONE) if self.heads else [symbol(labels[0])]
        return (Factor.of(self.states, (self.scope, array_of(cells, self.shape))),)

    @cached_property
    def table(self) -> Factor:
        """The whole table over the scope. For a decomposed potential it can be too large, which is refused."""
        if len(self.factors) == 1 and self.factors[0].variables == self.scope:
            return self.factors[0]
        size = require_size(self.shape)
        array: Array = ((), array_of([ONE], ()))
        for i, factor in enumerate(self.factors):
            later = {variable for other in self.factors[i + 1 :] for variable in other.variables}
            array = contract([array, factor.array], [v for v in factor.variables if is_helper(v) and v not in later])
        ones = array_of([ONE] * size, self.shape)
        return Factor.of(self.states, (self.scope, ones * aligned(array, self.scope)))

    @cached_property
    def parameters(self) -> frozenset[str]:
        """The parameters in its numbers."""
        return frozenset(name for factor in self.given for name in factor.parameters)

    def subs(self, values: Mapping[str, Value]) -> Potential:
        if isinstance(self.rule, NoisyMax):
            return Potential.noisy_max(self.rule.subs(values))
        return replace(self, given=tuple(factor.subs(values) for factor in self.factors), rule=None)


def probability_text(event: str, condition: str = "") -> str:
    return f"P({event} | {condition})" if condition else f"P({event})"


def unknown_row(labels: Iterable[str], mass: Value) -> list[Value]:
    """Entries that share `mass`: a symbol for each but the first, which takes the rest."""
    free = [symbol(label) for label in itertools.islice(labels, 1, None)]
    return [mass - total(free), *free]
