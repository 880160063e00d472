"""Statements to a network: a whole file at once, or a few statements on top of an earlier network."""

import itertools
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from symbpgm.algebra.factor import States
from symbpgm.algebra.names import quoted, spelled_out
from symbpgm.algebra.parameters import Parameter
from symbpgm.algebra.tensor import Cells
from symbpgm.algebra.values import total
from symbpgm.errors import Error, Source, located
from symbpgm.language import nodes
from symbpgm.language.analysis.varying import split_entries, with_entries
from symbpgm.language.constants import Constants
from symbpgm.language.declarations import declared_parameters, declared_variables
from symbpgm.language.domains import infer_from_lists, mentioned_states, mentions, spanned
from symbpgm.language.edges import edge_pairs, with_arrows, with_lines
from symbpgm.language.entries import is_uniform, is_written_out, normalized
from symbpgm.language.evaluator import NOTHING, Closure
from symbpgm.language.filling import completed, earlier_cells, given_cells, has_gaps
from symbpgm.language.formulas import Formulas
from symbpgm.language.nodes import Definition, Deterministic, Statement
from symbpgm.language.parser import parse
from symbpgm.language.tables import Table, gather, mentioned
from symbpgm.limits import limit, require_cells_fit
from symbpgm.models.network import Kind, Network
from symbpgm.models.potential import FROM_EDGES, MOST_UNKNOWNS, Potential
from symbpgm.models.states import BINARY, EVENT, OTHERS, declare, is_pair
from symbpgm.models.validation import no_table, require_valid, topological_order

EMPTY = Network(Kind.BAYESIAN, {}, ())
_DECIMAL_COMMA = re.compile(r"[=\[:;] *\[? *0,([0-9]+)(?=[];}]|, 0,|$)", re.MULTILINE)


def read_network(source: Source) -> Network:
    return whole_network(parse(source), source)


def whole_network(statements: Sequence[Statement], source: Source) -> Network:
    """The finished model that a file gives, where its commands are not run."""
    for statement in statements:
        if isinstance(statement, nodes.Command) and statement.name in ("load", "reset", "undo"):
            message = f"`{statement.name}` changes the model, so this file is a script; use `symbpgm run`"
            raise Error(message, statement.at, source)
    return define(EMPTY, statements, source, finished=True)


def define(
    base: Network,
    statements: Sequence[Statement],
    source: Source,
    names: Mapping[str, Closure] = NOTHING,
    *,
    finished: bool,
) -> Network:
    """The network with what the statements declare, which overrides what it held.

    If it need not be `finished`, a missing row is an error only for a question that depends on it.
    """
    if not any(isinstance(statement, nodes.Declaration) for statement in statements):
        return base
    unfinished: set[str] = set()
    with located(source):
        statements, entries = split_entries(statements)
        while True:
            try:
                network = with_entries(_Builder(base, statements, names, finished, unfinished).network(), entries)
                return replace(network, fractions=_writes_fractions(base, source))
            except _MoreStates as more:
                unfinished.add(more.args[0])
            except Error as error:
                if error.source is None and (mend := _mend(error, source)):
                    raise Error(f"{error.message}; {mend}", error.at) from None
                raise


def _mend(error: Error, source: Source) -> str:
    """A cause that shows only in the text."""
    comma = _DECIMAL_COMMA.search(source.text[error.at or 0 :].partition("\n")[0])
    if comma and re.search("sums to|entries|negative", error.message):
        return f"decimals are written with a point, as in 0.{comma[1]}"
    guessed = " has no state " in error.message or quoted(OTHERS) in error.message
    return "if the variable has other states, declare them all with `var`" * guessed


def _writes_fractions(base: Network, source: Source) -> bool:
    text = re.sub(r'#.*|"[^"\n]*"', "", source.text)
    if re.search(r"(?<!\.)\.\d|%", text):
        return False
    return base.fractions or (not any(p.has_numbers for p in base.potentials) and bool(re.search(r"\d */ *\d", text)))


