"""Colours for text in the language, at the prompt and in what is printed."""

from collections.abc import Collection, Iterator

from symbpgm.algebra.names import RESERVED
from symbpgm.language.words import COMMANDS, KEYWORDS, WORD

_COLOURS = {"number": "cyan", "raised": "cyan", "string": "green"}


def coloured(line: str, variables: Collection[str] = ()) -> Iterator[tuple[str, str]]:
    """The line's pieces, each after the name of one of the terminal's own colours, or after nothing."""
    first = True
    for match in WORD.finditer(line):
        kind = match.lastgroup or ""
        word = match[kind] if kind else ""
        space, sign, comment = match[0].removesuffix(word).partition("#")
        if word in RESERVED or (first and word in (*KEYWORDS, *COMMANDS)):
            colour = "magenta"
        elif kind == "name":
            colour = "blue" if line.startswith("(", match.end()) else "green" if word in variables else ""
        else:
            colour = _COLOURS.get(kind, "")
        yield from (piece for piece in [("", space), ("yellow", sign + comment), (colour, word)] if piece[1])
        first = word in (";", "{", "\n")
