"""One parameter's range, cut at the roots of some values into cells in which no sign changes."""

import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from symbpgm.algebra.calculus import logarithms
from symbpgm.algebra.factoring import factorised
from symbpgm.algebra.names import quoted
from symbpgm.algebra.parameters import Parameter
from symbpgm.algebra.roots import Root, coefficients_in, high_roots, low_roots, ranks
from symbpgm.algebra.signs import Ranges, sign
from symbpgm.algebra.substitution import substitute
from symbpgm.algebra.transcendental import exp
from symbpgm.algebra.values import RationalFunction, Value, parameters_in, quotient, symbol
from symbpgm.errors import Error, LimitError

MOST_DEGREE = 500
Factors = list[tuple[Value, int]]  # each with its exponent
Test = Callable[[Mapping[Value, int]], bool]  # given the sign of each value


class Piece(NamedTuple):
    """An interval, or a point if its ends are the same. An end that is None is infinite."""

    low: Root | None
    high: Root | None
    low_open: bool = False
    high_open: bool = False

    @property
    def point(self) -> Root | None:
        return self.low if self.low is self.high else None


class Domain(NamedTuple):
    """Where the unknown may lie."""

    unknown: Parameter
    ranges: Ranges
    nonzero: Sequence[Value] = ()
    nonnegative: Sequence[Value] = ()


def zero_ends(factor: Value, unknown: Parameter) -> list[Fraction]:
    ends = [end for end in (unknown.low, unknown.high) if end is not None]
    return [end for end in ends if substitute(factor, {unknown.name: end}) == 0]


def sign_factors(value: Value, name: str) -> Factors:
    """Irreducible factors whose product has the value's sign. A sum of logarithms becomes a quotient minus 1."""
    if isinstance(value, Fraction):
        return [(value, 1)]
    found: Factors = []
    for part, side in ((value.numerator, 1), (value.denominator, -1)):
        if (degree := max(part.deflation()[0].degrees())) > MOST_DEGREE:
            raise LimitError(f"this is of degree {degree}, past the limit of {MOST_DEGREE} for solving")
        content, polynomials = factorised(part)
        found.append((Fraction(content), side))
        for polynomial, times in polynomials:
            factor = quotient(value.ring, polynomial)
            if polynomial.total_degree() == 1 and logarithms(factor, name):
                found += [(f, k * side * times) for f, k in sign_factors(exp(2 * factor) - 1, name)]
            else:
                found.append((factor, side * times))
    return found


class Line:
    """The real line, cut at every root. Cell 2k + 1 is the k-th root, and cell 2k the interval below it."""

    def __init__(self, domain: Domain, values: Sequence[Value]) -> None:
        unknown, x = domain.unknown, symbol(domain.unknown.name)
        ends = [(x - unknown.low, unknown.low_open)] if unknown.low is not None else []
        ends += [(unknown.high - x, unknown.high_open)] if unknown.high is not None else []
        self.nonzero = [*domain.nonzero, *(gap for gap, is_open in ends if is_open)]
        self.nonnegative = [*domain.nonnegative, *(gap for gap, _ in ends)]
        self.factors = {
            value: sign_factors(value, unknown.name) for value in [*values, *self.nonzero, *self.nonnegative]
        }
        distinct = dict.fromkeys(factor for factors in self.factors.values() for factor, _ in factors)
        self.shapes = {factor: self._shape(factor, domain) for factor in distinct}
        self.rank = ranks(root for _, roots in self.shapes.values() for root in roots)
        self.points = {place: root for root, place in self.rank.items()}

    @staticmethod
    def _shape(factor: Value, domain: Domain) -> tuple[int, list[Root]]:
        """A factor's sign above its roots, and these, as far as the range needs. The sign changes at each of them."""
        unknown, ranges = domain.unknown, domain.ranges
        if not parameters_in(factor):
            return sign(factor, ranges) or 0, []
        assert isinstance(factor, RationalFunction)
        polynomial = coefficients_in(factor, unknown.name)
        if polynomial and len(polynomial[0]) <= 3:
            return sign(polynomial[0][-1], ranges) or 0, low_roots(*polynomial, ranges)
        if polynomial and all(isinstance(coefficient, Fraction) for coefficient in polynomial[0]):
            return high_roots(*polynomial, unknown)
        if inside := sign(factor, ranges):
            ends = zero_ends(factor, unknown)
            return -inside if unknown.high in ends else inside, [Root.at(end) for end in ends]
        raise Error(
            f"this cannot be solved exactly; solve needs a quotient of polynomials in {quoted(unknown.name)} "
            "or in its exp, or a sum of their logarithms"
        )

    def _signs(self, cell: int) -> dict[Value, int]:
        """At a pole it is 0 as well."""
        of_factor = {
            factor: math.prod(((cell > 2 * self.rank[r] + 1) - (cell < 2 * self.rank[r] + 1) for r in roots), start=top)
            for factor, (top, roots) in self.shapes.items()
        }
        return {v: math.prod(of_factor[f] ** abs(times) for f, times in factors) for v, factors in self.factors.items()}

    def where(self, test: Test) -> list[Piece]:
        def holds(cell: int) -> bool:
            signs = self._signs(cell)
            allowed = all(signs[v] for v in self.nonzero) and all(signs[v] >= 0 for v in self.nonnegative)
            return allowed and test(signs)

        runs = [list(run) for good, run in itertools.groupby(range(2 * len(self.points) + 1), holds) if good]
        point = self.points.get
        return [Piece(point((r[0] - 1) // 2), point(r[-1] // 2), r[0] % 2 == 0, r[-1] % 2 == 0) for r in runs]
