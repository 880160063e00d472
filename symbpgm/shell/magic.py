"""`%%symbpgm` and `%symbpgm` in notebooks. All cells share one session."""

from collections.abc import Iterable
from typing import Any

from symbpgm.api.answer import Answer
from symbpgm.api.base import source_of
from symbpgm.api.model import Model
from symbpgm.errors import Error
from symbpgm.language.building import EMPTY
from symbpgm.script.outputs import Answered, Listing, Note, Output
from symbpgm.script.session import Session
from symbpgm.script.writing import Writer


def register(ipython: Any) -> None:
    magic = _Magic(ipython, Session(Writer(typed=True)))
    ipython.register_magic_function(magic.run, "line_cell", "symbpgm")


class _Magic:
    def __init__(self, ipython: Any, session: Session) -> None:
        self.ipython, self.session = ipython, session

    def run(self, line: str, cell: str | None = None) -> object:
        """Run statements, questions and commands of symbpgm's language; `%symbpgm help` lists them.

        %%symbpgm               a cell, which goes on with the model of the cells before it
        %%symbpgm NAME          the same for the model in the Python variable NAME, which gets the result
        a = %symbpgm P(A=1)     one line, whose last answer is the value
        """
        try:
            return self._line(line) if cell is None else self._cell(line.strip(), cell)
        except Error as error:
            lines = [f"error: {error}"]
            error._render_traceback_ = lambda: lines  # type: ignore[attr-defined]
            raise

    run.__dict__["_ipython_magic_no_var_expand"] = True  # braces and $ are the language's, not Python's

    def _line(self, line: str) -> Answer | None:
        outputs = list(self.session.enter(source_of(line)))
        last = outputs.pop() if outputs and isinstance(outputs[-1], Answered) else None
        self._display(outputs)
        return last.answer if isinstance(last, Answered) else None

    def _cell(self, name: str, cell: str) -> None:
        from IPython.display import display

        session, variables = self.session, self.ipython.user_ns
        if name and not name.isidentifier():
            raise Error("only a Python name for the model can follow %%symbpgm; statements start on the next line")
        if name and not isinstance(variables.setdefault(name, Model.of(EMPTY)), Model):
            raise Error(f"the Python variable {name} holds something other than a model; choose another name")
        source = source_of(cell)
        if name and variables[name] is not session.model:
            session.switch(variables[name], f"%%symbpgm {name}")
        before = session.model.network
        try:
            shown = self._display(session.enter(source))
        finally:
            if name:
                variables[name] = session.model
        if not shown and session.model.network is not before and session.model.variables:
            display(session.model)

    def _display(self, outputs: Iterable[Output]) -> bool:
        """Show each as it comes. Returns whether there was more to show than remarks."""
        from IPython.display import display

        shown, digits = False, self.session.digits
        self.session.ended = False  # `quit` ends only its cell
        for output in outputs:
            if isinstance(output, Note):
                print(output.message)
            elif isinstance(output, Answered):
                data, _ = self.ipython.display_formatter.format(output.answer)
                display(data | {"text/plain": output.text(digits, shorten=True)}, raw=True)
            elif isinstance(output, Listing) or isinstance(output.subject, str):
                print(output.text(digits, shorten=True))
            else:
                display(output.subject)
            shown |= not isinstance(output, Note)
        return shown
