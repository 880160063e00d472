"""What a question comes to, where that is not a number or a table."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from symbpgm.algebra.factor import Factor
from symbpgm.algebra.values import Undefined, Value
from symbpgm.errors import Error


class Result(ABC):
    @property
    @abstractmethod
    def value(self) -> Any:
        """What Python users get."""

    @abstractmethod
    def text(self, digits: int, shorten: bool) -> str:
        """As it is printed. It may be several lines, and with `shorten` it may leave parts out."""

    @abstractmethod
    def json(self, digits: int) -> dict[str, Any]:
        """The same for scripts, with a `kind` and a `value`."""


Outcome = Value | Factor | Result


def simplest(table: Factor) -> Value | Factor:
    """A table over no variables is one number."""
    cell = None if table.variables else table.cells.item()
    if isinstance(cell, Undefined):
        raise Error("this is undefined: it rests on a condition of probability zero")
    return table if cell is None else cell


@dataclass(frozen=True)
class Truth(Result):
    holds: bool
    reason: str = ""
    witness: Mapping[str, Any] = field(default_factory=dict)  # the reason as data, for scripts

    @property
    def value(self) -> bool:
        return self.holds

    def text(self, digits: int, shorten: bool) -> str:
        return str(self.holds).lower() + (f": {self.reason}" if self.reason else "")

    def json(self, digits: int) -> dict[str, Any]:
        return {"kind": "truth", "value": self.holds, "reason": self.reason, **self.witness}
