"""Polynomial rings over the integers, whose generators are parameters, exponentials and logarithms."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from fractions import Fraction
from functools import lru_cache
from typing import TYPE_CHECKING

from flint import fmpz, fmpz_mpoly, fmpz_mpoly_ctx

from symbpgm.limits import limit, require_within

if TYPE_CHECKING:
    from symbpgm.algebra.values import Value

Polynomial = fmpz_mpoly


class Kind(IntEnum):
    PARAMETER = 0
    EXP = 1
    LOG = 2


@dataclass(frozen=True, slots=True)
class Generator:
    """The parameter `name`, or exp(name/root), or log(argument).

    An exponential with no name is exp(1/root). A logarithm's name only identifies its argument.
    """

    kind: Kind
    name: str
    root: int = 1
    argument: Value = field(default=Fraction(1), compare=False)

    @classmethod
    def log_of_integer(cls, number: int) -> Generator:
        return cls(Kind.LOG, str(fmpz(number)), argument=Fraction(number))

    @property
    def integer(self) -> int | None:
        """The argument, if this is the logarithm of an integer."""
        return int(self.argument) if self.kind is Kind.LOG and isinstance(self.argument, Fraction) else None


class Ring:
    """Get one from `ring_of` or `merge`: equal rings are then mostly the same object."""

    __slots__ = ("context", "generators", "position")

    def __init__(self, generators: tuple[Generator, ...]) -> None:
        self.generators = generators
        self.context = fmpz_mpoly_ctx.get(("x", len(generators)), "lex")
        self.position = {(g.kind, g.name): i for i, g in enumerate(generators)}

    def __reduce__(self) -> tuple[object, ...]:
        return ring_of, self.generators

    def lift(self, polynomial: Polynomial, source: Ring) -> Polynomial:
        """A polynomial of a ring that was merged into this one, as an element of this one."""
        if source is self:
            return polynomial
        images = _embedding(source, self)
        if isinstance(images, dict):
            return polynomial.project_to_context(self.context, mapping=images)
        for degree, image in zip(polynomial.degrees(), images, strict=True):
            require_degree(int(degree * image.total_degree()))
        return polynomial.compose(*images, ctx=self.context)


@lru_cache(maxsize=4096)
def ring_of(*generators: Generator) -> Ring:
    return Ring(generators)


def merge(rings: Iterable[Ring]) -> Ring:
    """The smallest ring that holds them all and whose generators stay independent."""
    distinct = frozenset(rings)
    ring = next(iter(distinct)) if len(distinct) == 1 else _merge(distinct)
    require_within("symbols", len(ring.generators), "this formula would hold {} symbols")
    return ring


@lru_cache(maxsize=4096)
def _merge(rings: frozenset[Ring]) -> Ring:
    generators = {g for ring in rings for g in ring.generators}
    roots: dict[str, int] = {}
    for g in generators:
        if g.kind is Kind.EXP:
            roots[g.name] = math.lcm(roots.get(g.name, 1), g.root)
    merged = [g for g in generators if g.kind is not Kind.EXP and not g.integer]
    merged += [Generator(Kind.EXP, name, root) for name, root in roots.items()]
    merged += map(Generator.log_of_integer, _coprime_base(g.integer for g in generators if g.integer))
    return ring_of(*sorted(merged, key=lambda g: (g.kind, natural_order(g.name))))


def natural_order(name: str) -> tuple[list[tuple[int, str]], str]:
    """A sort key that puts p2 before p10."""
    return [(len(part) * (i % 2), part) for i, part in enumerate(re.split(r"([0-9]+)", name))], name


def _coprime_base(numbers: Iterable[int]) -> list[int]:
    """Pairwise coprime integers whose powers multiply to each of the numbers; it spares factoring them."""
    base: list[int] = []
    waiting = sorted(numbers)
    while waiting:
        number = waiting.pop()
        shared = next((b for b in base if math.gcd(b, number) > 1), None)
        if shared is None:
            base.append(number)
        elif shared != number:
            base.remove(shared)
            common = math.gcd(shared, number)
            waiting += [n for n in (common, shared // common, number // common) if n > 1]
    return base


@lru_cache(maxsize=4096)
def _embedding(source: Ring, target: Ring) -> dict[str | int, str | int] | list[Polynomial]:
    """Where each generator goes: its new position, or else the polynomial that it becomes."""
    positions = [target.position.get((g.kind, g.name)) for g in source.generators]
    if all(i is not None and target.generators[i] == g for g, i in zip(source.generators, positions, strict=True)):
        return {old: new for old, new in enumerate(positions) if new is not None}
    return [
        _split_log(g.integer or 1, target)
        if i is None
        else target.context.gen(i) ** (target.generators[i].root // g.root)
        for g, i in zip(source.generators, positions, strict=True)
    ]


def _split_log(number: int, ring: Ring) -> Polynomial:
    total = ring.context.constant(0)
    for i, generator in enumerate(ring.generators):
        while generator.integer and number % generator.integer == 0:
            number //= generator.integer
            total += ring.context.gen(i)
    return total


def monomials(degrees: Sequence[int], total_degree: int) -> int:
    """The most terms that a polynomial with these degrees can have."""
    used = [degree for degree in degrees if degree > 0]
    return min(math.prod(degree + 1 for degree in used), math.comb(len(used) + max(total_degree, 0), len(used)))


def require_degree(degree: int) -> None:
    require_within("degree", degree, "this makes a polynomial of degree {}")


def require_terms(terms: int) -> None:
    require_within("terms", terms, "this could make a polynomial of {} terms")


def product(a: Polynomial, b: Polynomial) -> Polynomial:
    """a * b, refused beforehand if it could be too large."""
    total = int(a.total_degree() + b.total_degree())
    if len(a) * len(b) > limit("terms") or total > limit("degree"):
        degrees = [int(x + y) for x, y in zip(a.degrees(), b.degrees(), strict=True)]
        require_degree(max(degrees))
        require_terms(min(len(a) * len(b), monomials(degrees, total)))
    return a * b


def power(base: Polynomial, exponent: int) -> Polynomial:
    """base ** exponent, refused beforehand if it could be too large."""
    degrees = [int(degree) * exponent for degree in base.degrees()]
    require_degree(max(degrees))
    bits = (int(sum(map(abs, base.coeffs()))) - 1).bit_length() * exponent
    require_within("bits", bits, "this power makes a number of {} bits")
    terms = min(math.comb(len(base) + exponent - 1, exponent), monomials(degrees, int(base.total_degree()) * exponent))
    require_terms(terms * (1 + bits // 256))  # long coefficients weigh as several terms
    return base**exponent
