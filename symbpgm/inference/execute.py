"""Running a plan. This is the only place where eliminations happen."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

from symbpgm.algebra.ring import merge
from symbpgm.algebra.tensor import Reducer, Tensor, array_of, contract
from symbpgm.inference.cost import require_affordable
from symbpgm.inference.plan import Plan

Watcher = Callable[[int, int], None]  # told the work done and the work in all
_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watching(watcher: Watcher) -> Iterator[None]:
    """Report the progress of the eliminations in a block."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def in_one_ring(tensors: Sequence[Tensor]) -> list[Tensor]:
    rings = {tensor.ring for tensor in tensors if tensor.ring is not None}
    if len(rings) < 2:
        return list(tensors)
    ring = merge(rings)
    return [tensor.lifted(ring) for tensor in tensors]


def run(plan: Plan, tensors: Sequence[Tensor], maximum: Reducer | None = None) -> Iterator[Tensor]:
    """Yield each step's result, whose axes may be in any order. `maximum` serves the steps that maximise.

    A table is let go after its last use, so only what the caller keeps takes memory.
    """
    tables = dict(enumerate(in_one_ring(tensors)))
    work = require_affordable(plan, list(tables.values()))
    ring = next((tensor.ring for tensor in tables.values() if tensor.ring is not None), None)
    last_use = {i: number for number, step in enumerate(plan.steps, len(tensors)) for i in step.inputs}
    watcher, done, in_all = _watcher.get(), 0, sum(work)
    for number, step in enumerate(plan.steps, len(tensors)):
        inputs = [tables.pop(i) if last_use[i] == number else tables[i] for i in step.inputs]
        arrays = [(tensor.scope, tensor.cells) for tensor in inputs] or [((), array_of([1], ()))]
        scope, cells = contract(arrays, step.gone, maximum if step.maximise else None)
        result = Tensor(scope, cells, math.prod([tensor.denominator for tensor in inputs]), ring)
        if number in last_use:
            tables[number] = result
        if watcher:
            watcher(done := done + work[number - len(tensors)], in_all)
        yield result
