"""Certified rational approximations of constants that hold exp and log."""

from collections.abc import Iterator
from fractions import Fraction

from flint import arb, ctx, fmpq

from symbpgm.algebra.ring import Generator, Kind, Polynomial
from symbpgm.algebra.values import Value
from symbpgm.errors import LimitError

_MOST_BITS = 1 << 17


def approximate(value: Value, bits: int = 64) -> Fraction:
    """A fraction that agrees with a value without parameters, in its sign and to `bits` binary digits."""
    if isinstance(value, Fraction):
        return value
    for precision in _precisions(bits):
        with ctx.workprec(precision):
            ball = _ball(value)
            if ball.is_finite() and ball.rel_accuracy_bits() >= bits:
                mantissa, exponent = ball.mid().man_exp()
                if abs(exponent) < 1 << 24:
                    return int(mantissa) * Fraction(2) ** int(exponent)
    raise LimitError(f"this number cannot be told from zero or infinity within the limit of {_MOST_BITS:,} bits")


def _precisions(bits: int) -> Iterator[int]:
    while bits <= _MOST_BITS:
        yield bits + 64
        bits *= 2


def _ball(value: Value) -> arb:
    if isinstance(value, Fraction):
        return arb(fmpq(value.numerator, value.denominator))
    used = set(value.generators)
    point = [_generator(g) if g in used else arb(0) for g in value.ring.generators]
    return _polynomial(value.numerator, point) / _polynomial(value.denominator, point)


def _generator(generator: Generator) -> arb:
    if generator.kind is Kind.LOG:
        return abs(_ball(generator.argument)).log()
    return arb(fmpq(1, generator.root)).exp()


def _polynomial(polynomial: Polynomial, point: list[arb]) -> arb:
    result = arb(0)
    for degrees, coefficient in polynomial.terms():
        term = arb(coefficient)
        for base, degree in zip(point, degrees, strict=True):
            if degree:
                term *= base ** int(degree)
        result += term
    return result
