"""Running statements in order, for files, the REPL and notebooks alike."""

from collections.abc import Iterator

from symbpgm.api.answer import Answer
from symbpgm.api.model import Model
from symbpgm.errors import Error, Source
from symbpgm.language.building import EMPTY
from symbpgm.language.evaluator import Closure
from symbpgm.language.nodes import Command, Let, Question
from symbpgm.language.parser import parse


class Session:
    def __init__(self, model: Model | None = None) -> None:
        self.model = model or Model.of(EMPTY)

    def run(self, source: Source, *, finished: bool) -> Iterator[Answer]:
        """A text's declarations all come first, so they may stand in any order. Then it is asked its questions."""
        statements = parse(source)
        self.model = self.model.extended(statements, source, finished=finished)
        for statement in statements:
            if isinstance(statement, Let):
                named = self.model.named([statement], source)
                named.names[statement.name].evaluate()
                self.model = named
            elif isinstance(statement, Question):
                yield Answer(Closure(statement.body, source, self.model.network, self.model.names))
            elif isinstance(statement, Command):
                raise Error(f"there is no command {statement.name}", statement.at, source)
