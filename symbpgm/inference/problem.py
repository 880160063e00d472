"""Setting up an elimination: prune what cannot matter, and absorb the evidence."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from symbpgm.algebra.tensor import Tensor, array_of
from symbpgm.inference.query import Event
from symbpgm.models.network import Kind, Network
from symbpgm.models.potential import Potential


@dataclass(slots=True)
class Problem:
    """Tables whose product, summed over all but the kept variables, is the weight of an event."""

    tensors: list[Tensor]
    sources: list[Potential | None]  # where each came from; None for the event's own, and for a uniform variable
    findings: dict[str, int]  # absorbed, so in no tensor's scope

    @property
    def scopes(self) -> list[tuple[str, ...]]:
        return [tensor.scope for tensor in self.tensors]

    @property
    def sizes(self) -> dict[str, int]:
        return sizes_of(self.tensors)


def sizes_of(tensors: Iterable[Tensor]) -> dict[str, int]:
    sizes: dict[str, int] = {}
    for tensor in tensors:
        sizes.update(zip(tensor.scope, tensor.cells.shape))  # noqa: B905 (a keyword would slow this hot line)
    return sizes


def unpruned(network: Network, variables: Iterable[str]) -> list[Potential]:
    """The potentials that can matter. Any other is a distribution over barren variables, and sums to 1."""
    found = dict.fromkeys(network.plain.values())
    waiting = [*variables, *(variable for potential in found for variable in potential.scope)]
    owner = network.owner
    while waiting:
        potential = owner.get(waiting.pop())
        if potential is not None and potential not in found:
            found[potential] = None
            waiting += potential.scope
    return list(found)


def set_up(network: Network, event: Event, keep: Sequence[str] = (), *, prune: bool = True) -> Problem:
    """A kept variable stays in scope even if it is observed."""
    findings: dict[str, int] = {}
    kept = set(keep)
    extra = [factor.tensor for factor in event.factors]
    for variable, state in event.findings:
        if variable in kept or findings.setdefault(variable, state) != state:
            count = len(network.states[variable])
            extra.append(Tensor((variable,), array_of([int(i == state) for i in range(count)], [count])))
    potentials = unpruned(network, [*keep, *event.variables]) if prune else network.potentials
    sources: list[Potential | None] = [potential for potential in potentials for _ in potential.factors]
    tensors = [factor.tensor for potential in potentials for factor in potential.factors]
    if network.kind is not Kind.BAYESIAN:
        held = {variable for tensor in tensors for variable in tensor.scope}
        for variable, states in network.states.items():
            if variable not in held and variable not in network.owner:
                extra.append(Tensor((variable,), array_of([1] * len(states), [len(states)])))
    return Problem([tensor.absorb(findings) for tensor in tensors + extra], sources + [None] * len(extra), findings)
