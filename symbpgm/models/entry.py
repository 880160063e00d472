"""Single entries of a network's tables."""

from typing import NamedTuple

from symbpgm.algebra.values import RationalFunction, Value, parameters_in
from symbpgm.models.network import Network
from symbpgm.models.potential import Potential


class Entry(NamedTuple):
    potential: Potential
    position: tuple[int, ...]  # of each variable's state

    @property
    def label(self) -> str:
        """As in `P(G=1 | B=0, F=0)`."""
        states = self.potential.states.values()
        return self.potential.entry_label([own[i] for own, i in zip(states, self.position, strict=True)])

    @property
    def value(self) -> Value:
        value: Value = self.potential.table.cells[self.position]
        return value


def entries_holding(network: Network, name: str) -> list[Value]:
    """The distinct entries that depend on a parameter. None of them may be negative."""
    tables = (table for potential in network.potentials if name in potential.parameters for table in potential.given)
    cells = dict.fromkeys(cell for table in tables for cell in table.cells.flat if isinstance(cell, RationalFunction))
    return [cell for cell in cells if name in parameters_in(cell)]
