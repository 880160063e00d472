"""The states of variables that were not declared."""

import math
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterator, Sequence

from symbpgm.algebra.decimals import as_number
from symbpgm.algebra.factor import States
from symbpgm.algebra.names import quoted
from symbpgm.errors import Error, listing
from symbpgm.language.entries import Leaf, is_written_out, label_state, leaves, listed, normalized, shape_of
from symbpgm.language.indices import IndexState
from symbpgm.language.nodes import Deterministic, List
from symbpgm.language.tables import Part, Table
from symbpgm.limits import require_within
from symbpgm.models.states import BINARY, EVENT, implied_states, is_pair

Mentions = dict[str, list[str | bool]]


def _leaves(part: Part) -> Iterator[Leaf]:
    value = part.statement.value
    if value is not None and not isinstance(part.statement, Deterministic) and is_written_out(value):
        yield from leaves(normalized(value) or value, part.free)


def mentions(tables: Sequence[Table], wanted: Callable[[str, Table], bool]) -> Mentions:
    """The states that the tables mention of the variables that are wanted from them."""
    found: Mentions = defaultdict(list)
    for table in tables:
        variables = {variable for variable in table.scope if wanted(variable, table)}
        for part in table.parts if variables else ():
            labels = [(v, label_state(v, label)) for leaf in _leaves(part) for v, label in leaf.labels.items()]
            for variable, state in (*part.slots.items(), *labels):
                if state is not None and variable in variables:
                    found[variable].append(state)
    return dict(found)


def spanned(tables: Sequence[Table]) -> set[str]:
    """The variables that a list or a formula gives entries for in every state."""
    parts = [part for table in tables for part in table.parts if part.statement.value is not None]
    return {v for part in parts for rest in [leaf.rest for leaf in _leaves(part)] or [part.free] for v in rest}


def mentioned_states(mentioned: Sequence[str | bool]) -> States:
    texts = [state for state in mentioned if isinstance(state, str)]
    indexed = {(state.word, str(state)) for state in texts if isinstance(state, IndexState)}
    if len(indexed) == 1:  # an index that does not run through the states is a word, where the others are words
        words = [state.word if isinstance(state, IndexState) else state for state in texts]
        if is_pair(implied_states(words)) or (len(set(words)) > 1 and all(as_number(w) is None for w in words)):
            texts = words
    return implied_states(list(dict.fromkeys(map(str, texts)))) if texts else EVENT


def infer_from_lists(
    tables: Sequence[Table], states: dict[str, States], owned: Collection[str], derive: Callable[[Part], States]
) -> set[str]:
    """Complete `states` from the lengths of lists, and by `derive` for deterministic variables.

    Returns the variables of which nothing was known, so that they got two states.
    """
    parts = [part for table in tables for part in table.parts if not part.slots.keys() <= states.keys()]
    unknown = {id(part): part.slots.keys() - states.keys() for part in parts}
    waiting = defaultdict(list)
    for part in parts:
        for variable in unknown[id(part)]:
            waiting[variable].append(part)
    queue, assumed = deque(parts), set()

    def settle(variable: str, own: States) -> None:
        states[variable] = own
        for other in waiting[variable]:
            unknown[id(other)].discard(variable)
            if len(unknown[id(other)]) == 1:
                queue.append(other)

    def propagate() -> None:
        while queue:
            part = queue.popleft()
            if isinstance(part.statement, Deterministic):
                if unknown[id(part)] == set(part.heads):
                    settle(part.heads[0], derive(part))
            elif unknown[id(part)]:
                for variable, count in _lengths(part, states):
                    if variable not in states and (variable in part.heads or variable not in owned):
                        require_within("states", count, f"{quoted(variable)} has {{}} states")
                        settle(variable, tuple(map(str, range(count))))

    with_lists = [part for part in parts if _lists(part)]
    measured = {v for part in with_lists for v in part.free if v in part.heads or v not in owned}
    derived = {part.heads[0] for part in parts if isinstance(part.statement, Deterministic)}
    for variable in list(waiting):
        if variable not in measured and variable not in derived:
            settle(variable, BINARY)
            assumed.add(variable)
    propagate()
    for part in with_lists:
        open_ones = [variable for variable in part.free if variable not in states]
        if open_ones and all(v in part.heads or v not in owned for v in open_ones) and _fits_two_each(part, states):
            for variable in open_ones:
                settle(variable, BINARY)
            assumed.update(open_ones)
            propagate()
    for part in (*with_lists, *parts):
        if names := [quoted(variable) for variable in part.slots if variable not in states]:
            mend = f"declare them, as in `var {names[0]} in {{a, b, c}}`"
            raise Error(
                f"the length of this list does not settle the states of {listing(names)}; {mend}", part.statement.at
            )
    return assumed - set(owned)


def _lists(part: Part) -> list[Leaf]:
    return [leaf for leaf in _leaves(part) if listed(leaf.value) is not None][:1]


def _shape(leaf: Leaf) -> list[int]:
    rows = tuple(normalized(row) or row for row in listed(leaf.value) or ())
    return shape_of(List(leaf.value.at, rows))[0]


def _lengths(part: Part, states: dict[str, States]) -> Iterator[tuple[str, int]]:
    """The numbers of states that a list's length implies."""
    for leaf in _lists(part):
        shape, open_ones = _shape(leaf), [variable for variable in leaf.rest if variable not in states]
        if len(shape) == len(leaf.rest):
            yield from zip(leaf.rest, shape, strict=True)
        elif len(open_ones) == 1:
            count, left = divmod(math.prod(shape), math.prod(len(states[v]) for v in leaf.rest if v in states))
            yield open_ones[0], 2 if left else count  # a wrong length is reported when the list is read


def _fits_two_each(part: Part, states: dict[str, States]) -> bool:
    return all(
        math.prod(_shape(leaf)) == math.prod(len(states.get(v, BINARY)) for v in leaf.rest) for leaf in _lists(part)
    )
