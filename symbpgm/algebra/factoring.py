"""Factoring polynomials, and choosing which way round each factor is written."""

from collections.abc import Callable
from fractions import Fraction

from flint import fmpq_mpoly, fmpq_mpoly_ctx

from symbpgm.algebra.ring import Kind, Polynomial, Ring
from symbpgm.algebra.values import ONE, RationalFunction

Powers = list[tuple[Polynomial, int]]  # factors, each with its exponent


def factorised(polynomial: Polynomial) -> tuple[int, Powers]:
    """The content and every irreducible factor, whatever that costs."""
    # Over the integers, python-flint 0.9 overflows when it sorts factors whose coefficients pass 31 bits.
    context = polynomial.context()
    content, factors = fmpq_mpoly(polynomial, fmpq_mpoly_ctx.from_context(context)).factor()
    return int(content.p), [(context.from_dict({m: c.p for m, c in f.terms()}), int(times)) for f, times in factors]


def irreducible(polynomial: Polynomial, ring: Ring, *, fully: bool = False) -> tuple[int, Powers]:
    """The content and the factors. Of a large polynomial only a monomial is split off.

    Unless `fully`, exponentials are split only as far as reads well: 1 - exp(2w) and 1 + exp(3w) stay whole.
    """
    degrees = polynomial.degrees()
    exponential = any(degree > 0 and g.kind is Kind.EXP for g, degree in zip(ring.generators, degrees, strict=True))
    if (fully or not exponential) and _is_small(polynomial):
        return factorised(polynomial)
    monomial = polynomial.term_content() * (1 if polynomial.leading_coefficient() > 0 else -1)
    rest = polynomial / monomial
    factors = [(ring.context.gen(i), int(degree)) for i, degree in enumerate(monomial.degrees()) if degree]
    deflated, strides = rest.deflation()
    found = factorised(deflated)[1] if exponential and _is_small(deflated) else []
    # A sum of positive terms shows that it is positive, which factors with a minus would hide.
    if found and (min(rest.coeffs()) < 0 or all(min(factor.coeffs()) > 0 for factor, _ in found)):
        factors += [(factor.inflate(strides), times) for factor, times in found]
    elif not rest.is_one():
        factors.append((rest, 1))
    return int(monomial.leading_coefficient()), factors


def _is_small(polynomial: Polynomial) -> bool:
    return len(polynomial) <= 500 and max(polynomial.degrees()) <= 100


def signed_factors(
    value: RationalFunction, split: Callable[[Polynomial, Ring], tuple[int, Powers]] = irreducible
) -> tuple[Fraction, Powers]:
    """A constant and factors with their exponents, turned so that as few as possible are negative."""
    constant, factors = ONE, []
    for part, side in ((value.numerator, 1), (value.denominator, -1)):
        content, found = split(part, value.ring)
        constant *= Fraction(content) ** side
        for factor, times in sorted(found, key=lambda pair: (len(pair[0]), [-d for d in pair[0].monoms()[0]])):
            if _reads_better_negated(factor):
                factor, constant = -factor, constant * (-1) ** times
            factors.append((factor, times * side))
    for i, (factor, times) in enumerate(factors):
        if constant < 0 and times % 2 and min(factor.coeffs()) < 0:
            factors[i], constant = (-factor, times), -constant
    return constant, factors


def _reads_better_negated(factor: Polynomial) -> bool:
    """A factor reads best if it is positive for probabilities: at one half, or else just above zero."""
    top = factor.total_degree()
    at_half = sum(coefficient << int(top - sum(degrees)) for degrees, coefficient in factor.terms())
    return bool((at_half or factor.coeffs()[-1]) < 0)
