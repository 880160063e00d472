"""UAI files whose writers order a table's entries against the format's rule. No file names its writer."""

import re
from collections.abc import Iterable, Sequence

from symbpgm.errors import Error
from symbpgm.formats.draft import SLACK

Shape = Sequence[int]
_AGRUM_SCOPE = re.compile(r"^[0-9 ]+   # .+$", re.MULTILINE)
_AGRUM_TABLE = re.compile(r"\n\n[0-9]+\n  [0-9]")
_AGRUM_MARKOV = re.compile(r"MARKOV\n[0-9]+ # nbr Nodes *\n.*\n[0-9]+ # nbr Factors")
_PGMPY = re.compile(r"BAYES\n(?:.+\n)++\n(?:[0-9]+\n.+\n?)++")


def refuse_agrum(text: str, shapes: Sequence[Shape]) -> None:
    """Its comments and indents show it. It puts the first parent fastest, and lists a factor's scope in any order."""
    if _AGRUM_MARKOV.match(text):
        if any(len(shape) > 1 for shape in shapes):
            raise _refusal("pyAgrum", "can order a factor's entries", "give its tables to symbpgm.MarkovNetwork")
    elif any(len(shape) > 2 for shape in shapes) and all(
        len(pattern.findall(text)) == len(shapes) for pattern in (_AGRUM_SCOPE, _AGRUM_TABLE)
    ):
        raise _refusal("pyAgrum", "orders the rows of a table with several parents")


def refuse_pgmpy(text: str, shapes: Sequence[Shape], tables: Iterable[tuple[list[int], int]]) -> None:
    """Its layout is plain, so the tables must also be distributions with the child slowest, and differ if so read."""
    if not _PGMPY.fullmatch(text) or not all(shapes):
        return
    differs = False
    for (*parents, width), (cells, scale) in zip(shapes, tables, strict=True):
        rows = [cells[row :: len(cells) // width] for row in range(len(cells) // width)]
        if any(abs(sum(row) - scale) > SLACK * scale for row in rows):
            return
        differs |= len(parents) > 1 or cells != [cell for row in rows for cell in row]
    if differs:
        raise _refusal("pgmpy", "puts a table's child slowest")


def _refusal(
    writer: str, fault: str, mend: str = "save the network as BIF there, or pass its object to symbpgm.load"
) -> Error:
    return Error(f"this file is laid out as {writer} writes UAI, which {fault} against the format's rule; {mend}")
