"""Answers of every kind as parts of a document."""

import itertools
from fractions import Fraction

from symbpgm.algebra.factor import Factor
from symbpgm.algebra.formula import Formula, Negative, Symbol
from symbpgm.algebra.roots import Root
from symbpgm.algebra.values import Cell, parameters_in
from symbpgm.explain.document import Block, Equation, Line, Paragraph, Strong, Table, Verbatim, paragraph
from symbpgm.explain.notation import DOTS, Finding, Listed, Related, Variable, Word, abridged, enclosed, variables
from symbpgm.explain.numbers import Style
from symbpgm.language.analysis.message_results import Assignments
from symbpgm.language.analysis.solution_results import Infinite, Rewritten, Solutions
from symbpgm.language.results import Outcome, Result, Truth
from symbpgm.models.network import Network

_MOST_ROWS, _MOST = 256, 200  # of a table, and members of a set or an assignment


def chain(value: Cell, style: Style, left: Formula | None = None) -> Formula:
    """As in `9/35 ≈ 0.2571`, after `left` and an equals sign if there is one."""
    lines = style.result(value)
    if left is None and lines[0].sign == "=":
        left = lines.pop(0).formula
    start = Word("") if left is None else enclosed(left)
    return Related((start, *(line.formula for line in lines)), tuple(line.sign for line in lines)) if lines else start


def defaults_in(outcome: Outcome, network: Network) -> dict[str, Fraction]:
    """The declared values of the parameters that a formula or a table depends on."""
    names = (
        outcome.parameters
        if isinstance(outcome, Factor)
        else []
        if isinstance(outcome, Result)
        else parameters_in(outcome)
    )
    declared = network.parameters
    return {name: value for name in names if name in declared and (value := declared[name].default) is not None}


def result_formula(result: Result, style: Style) -> Formula | None:
    """None for a result that is only text."""
    match result:
        case Rewritten(content, form):
            return None if isinstance(content, Factor) else form(content)
        case Infinite(end):
            return Word("∞") if end > 0 else Negative(Word("∞"))
        case Solutions():
            return _solutions(result)
        case Assignments(best):
            listed = [Listed(abridged([Finding(*pair) for pair in a.items()], _MOST), "()") for a in best.assignments]
            return Listed(abridged(listed), "{}") if listed[1:] else listed[0]
    return _of_value(result.value)


def notes_on(result: Result, style: Style) -> list[str]:
    """What a result says beside its formula."""
    if isinstance(result, Assignments):
        ties = [f"{result.best.count:,} assignments tie."] if 1 < result.best.count < 10**15 else []
        return ties + ["This holds for all values strictly inside the parameters' ranges."] * result.symbolic
    if not isinstance(result, Solutions | Rewritten):
        return []
    first, *notes = result.text(style.digits, True).split("\n")
    notes += [f"in decimals, {decimal}" for decimal in first.split(" ≈ ")[1:]]
    return [f"{note[0].upper()}{note[1:]}." if note[1:2].isalpha() else f"{note}." for note in notes]


def _solutions(result: Solutions) -> Formula | None:
    """A set of points, or a union of points and intervals."""
    if any(end and end.degree > 2 for piece in result.pieces for end in piece[:2]):
        return None

    def end(root: Root | None, otherwise: Formula) -> Formula:
        return root.formula(Symbol("")) if root else otherwise

    if all(piece.point for piece in result.pieces):
        return Listed(tuple(end(piece.point, DOTS) for piece in result.pieces), "{}")
    parts = tuple(
        Listed((end(piece.point, DOTS),), "{}")
        if piece.point
        else Listed(
            (end(piece.low, Negative(Word("∞"))), end(piece.high, Word("∞"))),
            "[("[piece.low_open] + "])"[piece.high_open],
        )
        for piece in result.pieces
    )
    return Related(parts, ("∪",) * (len(parts) - 1))


def _of_value(value: object) -> Formula | None:
    """A truth, or a set of names or of such sets."""
    if isinstance(value, bool):
        return Word(str(value).lower())
    if not isinstance(value, frozenset):
        return None
    members = (Variable(item) if isinstance(item, str) else _of_value(item) for item in sorted(value, key=_order))
    return Listed(abridged([member for member in members if member], _MOST), "{}")


def _order(item: object) -> list[str]:
    return sorted(map(str, item)) if isinstance(item, frozenset) else [str(item)]


def outcome_blocks(question: Formula, outcome: Outcome, style: Style) -> list[Block]:
    """The question with its answer."""
    if isinstance(outcome, Factor):
        shown = itertools.islice(outcome.entries(), _MOST_ROWS)
        rows = [[*map(Word, states), chain(value, style)] for states, value in shown]
        more = [Paragraph(f"These are the first of {len(outcome):,} rows.")] if len(outcome) > _MOST_ROWS else []
        return [Table([*variables(outcome.variables), question], rows), *more]
    if isinstance(outcome, Truth):
        reason, _, more_lines = outcome.reason.partition("\n")
        verdict = paragraph(question, " is ", Strong(str(outcome.holds).lower()), f": {reason}" if reason else ".")
        return [verdict, Verbatim(more_lines)] if more_lines else [verdict]
    if not isinstance(outcome, Result):
        return [Equation(enclosed(question), style.result(outcome), boxed=True)]
    if (value := result_formula(outcome, style)) is None:
        return [paragraph(question, ":"), Verbatim(outcome.text(style.digits, True))]
    return [Equation(enclosed(question), [Line(value)], boxed=True), *map(Paragraph, notes_on(outcome, style))]
