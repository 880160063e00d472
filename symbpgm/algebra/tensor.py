"""Tables with their denominators cleared, and the one routine that contracts them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symbpgm.algebra.ring import Polynomial, Ring

Cells = NDArray[Any]  # dtype object: Python's integers, polynomials or values
Array = tuple[tuple[str, ...], Cells]  # a name for each axis, and the cells
Reducer = Callable[[Cells, tuple[int, ...]], Any]  # removes axes; where there is none, they are summed


def array_of(items: Sequence[object], shape: Sequence[int]) -> Cells:
    return np.fromiter(items, dtype=object, count=len(items)).reshape(shape)


def boxed(cells: object) -> Cells:
    """NumPy unwraps an array without axes. This wraps it again."""
    return cells if isinstance(cells, np.ndarray) else array_of([cells], ())


class Tensor:
    """A table of integers or polynomials over one denominator. Eliminations run on these."""

    __slots__ = ("cells", "denominator", "ring", "scope")

    def __init__(
        self, scope: tuple[str, ...], cells: Cells, denominator: Polynomial | int = 1, ring: Ring | None = None
    ) -> None:
        self.scope = scope
        self.cells = cells
        self.denominator = denominator
        self.ring = ring

    def absorb(self, findings: Mapping[str, int]) -> Tensor:
        """The slice in which variables have the states with these indices."""
        scope, cells = sliced((self.scope, self.cells), findings)
        return self if cells is self.cells else Tensor(scope, cells, self.denominator, self.ring)

    def lifted(self, ring: Ring) -> Tensor:
        """The same table in a larger ring."""
        source = self.ring
        if source is None or source is ring:
            return self
        *cells, below = (
            ring.lift(c, source) if isinstance(c, Polynomial) else c for c in (*self.cells.flat, self.denominator)
        )
        return Tensor(self.scope, array_of(cells, self.cells.shape), below, ring)


def sliced(array: Array, findings: Mapping[str, int]) -> Array:
    scope, cells = array
    if findings.keys().isdisjoint(scope):
        return array
    index = [findings.get(variable, _ALL) for variable in scope]
    return tuple([variable for variable in scope if variable not in findings]), cells[(*index, ...)]


_ALL = slice(None)


def aligned(array: Array, scope: Sequence[str]) -> Cells:
    """The cells with one axis for each variable of a wider scope, ready to broadcast."""
    own, cells = array
    order = [own.index(variable) for variable in scope if variable in own]
    return cells.transpose(order)[(*(_ALL if variable in own else None for variable in scope), ...)]


def contract(arrays: Sequence[Array], gone: Sequence[str] = (), reducer: Reducer | None = None) -> Array:
    """Multiply tables, and remove the variables `gone`, which each occur in at least one of them."""
    result, *others = sorted(arrays, key=_size) if len(arrays) > 2 else arrays
    last = others.pop() if others and reducer is None else None
    for other in others:
        result = _multiply_and_sum(result, other, ())
    if last is not None:
        return _multiply_and_sum(result, last, gone)
    return _reduce(result, gone, reducer)


def _size(array: Array) -> int:
    return array[1].size


def _reduce(array: Array, gone: Sequence[str], reducer: Reducer | None = None) -> Array:
    scope, cells = array
    axes = tuple([i for i, variable in enumerate(scope) if variable in gone])
    if not axes:
        return array
    reduced = np.add.reduce(cells, axes) if reducer is None else reducer(cells, axes)
    return tuple([variable for variable in scope if variable not in gone]), boxed(reduced)


def _multiply_and_sum(a: Array, b: Array, gone: Sequence[str]) -> Array:
    """One batched matrix product: the full product table is never held."""
    if gone:
        a = _reduce(a, [variable for variable in gone if variable not in b[0]])
        b = _reduce(b, [variable for variable in gone if variable not in a[0]])
    (left_scope, left), (right_scope, right) = a, b
    sizes = dict(zip(left_scope + right_scope, left.shape + right.shape, strict=True))
    batch, inner, rows = [], [], []
    batches = inners = 1
    for variable in left_scope:
        if variable not in right_scope:
            rows.append(variable)
        elif variable in gone:
            inner.append(variable)
            inners *= sizes[variable]
        else:
            batch.append(variable)
            batches *= sizes[variable]
    columns = [variable for variable in right_scope if variable not in left_scope]
    left = left.transpose([left_scope.index(v) for v in batch + rows + inner]).reshape(batches, -1, inners)
    right = right.transpose([right_scope.index(v) for v in batch + inner + columns]).reshape(batches, inners, -1)
    scope = (*batch, *rows, *columns)
    return scope, np.matmul(left, right).reshape([sizes[variable] for variable in scope])
