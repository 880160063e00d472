"""The conditions under which a closed form holds, as a reader needs them."""

from collections.abc import Iterable

from symbpgm.algebra.closed_form import value_text
from symbpgm.algebra.factoring import signed_factors
from symbpgm.algebra.ring import Kind
from symbpgm.algebra.signs import Ranges, never_zero
from symbpgm.algebra.values import ZERO, RationalFunction, Value, generator_value

_MOST_TERMS = 24
_MOST_PROVISOS = 8
IN_WORDS = "the evidence has a probability above zero"


def vanishing(conditions: Iterable[Value], ranges: Ranges) -> list[RationalFunction] | None:
    """The irreducible factors of the conditions that may be zero within the ranges; None if they are too long."""
    found: dict[RationalFunction, None] = {}
    for condition in dict.fromkeys(conditions):
        if isinstance(condition, RationalFunction):
            for factor, times in signed_factors(condition)[1]:
                if times > 0 and not never_zero(condition.ring, factor, ranges):
                    found[RationalFunction(condition.ring, factor, condition.ring.context.constant(1))] = None
                    if len(factor) > _MOST_TERMS or len(found) > _MOST_PROVISOS:
                        return None
    return list(found)


def provisos(conditions: Iterable[Value], ranges: Ranges) -> list[str]:
    """As in `p ≠ 1`."""
    factors = vanishing(conditions, ranges)
    return [IN_WORDS] if factors is None else [" ≠ ".join(map(value_text, sides(f))) for f in factors]


def sides(factor: RationalFunction) -> tuple[Value, Value]:
    """What a factor's being zero says: `(p, 1)` for 1 - p, and for a longer factor `(factor, 0)`."""
    generator, *others = factor.generators
    if others or generator.kind is not Kind.PARAMETER or factor.numerator.total_degree() > 1:
        return factor, ZERO
    unknown = generator_value(generator)
    return unknown, unknown - factor / int(factor.numerator.leading_coefficient())
