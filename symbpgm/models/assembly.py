"""Making a checked network from potentials that come from Python or from a file."""

from collections.abc import Iterable, Mapping, Sequence

from symbpgm.algebra.factor import States
from symbpgm.algebra.names import quoted, quoted_state
from symbpgm.algebra.parameters import Parameter
from symbpgm.algebra.values import ZERO
from symbpgm.errors import Error, listing
from symbpgm.models.network import Kind, Network
from symbpgm.models.potential import Potential
from symbpgm.models.validation import no_table, require_valid, topological_order


def assemble(
    kind: Kind,
    potentials: Sequence[Potential],
    states: Mapping[str, States] | None = None,
    parameters: Iterable[Parameter] = (),
    notes: Sequence[str] = (),
    *,
    numbers_checked: bool = False,
) -> Network:
    """A network whose variables are those of `states`, in that order, and then any others in the potentials.

    A parameter that is not listed is a probability in a Bayesian network, and elsewhere any number from 0 up.
    """
    known = dict(states or {})
    ranges = {parameter.name: parameter for parameter in parameters}
    for potential in potentials:
        for variable, own in potential.states.items():
            if known.setdefault(variable, own) != own:
                raise Error(f"{potential.label} gives {quoted(variable)} other states than {listing(known[variable])}")
        for name in sorted(potential.parameters - ranges.keys()):
            ranges[name] = Parameter(name) if potential.heads else Parameter(name, ZERO, None)
        if not numbers_checked:
            require_valid(potential, ranges)
    for variable, own in known.items():
        if not variable or any(not text.isprintable() and _has_control(text) for text in (variable, *own)):
            shown = listing(map(quoted_state, own))
            raise Error(f"the variable {variable!r} ({shown!r}) needs a name and states without control characters")
    network = Network(kind, known, tuple(potentials), ranges, notes=tuple(notes))
    _require_structure(network)
    return network


def _has_control(text: str) -> bool:
    return any(character < " " or "\x7f" <= character <= "\x9f" for character in text)


def _require_structure(network: Network) -> None:
    for potential in network.potentials:
        for head in potential.heads:
            if network.owner[head] is not potential:
                raise Error(f"{quoted(head)} is given a table twice: {potential.label}, {network.owner[head].label}")
        if not potential.heads and network.plain[potential.name] is not potential:
            raise Error(f"the factor {quoted(potential.name)} is given twice")
    without = [variable for variable in network.states if variable not in network.owner]
    if network.kind is Kind.BAYESIAN and without:
        raise Error(no_table(without))
    topological_order(network.parents)
