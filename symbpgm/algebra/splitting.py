"""Ways to write a polynomial as a sum of products, one of which may read better than its terms."""

from collections import Counter

from symbpgm.algebra.factoring import Powers, factorised
from symbpgm.algebra.ring import Kind, Polynomial, Ring

Case = tuple[Polynomial, Powers]  # a polynomial, and the powers that weigh it
_MOST_DEGREE = 6
_FEW = 6  # terms that are as easily read without a row of several parameters


def by_cases(ring: Ring, polynomial: Polynomial) -> list[Case]:
    """The simplest cases of p and 1 - p, or of a row such as p, q and 1 - p - q. There are none without parameters."""
    degrees = {i: int(d) for i, d in enumerate(polynomial.degrees()) if ring.generators[i].kind is Kind.PARAMETER}
    splits = [_of_parameter(polynomial, i, degree) for i, degree in degrees.items() if 0 < degree <= _MOST_DEGREE]
    if len(polynomial) > _FEW:
        splits += [_of_row(polynomial, row) for row in _rows(polynomial, [i for i, d in degrees.items() if d == 1])]
    return min(splits, key=lambda cases: sum(2 + (c < 0) for case, _ in cases for c in case.coeffs()), default=[])


def _of_parameter(polynomial: Polynomial, i: int, degree: int) -> list[Case]:
    """The c[k] for which the polynomial is the sum of c[k] p^k (1 - p)^(n - k), where p is generator i."""
    p, cases = polynomial.context().gen(i), []
    for k in range(degree + 1):
        case = polynomial.subs({i: 0})
        cases.append((case, [(p, k), (1 - p, degree - k)]))
        polynomial = (polynomial - case * (1 - p) ** (degree - k)) / p
    return cases[::-1]


def _rows(polynomial: Polynomial, linear: list[int]) -> list[list[int]]:
    """The entries of a row never meet in a term, and the row's remainder gives them cofactors in common."""
    terms = [(tuple(map(int, degrees)), int(coefficient)) for degrees, coefficient in polynomial.terms()]
    cofactors = {i: {((*d[:i], 0, *d[i + 1 :]), c) for d, c in terms if d[i]} for i in linear}
    rows: list[list[int]] = []
    for i in linear:
        for row in rows:
            if cofactors[i] & cofactors[row[0]] and not any(d[i] and d[j] for j in row for d, _ in terms):
                row.append(i)
        rows.append([i])
    return [row for row in rows if len(row) > 1]


def _of_row(polynomial: Polynomial, row: list[int]) -> list[Case]:
    context, rest = polynomial.context(), polynomial.subs(dict.fromkeys(row, 0))
    cases: list[Case] = [(rest + polynomial.derivative(i), [(context.gen(i), 1)]) for i in row]
    return [*cases, (rest, [(context.constant(1) - sum(map(context.gen, row)), 1)])]


def collected(polynomial: Polynomial) -> list[Case]:
    """The terms that share the commonest generator, with all others that share their longest factor; and the rest."""
    counts = Counter(i for degrees in polynomial.monoms() for i, degree in enumerate(degrees) if degree)
    rest = polynomial.subs({counts.most_common(1)[0][0]: 0})
    if rest.is_zero():
        return []
    shared = max((factor for factor, _ in factorised(polynomial - rest)[1]), key=len)
    multiple, left = divmod(polynomial, shared)
    if len(multiple) * len(shared) + len(left) == len(polynomial) and 0 < len(left) < len(rest):
        rest = left
    return [(polynomial - rest, []), (rest, [])]
