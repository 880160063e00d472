"""Rational intervals around the real roots of an irreducible integer polynomial, by Descartes' rule and bisection.

FLINT finds only all the complex roots at once, which takes minutes where roots far from the range lie close together.
"""

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise

from flint import fmpq, fmpq_poly, fmpz_poly

Interval = tuple[Fraction, Fraction]


def _fmpq(value: Fraction) -> fmpq:
    return fmpq(value.numerator, value.denominator)


def sign_at(coefficients: Sequence[int], point: Fraction) -> int:
    """At a point that is no root, as no fraction is of an irreducible polynomial of degree above 1."""
    return 1 if fmpz_poly(list(coefficients))(_fmpq(point)) > 0 else -1


def bound(coefficients: Sequence[int]) -> Fraction:
    """No root is as large as this (Fujiwara)."""
    lead, *rest = (abs(coefficient).bit_length() for coefficient in reversed(coefficients))
    return Fraction(4 << max(max(bits - lead + 1, 0) // k for k, bits in enumerate(rest, 1)))


def isolated(coefficients: Sequence[int], low: Fraction, high: Fraction) -> list[Interval]:
    """One interval for each root between two points, from the least."""
    polynomial, found = fmpq_poly(list(coefficients)), []
    waiting = [(low, high)] if low < high else []
    while waiting:
        low, high = waiting.pop()
        on_unit = polynomial(fmpq_poly([_fmpq(low), _fmpq(high - low)])).numer()
        on_half_line = fmpz_poly(on_unit.coeffs()[::-1])(fmpz_poly([1, 1]))
        changes = sum(a != b for a, b in pairwise(c > 0 for c in on_half_line.coeffs() if c))
        if changes == 1:
            found.append((low, high))
        elif changes:
            waiting += [((low + high) / 2, high), (low, (low + high) / 2)]
    return found


def has_root(coefficients: Sequence[int], low: Fraction | None, high: Fraction | None) -> bool:
    """Whether any polynomial, irreducible or not, has a root from one end to the other. An end of None is infinite."""
    for factor, _ in fmpz_poly(list(coefficients)).factor()[1]:
        own = [int(coefficient) for coefficient in factor.coeffs()]
        ends = -bound(own) if low is None else low, bound(own) if high is None else high
        if isolated(own, *ends) if len(own) > 2 else ends[0] <= Fraction(-own[0], own[1]) <= ends[1]:
            return True
    return False


def narrowed(coefficients: Sequence[int], interval: Interval, bits: int) -> Interval:
    (low, high), below = interval, sign_at(coefficients, interval[0])
    for _ in range(bits):
        middle = (low + high) / 2
        low, high = (middle, high) if sign_at(coefficients, middle) == below else (low, middle)
    return low, high
