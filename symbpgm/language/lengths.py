"""The states of undeclared variables that no table names: 0..k-1 from a list's length, or a rule's values."""

import math
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterator, Sequence

from symbpgm.algebra.factor import States
from symbpgm.algebra.names import quoted
from symbpgm.errors import Error, listing
from symbpgm.language.entries import Leaf, is_uniform, listed, normalized, shape_of
from symbpgm.language.nodes import Deterministic, List
from symbpgm.language.tables import Part, Table
from symbpgm.limits import require_within
from symbpgm.models.states import BINARY


class Lengths:
    """Completes `states`. Only its own table tells the states of a variable that is `owned`."""

    def __init__(
        self,
        tables: Sequence[Table],
        states: dict[str, States],
        owned: Collection[str],
        derive: Callable[[Part], States],
    ) -> None:
        self.states, self.owned, self.derive = states, owned, derive
        self.parts = [part for table in tables for part in table.parts if not part.slots.keys() <= states.keys()]
        self.unknown = {part: part.slots.keys() - states.keys() for part in self.parts}
        self.waiting: dict[str, list[Part]] = defaultdict(list)
        for part in self.parts:
            for variable in part.slots:
                if variable not in states:
                    self.waiting[variable].append(part)
        self.queue = deque(self.parts)

    def infer(self) -> set[str]:
        """Returns the variables of which nothing was known, so that they got two states."""
        with_lists = [part for part in self.parts if _first_list(part)]
        told = {variable for part in with_lists for variable in part.free if self._tells(part, variable)}
        told |= {part.heads[0] for part in self.parts if isinstance(part.statement, Deterministic)}
        guessed = [variable for variable in self.waiting if variable not in told]
        self._guess(guessed)
        for part in with_lists:
            open_ones = [variable for variable in part.free if variable not in self.states]
            if open_ones and all(self._tells(part, variable) for variable in open_ones) and self._fits_two_each(part):
                self._guess(open_ones)
                guessed += open_ones
        for part in (*with_lists, *self.parts):
            if names := [quoted(variable) for variable in part.slots if variable not in self.states]:
                message = f"the length of this list does not settle the states of {listing(names)}"
                raise Error(f"{message}; declare them, as in `var {names[0]} in {{a, b, c}}`", part.statement.at)
        return {variable for variable in guessed if variable not in self.owned}

    def require_sized(self) -> None:
        """Equal chances mean nothing until the number of states is known."""
        for part in self.parts:
            if part.statement.value and is_uniform(part.statement.value):
                for head in part.heads:
                    if head not in self.states:
                        mend = f"declare them, as in `var {quoted(head)} in 1..6`"
                        raise Error(f"uniform does not say what states {quoted(head)} has; {mend}", part.statement.at)

    def _tells(self, part: Part, variable: str) -> bool:
        return variable in part.heads or variable not in self.owned

    def _guess(self, variables: list[str]) -> None:
        """Give these two states each, and settle all that follows."""
        for variable in variables:
            self._settle(variable, BINARY)
        while self.queue:
            part = self.queue.popleft()
            if isinstance(part.statement, Deterministic):
                if self.unknown[part] == set(part.heads):
                    self._settle(part.heads[0], self.derive(part))
            elif self.unknown[part]:
                for variable, count in self._counts(part):
                    if variable not in self.states and self._tells(part, variable):
                        require_within("states", count, f"{quoted(variable)} has {{}} states")
                        self._settle(variable, tuple(map(str, range(count))))

    def _settle(self, variable: str, states: States) -> None:
        self.states[variable] = states
        for part in self.waiting[variable]:
            self.unknown[part].discard(variable)
            if len(self.unknown[part]) == 1:
                self.queue.append(part)

    def _counts(self, part: Part) -> Iterator[tuple[str, int]]:
        """The numbers of states that a list's length implies."""
        if leaf := _first_list(part):
            shape = _shape(leaf)
            open_ones = [variable for variable in leaf.rest if variable not in self.states]
            if len(shape) == len(leaf.rest):
                yield from zip(leaf.rest, shape, strict=True)
            elif len(open_ones) == 1:
                others = math.prod(len(self.states[variable]) for variable in leaf.rest if variable in self.states)
                count, left = divmod(math.prod(shape), others)
                yield open_ones[0], 2 if left else count  # a wrong length is reported when the list is read

    def _fits_two_each(self, part: Part) -> bool:
        leaf = _first_list(part)
        assert leaf is not None
        return math.prod(_shape(leaf)) == math.prod(len(self.states.get(variable, BINARY)) for variable in leaf.rest)


def _first_list(part: Part) -> Leaf | None:
    return next((leaf for leaf in part.leaves() if listed(leaf.value) is not None), None)


def _shape(leaf: Leaf) -> list[int]:
    rows = tuple(normalized(row) or row for row in listed(leaf.value) or ())
    return shape_of(List(leaf.value.at, rows))[0]
