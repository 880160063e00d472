"""A model's methods for checking a typed answer."""

from __future__ import annotations

import numbers
from decimal import Decimal
from typing import TYPE_CHECKING

from symbpgm.api.base import ModelBase, source_of
from symbpgm.errors import Error

if TYPE_CHECKING:
    from symbpgm.grading.key import Key
    from symbpgm.grading.verdict import Verdict


class Checking(ModelBase):
    def key(self, question: str, precision: str | None = None) -> Key:
        """A question's key, whose `check(answer)` judges any number of answers and solves the question once."""
        from symbpgm.grading.command import key_for
        from symbpgm.grading.precision import DEFAULT, Precision

        source, stated = source_of(question), DEFAULT if precision is None else Precision.read(precision)
        return key_for(source, 0, len(source.text), self.network, self.names, stated)

    def check(self, question: str, answer: object, precision: str | None = None) -> Verdict:
        """Judge an answer as a student typed it, and diagnose a wrong one. A number is read as it prints.

        `precision` is `exact`, or as in `3 digits` or `3 places`. The verdict is the instructor's view, and its
        `for_student()` gives nothing away.
        """
        if not (isinstance(answer, str | numbers.Real | Decimal) or type(answer).__module__.startswith("sympy")):
            raise Error(f"an answer is text, as a student would type it, or a number; not {type(answer).__name__}")
        return self.key(question, precision).check(str(answer))
