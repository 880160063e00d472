"""Factoring polynomials, and choosing which way round each factor is written."""

from fractions import Fraction

from symbpgm.algebra.ring import Kind, Polynomial, Ring
from symbpgm.algebra.values import ONE, RationalFunction


def irreducible(polynomial: Polynomial, ring: Ring) -> tuple[int, list[tuple[Polynomial, int]]]:
    """The content and the factors. Of a large polynomial, or one in exponentials, only a monomial is split off."""
    degrees = polynomial.degrees()
    exponential = any(degree > 0 and g.kind is Kind.EXP for g, degree in zip(ring.generators, degrees, strict=True))
    if not exponential and len(polynomial) <= 500 and max(degrees) <= 100:
        content, factors = polynomial.factor()
        return int(content), [(factor, int(multiplicity)) for factor, multiplicity in factors]
    monomial = polynomial.term_content() * (1 if polynomial.leading_coefficient() > 0 else -1)
    rest = polynomial / monomial
    powers = [(ring.context.gen(i), int(degree)) for i, degree in enumerate(monomial.degrees()) if degree]
    return int(monomial.leading_coefficient()), powers + ([] if rest.is_one() else [(rest, 1)])


def signed_factors(value: RationalFunction) -> tuple[Fraction, list[tuple[Polynomial, int]]]:
    """A constant and factors with their exponents, turned so that as few as possible are negative."""
    constant, factors = ONE, []
    for part, side in ((value.numerator, 1), (value.denominator, -1)):
        content, found = irreducible(part, value.ring)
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
