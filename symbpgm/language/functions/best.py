"""Best explanations and maxima."""

import math
from contextlib import suppress
from dataclasses import replace

from symbpgm.algebra.factor import Factor, constant
from symbpgm.algebra.maximum import Maximum, oriented
from symbpgm.algebra.signs import sign
from symbpgm.algebra.tensor import Tensor, array_of, contract
from symbpgm.algebra.values import UNDEFINED, Value, generator_value, parameters_in
from symbpgm.errors import Error, LimitError
from symbpgm.inference.best import Best, best, maximise
from symbpgm.inference.marginals import unobserved
from symbpgm.inference.posterior import partition
from symbpgm.inference.problem import Problem
from symbpgm.inference.query import Query
from symbpgm.language.analysis.message_results import Assignments
from symbpgm.language.evaluator import Evaluator
from symbpgm.language.events import is_probability, query_of
from symbpgm.language.functions import Function, arguments
from symbpgm.language.functions.messages import evidence_of
from symbpgm.language.nodes import Call, Name, Node, Product, Set, unbracketed
from symbpgm.language.results import Outcome, simplest
from symbpgm.language.unparse import unparse
from symbpgm.limits import limit, limits

_MOST_TERMS = 1000  # of the normaliser, past which mpe gives no probability: the winner itself may be far cheaper


def maximised(evaluator: Evaluator, call: Call) -> Query | None:
    """The posterior whose largest cell a call of mpe, argmax or max asks for, unless it asks of some other table."""
    if call.name == "mpe":
        query = evidence_of(evaluator, arguments(call, 0))
        return replace(query, targets=tuple(unobserved(evaluator.base, query.evidence)))
    asked = is_probability(call.items[0], evaluator) if len(call.items) == 1 else None
    if asked is None:
        return None
    query = query_of(evaluator, asked.items, asked.given, ranging=True)
    return query if query.targets and not query.given else None


def mpe(evaluator: Evaluator, call: Call) -> Outcome:
    """mpe(J=1, M=1)

    The most probable states of all the unobserved variables together, with every tie.
    """
    query = maximised(evaluator, call)
    assert query is not None
    found, probability = best(evaluator.network, query), None
    with suppress(LimitError), limits(terms=min(limit("terms"), _MOST_TERMS)):
        probability = _probability(evaluator, query, found)
    return _assignments(found, probability)


def argmax(evaluator: Evaluator, call: Call) -> Outcome:
    """argmax(P(A, B | C=1))

    The states at which a table is largest, with every tie. Variables that the table does not name are summed out.
    """
    (table,), query = arguments(call, 1, 1), maximised(evaluator, call)
    found = best(evaluator.network, query) if query else _of_product(evaluator, table, weak=False)
    if not found.states:
        raise Error(f"a table is needed here, and {unparse(table):.60} is one number; leave a variable bare", table.at)
    return _assignments(found)


def largest(evaluator: Evaluator, call: Call) -> Outcome:
    """max(P(A, B | C=1))

    The largest cell of a table. max(f * g, X) maximises only X out, and max(a, b) is the larger of two numbers.
    """
    first, *rest = arguments(call, 1)
    if query := maximised(evaluator, call):
        return _probability(evaluator, query, best(evaluator.network, query, weak=True))
    if not rest:
        return _of_product(evaluator, first, weak=True).weight
    if all(isinstance(item, Set) or (isinstance(item, Name) and item.name in evaluator.base.states) for item in rest):
        table, gone = _table(evaluator, first), evaluator.variables(rest)
        table.absorb({variable: evaluator.base.states[variable][0] for variable in gone})  # it must hold them all
    else:
        values = [evaluator.value(item) for item in call.items]
        table, gone = Factor.of({"": tuple(map(str, range(len(values))))}, (("",), array_of(values, [-1]))), [""]
    tensor = oriented(table.tensor, evaluator.ranges)
    reduced = contract([(tensor.scope, tensor.cells)], gone, Maximum(tensor.ring, evaluator.ranges, weak=True))
    return simplest(Factor.of(table.states, Tensor(*reduced, tensor.denominator, tensor.ring)))


def _probability(evaluator: Evaluator, query: Query, found: Best) -> Value:
    total = partition(evaluator.network.with_flat_priors(query.intervened), query.evidence)
    evaluator.conditions += filter(parameters_in, [total])
    return found.weight / total


def _assignments(found: Best, probability: Value | None = None) -> Assignments:
    rings = {tensor.ring for tensor in found.problem.tensors if tensor.ring}
    symbolic = any(parameters_in(generator_value(generator)) for ring in rings for generator in ring.generators)
    return Assignments(found, probability, symbolic)


def _table(evaluator: Evaluator, node: Node) -> Factor:
    operand = evaluator.operand(node)
    return operand if isinstance(operand, Factor) else constant(operand)


def _of_product(evaluator: Evaluator, node: Node, *, weak: bool) -> Best:
    """Of any table. A product of tables without a negative or undefined cell is never multiplied out."""
    node = unbracketed(node)
    parts = node.operands if isinstance(node, Product) and "/" not in node.operators else [node]
    tables = [_table(evaluator, part) for part in parts]
    cells = (cell for table in tables for cell in table.cells.flat)
    if len(tables) > 1 and any(c is UNDEFINED or sign(c, evaluator.ranges, weak=True) in (None, -1) for c in cells):
        tables = [math.prod(tables[1:], start=tables[0])]
    states = {variable: own for table in tables for variable, own in table.states.items()}
    problem = Problem([_defined(table).tensor for table in tables], [None] * len(tables), {})
    return maximise(problem, states, evaluator.ranges, weak=weak)


def _defined(table: Factor) -> Factor:
    """With a value that cannot win in the place of each undefined cell."""
    some = next((cell for cell in table.cells.flat if cell is not UNDEFINED), None)
    if some is None:
        raise Error("every row of this table is undefined")
    cells = [some - 1 if cell is UNDEFINED else cell for cell in table.cells.flat]
    return Factor.of(table.states, (table.variables, array_of(cells, table.shape)))


FUNCTIONS: dict[str, Function] = {"mpe": mpe, "argmax": argmax, "max": largest}
