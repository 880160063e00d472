"""The one runner of statements and commands."""

import itertools
import re
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from symbpgm.algebra.decimals import DIGITS
from symbpgm.algebra.names import quoted
from symbpgm.api.answer import Answer
from symbpgm.api.loading import is_script, load
from symbpgm.api.model import Model
from symbpgm.errors import Error, Source, located, suggestion
from symbpgm.files import read_text
from symbpgm.language.building import EMPTY
from symbpgm.language.evaluator import Closure
from symbpgm.language.nodes import Call, Command, Declaration, Let, Name, Node, Question, Statement, walk
from symbpgm.language.parser import parse
from symbpgm.language.words import COMMANDS, KEYWORDS
from symbpgm.models.network import Network
from symbpgm.script import commands
from symbpgm.script.changes import changes
from symbpgm.script.outputs import Answered, Note, Output, Shown
from symbpgm.script.writing import Writer

LAST = ("ans", "_")  # the names of the last answer
_SWITCHES = ("load", "reset", "undo")  # commands after which there is another model
_ASSIGNMENT = ("assignment", "question")  # these are read together, after the statements around them
_FIRST_WORD = re.compile(r" *([A-Za-z]{3,})(?: +(?!(?:and|or|in|if|with)\b)[^\W_]| *$)")
_MOST_UNDONE = 200
_LONGEST_STEP = 100  # characters that `undo` quotes


