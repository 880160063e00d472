"""Closed forms that are evaluated for many variants."""

import math
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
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
Screened = tuple[Mistake, fmpq]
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

    def fractions(self, point: Point) -> list[fmpq | None] | None:
        """Each at the point, where a parameter left open takes an arbitrary value; None where it divides by zero.

        None for all, if they would not be fractions.
        """
        if (matrix := self._matrix if point else None) is None:
            return None
        powers = []
        for name, degree in matrix.degrees:
            if not isinstance(value := point[name] if name in point else _probe(name), Fraction):
                return None
            above, below = value.as_integer_ratio()
            powers.append(
                [above**d * below ** (degree - d) for d in range(degree + 1)] if degree > 1 else [below, above]
            )
        column = [math.prod(map(list.__getitem__, powers, monomial)) for monomial in matrix.monomials]
        sums = (matrix.coefficients * fmpz_mat(len(column), 1, column)).entries()
        return [fmpq(above, below) if below else None for above, below in zip(sums[::2], sums[1::2], strict=True)]

    def numbers(self, point: Point) -> list[fmpq | None]:
        """As `fractions`, but one at a time where that fails."""
        return (self.fractions(point) or [_number(cell, point) for cell in self.cells]) if point else self._as_they_are

    @cached_property
    def _as_they_are(self) -> list[fmpq | None]:
        return [_number(cell, {}) for cell in self.cells]

    def are_numbers(self, point: Point) -> bool:
        """Whether the point leaves no parameter open, so that its fractions are the values themselves."""
        matrix = self._matrix if point else None
        return matrix is not None and all(isinstance(point.get(name), Fraction) for name, _ in matrix.degrees)

    def values(self, point: Point, count: int) -> list[Cell] | None:
        """The first `count`, unless one of the others is zero there. It raises where one divides by zero."""
        quick = self.fractions(point)
        if quick is not None and all(quick[count:]):
            if self.are_numbers(point) and all(number is not None for number in quick):
                return [_fraction(number) for number in quick[:count] if number is not None]
        elif any(_substituted(cell, point) == 0 for cell in self.cells[count:]):
            return None
        return [_substituted(cell, point) for cell in self.cells[:count]]


@cache
def _probe(name: str) -> Fraction:
    return Fraction(zlib.crc32(name.encode()) % 10_006 + 1, 10_007)


def _substituted(cell: Cell, point: Point) -> Cell:
    return cell if isinstance(cell, Undefined) or not point else substitute(cell, point)


def _number(cell: Cell, point: Point) -> fmpq | None:
    """Nearly so if it is irrational; None if it is not a number."""
    try:
        number = None if isinstance(cell := _substituted(cell, point), Undefined) else number_of(cell)
    except Error:
        return None
    return None if number is None else as_fmpq(number)


def _fraction(number: fmpq) -> Fraction:
    return Fraction(int(number.p), int(number.q))


def as_fmpq(number: Fraction) -> fmpq:
    return fmpq(*number.as_integer_ratio())


def cells_of(value: Value | Factor) -> list[Cell]:
    return [value] if isinstance(value, Value) else list(value.cells.flat)


class Mistakes:
    """Wrong methods with their closed forms. They are screened by one cell, and only those that pass are worked out."""

    def __init__(self, mistakes: Sequence[Mistake]) -> None:
        self.all = mistakes
        self._columns = [Forms(cells) for cells in zip(*(cells_of(each.value) for each in mistakes), strict=True)]

    def screened(self, cell: int, point: Point) -> list[Screened]:
        """Each with the number that it gives for one cell of the answer. A formula is left out, or gets any number."""
        if not self.all:
            return []
        numbers = self._columns[cell].numbers(point)
        return [pair for pair in zip(self.all, numbers, strict=True) if pair[1] is not None]  # type: ignore[misc]

    def alike(self, cell: int, value: Cell, point: Point) -> Iterator[Mistake]:
        """Those that may give this very value for one cell."""
        numbers = self._columns[cell].fractions(point) if self.all else None
        wanted = numbers and _number(value, {name: _probe(name) for name in parameters_in(value)})
        if numbers is None or not isinstance(wanted, fmpq):
            return self.at(point)
        return self.passed([(each, wanted) for each, n in zip(self.all, numbers, strict=True) if n == wanted], point)

    def passed(self, chosen: Sequence[Screened], point: Point) -> Iterator[Mistake]:
        if chosen and isinstance(self.all[0].value, Value) and self._columns[0].are_numbers(point):
            return (Mistake(kind, method, _fraction(number)) for (kind, method, _), number in chosen)
        return _at([mistake for mistake, _ in chosen], point)

    def at(self, point: Point) -> Iterator[Mistake]:
        return _at(self.all, point)


def _at(mistakes: Sequence[Mistake], point: Point) -> Iterator[Mistake]:
    """Those that can be carried out with these values."""
    for kind, method, value in mistakes:
        with suppress(Error):
            if point:
                value = value.subs(point) if isinstance(value, Factor) else substitute(value, point)
            yield Mistake(kind, method, value)
