"""The errors that input can cause, and the words that they share."""

import importlib
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from types import ModuleType

_EXCERPT = 60  # characters shown on each side of the caret


@dataclass(frozen=True, slots=True)
class Source:
    """A text, and what to call it in a message."""

    text: str
    name: str = ""


class Error(Exception):
    """Bad input. `message` is the cause and the mend; `str()` adds the place and the line."""

    def __init__(self, message: str, at: int | None = None, source: Source | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.at = at
        self.source = source

    @property
    def line(self) -> int | None:
        if self.source is None or self.at is None:
            return None
        return self.source.text.count("\n", 0, self.at) + 1

    @property
    def column(self) -> int | None:
        if self.source is None or self.at is None:
            return None
        return self.at - self.source.text.rfind("\n", 0, self.at)

    def __str__(self) -> str:
        name = self.source.name if self.source else ""
        if self.source is None or self.at is None or self.column is None:
            return f"{name}: {self.message}" if name else self.message
        text, start = self.source.text, self.at - self.column + 1
        before = ("…" if self.at - start > _EXCERPT else "") + text[max(start, self.at - _EXCERPT) : self.at]
        after = text[self.at : self.at + _EXCERPT + 1].partition("\n")[0]
        after = after[:_EXCERPT] + "…" if len(after) > _EXCERPT else after
        shown = "".join(c if c.isprintable() else " " for c in before + after).rstrip()
        place = f"{name}:{self.line}:{self.column}" if name else f"line {self.line}, column {self.column}"
        return f"{place}: {self.message}\n  {shown}\n  {' ' * width(before)}^"


class LimitError(Error):
    """The job is larger than a stated limit."""


class ImpossibleEvidence(Error):
    """The evidence has probability zero."""


class DivisionByZero(Error):
    """Arithmetic divided by zero."""


@contextmanager
def located(source: Source | None = None, at: int | None = None) -> Iterator[None]:
    """Give errors the parts of their place that they lack."""
    try:
        yield
    except Error as error:
        if error.source is None:
            error.source = source
            error.at = at if error.at is None else error.at
        raise
    except RecursionError:
        raise LimitError("this is nested too deeply, past the limit; write it in several steps", at, source) from None


def width(text: str) -> int:
    """The columns that text takes on a terminal."""
    if text.isascii():
        return len(text)
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)


def listing(items: Iterable[object], last: str = "and", most: int = 12) -> str:
    """`a, b and c`, cut short after `most` items."""
    words = [str(item) for item in items]
    if len(words) > most:
        return f"{', '.join(words[:most])} {last} {len(words) - most:,} more"
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def plural(count: int, noun: str, nouns: str = "") -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {nouns or noun + 's'}"


def suggestion(name: str, known: Iterable[str]) -> str:
    """`; did you mean G?`, or nothing where no name is near."""
    import difflib

    by_case = {candidate.casefold(): candidate for candidate in known}
    near = difflib.get_close_matches(name.casefold()[:100], by_case, n=1)
    return f"; did you mean {by_case[near[0]]}?" if near else ""


def optional(module: str, extra: str) -> ModuleType:
    """Import a library that comes with one of the package's extras."""
    try:
        return importlib.import_module(module)
    except ImportError:
        mend = f'install symbpgm with its `{extra}` extra, as in pip install ".[{extra}]"'
        raise Error(f"this needs the {module.partition('.')[0]} package; {mend}") from None
