"""What questions about all marginals, messages and best explanations come to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from symbpgm.algebra.decimals import integer_text
from symbpgm.algebra.factor import Factor
from symbpgm.algebra.names import assignment_text, quoted
from symbpgm.algebra.tables import SHORT, cell_json, columns, cut, exact_text, number_text, table_json
from symbpgm.algebra.values import Value
from symbpgm.errors import listing
from symbpgm.inference.best import Best
from symbpgm.inference.messages import Messages
from symbpgm.language.results import Result


@dataclass(frozen=True)
class Posteriors(Result):
    tables: Mapping[str, Factor]
    provisos: Sequence[str]

    @property
    def value(self) -> dict[str, Factor]:
        return dict(self.tables)

    def text(self, digits: int, shorten: bool) -> str:
        cells = ((variable, *row) for variable, table in self.tables.items() for row in table.entries())
        rows = [
            [assignment_text([(variable, state)]), number_text(cell, digits, shorten)]
            for variable, (state,), cell in islice(cells, SHORT if shorten else None)
        ]
        lines = cut(columns(rows).splitlines(), shorten, sum(map(len, self.tables.values())))
        lines += [f"provided {listing(self.provisos)}"] * bool(self.provisos)
        return "\n".join(lines) or "every variable is observed"

    def json(self, digits: int) -> dict[str, Any]:
        tables = {variable: table_json(table, digits) for variable, table in self.tables.items()}
        return {"kind": "marginals", "value": tables, "provided": list(self.provisos)}


@dataclass(frozen=True)
class Passed(Result):
    messages: Messages

    @property
    def value(self) -> dict[tuple[str, str], Factor]:
        """Each message by the names of its sender and its receiver."""
        return {(message.sender.name, message.receiver.name): message.table for message in self.messages.sent}

    def text(self, digits: int, shorten: bool) -> str:
        sent = self.messages.sent
        if not sent:
            return "no message is needed: no two nodes share a variable"
        rows = [["from", "to", "over", "message"]]
        for message in sent[: SHORT if shorten else None]:
            table = message.table
            cells = ", ".join(cut((exact_text(cell, shorten) for cell in table.cells.flat), shorten, len(table)))
            over = ", ".join(map(quoted, table.variables))
            rows.append([message.sender.name, message.receiver.name, over, f"[{cells}]"])
        header, *lines = columns(rows).splitlines()
        return "\n".join([header, *cut(lines, shorten, len(sent))])

    def json(self, digits: int) -> dict[str, Any]:
        sent = [
            {"from": m.sender.name, "to": m.receiver.name, **table_json(m.table, digits)} for m in self.messages.sent
        ]
        tree = "factor graph" if self.messages.on_factor_graph else "junction tree"
        return {"kind": "messages", "tree": tree, "value": sent}


@dataclass(frozen=True)
class Assignments(Result):
    """The answer to argmax or mpe."""

    best: Best
    probability: Value | None = None  # of each, given the evidence
    symbolic: bool = False

    @property
    def value(self) -> list[dict[str, str]]:
        return self.best.assignments

    @property
    def variables(self) -> tuple[str, ...]:
        return tuple(self.best.states)

    def accepts(self, assignment: Mapping[str, str]) -> bool:
        return self.best.accepts(assignment)

    def text(self, digits: int, shorten: bool) -> str:
        listed, count = self.best.assignments, self.best.count
        lines = [", ".join(cut((assignment_text([p]) for p in a.items()), shorten, len(a))) for a in listed]
        notes = [] if self.probability is None else [f"probability {number_text(self.probability, digits, shorten)}"]
        notes += ["for all values strictly inside the parameters' ranges"] * self.symbolic
        if count == 1:
            return (lines[0] or "nothing is left to choose") + (f" ({', '.join(notes)})" if notes else "")
        tie = ", ".join([f"{integer_text(count, shorten)} assignments tie", *notes])
        return "\n".join([tie + (f"; the first {len(listed)} are:" if count > len(listed) else ":"), *lines])

    def json(self, digits: int) -> dict[str, Any]:
        data = {"kind": "assignments", "value": self.value, "count": integer_text(self.best.count)}
        return data if self.probability is None else {**data, "probability": cell_json(self.probability, digits)}
