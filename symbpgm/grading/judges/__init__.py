"""A judge for each kind of question. It reads an answer without the truth, and then compares the two."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

from symbpgm.algebra.factor import Factor
from symbpgm.algebra.values import Value
from symbpgm.errors import Error
from symbpgm.grading.judges.base import Judge
from symbpgm.grading.judges.numbers import NumberJudge
from symbpgm.grading.judges.tables import TableJudge
from symbpgm.language.unparse import unparse

if TYPE_CHECKING:
    from symbpgm.grading.key import Key

_OTHERS = ("choices", "sets", "solutions", "statements", "derivations")  # each is imported only if it is reached


def judge_for(key: Key) -> Judge[Any]:
    if isinstance(key.truth, Value):
        return NumberJudge(key)
    if isinstance(key.truth, Factor):
        return TableJudge(key)
    for module in _OTHERS:
        for judge in importlib.import_module(f"{__name__}.{module}").JUDGES:
            if judge.fits(key):
                return judge(key)  # type: ignore[no-any-return]
    asked = key.asked
    mend = "check its parts one at a time, as in P(A | B=1) or message(f, A)"
    raise Error(f"{unparse(asked.node):.60} gives a report, not one answer; {mend}", asked.node.at, asked.source)
