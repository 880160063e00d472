"""How many numbers a model leaves free, against how many its full joint table would."""

import itertools
import math
from collections.abc import Iterable
from typing import NamedTuple

from symbpgm.errors import Error
from symbpgm.limits import require_within
from symbpgm.models.network import Kind, Network
from symbpgm.models.potential import Potential


class TableCount(NamedTuple):
    potential: Potential
    rows: int
    free: int  # in each row, whose last entry is what is left of 1


def table_counts(network: Network) -> list[TableCount]:
    """For each conditional table."""
    tables = [potential for potential in network.potentials if potential.heads]
    return [TableCount(p, _cells(network, p.parents), _cells(network, p.heads) - 1) for p in tables]


def free_parameters(network: Network) -> int:
    """The free entries of a Bayesian network's tables, or the dimension of the family that plain factors span."""
    if network.kind is Kind.BAYESIAN:
        return sum(count.rows * count.free for count in table_counts(network))
    if network.owner:
        mend = "convert it first, as in free_parameters(factor_graph())"
        raise Error(f"there is no one count for a model that mixes conditional tables and plain factors; {mend}")
    # In log-linear form there is one interaction term for each set of variables that share a factor.
    scopes = {tuple(sorted(potential.scope)) for potential in network.potentials}
    require_within("cells", sum(2 ** len(scope) for scope in scopes), "this count would list {} sets of variables")
    sets = {s for scope in scopes for size in range(len(scope)) for s in itertools.combinations(scope, size + 1)}
    return sum(math.prod([len(network.states[variable]) - 1 for variable in subset]) for subset in sets)


def joint_parameters(network: Network) -> int:
    return _cells(network, network.states) - 1


def _cells(network: Network, variables: Iterable[str]) -> int:
    return math.prod([len(network.states[variable]) for variable in variables])
