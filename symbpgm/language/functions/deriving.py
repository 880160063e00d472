"""Derivations that are set as exercises."""

from symbpgm.language.evaluator import Evaluator
from symbpgm.language.functions import Function, arguments, misuse
from symbpgm.language.nodes import Call, equation
from symbpgm.language.results import Outcome


def derive(evaluator: Evaluator, call: Call) -> Outcome:
    """derive(P(F | G) == P(G | F) P(F) / P(G))

    An exercise, for `check` and assignments: its answer is a chain of equations from the left side to the right.
    """
    from symbpgm.language.derivations.exercise import Goal

    sides = equation(*arguments(call, 1, 1))
    if sides is None:
        raise misuse(call)
    return Goal.of(evaluator.base, *sides)


FUNCTIONS: dict[str, Function] = {"derive": derive}
