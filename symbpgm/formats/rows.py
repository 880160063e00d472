"""A table given in entries, as BIF and XMLBIF 0.2 allow: whole, row by row, or with a default for the other rows."""

import math
from collections.abc import Sequence

from symbpgm.algebra.factor import state_index
from symbpgm.algebra.names import quoted
from symbpgm.errors import Error, listing, plural
from symbpgm.formats.draft import Draft, require_count
from symbpgm.formats.numbers import Place

_DEFAULT = -1


class Rows:
    def __init__(self, draft: Draft, scope: tuple[str, ...]) -> None:
        self.draft = draft
        self.scope = scope
        self._positions = [{state: i for i, state in enumerate(draft.states[parent])} for parent in scope[:-1]]
        self._count = math.prod(map(len, self._positions))
        self._width = len(draft.states[scope[-1]])
        self._given: dict[int, tuple[Sequence[str], Place]] = {}

    def labelled(self, labels: Sequence[str], words: Sequence[str], place: Place, at: int) -> None:
        parents = self.scope[:-1]
        if len(labels) != len(parents):
            wanted = f"one state each for {listing(map(quoted, parents))}" if parents else "no label"
            raise Error(f"a row of {quoted(self.scope[-1])} needs {wanted}, but has {plural(len(labels), 'state')}", at)
        row = 0
        for parent, positions, label in zip(parents, self._positions, labels, strict=True):
            row = row * len(positions) + (positions[label] if label in positions else self._near(parent, label, at))
        self._put(row, words, place, at)

    def _near(self, parent: str, label: str, at: int) -> int:
        try:
            return state_index(parent, self.draft.states[parent], label)
        except Error as error:
            raise Error(error.message, at) from None

    def default(self, words: Sequence[str], place: Place, at: int) -> None:
        self._put(_DEFAULT, words, place, at)

    def whole(self, words: Sequence[str], place: Place, at: int) -> None:
        """All rows at once, with the child slowest."""
        count = self._count
        require_count(words, count * self._width, f"the table of {quoted(self.scope[-1])}", at)
        for row in range(count):
            self._put(row, words[row::count], lambda n, row=row: place(row + n * count), at)  # type: ignore[misc]

    def _put(self, row: int, words: Sequence[str], place: Place, at: int) -> None:
        if row in self._given or len(words) != self._width:
            label = f"the row {self.draft.row_label(self.scope, row)}"
            subject = f"the default row of {quoted(self.scope[-1])}" if row == _DEFAULT else label
            require_count(words, self._width, subject, at)
            raise Error(f"{subject} is given twice", at)
        self._given[row] = words, place

    def finish(self, at: int, kind: str = "") -> None:
        """Add the table to the draft, or else say there what it lacks."""
        given, width = self._given, self._width
        lacking = self._count - len(given.keys() - {_DEFAULT})
        if lacking and _DEFAULT not in given:
            first = self.draft.row_label(self.scope, next(row for row in range(self._count) if row not in given))
            lack = f"no row {first}" if lacking == 1 else f"{lacking:,} rows missing, the first {first}"
            return self.draft.incomplete(self.scope[-1], kind + lack if given else "no numbers", at)
        if not lacking:
            given.pop(_DEFAULT, None)
        number = {row: i for i, row in enumerate(given)}
        pattern = [number.get(_DEFAULT, 0)] * self._count
        for row in given.keys() - {_DEFAULT}:
            pattern[row] = number[row]
        places = [place for _, place in given.values()]
        words = [word for row, _ in given.values() for word in row]
        table = self.draft.table(self.scope, words, lambda n: places[n // width](n % width), pattern)
        return self.draft.add(self.scope, table)
