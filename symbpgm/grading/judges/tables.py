"""Tables, written as a model's tables are: a list, flat or nested, or labelled rows."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction

from symbpgm.algebra.factor import Factor
from symbpgm.algebra.names import assignment_text, quoted
from symbpgm.algebra.tables import number_text
from symbpgm.algebra.tensor import array_of
from symbpgm.algebra.values import UNDEFINED, Cell, Undefined
from symbpgm.errors import Error, LimitError, listing, plural
from symbpgm.grading.calculation import Calculation
from symbpgm.grading.diagnosis import Cells
from symbpgm.grading.judges.numbers import Quantitative, status_of
from symbpgm.grading.notation import with_decimal_points
from symbpgm.grading.numerals import Numeral, numeral
from symbpgm.grading.reading import parse_items, shortened
from symbpgm.grading.verdict import Status, Verdict
from symbpgm.language.entries import entries_of
from symbpgm.language.nodes import Group, List, Name, Node, Number, Row, Rows, Set, unbracketed

_UNDEFINED = ("undefined", "nan")
_SPACED = re.compile(r"(?<=[0-9%]) (?=[0-9.])")
_CELL_BY_CELL = re.compile(r"Pr?\([^()]*\) ?[=≈]")
_MOST_LISTED = 4


class TableJudge(Quantitative[Cells]):
    """A table is as good as its worst cell. Only the instructor is told which cells those are."""

    @property
    def truth(self) -> Factor:
        assert isinstance(self.key.truth, Factor)
        return self.key.truth

    def read(self, text: str, calculation: Calculation | None = None) -> Cells:
        text = self.arithmetic(re.sub(r"^[≈~] ?", "", self.body(text)))
        if _CELL_BY_CELL.match(text):
            first = self._label(next(iter(self.truth)))
            raise Error(f"a table's entries cannot be given as P(…); write a list, or rows as in {first}: 0.5")
        calculation, errors = calculation or self.calculation(text), []
        for spelling in dict.fromkeys(_spellings(text)):
            try:
                return self._cells(parse_items(spelling, calculation.symbols), calculation)
            except LimitError:
                raise
            except Error as error:
                errors.append(error)
        raise errors[0]

    def _cells(self, node: Node, calculation: Calculation) -> Cells:
        found: list[Node] = []
        count = len(self.truth)
        layout = _numbered(node, found)
        if not isinstance(layout, Rows) and len(found) != count:
            over = listing(map(quoted, self.truth.variables))
            raise Error(f"this has {plural(len(found), 'entry', 'entries')}; give {count:,}, for the states of {over}")
        positions = entries_of(layout, self.truth.states, calculation.value)
        cells: list[Numeral | None] = []
        for states, position in zip(self.truth, positions, strict=True):
            if position is None:
                raise Error(f"the row {self._label(states)} is missing; give every row")
            entry = found[int(position)]  # type: ignore[arg-type]
            undefined = isinstance(entry, Name) and entry.name.lower() in _UNDEFINED
            cells.append(None if undefined else numeral(entry, calculation).at(self.key.values))
        return cells

    def verdict(self, typed: Cells) -> Verdict:
        truth = self.truth
        statuses = [self._status(*pair) for pair in zip(typed, truth.cells.flat, strict=True)]
        status, diagnoses = self.graded(statuses, typed)
        shown = "; ".join(
            f"{self._label(states)}: {cell.text if cell else 'undefined'}"
            for states, cell in zip(truth, typed, strict=True)
        )
        missed = [row for row, own in zip(truth.entries(), statuses, strict=True) if own is not Status.CORRECT]
        mends = [
            f"{self._label(states)} is {shortened(number_text(cell, shorten=True))}"
            for states, cell in missed[:_MOST_LISTED]
        ]
        if len(missed) > _MOST_LISTED:
            mends.append(f"{len(missed) - _MOST_LISTED:,} more differ")
        comparison = f"in the answer, {'; '.join(mends)}" + self.unsearched(status, diagnoses) if mends else ""
        cells = array_of([cell.value if cell else UNDEFINED for cell in typed], truth.shape)
        value = Factor.of(truth.states, (truth.variables, cells))
        return Verdict(
            status, f"read as {{{shortened(shown)}}}", comparison, diagnoses, value, advice=self.advice(status)
        )

    def _status(self, typed: Numeral | None, truth: Cell) -> Status:
        if typed is None or isinstance(truth, Undefined):
            return Status.CORRECT if typed is None and truth is UNDEFINED else Status.WRONG
        return status_of(typed, truth, self.key.precision)

    def _label(self, states: Sequence[str]) -> str:
        return assignment_text(zip(self.truth.variables, states, strict=True))


def _spellings(text: str) -> Iterator[str]:
    """As typed; then with decimal commas, and with spaces between entries. Only one can have the right count."""
    yield text
    yield _SPACED.sub(", ", text)
    if ";" in text or " " in text or "\n" in text:
        with suppress(Error):
            yield _SPACED.sub(", ", with_decimal_points(text))


def _numbered(node: Node, found: list[Node]) -> Node:
    """The table with each entry's number in its place, so that the language lays it out and evaluates nothing."""
    inner = unbracketed(node)
    if isinstance(inner, Rows):
        return Rows(node.at, tuple(Row(row.at, row.labels, _numbered(row.value, found)) for row in inner.rows))
    if isinstance(inner, List | Set | Group):
        return List(node.at, tuple(_numbered(item, found) for item in inner.items))
    found.append(node)
    return Number(node.at, "", Fraction(len(found) - 1))