class _MoreStates(Exception):
    """The states mentioned so far cannot be all that a variable has."""


class _Builder:
    def __init__(
        self,
        base: Network,
        statements: Sequence[Statement],
        names: Mapping[str, Closure],
        finished: bool,
        unfinished: set[str],
    ) -> None:
        self.base, self.finished, self.unfinished = base, finished, unfinished
        self.missing = None if finished else dict(base.missing)
        self.parameters = _parameters(base.parameters, statements)
        self.declared = _declared(statements)
        self.arrows, self.lines = edge_pairs(s for s in statements if isinstance(s, nodes.Edges))
        self.places = {variable: at for pair, at in (self.arrows | self.lines).items() for variable in pair}
        self.states = {v: own for v, own in base.states.items() if v not in base.assumed} | self.declared
        self.events = {v for v in base.events if self.states.get(v, EVENT) == base.states[v]}
        givers = [statement for statement in statements if isinstance(statement, Definition | Deterministic)]
        named = {v: base.states[v] for v, said in base.assumed.items() if said and base.states[v] != EVENT}
        self.tables = gather(givers, [*base.states, *self.declared, *self.places], named | self.states, self.events)
        for table in self.tables:
            for variable in table.scope:
                self.places.setdefault(variable, table.at)
        self.formulas = Formulas(Constants(self.parameters, statements, names), self.states, self.events)
        self.open: set[str] = set()  # variables that have only the states mentioned so far
        self.assumed: dict[str, States] = {}

    def network(self) -> Network:
        owners = self._owners()
        replaced = {self._earlier(table) for table in self.tables} | {self.base.owner.get(head) for head in owners}
        kept = [potential for potential in self.base.potentials if potential not in replaced]
        self._require_acyclic(kept)
        self._settle_states(
            {*owners, *(head for potential in kept if potential.has_numbers for head in potential.heads)}
        )
        states = {variable: self.states[variable] for variable in (*self.base.states, *self.declared, *self.places)}
        sizes = (math.prod([len(states[v]) for v in table.scope]) for table in self.tables if table.is_kept_whole)
        require_cells_fit(sum(size for size in sizes if size <= limit("cells")), "this model's tables")
        potentials = [self._restated(potential) for potential in kept if potential.rule != FROM_EDGES]
        for table in self.tables:
            with located(at=table.at):
                potentials.append(self._potential(table))
                require_valid(potentials[-1], self.parameters)
        lines = [pair for p in kept if p.rule == FROM_EDGES for pair in itertools.combinations(p.scope, 2)]
        potentials = with_lines(with_arrows(potentials, self.arrows, states), [*lines, *self.lines], states)
        kind = self._kind(potentials)
        if kind is Kind.BAYESIAN:
            potentials = self._one_table_each(potentials, states)
        else:
            potentials = [
                potential for potential in potentials if potential.has_numbers or potential.scope != potential.heads
            ]
        missing = self._still_missing(potentials)
        return Network(
            kind, states, tuple(potentials), self.parameters, frozenset(self.events), missing, (), self.assumed
        )

    def _owners(self) -> dict[str, Table]:
        owners: dict[str, Table] = {}
        for table in self.tables:
            for head in table.heads:
                if owners.setdefault(head, table) is not table:
                    raise Error(
                        f"{quoted(head)} is given a table twice; a variable can be before the | of one only", table.at
                    )
        return owners

    def _earlier(self, table: Table) -> Potential | None:
        return self.base.owner.get(table.heads[0]) if table.heads else self.base.plain.get(table.name)

    def _require_acyclic(self, kept: Sequence[Potential]) -> None:
        parents: dict[str, list[str]] = {}
        for scope, heads in [(p.scope, p.heads) for p in kept] + [(t.scope, t.heads) for t in self.tables]:
            parents |= {head: list(scope[: scope.index(head)]) for head in heads}
        for tail, head in self.arrows:
            parents.setdefault(head, []).append(tail)
        topological_order(parents, self.places)

    def _settle_states(self, owned: set[str]) -> None:
        base, states = self.base, self.states
        headed = {head: table for table in self.tables for head in table.heads}
        unsettled = {variable for variable in (*base.assumed, *self.places) if variable not in states}

        def counts(variable: str, table: Table) -> bool:
            own = variable in table.heads or variable not in owned or OTHERS in base.states.get(variable, ())
            return own and variable in unsettled

        said = mentions(self.tables, counts)
        if not self.finished:  # a table given entry by entry may not have named all the states that its children name
            begun = {v for v in said.keys() & headed.keys() if v not in spanned([headed[v]])}
            for variable, others in mentions(self.tables, lambda variable, _: variable in begun).items():
                said[variable] += others
        in_plain = {variable for table in self.tables if not table.heads for variable in table.scope}
        for variable, new in said.items():
            named, before = base.assumed.get(variable, ()), base.states.get(variable, ())
            states[variable] = mentioned_states([*named, *new])
            if named and OTHERS not in before and set(states[variable]) <= set(before):
                states[variable] = before
            elif not self.finished and not is_pair(states[variable]) and variable not in in_plain:
                self.open.add(variable)
                states[variable] += (OTHERS,) * (variable in self.unfinished or variable not in headed)
        for variable in base.assumed.keys() - states.keys():
            if OTHERS in base.states[variable] and variable in headed:
                raise Error(
                    f"the order of the states is not known yet; {declare(variable, base.states[variable])}",
                    headed[variable].at,
                )
            if variable not in headed or base.assumed[variable]:
                states[variable] = base.states[variable]
        guessed = infer_from_lists(self.tables, states, owned, self.formulas.range_of) | (unsettled - states.keys())
        states |= dict.fromkeys(unsettled - states.keys(), BINARY)
        if not self.finished or not self.tables:
            self._remember(guessed | said.keys() | (base.assumed.keys() & unsettled - headed.keys()), guessed)

    def _remember(self, variables: set[str], guessed: set[str]) -> None:
        """Note which of their states were named, since only one that was guessed may give way to another."""
        named, whole = mentions(self.tables, lambda variable, _: variable in variables), spanned(self.tables)
        for variable in variables:
            known = {*self.base.assumed.get(variable, ()), *named.get(variable, ())}
            used = variable in whole and variable not in guessed and bool(known)
            self.assumed[variable] = tuple(s for s in self.states[variable] if s != OTHERS and (used or s in known))

    def _blank(self, scope: Iterable[str], heads: tuple[str, ...], name: str) -> Potential:
        return Potential({variable: self.states[variable] for variable in scope}, heads, (), name)

    def _restated(self, old: Potential) -> Potential:
        """An earlier table, over its variables' states as they are now."""
        if all(self.states[variable] == own for variable, own in old.states.items()):
            if any(
                self.parameters[name] != self.base.parameters[name]
                for name in old.parameters & self.base.parameters.keys()
            ):
                require_valid(old, self.parameters)
            return old
        blank = self._blank(old.scope, old.heads, old.name)
        if not old.has_numbers:
            return blank
        potential = completed(blank, earlier_cells(old, blank, self.base.missing), None, self.missing)
        require_valid(potential, self.parameters)
        return potential

    def _potential(self, table: Table) -> Potential:
        part, old = table.parts[0], self._earlier(table)
        value, blank = part.statement.value, self._blank(table.scope, table.heads, table.name)
        if value is None:
            return blank
        if isinstance(part.statement, Deterministic):
            return self.formulas.deterministic(part)
        if part.rule:
            return self.formulas.noisy(part, part.rule)
        if len(table.parts) == 1 and not (is_written_out(value) or is_uniform(value)):
            if not normalized(value) and (large := self.formulas.decomposed(part, table.name)):
                return large
            if mentioned(value, part.slots) and len(part.free) >= len(part.slots) - len(part.heads):
                blank = replace(blank, rule=self.formulas.rule_text(part))
        cells, earlier = given_cells(blank, table.parts, self.formulas), None
        if (
            old
            and old.has_numbers
            and (set(old.scope), set(old.heads)) == (set(blank.scope), set(blank.heads))
            and has_gaps(cells)
        ):
            blank = self._blank(old.scope, old.heads, old.name)
            cells = given_cells(blank, table.parts, self.formulas)
            earlier = earlier_cells(old, blank, self.base.missing, cells)
        if (
            len(blank.heads) == 1
            and blank.heads[0] in self.open - self.unfinished
            and not _has_whole_row(cells, earlier)
        ):
            raise _MoreStates(blank.heads[0])
        return completed(blank, cells, earlier, self.missing)

    def _kind(self, potentials: Sequence[Potential]) -> Kind:
        directed = any(potential.heads and (potential.has_numbers or potential.parents) for potential in potentials)
        if directed and (self.lines or any(potential.rule == FROM_EDGES for potential in potentials)):
            at = next(iter((self.lines or self.arrows).values()), None)
            raise Error(
                "a graph has arrows and P(…) tables, or else lines; to mix them, write the lines as factors", at
            )
        if all(potential.heads for potential in potentials):
            return Kind.BAYESIAN
        return Kind.MARKOV if not directed and (self.lines or self.base.kind is Kind.MARKOV) else Kind.FACTOR_GRAPH

    def _one_table_each(self, potentials: Sequence[Potential], states: Mapping[str, States]) -> list[Potential]:
        """In the order of the variables. Either all have numbers, or none has, or the model is unfinished."""
        owner = {head: potential for potential in potentials for head in potential.heads}
        owner |= {variable: self._blank([variable], (variable,), "") for variable in states if variable not in owner}
        without = [variable for variable in states if not owner[variable].has_numbers]
        if 0 < len(without) < len(states):
            if self.missing is None:
                raise Error(no_table(without), self.places.get(without[0]))
            for potential in map(owner.__getitem__, without):
                rows = itertools.islice(itertools.product(*potential.states.values()), MOST_UNKNOWNS)
                self.missing |= dict.fromkeys(
                    map(potential.entry_label, rows), f"the table {potential.label} is missing"
                )
        return list(dict.fromkeys(map(owner.__getitem__, states)))

    def _still_missing(self, potentials: Sequence[Potential]) -> dict[str, str]:
        if not self.missing:
            return {}
        small = [p for p in potentials if p.has_numbers or math.prod(map(len, p.states.values())) <= MOST_UNKNOWNS]
        used = {name for potential in small for factor in potential.factors for name in factor.parameters}
        return {name: message for name, message in self.missing.items() if name in used}


