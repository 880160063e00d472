"""The statements that give tables, gathered by the table that they belong to. No states or numbers are needed yet."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from symbpgm.algebra.factor import States
from symbpgm.algebra.names import quoted
from symbpgm.errors import Error, listing
from symbpgm.language.entries import Leaf, is_uniform, is_written_out, leaves, listed, normalized
from symbpgm.language.events import conjuncts
from symbpgm.language.indices import named_state, variable_name
from symbpgm.language.nodes import Call, Choice, Definition, Deterministic, Logic, Name, Node, Not, equation, walk
from symbpgm.language.shorthand import capitalized, literal, meant
from symbpgm.language.unparse import unparse
from symbpgm.models.potential import probability_text
from symbpgm.models.states import EVENT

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


def mentioned(node: Node, variables: Collection[str]) -> list[str]:
    """The variables that a formula names, in full or by shorthand."""
    names: list[str | None] = []
    for part in walk(node):
        if isinstance(part, Name):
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


def gather(
    statements: Iterable[Definition | Deterministic],
    known: Collection[str],
    fixed: Mapping[str, States],
    events: set[str],
) -> list[Table]:
    """`known` are the variables named elsewhere, and `fixed` the states that are settled. New events join `events`."""
    statements = list(statements)
    variables = _variables(statements, known)
    parts = [_part(statement, variables) for statement in statements]
    for part in parts:
        if _makes_event(part, fixed):
            events.add(part.heads[0])
            part.slots[part.heads[0]] = True
    events |= _negated(parts) - fixed.keys()
    owned = {head for part in parts for head in part.heads}
    tables: dict[object, Table] = {}
    for part in parts:
        _settle_bare_parents(part, events, lambda variable: variable not in owned and variable not in fixed)
        name = "" if part.heads else part.statement.target.name  # type: ignore[attr-defined]
        table = tables.setdefault(frozenset(part.heads) or name, Table(name))
        table.parts.append(part)
        _require_same_table(table, part)
    return list(tables.values())


def _variables(statements: list[Definition | Deterministic], known: Collection[str]) -> set[str]:
    """Every variable. A name in lower case is one only if it cannot be shorthand for another."""
    variables, doubtful = set(known), []
    for statement in statements:
        if isinstance(statement, Deterministic):
            variables.add(variable_name(statement.target))
            continue
        call, written = statement.target, statement.value is None or is_written_out(statement.value)
        for item in conjuncts(call.items + call.given):
            said = literal(item)
            if said is None:
                variables.add(_compared(item))
                continue
            ranges = said.bare and (statement.plain or (written and item in call.items))
            if ranges or not said.name[:1].islower():
                variables.add(said.name)
            else:
                doubtful.append((said.name, said.bare or not unparse(item).startswith(("+", "-"))))
    for name, as_written in sorted(doubtful, key=lambda pair: pair[1]):  # +b names B, and then so does ¬b
        if meant(name, variables) is None:
            variables.add(name if as_written else capitalized(name))
    return variables


def _compared(item: Node) -> str:
    """The variable in `X=x`."""
    if sides := equation(item):
        return variable_name(sides[0])
    if isinstance(item, Call) and item.square:
        return variable_name(item)
    message = f"a table is defined by variables and single states, as in P(A=1 | B); not {unparse(item):.60}"
    raise Error(message, item.at)


def _part(statement: Definition | Deterministic, variables: Collection[str]) -> Part:
    if isinstance(statement, Deterministic):
        head = variable_name(statement.target)
        parents = mentioned(statement.value, variables)
        if head in parents:
            raise Error(f"{quoted(head)} is defined by itself, which is a cycle", statement.at)
        return Part(statement, dict.fromkeys([*parents, head]), (head,))
    slots: Slots = {}
    given = list(conjuncts(statement.target.given))
    for item in (*given, *conjuncts(statement.target.items)):
        state: str | bool | None
        if said := literal(item):
            variable = meant(said.name, variables) or said.name
            state = None if said.bare and variable == said.name else said.true
        else:
            left, right = equation(item) or (item, item)
            variable, state = variable_name(left), named_state(right)
        if variable in slots:
            raise Error(f"{quoted(variable)} stands twice in this table", item.at)
        slots[variable_name(Name(item.at, variable))] = state
    return Part(statement, slots, () if statement.plain else tuple(slots)[len(given) :])


def _is_formula(part: Part) -> bool:
    value = part.statement.value
    if not isinstance(part.statement, Definition) or value is None or part.rule:
        return False
    return not is_written_out(value) and not is_uniform(value)


def _makes_event(part: Part, fixed: Mapping[str, States]) -> bool:
    """Whether a bare name is given one number, or one number for each row."""
    if len(part.heads) != 1 or part.slots[head := part.heads[0]] is not None:
        return False
    if head in fixed and sorted(map(str.lower, fixed[head])) != list(EVENT):
        return False
    value = part.statement.value
    if value is None or normalized(value):
        return False
    if _is_formula(part):
        return not mentioned(value, [head])
    if isinstance(part.statement, Deterministic) or part.rule:
        return False
    leaf = next(leaves(value, part.free))
    is_row = listed(leaf.value) is not None or leaf.normalized or is_uniform(leaf.value)
    return list(leaf.rest) == [head] and not is_row


def _negated(parts: list[Part]) -> set[str]:
    """The events whose tables give `not A`, and name none of their states."""
    targets = [part.statement.target for part in parts if part.heads and isinstance(part.statement, Definition)]
    items = (item for target in targets for item in conjuncts(target.items))
    negated = {item.operand.name for item in items if isinstance(item, Not) and isinstance(item.operand, Name)}
    heads = [(head, part.slots[head]) for part in parts for head in part.heads if head in negated]
    return {head for head, _ in heads} - {head for head, state in heads if isinstance(state, str)}


def _settle_bare_parents(part: Part, events: set[str], is_new: Callable[[str], bool]) -> None:
    """Beside one number, a bare event means that it is true."""
    if not part.heads or not _is_formula(part) or part.statement.value is None:
        return
    used = mentioned(part.statement.value, part.slots)
    for variable in part.free:
        if variable in used or (variable in part.heads and (len(part.heads) == 1 or variable not in events)):
            continue
        if variable in events or (not used and is_new(variable)):
            events.add(variable)
            part.slots[variable] = True
        elif not used:
            name = quoted(variable)
            mend = f"name a state, as in {name}=…, or give a row for each, as in {{…: 0.9; …: 0.1}}"
            raise Error(f"{name} is not an event, so one number is not enough; {mend}", part.statement.at)


def _require_same_table(table: Table, part: Part) -> None:
    first, at = table.parts[0], part.statement.at
    subject = f"the factor {quoted(table.name)}" if table.name else listing(map(quoted, table.heads))
    if part.slots.keys() != first.slots.keys():
        labels = [_label(each) for each in (first, part)]
        mend = "each entry must name the same variables"
        raise Error(f"{subject} is given a table twice, as {labels[0]} and as {labels[1]}; {mend}", at)
    whole = (isinstance(p.statement, Deterministic) or p.statement.value is None or p.rule for p in (first, part))
    if part is not first and any(whole):
        raise Error(f"{subject} is given twice", at)


def _label(part: Part) -> str:
    parents = ", ".join(quoted(variable) for variable in part.slots if variable not in part.heads)
    return probability_text(", ".join(map(quoted, part.heads)), parents) if part.heads else f"({parents})"
