"""Exact values: fractions, and cancelled quotients of polynomials."""

from __future__ import annotations

import math
import numbers
from collections.abc import Collection, Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple, Self

from flint import fmpq

from symbpgm.algebra import ring as rings
from symbpgm.algebra.ring import Generator, Kind, Polynomial, Ring, merge, product, ring_of
from symbpgm.errors import DivisionByZero, Error
from symbpgm.limits import require_within

ZERO, ONE = Fraction(0), Fraction(1)
_MOST_SHARING = 32  # every term of a polynomial has room for each generator of its ring
_LONG = 1 << 4000


class RationalFunction:
    """A quotient of coprime polynomials that is not a rational number. Make one with `quotient` or `symbol`.

    The denominator's leading coefficient is positive, so equal functions have equal parts.
    """

    __slots__ = ("denominator", "numerator", "ring")

    def __init__(self, ring: Ring, numerator: Polynomial, denominator: Polynomial) -> None:
        self.ring = ring
        self.numerator = numerator
        self.denominator = denominator

    @property
    def generators(self) -> list[Generator]:
        """Those of the ring's generators that occur."""
        degrees = zip(self.ring.generators, self.numerator.degrees(), self.denominator.degrees(), strict=True)
        return [generator for generator, above, below in degrees if above > 0 or below > 0]

    def _beside(self, other: Value | int) -> tuple[Ring, Polynomial, Polynomial, Polynomial, Polynomial]:
        ring = merge((self.ring, other.ring)) if isinstance(other, RationalFunction) else self.ring
        return ring, *parts(self, ring), *parts(other, ring)

    def __add__(self, other: Value | int) -> Value:
        if not isinstance(other, _EXACT):
            return NotImplemented
        ring, a, b, c, d = self._beside(other)
        common = b.gcd(d)
        b, rest = b / common, d / common
        return quotient(ring, product(a, rest) + product(c, b), product(b, d))

    def __mul__(self, other: Value | int) -> Value:
        if not isinstance(other, _EXACT):
            return NotImplemented
        ring, a, b, c, d = self._beside(other)
        first, second = a.gcd(d), c.gcd(b)
        return _coprime(ring, product(a / first, c / second), product(b / second, d / first))

    def __neg__(self) -> RationalFunction:
        return RationalFunction(self.ring, -self.numerator, self.denominator)

    def __sub__(self, other: Value | int) -> Value:
        return self + -other

    def __rsub__(self, other: Value | int) -> Value:
        return -self + other

    def __truediv__(self, other: Value | int) -> Value:
        return self * (ONE / other)

    def __rtruediv__(self, other: Value | int) -> Value:
        return _coprime(self.ring, self.denominator, self.numerator) * other

    def __pow__(self, exponent: int) -> Value:
        above, below = (rings.power(part, abs(exponent)) for part in (self.numerator, self.denominator))
        return _coprime(self.ring, above, below) if exponent >= 0 else _coprime(self.ring, below, above)

    __radd__ = __add__
    __rmul__ = __mul__

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, RationalFunction):
            return False
        _, a, b, c, d = self._beside(other)
        return (a == c and b == d) or (a == -c and b == -d)

    def __hash__(self) -> int:
        # Merging rings rewrites logarithms of integers and the degrees of exponentials, so neither may count.
        if any(generator.integer for generator in self.generators):
            return 0
        return hash((*(g.name for g in self.generators), *map(int, self.numerator.coeffs()[:4])))

    def __reduce__(self) -> tuple[object, ...]:
        return _unpickle, (self.ring, self.numerator.to_dict(), self.denominator.to_dict())

    def __repr__(self) -> str:
        return f"({self.numerator})/({self.denominator}) in {[g.name for g in self.ring.generators]}"


def _unpickle(ring: Ring, *terms: dict[tuple[int, ...], int]) -> RationalFunction:
    return RationalFunction(ring, *map(ring.context.from_dict, terms))


class Undefined:
    """A probability given something impossible. It spreads through arithmetic, except that 0 times it is 0."""

    def _spread(self, other: object = None) -> Self:
        return self

    def __mul__(self, other: object) -> Self | Fraction:
        return ZERO if other == 0 else self

    __add__ = __radd__ = __sub__ = __rsub__ = __truediv__ = __rtruediv__ = __pow__ = __neg__ = _spread
    __rmul__ = __mul__

    def __reduce__(self) -> str:
        return "UNDEFINED"

    def __repr__(self) -> str:
        return "undefined"


UNDEFINED = Undefined()
Value = Fraction | RationalFunction
Cell = Value | Undefined
_EXACT = (int, Fraction, RationalFunction)


def generator_value(generator: Generator) -> RationalFunction:
    ring = ring_of(generator)
    return RationalFunction(ring, ring.context.gen(0), ring.context.constant(1))


def symbol(name: str) -> RationalFunction:
    return generator_value(Generator(Kind.PARAMETER, name))


def symbols(names: Collection[str]) -> dict[str, RationalFunction]:
    """If they are few they share a ring, so that tables need not be carried into one for each question."""
    apart = {name: symbol(name) for name in names}
    ring = ring_for(apart.values()) if len(names) <= _MOST_SHARING else None
    return {name: RationalFunction(ring, *parts(value, ring)) for name, value in apart.items()} if ring else apart