def _has_whole_row(cells: Cells, earlier: Cells | None) -> bool:
    """Whether the entries given for some row sum to 1."""
    rows = cells.reshape(-1, cells.shape[-1])
    before = rows if earlier is None else earlier.reshape(rows.shape)
    merged = ([b if a is None else a for a, b in zip(*pair, strict=True)] for pair in zip(rows, before, strict=True))
    return any(total(entry for entry in row if entry is not None) == 1 for row in merged)


def _parameters(earlier: Mapping[str, Parameter], statements: Iterable[Statement]) -> dict[str, Parameter]:
    spellings, found, seen = {spelled_out(name): name for name in earlier}, dict(earlier), set()
    for statement in statements:
        for at, parameter in declared_parameters(statement) if isinstance(statement, nodes.Parameters) else ():
            name = spellings.setdefault(spelled_out(parameter.name), parameter.name)
            if name in seen:
                raise Error(f"the parameter {quoted(name)} is declared twice", at)
            seen.add(name)
            found[name] = replace(parameter, name=name)
    return found


def _declared(statements: Iterable[Statement]) -> dict[str, States]:
    found: dict[str, States] = {}
    read: dict[nodes.Node, States] = {}
    for statement in statements:
        for name, states in declared_variables(statement, read) if isinstance(statement, nodes.Variables) else ():
            if (first := found.setdefault(name.name, states)) is not states and first != states:
                raise Error(f"{quoted(name.name)} is declared twice, with different states", name.at)
    return found
