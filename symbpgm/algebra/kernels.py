"""Three ways to take a batch of exact matrix products, and what each is predicted to cost.

Costs are in nanoseconds, as measured on one machine. Only their ratios matter.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from flint import fmpz, fmpz_mat
from numpy.typing import NDArray

Cells = NDArray[Any]
_PIECE = 1 << 21  # products in one call of FLINT, which Ctrl-C cannot interrupt
_CONVERSION = 330  # of a Python integer that is longer than a word, to FLINT's
_COPY = 120  # of a cell into a FLINT matrix, or out of one
_LATER = 250  # what later steps lose for each short integer that has become FLINT's
_SPARSE = 150_000  # a cheaper product is not searched for zeros
_as_fmpz: Callable[[Cells], Any] = np.frompyfunc(fmpz, 1, 1)


def _python_cost(left_bits: int, right_bits: int) -> int:
    return 32 + (left_bits + right_bits) // 14 + left_bits * right_bits // 1300


def _flint_cost(left_bits: int, right_bits: int) -> int:
    """FLINT's integers take longer to call, and multiply faster once they are long."""
    return 90 + (left_bits + right_bits) // 40 + left_bits * right_bits // 7000


def plain_cost(products: int, left_bits: int, right_bits: int) -> int:
    return products * min(_python_cost(left_bits, right_bits) + 15, _flint_cost(left_bits, right_bits))


def matrix_cost(products: int, cells: int, batches: int, left_bits: int, right_bits: int) -> int:
    """FLINT multiplies quickly, but every one of the `cells` must be copied in or out."""
    each = 2 + (left_bits + right_bits) // 36 + left_bits * right_bits // 14000
    return products * each + cells * _COPY + batches * 3000


def sparse_cost(products: int, cells: int, left_bits: int, right_bits: int) -> int:
    """For the `products` that have no zero in them."""
    return plain_cost(products, left_bits, right_bits) + products * 70 + cells * 15 + 60_000


def matrix_products(left: Cells, right: Cells) -> Cells:
    (batches, rows, inner), columns = left.shape, right.shape[2]
    step = max(_PIECE // (inner * columns), 1)
    entries: list[fmpz] = []
    for a, b in zip(left, right, strict=True):
        second = fmpz_mat(inner, columns, b.ravel().tolist())
        for start in range(0, rows, step):
            part = a[start : start + step]
            entries += (fmpz_mat(len(part), inner, part.ravel().tolist()) * second).entries()
    return np.fromiter(entries, object, len(entries)).reshape(batches, rows, columns)


def sparse_products(left: Cells, right: Cells, left_mask: Cells, right_mask: Cells, long: bool) -> Cells:
    """Multiplies only the pairs of cells in which neither is zero; if they are `long`, as FLINT's integers."""
    (batches, rows, inner), columns = left.shape, right.shape[2]
    batch, row, k = left_mask.nonzero()
    right_cells = np.flatnonzero(right_mask)
    lengths = right_mask.sum(axis=2).ravel()
    met = batch * inner + k  # the row of `right` that each cell of `left` meets
    counts = lengths[met]
    first = np.repeat(np.arange(len(met)), counts)
    second = np.arange(len(first)) + ((lengths.cumsum() - lengths)[met] - (counts.cumsum() - counts))[first]
    result = np.zeros(batches * rows * columns, object)
    a, b = left[batch, row, k], right.reshape(-1)[right_cells]
    a, b = (_as_fmpz(a), _as_fmpz(b)) if long else (a, b)
    places = ((batch * rows + row) * columns)[first] + (right_cells % columns)[second]
    order = places.argsort(kind="stable")
    starts = np.flatnonzero(np.diff(places[order], prepend=-1))
    if len(starts):
        result[places[order[starts]]] = np.add.reduceat(a[first[order]] * b[second[order]], starts)
    return result.reshape(batches, rows, columns)


class _Sample(NamedTuple):
    """What some of an operand's cells suggest of them all."""

    bits: int
    zeros: int  # percent
    flint: bool
    conversion: int  # the cost of making them FLINT's

    @classmethod
    def of(cls, cells: Cells) -> "_Sample":
        some = cells.flat[:: (cells.size // 24) | 1].tolist()
        bits, zeros, flint = max(map(abs, some)).bit_length(), 100 * some.count(0) // len(some), fmpz in map(type, some)
        return cls(bits, zeros, flint, 0 if flint or bits < 63 else cells.size * (100 - zeros) * _CONVERSION // 100)


def integer_products(left: Cells, right: Cells) -> Cells:
    """np.matmul for integers, by the kernel that is predicted to be cheapest. The result may hold FLINT's."""
    (batches, rows, _), columns = left.shape, right.shape[2]
    products, results = left.size * columns, batches * rows * columns
    a, b = _Sample.of(left), _Sample.of(right)
    cells, conversions = left.size + right.size + results, a.conversion + b.conversion
    in_flint, in_python = products * _flint_cost(a.bits, b.bits) + conversions, products * _python_cost(a.bits, b.bits)
    long = a.flint or b.flint or in_flint < in_python
    plain = in_flint if long else in_python
    matrix = matrix_cost(products, cells, batches, a.bits, b.bits) + conversions
    matrix += 0 if long else results * _LATER
    if a.zeros + b.zeros > 50 and min(plain, matrix) > _SPARSE:
        masks = left.astype(bool), right.astype(bool)
        needed = int((masks[0].sum(axis=1) * masks[1].sum(axis=2)).sum())
        if sparse_cost(needed, 0, a.bits, b.bits) + conversions * long < min(plain, matrix) and needed < 4 * cells:
            return sparse_products(left, right, *masks, long)
    if matrix < plain:
        return matrix_products(left, right)
    left, right = (_as_fmpz(side) if long and not seen.flint else side for side, seen in ((left, a), (right, b)))
    return np.matmul(left, right)  # type: ignore[no-any-return]