def parts(value: Value | int, ring: Ring) -> tuple[Polynomial, Polynomial]:
    """Numerator and denominator as elements of `ring`."""
    if isinstance(value, RationalFunction):
        return ring.lift(value.numerator, value.ring), ring.lift(value.denominator, value.ring)
    return ring.context.constant(value.numerator), ring.context.constant(value.denominator)


def quotient(ring: Ring | None, numerator: Polynomial | int, denominator: Polynomial | int = 1) -> Value:
    """The cancelled quotient of two elements of a ring, or of two integers."""
    if not isinstance(numerator, Polynomial) and not isinstance(denominator, Polynomial):
        return Fraction(numerator, denominator) if denominator < _LONG else _fraction(fmpq(numerator, denominator))
    assert ring is not None
    above, below = (p if isinstance(p, Polynomial) else ring.context.constant(p) for p in (numerator, denominator))
    common = above.gcd(below)
    return _coprime(ring, above, below) if common.is_one() else _coprime(ring, above / common, below / common)


@numbers.Rational.register
class _Cancelled(NamedTuple):
    """Fraction trusts another Rational to be in lowest terms, which spares Python's quadratic gcd."""

    numerator: int
    denominator: int


def _fraction(number: fmpq) -> Fraction:
    return Fraction(_Cancelled(int(number.p), int(number.q)))  # type: ignore[call-overload, no-any-return]


def _coprime(ring: Ring, numerator: Polynomial, denominator: Polynomial) -> Value:
    if numerator.is_zero():
        return ZERO
    if numerator.is_constant() and denominator.is_constant():
        return Fraction(int(numerator.leading_coefficient()), int(denominator.leading_coefficient()))
    if denominator.leading_coefficient() < 0:
        return RationalFunction(ring, -numerator, -denominator)
    return RationalFunction(ring, numerator, denominator)


def ring_for(values: Iterable[object]) -> Ring | None:
    """A ring that holds all the values; None where integers will do."""
    found = {value.ring for value in values if isinstance(value, RationalFunction)}
    return merge(found) if found else None


def clear_denominators(values: Sequence[Value]) -> tuple[Ring | None, list[Polynomial | int], Polynomial | int]:
    """The values as elements of one ring over one denominator. Constants stay integers, which are faster."""
    ring = ring_for(values)
    scale = math.lcm(*{value.denominator for value in values if isinstance(value, Fraction)})
    if ring is None:
        return None, [value.numerator * (scale // value.denominator) for value in values], scale
    pairs = [parts(value, ring) for value in values]
    common = ring.context.constant(scale)
    for _, below in pairs:
        common = product(common, below / common.gcd(below))
    return ring, [_plain(product(above, common / below)) for above, below in pairs], _plain(common)


def _plain(polynomial: Polynomial) -> Polynomial | int:
    return int(polynomial.leading_coefficient()) if polynomial.is_constant() else polynomial


def total(values: Iterable[Value]) -> Value:
    """The sum, with one cancellation at the end."""
    ring, numerators, denominator = clear_denominators(list(values))
    return quotient(ring, sum(numerators), denominator)


def parameters_in(value: Cell) -> list[str]:
    """The names of the parameters that a value depends on."""
    if not isinstance(value, RationalFunction):
        return []
    names = [name for g in value.generators for name in (parameters_in(g.argument) if g.kind is Kind.LOG else [g.name])]
    return sorted(set(names) - {""}, key=rings.natural_order)


def bounded(value: Value) -> Value:
    """The value itself, unless its digits are past the limit."""
    if isinstance(value, Fraction):
        require_within("bits", _bits(value), "this makes a number of {} bits")
    else:
        longest = max(abs(c) for part in (value.numerator, value.denominator) for c in part.coeffs())
        require_within("bits", longest.bit_length(), "this makes a number of {} bits")
    return value


def _bits(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def divide(numerator: Value, denominator: Value) -> Value:
    if denominator == 0:
        raise DivisionByZero("this divides by zero")
    return numerator / denominator


def whole_power(base: Value, exponent: int) -> Value:
    if exponent < 0:
        return whole_power(divide(ONE, base), -exponent)
    if not isinstance(base, Fraction):
        return base**exponent
    if _bits(base) <= 1:
        return base ** min(exponent, 2 + exponent % 2)
    require_within("bits", (_bits(base) - 1) * exponent, "this power makes a number of {} bits")
    return _fraction(fmpq(base.numerator, base.denominator) ** exponent)


def exact_root(base: Fraction, degree: int) -> Fraction:
    """The root of a fraction, where that is a fraction."""
    if base in (0, 1):
        return base
    if base > 0 and degree <= _bits(base):
        parts = fmpq(base.numerator, base.denominator)
        root = Fraction(int(parts.p.root(degree)), int(parts.q.root(degree)))
        if root**degree == base:
            return root
    raise Error("this root is not a fraction, so it cannot be kept exact; use a parameter in its place")
