"""Noisy-MAX, and noisy-OR as its case of two states, as a chain of one small table for each cause."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from symbpgm.algebra.factor import Factor, require_size
from symbpgm.algebra.tensor import array_of
from symbpgm.algebra.values import ZERO, Value, total
from symbpgm.models.helpers import helper_name


@dataclass(frozen=True, eq=False)
class NoisyMax:
    """Each cause and the leak pick a state of the child on their own, and the strongest pick wins."""

    causes: tuple[Factor, ...]  # each over (parent, child): what that parent alone would make of the child
    leak: Factor  # over (child,)
    order: tuple[int, ...]  # the positions of the child's states, weakest first

    @property
    def child(self) -> str:
        return self.leak.variables[0]

    def subs(self, values: Mapping[str, Value]) -> "NoisyMax":
        return replace(self, causes=tuple(cause.subs(values) for cause in self.causes), leak=self.leak.subs(values))

    def chain(self) -> tuple[Factor, ...]:
        """Tables over helpers that hold the strongest pick so far. The last helper is the child itself."""
        own = self.leak.states[self.child]
        levels = [helper_name(self.child, i, deterministic=False) for i in range(len(self.causes))] + [self.child]
        factors = [Factor.of({levels[0]: own}, ((levels[0],), self.leak.cells))]
        for cause, before, after in zip(self.causes, levels, levels[1:], strict=False):
            shape = (len(own), *cause.shape)
            require_size(shape)
            cells = [cell for held in range(len(own)) for pick in cause.cells for cell in self._row(held, list(pick))]
            scope = (before, cause.variables[0], after)
            factors.append(Factor.of(cause.states | {before: own, after: own}, (scope, array_of(cells, shape))))
        return tuple(factors)

    def _row(self, held: int, pick: list[Value]) -> list[Value]:
        no_stronger = self.order[: self.order.index(held) + 1]
        row = [ZERO if state in no_stronger else chance for state, chance in enumerate(pick)]
        row[held] = total(pick[state] for state in no_stronger)
        return row
