"""The method for a probability: the one that was named, or else the most natural."""

from symbpgm.explain import chains
from symbpgm.explain.asked import Asked
from symbpgm.explain.bayes import by_bayes
from symbpgm.explain.document import Block
from symbpgm.explain.elimination import by_elimination, kept_findings
from symbpgm.explain.enumeration import by_enumeration
from symbpgm.explain.options import Method, Unfit
from symbpgm.explain.passing import by_sum_product
from symbpgm.explain.terms import size_of
from symbpgm.inference.problem import set_up
from symbpgm.models.helpers import is_helper
from symbpgm.models.potential import Potential

_BY_HAND, _WHEN_NAMED = 8, 64  # equations of Bayes' rule
_SMALL = 8  # variables that matter, in a question for Bayes' rule
_FEW_ROWS, _ROWS_OF_AN_EVENT = 8, 64


def probability_blocks(asked: Asked) -> list[Block]:
    work = asked.work
    if named := work.options.method:
        try:
            return _by(Method(named), asked, _WHEN_NAMED)
        except Unfit as error:
            raise Unfit(f"{error.message}; choose the method elimination, or name none") from None
    for method in _natural(asked):
        names = work.counts.copy()
        try:
            return _by(method, asked, _BY_HAND)
        except Unfit:
            work.counts.subtract(work.counts - names)
    return _by(Method.ELIMINATION, asked, _BY_HAND)


def _by(method: Method, asked: Asked, most: int) -> list[Block]:
    match method:
        case Method.BAYES:
            blocks = by_bayes(asked, most)
        case Method.ENUMERATION:
            blocks = by_enumeration(asked)
        case Method.ELIMINATION | Method.FORWARD:
            blocks = by_elimination(asked, forward=method is Method.FORWARD)
        case Method.SUM_PRODUCT:
            blocks = by_sum_product(asked)
        case Method.MAX_PRODUCT:
            raise Unfit("max-product finds a best assignment, as in mpe(B=1), and not a probability")
    asked.work.methods.append(method)
    return blocks


def _natural(asked: Asked) -> list[Method]:
    """The methods to try before elimination."""
    work, query = asked.work, asked.query
    if work.options.order or not work.options.prune:
        return []
    network, chosen = work.network.with_flat_priors(query.intervened), kept_findings(asked)
    event = query.evidence & query.event if chosen is None else query.evidence
    problem = set_up(network, event, [*query.scope, *(chosen or ())])
    path = chains.path_of(problem)
    methods = [Method.FORWARD] if len(path) > 2 and chains.times_of(path) else []
    if not work.numeric:
        return methods
    free = {v for v in (*problem.sizes, *query.event.variables) if not is_helper(v)}
    if len(free) > _SMALL:
        return methods
    # A variable that follows from others adds no row that can happen.
    determined = {v for v in (*free, *problem.findings) if _is_determined(network.owner.get(v))}
    rows = size_of(network.states, list(free - determined))
    logical = determined or query.event.factors or query.evidence.factors or len(network.potentials) == 1
    bayes = [Method.BAYES] * (len(free) + len(problem.findings) <= _SMALL)
    listing = [Method.ENUMERATION] * (rows <= (_ROWS_OF_AN_EVENT if logical else _FEW_ROWS))
    return methods + (listing + bayes if determined else bayes + listing)


def _is_determined(potential: Potential | None) -> bool:
    return potential is not None and isinstance(potential.rule, str) and ":=" in potential.rule
