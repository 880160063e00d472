"""A table as the statements that give it, before its states and numbers are known."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from symbpgm.language.entries import Leaf, is_uniform, is_written_out, leaves, normalized
from symbpgm.language.nodes import Call, Choice, Definition, Deterministic, Logic, Name, Node, Not, walk
from symbpgm.language.shorthand import literal, meant

Slots = dict[str, str | bool | None]  # a state's text, a truth, or None where the variable ranges
NOISY = ("noisy_or", "noisy_max")


@dataclass(slots=True, eq=False)
class Part:
    """What one statement gives of a table."""

    statement: Definition | Deterministic
    slots: Slots  # the parents as written, and then the heads
    heads: tuple[str, ...]

    @property
    def free(self) -> list[str]:
        return [variable for variable, state in self.slots.items() if state is None]

    @property
    def rule(self) -> Call | None:
        value = self.statement.value
        return value if isinstance(value, Call) and value.name in NOISY else None

    @property
    def formula(self) -> Node | None:
        """Its value, if that is one number or a formula."""
        value = self.statement.value
        if value is None or isinstance(self.statement, Deterministic) or self.rule:
            return None
        return None if is_written_out(value) or is_uniform(value) else value

    def leaves(self) -> Iterator[Leaf]:
        """Its lists and numbers with their labels, if it is written out."""
        value = self.statement.value
        if value is not None and isinstance(self.statement, Definition) and is_written_out(value):
            yield from leaves(normalized(value) or value, self.free)


@dataclass(slots=True)
class Table:
    name: str  # of a plain factor
    parts: list[Part] = field(default_factory=list)

    @property
    def scope(self) -> tuple[str, ...]:
        return tuple(self.parts[0].slots)

    @property
    def heads(self) -> tuple[str, ...]:
        return self.parts[0].heads

    @property
    def at(self) -> int:
        return self.parts[0].statement.at

    @property
    def is_kept_whole(self) -> bool:
        """Whether it has numbers, and no rule by which it could be split into small tables."""
        value = self.parts[0].statement.value
        return value is not None and (is_written_out(value) or is_uniform(value) or bool(normalized(value)))


def mentioned(node: Node, variables: Collection[str], states: Collection[int] = ()) -> list[str]:
    """The variables that a formula names, in full or by shorthand. At the places `states`, a name is a state."""
    names: list[str | None] = []
    for part in walk(node):
        if isinstance(part, Name) and part.at not in states:
            names.append(part.name)
        names += [meant(said.name, variables) for said in map(literal, _conditions(part)) if said]
    return list(dict.fromkeys(name for name in names if name and name in variables))


def _conditions(node: Node) -> tuple[Node, ...]:
    match node:
        case Logic(_, operands):
            return operands
        case Not(_, condition) | Choice(_, _, condition):
            return (condition,)
    return ()
