"""Tables that are written out in a question, and are no part of the model."""

import math

from symbpgm.algebra.factor import Factor
from symbpgm.algebra.tensor import array_of
from symbpgm.algebra.values import UNDEFINED, Cell
from symbpgm.errors import Error, plural
from symbpgm.language.declarations import declared_variables
from symbpgm.language.evaluator import Evaluator
from symbpgm.language.functions import Function, arguments, misuse
from symbpgm.language.nodes import Call, List, Name, Variables
from symbpgm.language.results import Outcome


def table(evaluator: Evaluator, call: Call) -> Outcome:
    """table(A, W in {sun, rain}, [1, 2, 3, 4])

    A table with these cells, the last variable fastest. A bare variable has the states that the model gives it.
    """
    *axes, values = arguments(call, 2)
    states = {}
    for axis in axes:
        if isinstance(axis, Name):
            states[axis.name] = evaluator.base.require_variable(axis.name)
        else:
            states |= {name.name: own for name, own in declared_variables(Variables(axis.at, (axis,)), {})}
    if not isinstance(values, List) or len(states) < len(axes):
        raise misuse(call)
    shape = [len(own) for own in states.values()]
    if len(values.items) != math.prod(shape):
        raise Error(f"this table needs {plural(math.prod(shape), 'value')}, not {len(values.items):,}", values.at)
    cells: list[Cell] = [UNDEFINED if item == Name(0, "undefined") else evaluator.value(item) for item in values.items]
    return Factor.of(states, (tuple(states), array_of(cells, shape)))


FUNCTIONS: dict[str, Function] = {"table": table}
