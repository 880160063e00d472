"""Closed forms that are evaluated for many variants."""

import math
import zlib
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache, cached_property
from typing import NamedTuple

from flint import fmpq, fmpz_mat

from symbpgm.algebra.factor import Factor
from symbpgm.algebra.ring import Kind
from symbpgm.algebra.substitution import substitute
from symbpgm.algebra.values import Cell, Undefined, Value, parameters_in, parts, ring_for
from symbpgm.errors import Error
from symbpgm.grading.mistakes import Mistake
from symbpgm.grading.numerals import number_of

Point = Mapping[str, Value]
_MOST_COEFFICIENTS = 200_000


class _Matrix(NamedTuple):
    degrees: list[tuple[str, int]]  # each parameter that occurs, with its highest power
    monomials: list[tuple[int, ...]]
    coefficients: fmpz_mat  # a row for each numerator and each denominator


class Forms:
    """Rational functions as one matrix of coefficients, so that one product evaluates them all."""

    def __init__(self, cells: Sequence[Cell]) -> None:
        self.cells = cells

    @cached_property
    def _matrix(self) -> _Matrix | None:
        ring = ring_for(self.cells)
        if ring is None or any(generator.kind is not Kind.PARAMETER for generator in ring.generators):
            return None
        pairs = [
            parts(cell, ring) if not isinstance(cell, Undefined) else parts(0, ring)[:1] * 2 for cell in self.cells
        ]
        rows = [part.to_dict() for pair in pairs for part in pair]
        monomials = list(dict.fromkeys(monomial for row in rows for monomial in row))
        if len(rows) * len(monomials) > _MOST_COEFFICIENTS:
            return None
        used = [(i, int(max(degrees))) for i, degrees in enumerate(zip(*monomials, strict=True)) if any(degrees)]
        return _Matrix(
            [(ring.generators[i].name, degree) for i, degree in used],
            [tuple(int(monomial[i]) for i, _ in used) for monomial in monomials],
            fmpz_mat([[row.get(monomial, 0) for monomial in monomials] for row in rows]),
        )

    def fractions(self, point: Point, *, probing: bool = False) -> list[fmpq | None] | None:
        """Each exactly, or None where it divides by zero. None for all, if some would not be fractions.

        With `probing`, a parameter that the point leaves open takes an arbitrary value.
        """
        if (matrix := self._matrix if point else None) is None:
            return None
        powers = []
        for name, degree in matrix.degrees:
            if not isinstance(value := point.get(name, _probe(name) if probing else None), Fraction):
                return None
            above, below = value.numerator, value.denominator
            powers.append([above**d * below ** (degree - d) for d in range(degree + 1)])
        column = [math.prod(map(list.__getitem__, powers, monomial)) for monomial in matrix.monomials]
        sums = (matrix.coefficients * fmpz_mat(len(column), 1, column)).entries()
        return [fmpq(above, below) if below else None for above, below in zip(sums[::2], sums[1::2], strict=True)]

    def values(self, point: Point) -> list[Cell]:
        """It raises where one divides by zero."""
        quick = self.fractions(point)
        if quick is not None and all(number is not None for number in quick):
            return [Fraction(int(number.p), int(number.q)) for number in quick if number is not None]
        return [cell if isinstance(cell, Undefined) else substitute(cell, point) for cell in self.cells]

    def numbers(self, point: Point) -> list[fmpq | None]:
        """For screening: each nearly so if it is irrational, and a formula as None or at an arbitrary point."""
        quick = self.fractions(point, probing=True)
        return [_number(cell, point) for cell in self.cells] if quick is None else quick


@cache
def _probe(name: str) -> Fraction:
    return Fraction(zlib.crc32(name.encode()) % 10_006 + 1, 10_007)


def _number(cell: Cell, point: Point) -> fmpq | None:
    try:
        number = None if isinstance(cell, Undefined) else number_of(substitute(cell, point) if point else cell)
    except Error:
        return None
    return None if number is None else as_fmpq(number)


def as_fmpq(number: Fraction) -> fmpq:
    return fmpq(number.numerator, number.denominator)


def cells_of(value: Value | Factor) -> list[Cell]:
    return list(value.cells.flat) if isinstance(value, Factor) else [value]


class Mistakes:
    """Wrong methods with their closed forms. Only those that matter are given a variant's values exactly."""

    def __init__(self, mistakes: Sequence[Mistake]) -> None:
        self.all = mistakes
        self.columns = [Forms(cells) for cells in zip(*(cells_of(each.value) for each in mistakes), strict=True)]

    def numbers(self, cell: int, point: Point) -> list[fmpq | None]:
        """What each method gives for one cell of the answer."""
        return self.columns[cell].numbers(point) if self.all else []

    def alike(self, cell: int, value: Cell, point: Point) -> Sequence[Mistake]:
        """The methods that may give this very value for one cell of the answer."""
        numbers = self.columns[cell].fractions(point, probing=True) if self.all else None
        if numbers is None or isinstance(value, Undefined):
            return self.all
        wanted = _number(value, {name: _probe(name) for name in parameters_in(value)})
        return [each for each, number in zip(self.all, numbers, strict=True) if wanted is None or number == wanted]

    def at(self, point: Point, chosen: Sequence[Mistake] | None = None) -> Iterator[Mistake]:
        """Those that can be carried out with these values."""
        for mistake in self.all if chosen is None else chosen:
            value = mistake.value
            try:
                value = (
                    value if not point else value.subs(point) if isinstance(value, Factor) else substitute(value, point)
                )
            except Error:
                continue
            yield mistake._replace(value=value)