class Session:
    """A model that statements change, with its earlier states and the last answer."""

    def __init__(self, writer: Writer | None = None, digits: int = DIGITS) -> None:
        self.writer, self.digits = writer or Writer(), digits
        self.model = self.saved = Model.of(EMPTY)
        self.path: Path | None = None  # where `save` writes unless it is told
        self.history: deque[tuple[Model, str]] = deque(maxlen=_MOST_UNDONE)  # each earlier model, and what ended it
        self.last: Closure | None = None
        self.failed = False  # a checked answer was not correct
        self.ended = False

    @property
    def unsaved(self) -> bool:
        return self.model is not self.saved and bool(self.model.variables or self.model.parameters or self.model.names)

    @property
    def names(self) -> Mapping[str, Closure]:
        """The names that a question may use: those of `let`, and the last answer's where they are free."""
        last = {name: self.last for name in LAST if self.last and not _is_taken(name, self.model.network)}
        return {**last, **self.model.names}

    def run(self, source: Source) -> Iterator[Output]:
        """Run a file. Its declarations all come first, so they may stand in any order, and must be complete."""
        for part in _parts(parse(source)):
            self._declare(part, source, finished=True)
            yield from self._each(part, source, echo=False)
            if self.ended:
                return

    def enter(self, source: Source) -> Iterator[Output]:
        """Run typed or pasted lines in order. Declarations that stand together are read together, in any order."""
        with _commands_suggested(source, self.model):
            for declaring, group in itertools.groupby(parse(source), lambda s: isinstance(s, Declaration)):
                run = list(group)
                yield from self._redefine(run, source) if declaring else self._each(run, source, echo=True)
                if self.ended:
                    return

    def start_from(self, path: Path) -> None:
        self.model = self.saved = self.read(path)
        self.path = path

    def switch(self, model: Model, step: str) -> None:
        """Go on with another model, in a step that `undo` takes back."""
        self.history.append((self.model, step))
        self.model = model

    def closure(self, node: Node, source: Source) -> Closure:
        """A question about the model as it is now. A bare name stands for the question that it was given to."""
        names = self.names
        if isinstance(node, Name) and node.name in names:
            return names[node.name]
        used = {part.name for part in walk(node) if isinstance(part, Name | Call)}
        return Closure(node, source, self.model.network, {name: names[name] for name in used & names.keys()})

    def _declare(self, statements: Sequence[Statement], source: Source, *, finished: bool) -> None:
        if places := [statement.at for statement in statements if isinstance(statement, Declaration)]:
            network = Model.of(self.model.network, self.names).extended(statements, source, finished=finished).network
            names = {name: closure for name, closure in self.model.names.items() if not _is_taken(name, network)}
            first, last = (source.text.rfind("\n", 0, at) + 1 for at in (places[0], places[-1]))
            line = source.text[first : first + _LONGEST_STEP].partition("\n")[0].strip()
            self.switch(Model.of(network, names), line + " and the lines with it" * (last > first))

    def _redefine(self, statements: Sequence[Statement], source: Source) -> Iterator[Output]:
        before = self.model
        self._declare(statements, source, finished=False)
        if lines := changes(before.network, self.model.network):
            yield Shown("change", "\n".join(lines))
        for name in sorted(before.names.keys() - self.model.names.keys()):
            yield Note(f"{quoted(name)} is now part of the model, and no longer what `let` made it")

    def _each(self, statements: Sequence[Statement], source: Source, *, echo: bool) -> Iterator[Output]:
        """With `echo`, `let` shows its answer too."""
        for statement in itertools.takewhile(lambda _: not self.ended, statements):
            yield from self._execute(statement, source)
            if echo and isinstance(statement, Let):
                self.last = self.model.names[statement.name]
                yield Answered(Answer(self.last), quoted(statement.name))
        if not self.ended and any(isinstance(s, Command) and s.name in _ASSIGNMENT for s in statements):
            from symbpgm.api.assignment import answered

            yield from (Answered(answer, label) for label, answer in answered(self.model, statements, source))

    def _execute(self, statement: Statement, source: Source) -> Iterator[Output]:
        with located(source, statement.at):
            match statement:
                case Question(_, Call(_, name)) if name in COMMANDS and name not in self.model.network.plain:
                    raise Error(f"{name} is a command, so it takes no brackets; see `help {name}`")
                case Question(_, body):
                    answer = Answer(self.closure(body, source))
                    self.last = answer.asked
                    yield Answered(answer, quoted(body.name) if isinstance(body, Name) else answer.question)
                case Let(_, _, body):
                    closure = self.closure(body, source)
                    closure.evaluate()
                    self._let(statement, closure, source)
                case Command(_, name) if name not in _ASSIGNMENT:
                    yield from commands.execute(self, statement, source)

    def _let(self, statement: Let, closure: Closure, source: Source) -> None:
        self.model.named([statement], source)  # it refuses a name that the model uses
        others = {name: named for name, named in self.model.names.items() if name != statement.name}
        self.switch(Model.of(self.model.network, {**others, statement.name: closure}), f"let {quoted(statement.name)}")

    @staticmethod
    def read(path: Path, within: tuple[Path, ...] = ()) -> Model:
        """The model that a file leaves, finished or not. Its questions are not asked, and it writes nothing."""
        if not is_script(path):
            return load(path)
        if path.resolve() in within:
            raise Error(f"{path} loads itself")
        source, session = read_text(path), Session()
        for part in _parts(parse(source)):
            session._declare(part, source, finished=False)
            for statement in part:
                match statement:
                    case Question(_, body):
                        session.last = session.closure(body, source)
                    case Let(_, _, body):
                        session._let(statement, session.closure(body, source), source)
                    case Command(at, "load"):
                        with located(source, at):
                            other = Session.read(commands.loaded_path(statement, source), (*within, path.resolve()))
                        session.switch(other, "load")
                    case Command(_, "reset" | "undo"):
                        list(session._execute(statement, source))
        return session.model


def _parts(statements: Sequence[Statement]) -> Iterator[Sequence[Statement]]:
    """A file's statements, cut after each command that switches to another model."""
    cuts = [i for i, s in enumerate(statements, 1) if isinstance(s, Command) and s.name in _SWITCHES]
    return filter(None, (statements[start:end] for start, end in itertools.pairwise([0, *cuts, len(statements)])))


def _is_taken(name: str, network: Network) -> bool:
    return bool(network.parameter_called(name)) or name in network.states or name in network.plain


@contextmanager
def _commands_suggested(source: Source, model: Model) -> Iterator[None]:
    """A misspelt command, as in `lod alarm.bif`, fails as a product of unknown names, which would puzzle."""
    try:
        yield
    except Error as error:
        start = source.text.rfind("\n", 0, error.at or 0) + 1
        first = _FIRST_WORD.match(source.text, start) if error.source is source else None
        known = (*COMMANDS, *KEYWORDS)
        unknown = first and not (first[1] in (*known, *model.names) or _is_taken(first[1], model.network))
        if first and unknown and (near := suggestion(first[1], known)):
            raise Error(f"there is no command {first[1]}{near}", first.start(1), source) from None
        raise
