"""Enumeration: the rows of the joint table that make up the numerator and the denominator."""

from symbpgm.algebra.factor import Factor
from symbpgm.explain.asked import Asked, divided, formulas
from symbpgm.explain.document import Block, Section, Text, equation, listed, paragraph
from symbpgm.explain.notation import Listed
from symbpgm.explain.options import Unfit
from symbpgm.explain.setting import WHOLE, Setting, as_potential
from symbpgm.explain.stages import Stage, worked
from symbpgm.explain.terms import ONE, Term, added, arithmetic, reduction, rows_of, size_of, tabulated
from symbpgm.inference.execute import run
from symbpgm.inference.plan import Plan


def setting_for(asked: Asked) -> Setting:
    return Setting(asked, asked.evidence, [*asked.query.scope, *asked.query.event.variables])


def free_variables(setting: Setting) -> tuple[str, ...]:
    sizes = setting.problem.sizes
    return tuple(variable for variable in setting.states if variable in sizes)


def by_enumeration(asked: Asked) -> list[Block]:
    work, query, setting = asked.work, asked.query, setting_for(asked)
    problem, states, free = setting.problem, setting.states, free_variables(setting)
    terms = setting.terms(problem)
    if size_of(states, free[:WHOLE]) > WHOLE or any(term.table is None for term in terms):
        raise Unfit(f"enumeration would list more rows than its limit of {WHOLE:,}")
    plan = Plan(problem.scopes, problem.sizes)
    plan.add(range(len(terms)))
    table = Factor.of(states, next(run(plan, problem.tensors))) if work.numeric else None
    joint = Term(asked.weight(free), free, table)
    event = as_potential("", query.event, states)
    test = Term(Listed(formulas(asked.event), "[]") if query.event else ONE, event.scope, event.table)
    start = paragraph(asked.weight_defined, "Each assignment that agrees with what is known has the weight:")
    listing: list[Block] = [start, equation(joint.formula, reduction(terms, ())), *_rows(asked, joint, terms, test)]
    above = Term(asked.weight(query.scope, asked.event), query.scope, _summed(joint, test, query.scope))
    below = Term(asked.weight(query.given), query.given, _summed(joint, None, query.given))
    sums = _sum(asked, joint, test, above)
    if asked.needs_division:
        sums += _sum(asked, joint, None, below)
    sections = [Section("List the assignments", listing), *[Section("Add up the rows", sums)] * bool(sums)]
    ending = [Section("Divide", divided(asked, above, below))] if asked.needs_division else []
    return [*setting.sections(problem), *sections, *ending]


def _rows(asked: Asked, joint: Term, terms: list[Term], test: Term) -> list[Block]:
    work, states, style = asked.work, asked.work.network.states, asked.work.style
    if joint.table is None or not work.room.cells:
        return []
    every = list(rows_of(states, joint.scope))
    rows = [row for row in every if joint.at(row) != 0]
    notes: list[Text] = ["Rows of weight 0 are left out. "] * (len(rows) < len(every))
    event = listed(formulas(asked.event))
    if asked.event and not asked.needs_division:
        rows, marked = [row for row in rows if test.at(row) != 0], []
        notes.append(("Only the rows in which ", event, " holds are needed."))
    else:
        marked = [i for i, row in enumerate(rows) if asked.event and test.at(row) != 0]
        notes += [("In the marked rows, ", event, " holds.")] * bool(marked)
    if not rows or len(rows) > work.room.cells:
        return [paragraph(f"The {len(rows):,} rows are not shown." if rows else "No such row has a weight above 0.")]
    products = [arithmetic(terms, (), "Σ", row, states, style) for row in rows]
    table = tabulated(
        joint.scope, rows, ("", products), (joint.formula, [style(joint.at(row)) for row in rows]), marked=marked
    )
    return [table, *[paragraph(*notes)] * bool(notes)]


def _summed(joint: Term, test: Term | None, keep: tuple[str, ...]) -> Factor | None:
    if joint.table is None:
        return None
    table = joint.table if test is None else joint.table * test.table
    return table.sum_out(*(variable for variable in joint.scope if variable not in keep))


def _sum(asked: Asked, joint: Term, test: Term | None, result: Term) -> list[Block]:
    """The rows that pass the test, added up for each row of the result."""
    work, states, style = asked.work, asked.work.network.states, asked.work.style
    gone = tuple(variable for variable in joint.scope if variable not in result.scope)
    if result.formula == joint.formula:
        return []
    if test is None or test.formula == ONE or result.table is None or not work.shows(len(result.table)):
        return worked(work, Stage([test, joint] if test else [joint], gone, result))
    rows = list(rows_of(states, result.scope))
    parts = [[[joint.at(r)] for more in rows_of(states, gone) if test.at(r := row | more) != 0] for row in rows]
    values = [style(result.at(row)) for row in rows]
    sums = [added(part, style) for part in parts]
    sums = [
        value if len(getattr(s, "terms", ())) > work.room.cells else s for s, value in zip(sums, values, strict=True)
    ]
    if result.scope:
        return [tabulated(result.scope, rows, ("", sums), (result.formula, values))]
    return [equation(result.formula, *sums, *values)]
