"""Arithmetic and comparisons of answers, and the algebra of factors: the parts first, and then the whole."""

from collections.abc import Sequence

from symbpgm.algebra.factor import Factor, state_index
from symbpgm.algebra.formula import Formula, Quotient, Symbol
from symbpgm.explain.cells import cell, finished
from symbpgm.explain.document import Beside, Block, Section, Table, equation, listed, paragraph
from symbpgm.explain.elimination import redrawn
from symbpgm.explain.notation import Word, enclosed, summed, variables
from symbpgm.explain.outcomes import outcome_blocks
from symbpgm.explain.terms import Row, Term, arithmetic, caption, items, rows_of, size_of, tabulated, values_table
from symbpgm.explain.work import Work
from symbpgm.explain.written import Written
from symbpgm.language import nodes
from symbpgm.language.arithmetic import ELEMENTARY
from symbpgm.language.events import is_probability
from symbpgm.language.nodes import Call, Name, Node, Relation, With, unbracketed
from symbpgm.language.results import Result
from symbpgm.models.potential import Potential


def parts_of(work: Work, node: Node) -> list[Node]:
    """The largest parts of an expression that are not arithmetic, logic, numbers or parameters; each once."""
    found, waiting = [], [node]
    while waiting:
        match part := waiting.pop():
            case nodes.Chain(_, inner) | nodes.Group(_, inner):
                waiting += reversed(inner)
            case nodes.Signed(_, _, operand) | nodes.Not(_, operand):
                waiting.append(operand)
            case nodes.Power(_, base, exponent):
                waiting += [exponent, base]
            case Call(_, name, inner) if work.evaluator.is_product(part):
                waiting += [*inner, Name(part.at, name)]
            case Call(_, name, inner) if name in ELEMENTARY:
                waiting += inner
            case Name(_, name) if work.network.parameter_called(name) or name in ("true", "false"):
                pass
            case Name() | Call() | With() | nodes.Choice():
                found.append(part)
    return list(dict.fromkeys(found))


def own_table(work: Work, node: Node) -> Potential | None:
    """The model's table, if the node is just that."""
    node, network = unbracketed(node), work.network
    if isinstance(node, Name | Call) and node.name in network.plain:
        return network.plain[node.name]
    call = is_probability(node, work.evaluator)
    if call is None or not all(isinstance(n, Name) and n.name not in network.events for n in call.items + call.given):
        return None
    heads, parents = ({getattr(name, "name", "") for name in part} for part in (call.items, call.given))
    owner = network.owner.get(min(heads, default=""))
    return owner if owner and not network.plain and (heads, parents) == (set(owner.heads), set(owner.parents)) else None


def part_sections(work: Work, parts: Sequence[Node]) -> list[Block]:
    """A section for each part that takes any work."""
    sections: list[Block] = []
    parts = [part for part in parts if not own_table(work, part)]
    for part in parts[: work.room.steps]:
        if blocks := work.derive(work, part):
            sections.append(Section(("Find ", work.written(part)), blocks))
    more = len(parts) - work.room.steps
    return sections + [paragraph(f"The other {more:,} parts are found in the same way.")] * (more > 0)


def expression_blocks(work: Work, node: Node) -> list[Block]:
    parts = parts_of(work, node)
    blocks = part_sections(work, parts)
    if not work.numeric:
        return blocks
    if isinstance(work.outcome(node), Result):
        return [*blocks, *[Section("Compare", c) for c in [_compared(work, node)] if c]]
    tables = [part for part in parts if isinstance(work.outcome(part), Factor)]
    ending = _evaluated(work, node)
    if not tables:
        return [*blocks, Section("Put the numbers in", ending)]
    rule = "Each cell comes from the cells that agree with it on the variables that they share."
    return [*blocks, Section("Cell by cell", [*[paragraph(rule)] * (len(tables) > 1), *ending])]


def _evaluated(work: Work, node: Node) -> list[Block]:
    parts = parts_of(work, node)

    def put_in(row: Row) -> Formula:
        values = {part: work.style(cell(work, part, row)) for part in parts}
        values |= {Name(0, name): work.style(value) for name, value in work.evaluator.bound.items()}
        return Written(work.evaluator, values.get)(node)

    return finished(work, node, None, put_in if parts != [unbracketed(node)] else None)


