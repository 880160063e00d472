"""Printing a session's outputs."""

import sys

from symbpgm.script.outputs import Listing, Note, Output
from symbpgm.shell.highlighting import coloured
from symbpgm.shell.terminal import note, say


def print_output(output: Output, digits: int) -> None:
    """A terminal gets colours, and very long results shortened."""
    terminal = sys.stdout.isatty()
    if isinstance(output, Note):
        note([output.message])
    elif terminal and isinstance(output, Listing):
        from rich.console import Console
        from rich.text import Text

        pieces = coloured(output.text(digits, shorten=True))
        Console().print(Text.assemble(*((text, colour) for colour, text in pieces)), soft_wrap=True)
    else:
        say(output.text(digits, shorten=terminal))
        if terminal and getattr(output, "kind", "") == "drawing":
            note(["for the picture, add -o FILE.svg"])
