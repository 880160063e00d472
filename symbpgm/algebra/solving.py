"""Solving for one parameter. Equations may hold other parameters too; their solutions are then formulas."""

import math
from collections.abc import Iterable, Sequence
from functools import reduce
from typing import NamedTuple

from symbpgm.algebra.calculus import logarithms
from symbpgm.algebra.line import Domain, Line, Piece, Test, sign_factors, zero_ends
from symbpgm.algebra.names import quoted
from symbpgm.algebra.ring import Polynomial, natural_order
from symbpgm.algebra.roots import Root, coefficients_in, low_roots
from symbpgm.algebra.signs import sign
from symbpgm.algebra.substitution import substitute
from symbpgm.algebra.values import ONE, ZERO, RationalFunction, Value, parameters_in, parts, quotient, ring_for
from symbpgm.errors import DivisionByZero, Error, listing


class Requirement(NamedTuple):
    values: list[Value]
    holds: Test
    equations: bool = False  # whether it says no more than that they are all zero


class Solution(NamedTuple):
    pieces: list[Piece]
    others: list[str]  # the parameters that it depends on; special values of these may have other solutions
    conditions: list[Value]  # it holds where none of these is zero
    unchecked: bool  # whether the other parameters decide if some solution is in the domain


def all_zero(values: Iterable[Value]) -> Requirement:
    listed = list(values)
    return Requirement(listed, lambda signs: not any(signs[value] for value in listed), equations=True)


def solve(requirement: Requirement, domain: Domain) -> Solution:
    name, domain = domain.unknown.name, _completed(domain, requirement.values)
    own, shared = (
        domain._replace(nonzero=_only(domain.nonzero, name, alone), nonnegative=_only(domain.nonnegative, name, alone))
        for alone in (True, False)
    )
    names = {other for value in [*requirement.values, *shared.nonnegative] for other in parameters_in(value)}
    others, formulas = sorted(names - {name}, key=natural_order), []
    if others and not requirement.equations:
        raise Error(f"this needs values for {_wanted(others)}")
    if others:
        common = [factor for factor, _ in sign_factors(_common_factor(requirement.values), name)]
        requirement = all_zero([math.prod(_only(common, name, True), start=ONE)])
        formulas = [root for factor in _only(common, name, False) for root in _formulas(factor, domain)]
    numbers = Line(own, requirement.values).where(requirement.holds)
    candidates = [(piece, shared, list[int | None]()) for piece in numbers]
    candidates += [(Piece(root, root), domain, _inside(root, domain)) for root in formulas]
    pieces, conditions, unchecked = [], [], False
    for piece, demands, inside in candidates:
        there = _at(piece.point, demands)
        signs = [*inside, *(sign(value, domain.ranges, weak=True) for value in there.nonnegative)]
        if ZERO not in there.nonzero and -1 not in signs:
            pieces.append(piece)
            conditions += [*there.nonzero, *(piece.point.coefficients[-1:] if piece.point else ())]
            unchecked |= None in signs
    return Solution(pieces, others, conditions, unchecked)


def _completed(domain: Domain, values: Sequence[Value]) -> Domain:
    """Without the points where a value is undefined, and without the demands that are always met."""
    name, functions = domain.unknown.name, [*values, *domain.nonnegative]
    poles = [quotient(value.ring, value.denominator) for value in functions if isinstance(value, RationalFunction)]
    nonzero = dict.fromkeys([*domain.nonzero, *poles, *(a for value in values for a in logarithms(value, name))])
    return domain._replace(
        nonzero=[factor for value in nonzero for factor, _ in sign_factors(value, name)],
        nonnegative=[value for value in domain.nonnegative if sign(value, domain.ranges, weak=True) != 1],
    )


def _only(values: Iterable[Value], name: str, alone: bool) -> list[Value]:
    """The values that hold no parameter but this one, or else the rest."""
    return [value for value in values if (set(parameters_in(value)) <= {name}) == alone]


def _wanted(others: Sequence[str]) -> str:
    if any(name.endswith(")") for name in others):
        return "the tables that have no numbers"
    return f"{listing(map(quoted, others))}; give them as in `… with {quoted(others[0])} = …`"


def _common_factor(values: Sequence[Value]) -> Value:
    ring = ring_for(values)
    if ring is None:
        return ONE if any(values) else ZERO
    return quotient(ring, reduce(Polynomial.gcd, (parts(value, ring)[0] for value in values)))


def _formulas(factor: Value, domain: Domain) -> list[Root]:
    """The roots of a factor that holds other parameters."""
    name, names = domain.unknown.name, parameters_in(factor)
    if not isinstance(factor, RationalFunction) or name not in names:
        return []
    if sign(factor, domain.ranges):
        return [Root.at(end) for end in zero_ends(factor, domain.unknown)]
    polynomial = coefficients_in(factor, name)
    if polynomial is None or len(polynomial[0]) > 3:
        wanted = _wanted([other for other in names if other != name])
        raise Error(f"there is no short formula for {quoted(name)}, so this needs values for {wanted}")
    return low_roots(*polynomial, domain.ranges)


def _inside(root: Root, domain: Domain) -> list[int | None]:
    """Signs, none of which is negative if the root is real and in the range. None is a sign that is not proved."""
    unknown, ranges = domain.unknown, domain.ranges
    signs = [sign(root.surd[1], ranges, weak=True), root.inner_side_of(ZERO, ranges) if root.scale else 1]
    for end, way, is_open in ((unknown.low, 1, unknown.low_open), (unknown.high, -1, unknown.high_open)):
        side = way if end is None else root.side_of(end, ranges)
        signs.append(None if side is None else side * way or -is_open)
    return signs


def _at(root: Root | None, domain: Domain) -> Domain:
    """The domain's demands at a root, where that can be put in."""
    if root is None or root.exact is None:
        return domain
    point = {domain.unknown.name: root.exact}
    try:
        return domain._replace(
            nonzero=[substitute(value, point) for value in domain.nonzero],
            nonnegative=[substitute(value, point) for value in domain.nonnegative],
        )
    except DivisionByZero:
        return domain._replace(nonzero=[ZERO])
