"""Tables of decimal text as exact integers over one denominator."""

import itertools
import math
import re
from collections.abc import Callable, Sequence
from fractions import Fraction

from symbpgm.algebra.decimals import places, read_decimal
from symbpgm.errors import Error, LimitError
from symbpgm.limits import require_within

MOST_PLACES = 2_000  # on either side of the point; a double written out in full has 1,074
_TOO_LARGE = 10**MOST_PLACES
_WORD = re.compile(r"[^\s,()]+")

Place = Callable[[int], int | None]  # where in the file a table's nth number stands


def words_in(text: str) -> list[str]:
    return text.replace(",", " ").split()


def places_after(text: str, start: int) -> Place:
    """For numbers that follow one another from `start` on."""
    return lambda n: next((word.start() for word in itertools.islice(_WORD.finditer(text, start), n, None)), start)


class Numbers:
    """Reads the numbers of one file. Files repeat few distinct ones, so each is parsed once."""

    def __init__(self) -> None:
        self._known: dict[str, tuple[int, int]] = {}  # a numerator and a power of ten
        self._bytes = 0

    def integers(self, words: Sequence[str], place: Place) -> tuple[list[int], int]:
        """The numbers as numerators over one power of ten."""
        known, distinct = self._known, set(words)
        try:
            known.update({word: _parse(word) for word in distinct.difference(known)})
        except Error:
            raise self._first_error(words, place) from None
        scale = max([known[word][1] for word in distinct])
        self.reserve(len(distinct), scale)
        scaled = {word: known[word][0] * (scale // known[word][1]) for word in distinct}
        return list(map(scaled.__getitem__, words)), scale

    def _first_error(self, words: Sequence[str], place: Place) -> Error:
        for n, word in enumerate(words):
            try:
                _parse(word)
            except Error as error:
                error.at = place(n)
                return error
        raise AssertionError("no word is at fault")

    def reserve(self, count: int, largest: int = 0) -> None:
        """Count the memory of cells before they are made. A short file can describe huge tables."""
        self._bytes += count * (8 + largest.bit_length() // 7)
        if self._bytes >= 10**6:
            require_within("memory", self._bytes // 10**6, "held exactly, this file's tables need {} megabytes")

    def normalized(self, cells: list[int], sums: list[int]) -> tuple[list[int], int]:
        """Each row divided by its sum, over the least common denominator."""
        width, distinct = len(cells) // len(sums), set(sums)
        denominator = 1
        for row_sum in distinct:
            denominator = math.lcm(denominator, row_sum)
            if denominator > _TOO_LARGE:
                require_within("bits", denominator.bit_length(), "this table's denominator has at least {} bits")
        if len(distinct) > 1:
            self.reserve(len(cells), denominator)
            times = {row_sum: denominator // row_sum for row_sum in distinct}
            rows = zip(rows_of(cells, width), map(times.__getitem__, sums), strict=True)
            cells = [cell and cell * multiple for row, multiple in rows for cell in row]
        return cancelled(cells, denominator)


def rows_of(cells: Sequence[int], width: int) -> "zip[tuple[int, ...]]":
    return zip(*[iter(cells)] * width, strict=True)


def cancelled(cells: list[int], denominator: int) -> tuple[list[int], int]:
    common = math.gcd(denominator, *cells)
    return (cells, denominator) if common == 1 else ([cell // common for cell in cells], denominator // common)


def _parse(word: str) -> tuple[int, int]:
    whole, _, decimals = word.partition(".")
    if (digits := whole + decimals).isdigit() and word.isascii() and len(word) < 100:
        return int(digits), 10 ** len(decimals)
    value: Fraction = read_decimal(word)
    if value < 0:
        raise Error(f"the entry {word[:40]} is negative; probabilities and weights cannot be")
    count = places(value) or 0
    if count > MOST_PLACES or value >= _TOO_LARGE:
        raise LimitError(f"written out, this number is longer than the limit of {MOST_PLACES:,} digits")
    return value.numerator * (10**count // value.denominator), 10**count
