"""Giving a question more evidence than it states, as an evidence file does."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from symbpgm.errors import Error
from symbpgm.language.evaluator import Closure, Evaluator
from symbpgm.language.nodes import PROBABILITY, Call, Name, Node, Relation

_AFTER_BAR = PROBABILITY | {"E", "Var", "Cov", "entropy", "H", "mutual_information"}
_AS_ITEMS = frozenset({"partition", "mpe", "marginals"})
_UNAFFECTED = frozenset(
    {"sum", "normalize", "normalise", "max", "argmax", "exp", "log", "ln", "log2", "log10", "do", "likelihood"}
)


def given_also(question: Closure, findings: Mapping[str, str]) -> Node:
    evaluator, at = Evaluator(question.network, question.names), question.node.at
    items = tuple(Relation(at, (Name(at, variable), Name(at, state)), ("=",)) for variable, state in findings.items())

    def extended(part: Any) -> Any:
        if isinstance(part, tuple):
            return tuple(map(extended, part))
        if not isinstance(part, Node):
            return part
        node = type(part)(*(extended(getattr(part, name)) for name in part.__match_args__))
        if isinstance(node, Name) and node.name in question.names:
            raise Error(
                "an evidence file cannot be added to a named value; write the question out", node.at, question.source
            )
        if not isinstance(node, Call) or node.name in _UNAFFECTED or evaluator.is_product(node):
            return node
        if node.name not in _AFTER_BAR | _AS_ITEMS:
            raise Error(
                f"an evidence file cannot be added to {node.name}; write the findings out", node.at, question.source
            )
        return (
            replace(node, items=node.items + items)
            if node.name in _AS_ITEMS
            else replace(node, given=node.given + items)
        )

    return extended(question.node)  # type: ignore[no-any-return]
