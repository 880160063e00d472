"""A model's methods for worked solutions."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from symbpgm.algebra.decimals import DIGITS
from symbpgm.api.base import ModelBase

if TYPE_CHECKING:
    from symbpgm.api.solution import Solution


class Explaining(ModelBase):
    def explain(
        self,
        question: str,
        *,
        method: str | None = None,
        order: Iterable[str] | str | None = None,
        prune: bool = True,
        detail: str = "usual",
        digits: int = DIGITS,
    ) -> Solution:
        """A worked solution, by the most natural method unless one is named.

        `method` is bayes, enumeration, elimination, forward, sum-product or max-product.
        `order` names the variables to eliminate first, as a list or as in "A, B".
        `detail` is outline, usual or full.
        """
        from symbpgm.api.solution import Solution
        from symbpgm.explain.options import Options

        names = self._names(order) if isinstance(order, str) else list(map(str, order or ()))
        return Solution(self.question(question), Options(method, names, prune, detail, digits))

    def _names(self, text: str) -> list[str]:
        """Names between commas or spaces, in double quotes where they hold those."""
        if text in self.network.states:
            return [text]
        return [quoted or plain for quoted, plain in re.findall(r'"([^"]*)"|([^\s,"]+)', text)]
