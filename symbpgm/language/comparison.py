"""Questions such as `a == b` and `a < b`, on numbers, formulas and tables."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import TYPE_CHECKING

from symbpgm.algebra.decimals import fraction_text
from symbpgm.algebra.factor import Factor
from symbpgm.algebra.names import assignment_text, quoted
from symbpgm.algebra.signs import sampled_signs, sign
from symbpgm.algebra.values import Undefined, Value, parameters_in
from symbpgm.errors import Error, listing
from symbpgm.inference.posterior import require_known
from symbpgm.language.nodes import Node, Relation
from symbpgm.language.quantities import ORDER
from symbpgm.language.results import Truth

if TYPE_CHECKING:
    from symbpgm.language.evaluator import Evaluator


def compare(evaluator: "Evaluator", node: Relation) -> Truth:
    """A chain holds if each of its links does."""
    for left, relation, right in zip(node.operands, node.operators, node.operands[1:], strict=False):
        if relation not in (*ORDER, "=", "==", "!="):
            raise Error(f"`{relation}` cannot stand here; an event goes inside P(…)", left.at)
        rows = list(differences(evaluator, left, right))
        truth = _ordered(evaluator, rows, relation) if relation in ORDER else _equal(evaluator, rows, relation)
        if not truth.holds:
            break
    return truth


def differences(evaluator: "Evaluator", left: Node, right: Node) -> Iterator[tuple[str, Value]]:
    """left - right, for each row in which both are defined, after the row's label."""
    difference = evaluator.operand(left) - evaluator.operand(right)  # type: ignore[operator]
    rows = difference.entries() if isinstance(difference, Factor) else [((), difference)]
    for states, value in rows:
        if not isinstance(value, Undefined):
            require_known(evaluator.base, [value])
            yield assignment_text(zip(getattr(difference, "variables", ()), states, strict=True)), value


def point_text(point: Mapping[str, Fraction]) -> str:
    return ", ".join(f"{quoted(name)} = {fraction_text(value)}" for name, value in point.items())


def _equal(evaluator: "Evaluator", rows: list[tuple[str, Value]], relation: str) -> Truth:
    for label, difference in rows:
        if difference != 0:
            points = sampled_signs(difference, evaluator.ranges) if parameters_in(difference) else {}
            places = [label, point_text(points.get(1) or points.get(-1) or {})]
            where = ", with ".join(filter(None, places))
            return Truth(relation == "!=", f"the two sides differ at {where}" if where else "")
    return Truth(relation != "!=")


def _ordered(evaluator: "Evaluator", rows: list[tuple[str, Value]], relation: str) -> Truth:
    holds, undecided = ORDER[relation], None
    for label, difference in rows:
        strict, weak = sign(difference, evaluator.ranges), sign(difference, evaluator.ranges, weak=True)
        if strict is None and weak is not None and holds(weak, 0) == holds(0, 0):
            strict = weak
        if strict is None:
            undecided = undecided or difference
        elif not holds(strict, 0):
            return Truth(False, f"it fails at {label}" if label else "")
    if undecided is not None:
        seen = {holds(side, 0): point for side, point in sampled_signs(undecided, evaluator.ranges).items()}
        shown = " but ".join(f"{str(truth).lower()} at {point_text(seen[truth])}" for truth in sorted(seen)[::-1])
        names = listing(map(quoted, parameters_in(undecided)))
        cause = f"this depends on {names}: it is {shown}" if len(seen) > 1 else f"this is not proved for all {names}"
        raise Error(f"{cause}; give values with `with`, or use solve")
    symbolic = any(parameters_in(difference) for _, difference in rows)
    return Truth(True, "for all values strictly inside the parameters' ranges" * symbolic)
