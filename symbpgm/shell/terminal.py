"""Writing to the terminal: answers to standard output, and notes, errors and progress to standard error."""

import codecs
import json
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import click

from symbpgm.algebra.names import GREEK
from symbpgm.errors import Error
from symbpgm.inference.execute import watching

_SIGNS = {"≈": "~", "≠": "!=", "≤": "<=", "≥": ">=", "⊥": "_|_", "…": "...", "×": "*", "−": "-", "Σ": "sum", "→": "->"}
_PATIENCE = 10**9  # nanoseconds before a progress bar appears
ASCII_SIGNS = "symbpgm-signs"  # an error handler for terminals that are not UTF-8


def _spelled(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    sign = error.object[error.start]
    return _SIGNS.get(sign) or GREEK.get(sign) or sign.encode("ascii", "backslashreplace").decode(), error.start + 1


codecs.register_error(ASCII_SIGNS, _spelled)


def say(text: str) -> None:
    print(text, flush=True)


def say_json(data: object) -> None:
    say(json.dumps(data, indent=2))


def note(notes: Iterable[str]) -> None:
    for text in notes:
        click.echo(f"{click.style('note:', fg='yellow')} {text}", sys.stderr)


def report(error: Error) -> None:
    click.echo(f"{click.style('error:', fg='red', bold=True)} {error}", sys.stderr)


@contextmanager
def progress() -> Iterator[None]:
    """On a terminal, show a bar for an elimination that takes over a second."""
    began, shown = time.monotonic_ns(), -1

    def show(done: int, in_all: int) -> None:
        nonlocal shown
        share = 100 * done // max(in_all, 1)
        if share != shown and time.monotonic_ns() - began > _PATIENCE:
            shown = share
            bar = f"eliminating [{'#' * (share * 30 // 100):30}] {share}%" if share < 100 else ""
            print(f"\r\033[K{bar}", end="", file=sys.stderr, flush=True)

    if not sys.stderr.isatty():
        yield
        return
    try:
        with watching(show):
            yield
    finally:
        if 0 <= shown < 100:
            print("\r\033[K", end="", file=sys.stderr, flush=True)
