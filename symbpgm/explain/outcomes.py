"""Answers of every kind as parts of a document."""

import itertools
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from symbpgm.algebra.factor import Factor
from symbpgm.algebra.formula import Formula
from symbpgm.algebra.values import Cell, parameters_in
from symbpgm.explain.document import Block, Equation, Paragraph, Strong, Table, Verbatim, equation, paragraph
from symbpgm.explain.notation import Finding, Listed, Related, Variable, Word, abridged, enclosed, variables
from symbpgm.explain.numbers import Style
from symbpgm.language.results import Outcome, Result, Truth
from symbpgm.models.network import Network

_MOST_ROWS = 256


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


def value_formula(value: Any) -> Formula | None:
    """A result's value where that is a truth, a set of names or of such sets, or assignments."""
    if isinstance(value, bool):
        return Word(str(value).lower())
    if isinstance(value, str):
        return Variable(value)
    if isinstance(value, Mapping) and all(isinstance(item, str) for pair in value.items() for item in pair):
        return Listed(abridged([Finding(*pair) for pair in value.items()], most=40), "()")
    if isinstance(value, frozenset) or (isinstance(value, list) and value and isinstance(value[0], Mapping)):
        items = [value_formula(item) for item in (sorted(value, key=_order) if isinstance(value, frozenset) else value)]
        if None not in items:
            return Listed(abridged(items, most=40), "{}" * isinstance(value, frozenset))  # type: ignore[arg-type]
    return None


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
    value = None if isinstance(outcome.value, str) else value_formula(outcome.value)
    if value is not None:
        return [equation(question, value, boxed=True)]
    return [paragraph(question, ":"), Verbatim(outcome.text(style.digits, True))]
