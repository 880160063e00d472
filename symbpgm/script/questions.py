"""The commands that do something with a question. As with the others, their docstrings are their help."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Protocol

from symbpgm.api.model import Model
from symbpgm.errors import Error
from symbpgm.files import PathLike
from symbpgm.language.unparse import unparse
from symbpgm.script.arguments import Arguments, path_of, without_quotes
from symbpgm.script.outputs import Note, Output, Shown

if TYPE_CHECKING:
    from symbpgm.script.session import Session


class _Saveable(Protocol):
    def save(self, path: PathLike) -> object: ...


def draw(session: Session, arguments: Arguments) -> Iterator[Output]:
    """draw
    draw separated(B, F | G) -o trail.svg
    draw --given G=0 --bars -o gauge.svg

    The graph, with what a question speaks of highlighted. --given shades evidence, and --bars shows each posterior.
    A terminal shows it in words; -o writes a .svg, .dot, .tex or .pdf file.
    """
    model, question = _asked(session, arguments.subject)
    given, bars = arguments.options.get("--given", ""), "--bars" in arguments.options
    yield _delivered(session, arguments, "drawing", model.draw(question, given=given, bars=bars, digits=session.digits))


def _asked(session: Session, text: str) -> tuple[Model, str]:
    """A question with its model. A `let` name, or `ans`, stands for its question on the model as it then was."""
    if closure := session.names.get(without_quotes(text)):
        return Model.of(closure.network, closure.names), unparse(closure.node)
    return Model.of(session.model.network, session.names), text


def _delivered(session: Session, arguments: Arguments, kind: str, subject: _Saveable) -> Output:
    if "-o" not in arguments.options:
        return Shown(kind, subject)
    path = path_of(arguments.options["-o"])
    session.writer.write(path, subject.save, force="--force" in arguments.options)
    return Note(f"wrote {path}")
