"""Questions about the graph: conversions, counts, blankets, cliques and orders."""

import itertools
import math
from collections import Counter
from collections.abc import Sequence

from symbpgm.algebra.formula import Formula, Integer, Negative, Power, Sum, sum_of
from symbpgm.errors import plural
from symbpgm.explain.cells import cell
from symbpgm.explain.document import Block, Figure, Items, Section, Table, Text, equation, listed, paragraph
from symbpgm.explain.model import MOST_DRAWN
from symbpgm.explain.notation import Listed, Variable, abridged, related, times, variables
from symbpgm.explain.stages import Stage
from symbpgm.explain.steps import worked
from symbpgm.explain.terms import Term, label, product, size_of
from symbpgm.explain.work import Work
from symbpgm.graphs.graph import Form, Pair
from symbpgm.graphs.markov import blanket
from symbpgm.graphs.orders import Order
from symbpgm.graphs.picture import Picture, moral_picture
from symbpgm.graphs.shape import Marriage, marriages
from symbpgm.language.nodes import Call
from symbpgm.language.structure.arguments import subject, subject_graph
from symbpgm.language.structure.results import Converted, Drawable, Ordering
from symbpgm.models import counting
from symbpgm.models.network import Kind, Network
from symbpgm.models.structure import graph_of

_MOST_ROWS = 40


def drawn(picture: Picture, caption: Text = "") -> list[Block]:
    return [Figure(picture, caption)] if len(picture.nodes) <= 2 * MOST_DRAWN else []


def _table(header: Sequence[Text], rows: list[list[Text]]) -> Table:
    more: list[Text] = [f"{len(rows) - _MOST_ROWS:,} more", *[""] * (len(header) - 1)]
    return Table(header, rows if len(rows) <= _MOST_ROWS else [*rows[:_MOST_ROWS], more])


def _edge(pair: Pair) -> Formula:
    return related(Variable(pair[0]), "—", Variable(pair[1]))


def _set(names: Sequence[str]) -> Formula:
    return Listed(abridged(variables(names), most=12), "{}")


def _moralised(married: Sequence[Marriage], picture: Picture) -> Section:
    rule = "The parents of a variable share its table, so each two of them must be neighbours. "
    if not married:
        return Section(
            "Moralise", [paragraph(rule, "They all are already, so only the directions go."), *drawn(picture)]
        )
    rows: list[list[Text]] = [[_edge(marriage[:2]), Variable(marriage.child)] for marriage in married]
    text = paragraph(rule, "These edges are added, and then the directions are dropped:")
    return Section("Moralise", [text, _table(["New edge", "Common child"], rows), *drawn(picture)])


def conversion_blocks(work: Work, result: Converted) -> list[Block]:
    conversion, blocks = result.conversion, list[Block]()
    source, network = conversion.source, conversion.network
    if network.kind is Kind.MARKOV and source.kind is Kind.BAYESIAN:
        blocks.append(_moralised(conversion.marriages, conversion.picture))
    else:
        rule = {
            Kind.BAYESIAN: "Each table becomes a factor, joined to the variable and to its parents.",
            Kind.MARKOV: "Each maximal clique becomes a factor, and takes tables that lie within it.",
        }.get(source.kind, "Each factor stays, joined to its variables.")
        rule = "Two variables are neighbours if they share a factor." if network.kind is Kind.MARKOV else rule
        blocks.append(Section(f"The {network.kind}", [paragraph(rule), *drawn(conversion.picture)]))
    factors: list[Block] = []
    for potential in network.potentials[:_MOST_ROWS]:
        parts = conversion.sources[potential.name]
        shown = len(parts) > 1 and work.shows(size_of(network.states, potential.scope))
        *terms, new = (Term(label(p, {}), p.scope, p.table if shown else None, place=0) for p in (*parts, potential))
        if not source.has_numbers and not source.owner and source.kind is Kind.MARKOV:
            continue
        if [new.formula] != [term.formula for term in terms]:
            factors += (
                worked(work, Stage(terms, (), new))
                if shown
                else [equation(new.formula, product([t.formula for t in terms]))]
            )
    same = paragraph("Their product is the same as before, and so is the distribution.")
    return [*blocks, *[Section("The factors", [*factors, same])] * bool(factors)]


