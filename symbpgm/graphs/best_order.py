"""An elimination order whose largest table is proved to be as small as any order's.

Greedy orders give a bound. A search over the sets of eliminated variables then either beats it or proves it best.
"""

import itertools
from collections.abc import Iterable, Iterator

from symbpgm.errors import LimitError
from symbpgm.graphs.greedy import Neighbours, eliminate, min_fill, min_weight, weighted_min_fill
from symbpgm.graphs.orders import Order, Task, follow_order

MOST_EFFORT = 1_000_000  # variables, summed over the graphs that the search looks at


def best_order(task: Task, *, after: bool = False) -> Order:
    """The largest table is counted before summing out, or `after`. With equal numbers of states, both agree."""
    search = _Search(task, after and len(set(task.sizes.values())) > 1)
    best = min((follow_order(task, (), h) for h in (min_fill, min_weight, weighted_min_fill)), key=search.largest)
    while best.steps and (better := search.within(search.largest(best) - 1)) is not None:
        best = follow_order(task, better)
    return best


class _Search:
    def __init__(self, task: Task, after: bool) -> None:
        self.task = task
        self.after = after
        self.keep = set(task.keep)
        self.rank = {variable: i for i, variable in enumerate(task.sizes)}
        self.effort = 0
        self.hopeless: set[frozenset[str]] = set()  # what is left to eliminate; bounds only fall, so this stays true

    def largest(self, order: Order) -> int:
        return order.largest_after if self.after else order.largest_before

    def cost(self, graph: Neighbours, variable: str) -> int:
        return self.task.cells(graph[variable]) * (1 if self.after else self.task.sizes[variable])

    def hidden(self, variables: Iterable[str]) -> list[str]:
        return sorted([variable for variable in variables if variable not in self.keep], key=self.rank.__getitem__)

    def within(self, bound: int) -> list[str] | None:
        """An order with no table past the bound, if there is one."""
        graph = self.task.neighbours()
        path = [self.reduce(graph, self.task.hidden, bound)]
        if self.keep.issuperset(graph):
            return path[0]
        stack = [self.moves(graph, bound)]
        while stack:
            move = next(stack[-1], None)
            if move is None:
                del stack[-1], path[-1]
                continue
            graph, gone = move
            if self.keep.issuperset(graph):
                return [*itertools.chain(*path), *gone]
            path.append(gone)
            stack.append(self.moves(graph, bound))
        return None

    def moves(self, graph: Neighbours, bound: int) -> Iterator[tuple[Neighbours, list[str]]]:
        """Each graph that one choice leads to, with the variables that go on the way."""
        left = frozenset(graph)
        if left in self.hopeless:
            return
        costs = {variable: self.cost(graph, variable) for variable in self.hidden(graph)}
        for variable in sorted(costs, key=costs.__getitem__) if not self.refuted(graph, bound) else ():
            if costs[variable] <= bound and left - {variable} not in self.hopeless:
                smaller = self.copy(graph)
                yield smaller, [variable, *self.reduce(smaller, self.hidden(eliminate(smaller, variable)), bound)]
                self.hopeless.add(left - {variable})
        self.hopeless.add(left)

    def spend(self, effort: int) -> None:
        self.effort += effort
        if self.effort > MOST_EFFORT:
            raise LimitError("proving an order best for this graph is past the limit of the search; use min_fill()")

    def copy(self, graph: Neighbours) -> Neighbours:
        self.spend(len(graph))
        return {variable: set(around) for variable, around in graph.items()}

    def reduce(self, graph: Neighbours, candidates: list[str], bound: int) -> list[str]:
        """Eliminate the variables that cannot spoil an order: see Bodlaender, Koster and van den Eijkhof, 2005."""
        gone = []
        while candidates:
            variable = candidates.pop()
            affordable = variable in graph and len(graph[variable]) <= bound and self.cost(graph, variable) <= bound
            if affordable and self.is_safe(graph, variable):
                gone.append(variable)
                candidates += self.hidden(eliminate(graph, variable))
        return gone

    def is_safe(self, graph: Neighbours, variable: str) -> bool:
        """Whether its neighbours are all joined, or all but one that can stand in for it."""
        unjoined = [{a, b} for a, b in itertools.combinations(graph[variable], 2) if b not in graph[a]]
        return not unjoined or bool(self.stand_ins(variable, set.intersection(*unjoined)))

    def refuted(self, graph: Neighbours, bound: int) -> bool:
        """Dropping a variable, or merging it into a stand-in, never makes a graph harder. So a graph made that way,
        in which no variable can go first, refutes the bound."""
        graph = self.copy(graph)
        costs = {variable: self.cost(graph, variable) for variable in self.hidden(graph)}
        while costs:
            self.spend(len(costs) // 100)
            variable = min(costs, key=costs.__getitem__)
            if costs.pop(variable) > bound:
                return True
            around = graph.pop(variable)
            heirs = self.stand_ins(variable, around)
            heir = min(heirs, key=lambda other: (len(graph[other] & around), self.rank[other]), default=None)
            for other in around:
                graph[other].remove(variable)
                if heir is not None and other != heir:
                    graph[other].add(heir)
                    graph[heir].add(other)
            costs |= {other: self.cost(graph, other) for other in around if other in costs}
        return False

    def stand_ins(self, variable: str, others: Iterable[str]) -> list[str]:
        """Those that can take the variable's place in every product without making one larger."""
        sizes = self.task.sizes
        return [] if self.after else [other for other in others if sizes[other] <= sizes[variable]]
