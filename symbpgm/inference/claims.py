"""A claim of independence, and the weights that must agree for it to hold."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from symbpgm.algebra.factor import Factor
from symbpgm.algebra.values import ONE, Value, parameters_in, total
from symbpgm.graphs.ball import roll, ways_down
from symbpgm.graphs.graph import Form, Graph, Term
from symbpgm.graphs.separation import Separation, Statement, separation
from symbpgm.inference.posterior import impossible, require_known
from symbpgm.inference.query import CERTAIN, Event
from symbpgm.inference.weights import weights
from symbpgm.models.network import Network


@dataclass(frozen=True, slots=True)
class Side:
    """Variables, which range over their states, together with an event."""

    variables: tuple[str, ...] = ()
    event: Event = CERTAIN

    @property
    def mentioned(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*self.variables, *self.event.variables]))


@dataclass(frozen=True, slots=True)
class Claim:
    left: Side
    right: Side
    given: Side = Side()

    @property
    def scope(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.given.variables + self.left.variables + self.right.variables))

    @property
    def evidence_alone(self) -> "Claim":
        """A claim that is true whenever this one's evidence is possible."""
        return Claim(Side(), Side(), Side((), self.given.event))

    @property
    def statement(self) -> Statement:
        """A condition such as `C=1 or D=1` observes nothing: it acts as one more factor."""
        observed = dict.fromkeys([*self.given.variables, *(variable for variable, _ in self.given.event.findings)])
        return Statement(self.left.mentioned, self.right.mentioned, tuple(observed))


class Comparison(NamedTuple):
    """The weights of both sides, of each, and of neither, all with the condition."""

    both: Factor
    left: Factor
    right: Factor
    given: Factor
    apart: list[Value]  # factors common to all four, left out

    @property
    def difference(self) -> Factor:
        return self.both * self.given - self.left * self.right


class Differences(NamedTuple):
    values: list[Value]  # the claim holds exactly where all of these are zero
    conditions: list[Value]  # the evidence is possible where none of these is zero


def flow(network: Network, claim: Claim) -> Separation:
    """Separation with all that is known whatever the numbers, which in a factor graph is more than its edges say.

    A conditional table sums to 1, and a variable with one state carries nothing.
    """
    terms = [Term(p.name, p.scope, p.heads) for p in network.potentials]
    terms.append(Term("", tuple(Event((), claim.given.event.factors).variables)))
    fixed = {variable for variable, states in network.states.items() if len(states) == 1}
    graph = Graph(Form.FACTORS, tuple(network.states), tuple(terms)).without(fixed)
    statement = claim.statement
    sides = (statement.left, statement.right, statement.given)
    return separation(graph, *([variable for variable in side if variable not in fixed] for side in sides))


def narrowed(claim: Claim, found: Separation) -> Claim:
    """The same claim without the conditions that neither side depends on. `found` is its `flow`."""
    (left, right), given = found.statement.ends, found.statement.given
    visits = roll(found.graph, left + right, set(given), ways_down(found.graph, given))
    needed = {visit.node for visit, _ in visits}.union(claim.left.mentioned, claim.right.mentioned)
    variables = tuple([variable for variable in claim.given.variables if variable in needed])
    return replace(claim, given=replace(claim.given, variables=variables))


def compare(network: Network, claim: Claim) -> Comparison:
    evidence, given = claim.given.event, claim.given.variables
    if claim.left.event or claim.right.event:
        both = Side(claim.scope, claim.left.event & claim.right.event)
        tables = []
        for side in (both, claim.left, claim.right, Side()):
            table, apart = _weights(network, evidence & side.event, tuple(dict.fromkeys(given + side.variables)))
            tables.append(table * math.prod(apart, start=ONE))
        apart = []
    else:
        table, apart = _weights(network, evidence, claim.scope)
        kept = (claim.scope, given + claim.left.variables, given + claim.right.variables, given)
        tables = [table.sum_out(*(variable for variable in claim.scope if variable not in keep)) for keep in kept]
    if not any(tables[-1].cells.flat) or not all(apart):
        raise impossible(evidence)
    return Comparison(tables[0], tables[1], tables[2], tables[3], apart)


def _weights(network: Network, event: Event, keep: Sequence[str]) -> tuple[Factor, list[Value]]:
    table, apart = weights(network, event, keep)
    return Factor.of(network.states, table).transposed(keep), [Factor.of({}, part).cells.item() for part in apart]


def differences(network: Network, claim: Claim) -> Differences:
    """P(a, b, c) P(c) - P(a, c) P(b, c) for each assignment, up to a factor that the conditions keep from zero.

    Nothing is divided by P(c), so an assignment of the condition that is impossible asks for nothing.
    """
    found = flow(network, claim)
    comparison = compare(network, claim.evidence_alone if found.holds else narrowed(claim, found))
    values = [value for value in dict.fromkeys(comparison.difference.cells.flat) if value]
    require_known(network, values)
    conditions = [total(comparison.given.cells.flat), *comparison.apart]
    return Differences(values, [condition for condition in conditions if parameters_in(condition)])