def count_blocks(work: Work, call: Call) -> list[Block]:
    network, left, total = subject(work.evaluator, call)[0], work.written(call), work.style(cell(work, call, {}))
    if call.name == "joint_parameters":
        text = "The joint table has a cell for each assignment. Its cells sum to 1, so the last is not free:"
        cells = _powers([len(states) for states in network.states.values()])
        return [Section("Count", [paragraph(text), equation(left, Sum((cells, Negative(Integer(1)))), total)])]
    if network.kind is Kind.BAYESIAN:
        text = (
            "A table has a row for each state of its parents. A row sums to 1, so all but one of its entries are free."
        )
        header, counts = ["Table", "Rows", "Free in a row", "Free entries"], counting.table_counts(network)
        rows = [[label(c.potential, {}), Integer(c.rows), Integer(c.free), Integer(c.rows * c.free)] for c in counts]
    else:
        text = (
            "In log-linear form, each set of variables that share a factor has one term. "
            "It has a parameter for each combination of their states in which none is in its first state."
        )
        header, rows = ["Variables", "Parameters"], _interactions(network)
    added = sum_of(abridged([row[-1] for row in rows], most=_MOST_ROWS))
    return [
        Section("Count", [paragraph(text), _table(header, [list(row) for row in rows]), equation(left, added, total)])
    ]


def _powers(sizes: Sequence[int]) -> Formula:
    counts = sorted(Counter(sizes).items())
    return times([Power(Integer(size), Integer(n)) if n > 1 else Integer(size) for size, n in counts])


def _interactions(network: Network) -> list[list[Formula]]:
    graph = graph_of(network)
    scopes = dict.fromkeys(graph.ordered(potential.scope) for potential in network.potentials)
    sets = dict.fromkeys(s for scope in scopes for n in range(len(scope)) for s in itertools.combinations(scope, n + 1))
    return [[_set(s), Integer(math.prod([len(network.states[v]) - 1 for v in s]))] for s in sorted(sets, key=len)]


def blanket_blocks(work: Work, call: Call, result: Drawable) -> list[Block]:
    graph, call = subject_graph(work.evaluator, call)
    found = blanket(graph, work.evaluator.variables(call.items))
    groups = {"Parents": found.parents, "Children": found.children, "Other parents of the children": found.coparents}
    groups = groups if graph.form is Form.DIRECTED else {"Neighbours": found.members}
    lines = Items([(f"{title}: ", listed(variables(names)) or "none", ".") for title, names in groups.items()])
    text = paragraph("The Markov blanket is whatever shares a table with the variables asked about:")
    return [Section("The Markov blanket", [text, lines, *drawn(result.picture(), "The blanket is highlighted.")])]


def clique_blocks(work: Work, call: Call) -> list[Block]:
    graph, _ = subject_graph(work.evaluator, call)
    text = "In a clique, each two variables are neighbours. It is maximal if no other variable is a neighbour of all."
    if graph.form is Form.DIRECTED:
        return [_moralised(marriages(graph), moral_picture(graph)), Section("Cliques", [paragraph(text)])]
    return [Section("Cliques", [paragraph(text), *(drawn(moral_picture(graph)) if graph.form is Form.FACTORS else [])])]


def order_blocks(result: Ordering) -> list[Block]:
    rows: list[list[Text]] = [
        [
            Variable(v),
            _set((v, *scope)),
            Integer(before),
            _set(scope),
            Integer(after),
            listed(map(_edge, fill)) or "none",
        ]
        for v, scope, fill, before, after in result.order.steps
    ]
    text = (
        "To sum out a variable, multiply the factors that hold it. The new factor is over its neighbours, "
        "so those become neighbours of each other; an edge that this adds is a fill edge."
    )
    table = _table(["Sum out", "Product over", "Cells", "New factor over", "Cells", "Fill edges"], rows)
    figure = drawn(result.picture(), "Fill edges are dashed.") if result.order.fill else []
    return [Section("Eliminate on the graph", [paragraph(text), table, *figure])] if rows else []


def order_answer(order: Order) -> list[Block]:
    sequence = Listed(abridged(variables(order.variables), most=_MOST_ROWS))
    sizes = Integer(order.largest_before), " cells before summing out, and ", Integer(order.largest_after), " after. "
    width = f"The induced width is {order.width:,}, with {plural(len(order.fill), 'fill edge')}."
    return [paragraph("In the order ", sequence, ", the largest table has ", sizes, width)]
