"""What every part of a model's interface stands on."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from symbpgm.api.answer import Answer
from symbpgm.errors import Error, Source
from symbpgm.files import unix_lines
from symbpgm.language.evaluator import NOTHING, Closure
from symbpgm.language.parser import parse_question
from symbpgm.models.network import Network

if TYPE_CHECKING:
    from symbpgm.api.model import Model


def source_of(text: object, name: str = "") -> Source:
    if not isinstance(text, str):
        raise Error(f"text in the language is needed here, such as 'P(A=1)', not {type(text).__name__}")
    return Source(unix_lines(text), name)


class ModelBase:
    network: Network
    names: Mapping[str, Closure]  # given by `let`

    def question(self, text: str) -> Closure:
        """A question, read but not yet answered."""
        source = source_of(text)
        return Closure(parse_question(source), source, self.network, self.names)

    def ask(self, question: str) -> Answer:
        """Answer one question of the language, such as `P(F=0 | G=0)`."""
        return Answer(self.question(question))

    @staticmethod
    def of(network: Network, names: Mapping[str, Closure] = NOTHING) -> Model:
        """The model that holds a network, of the class for its kind."""
        from symbpgm.api.model import CLASSES

        model = object.__new__(CLASSES[network.kind])
        model.network, model.names = network, names
        return model
