"""Three ways to take a batch of exact matrix products, and what each is predicted to cost.

Costs are in nanoseconds, as measured on one machine. Only their ratios matter.
"""

from typing import Any

import numpy as np
from flint import fmpz, fmpz_mat
from numpy.typing import NDArray

Cells = NDArray[Any]
CELL = 250
SP = 150_000
SPM = 15
_PIECE = 1 << 21  # products in one call of FLINT, which Ctrl-C cannot interrupt
_as_fmpz = np.frompyfunc(fmpz, 1, 1)  # FLINT's integers multiply faster than Python's once they are long


def plain_cost(products: int, left_bits: int, right_bits: int) -> int:
    return products * (45 + (left_bits + right_bits) // 12 + left_bits * right_bits // 8000)


def matrix_cost(products: int, cells: int, batches: int, left_bits: int, right_bits: int) -> int:
    """FLINT multiplies quickly, but every one of the `cells` must be copied in or out."""
    each = 3 + (left_bits + right_bits) // 36 + left_bits * right_bits // 12000
    return products * each + cells * CELL + batches * 4000


def sparse_cost(products: int, cells: int, left_bits: int, right_bits: int) -> int:
    """For the `products` that have no zero in them."""
    return plain_cost(products, left_bits, right_bits) * SPM // 10 + cells * 15 + 60_000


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


def sparse_products(left: Cells, right: Cells, left_mask: Cells, right_mask: Cells) -> Cells:
    """Multiplies only the pairs of cells in which neither is zero."""
    (batches, rows, inner), columns = left.shape, right.shape[2]
    batch, row, k = left_mask.nonzero()
    right_cells = np.flatnonzero(right_mask)
    lengths = right_mask.sum(axis=2).ravel()
    met = batch * inner + k  # the row of `right` that each cell of `left` meets
    counts = lengths[met]
    first = np.repeat(np.arange(len(met)), counts)
    second = np.arange(len(first)) + ((lengths.cumsum() - lengths)[met] - (counts.cumsum() - counts))[first]
    result = np.zeros(batches * rows * columns, object)
    a, b = _alike(left[batch, row, k], right.reshape(-1)[right_cells])
    places = ((batch * rows + row) * columns)[first] + (right_cells % columns)[second]
    order = places.argsort(kind="stable")
    starts = np.flatnonzero(np.diff(places[order], prepend=-1))
    if len(starts):
        result[places[order[starts]]] = np.add.reduceat(a[first[order]] * b[second[order]], starts)
    return result.reshape(batches, rows, columns)


def _sample(cells: Cells) -> list[Any]:
    flat = cells.reshape(-1)
    return flat[:: len(flat) // 31 + 1].tolist()  # type: ignore[no-any-return]


def _alike(left: Cells, right: Cells) -> tuple[Cells, Cells]:
    """Both in FLINT's integers if one is: otherwise each product would convert an operand again."""
    long = [fmpz in map(type, _sample(cells)) for cells in (left, right)]
    return (left, right) if long[0] == long[1] else (left, _as_fmpz(right)) if long[0] else (_as_fmpz(left), right)


def integer_products(left: Cells, right: Cells) -> Cells:
    """np.matmul for integers, by the kernel that is predicted to be cheapest. The result may hold FLINT's."""
    (batches, rows, _), columns = left.shape, right.shape[2]
    products, cells = left.size * columns, left.size + right.size + batches * rows * columns
    samples = _sample(left), _sample(right)
    bits = [max([cell.bit_length() for cell in sample]) for sample in samples]
    plain, matrix = plain_cost(products, *bits), matrix_cost(products, cells, batches, *bits)
    if 2 * (samples[0].count(0) + samples[1].count(0)) > len(samples[0]) and min(plain, matrix) > SP:
        masks = left.astype(bool), right.astype(bool)
        needed = int((masks[0].sum(axis=1) * masks[1].sum(axis=2)).sum())
        if sparse_cost(needed, 0, *bits) < min(plain, matrix) and needed < 4 * cells:
            return sparse_products(left, right, *masks)
    return matrix_products(left, right) if matrix < plain else np.matmul(*_alike(left, right))