def _compared(work: Work, node: Node) -> list[Block]:
    """The sides of each comparison, next to each other."""
    node = unbracketed(node)
    if isinstance(node, nodes.Logic | nodes.Not):
        inner = node.operands if isinstance(node, nodes.Logic) else [node.operand]
        verdicts = [outcome_blocks(work.written(part), work.outcome(part), work.style) for part in inner]
        return [
            block for part, verdict in zip(inner, verdicts, strict=True) for block in _compared(work, part) + verdict
        ]
    if not isinstance(node, Relation):
        return []
    sides = [side for side in node.operands if parts_of(work, side)]
    states = {v: own for side in sides if isinstance(t := work.outcome(side), Factor) for v, own in t.states.items()}
    if not states:
        return [block for side in sides for block in _evaluated(work, side)]
    if not work.shows(size_of(states, list(states))):
        return []
    rows = list(rows_of(states, list(states)))
    body = [[*map(Word, row.values()), *(work.style(cell(work, side, row)) for side in sides)] for row in rows]
    return [Table([*variables(states), *map(work.written, sides)], body)]


def _term(work: Work, node: Node, name: str = "") -> Term | None:
    table = work.outcome(node)
    return Term(enclosed(work.written(node)), table.variables, table, name) if isinstance(table, Factor) else None


def _inner(work: Work, node: Node) -> list[Block]:
    """The steps to a table that is about to be summed, normalised or cut down."""
    return [] if own_table(work, node) else work.derive(work, node)


def reduced_blocks(work: Work, call: Call) -> list[Block] | None:
    """For sum, max and normalize of a table; else None."""
    inner = _term(work, call.items[0])
    if inner is None or inner.table is None:
        return None
    gone = tuple(work.evaluator.variables(call.items[1:])) or inner.scope
    operator, states = "max" if call.name == "max" else "Σ", inner.table.states
    whole = summed(gone, inner.formula, operator)

    def numbers(row: Row) -> Formula:
        return arithmetic([inner], gone, operator, row, states, work.style)

    shown = work.shows(len(inner.table))
    if call.name in ("sum", "max"):
        ending = finished(work, call, whole if whole != work.written(call) else None, numbers if shown else None)
        title = "Maximise out " if operator == "max" else "Sum out ", listed(variables(gone))
        return [*_inner(work, call.items[0]), Section(title, [*ending, *_before_and_after(work, call.items[0], gone)])]
    totals = Term(whole, tuple(v for v in inner.scope if v not in gone), inner.table.sum_out(*gone))
    ending = finished(
        work,
        call,
        Quotient(inner.formula, whole),
        lambda r: Quotient(work.style(inner.at(r)), work.style(totals.at(r))),
    )
    rows = list(rows_of(states, totals.scope)) if shown else []
    sums = [equation(whole, numbers(row), work.style(totals.at(row))) for row in rows if not row]
    sums += (
        [
            tabulated(
                totals.scope, rows, ("", list(map(numbers, rows))), (whole, [work.style(totals.at(r)) for r in rows])
            )
        ]
        if rows and totals.scope
        else []
    )
    return [*_inner(work, call.items[0]), Section("Normalise", [*sums, *ending])]


def absorbed_blocks(work: Work, body: Node, findings: Row) -> list[Block]:
    """For a table `with` states of its variables."""
    inner = _term(work, body)
    assert inner is not None and inner.table is not None
    states = inner.table.states
    findings = {v: states[v][state_index(v, states[v], state)] for v, state in findings.items()}
    text = paragraph(
        "Only the rows with ", listed(items(list(findings), findings)), " are kept, and they lose those columns."
    )
    marked = [values_table(inner, work.style, findings)] if work.shows(len(inner.table)) else []
    return [
        *_inner(work, body),
        Section("Absorb the evidence", [text, *marked, *_before_and_after(work, body, list(findings))]),
    ]


def _before_and_after(work: Work, node: Node, gone: Sequence[str]) -> list[Block]:
    """The factor graph, if the node is a product of the model's tables. Others that hold what goes are not drawn."""
    node = unbracketed(node)
    factors = node.operands if isinstance(node, nodes.Product) and "/" not in node.operators else [node]
    used = [potential for factor in factors if (potential := own_table(work, factor))]
    if len(used) < len(factors):
        return []
    others = [p for p in work.network.potentials if p not in used and set(gone).isdisjoint(p.scope)]
    before, rest = ([Term(Symbol(""), p.scope, None, caption(p, {})) for p in part] for part in (used, others))
    scope = tuple(dict.fromkeys(variable for p in used for variable in p.scope if variable not in gone))
    name = work.fresh("τ", "g", "h")
    after = redrawn(work, [*rest, Term(name, scope, None, name.name)], ("After, with the new factor ", name))
    figures = redrawn(work, rest + before, "Before") + after
    return [Beside(figures)] if figures[1:] else []
