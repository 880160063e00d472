"""What is pasted from a slide, as text of the language. Each line stays where it was, so errors keep their places."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from symbpgm.algebra.names import NAME, normalized, quoted_state
from symbpgm.errors import Error, Source, listing, plural
from symbpgm.files import unix_lines
from symbpgm.language.nodes import PROBABILITY
from symbpgm.language.words import COMMANDS, KEYWORDS, NUMBER, STRING
from symbpgm.script.outputs import Note

_PROMPT = re.compile(r"^(?:pgm> |\.\.\.  )", re.MULTILINE)
_BULLET = re.compile(r"\s*(?:[•◦▪■●‣►➢\uf0a7\uf0b7]|[-*–] (?=(?:Pr?|p)\([^()]*\)\s*=(?!=)))\s*")
_LATEX = re.compile(r'[^"#]*[\\$]')
_EQUATION = re.compile(r"\s*(?:Pr?|p|𝑃|𝑝)\s*\([^\"#]*")
_ENDING = re.compile(r"(?<=[^\s*/+=-])(?:\s{2,}|\t)\(\d+(?:\.\d+)?\)$|(?:=\s*)?\?$|(?<=[\d%)\]}])\.$")
_NEXT_EQUATION = re.compile(r"(?<=[\d%])\s+(?=(?:Pr?|p)\([^()]*\)\s*=(?!=))")
_RULE = re.compile(r"[-:|+=─│┼ \t]*|\s*\\(?:hline|(?:top|mid|bottom)rule|(?:begin|end)\{tabular\}.*)\s*")
_WALL = re.compile(r"[|│&\t]")
_COLUMN = re.compile(rf"[\s|│&]*+({NAME})(?:\(([^()|∣]*)(?:[|∣]([^()]*))?\))?[\s|│&]*+")
_NUMBER = re.compile(rf"{NUMBER}(?:[,/]\d+)? ?%?")
_LITERAL = re.compile(rf"([-+−–¬~]?)({NAME})")
_BRACE = re.compile(rf"{STRING}|#.*|[{{}}]")
_STATEMENTS = (*COMMANDS, *KEYWORDS)
_MOST_SHOWN = 8  # lines


class _Heading(NamedTuple):
    """Of a column of entries, as in `P(A=1 | B, E)` or `φ(A, B)`."""

    name: str
    heads: list[str]
    given: list[str]


class _Table(NamedTuple):
    variables: list[str]  # whose states stand in the first columns
    headings: list[_Heading]

    @property
    def width(self) -> int:
        return len(self.variables) + len(self.headings)


def transcribed(text: str) -> tuple[Source, list[Note]]:
    """The text to run, and a note of the lines that were read as something else."""
    text = unix_lines(text)
    typed = (_PROMPT.sub("", text) if text.startswith("pgm> ") else text).split("\n")
    lines = list(_lines(typed))
    changed = [new for old, new in zip(typed, lines, strict=True) if new.strip() not in ("", old.strip())]
    if len(changed) > _MOST_SHOWN:
        changed[_MOST_SHOWN - 1 :] = [f"and {plural(len(changed) - _MOST_SHOWN + 1, 'more line')}"]
    return Source("\n".join(lines)), [Note("\n  ".join(["read as", *changed]))] * bool(changed)


def _lines(typed: Sequence[str]) -> Iterator[str]:
    table, rows, depth = None, 0, 0
    plain = [_without_latex(line) for line in typed]
    ruled = [bool(_RULE.fullmatch(line)) for line in plain]
    for i, line in enumerate(plain):
        in_braces, braces = depth > 0, _BRACE.findall(typed[i])
        depth += braces.count("{") - braces.count("}")
        if in_braces:
            yield typed[i]
        elif ruled[i]:
            table = table if line.strip() or not rows else None
            yield "" if len(line.strip()) > 2 else line
        elif (heading := _table(line)) and _is_row(heading, _next_row(plain, ruled, i)):
            table, rows = heading, 0
            yield ""
        elif table and _is_row(table, cells := _cells(line)):
            rows += 1
            yield "; ".join(_definitions(table, cells))
        elif table and not heading and all(map(_is_cell, cells)) and any(c[-1].isdigit() for c in cells):
            names = [*table.variables, *(f"{each.name}(…)" for each in table.headings)]
            message = f"this row has {plural(len(cells), 'cell')}; give one each for {listing(names)}"
            raise Error(message, sum(len(before) + 1 for before in typed[:i]), Source("\n".join(typed)))
        else:
            table = None
            yield _equation(line) or typed[i]


def _without_latex(line: str) -> str:
    if not _LATEX.match(line) or _RULE.fullmatch(line):
        return line
    from symbpgm.grading.latex import from_latex

    try:
        return from_latex(line.replace("\\hline", "")).rstrip()
    except Error:
        return line


def _equation(line: str) -> str | None:
    """A line about a probability without its bullet, its equation number and its final full stop or question mark."""
    line = (line[bullet.end() :] if (bullet := _BULLET.match(line)) else line).rstrip()
    if not _EQUATION.fullmatch(line):
        return line if bullet else None
    return _NEXT_EQUATION.sub("; ", _ENDING.sub("", _ENDING.sub("", line).rstrip()).rstrip())


def _table(line: str) -> _Table | None:
    """The table that a line heads: variables, and then probabilities or one factor. A bare P is the joint table."""
    table, end = _Table([], []), 0
    while column := _COLUMN.match(line, end):
        name, end = normalized(column[1]), column.end()
        if column[2] is not None:
            heads, given = (re.findall(r"[^,\s][^,]*?(?=\s*(?:,|$))", side) for side in column.groups("")[1:])
            table.headings.append(_Heading(name, heads, given))
        elif table.headings:
            return None
        elif name in ("P", "Pr") and table.variables and end == len(line):
            table.headings.append(_Heading(name, table.variables, []))
        else:
            table.variables.append(name)
    of_chances = all(heading.name in PROBABILITY for heading in table.headings)
    of_factor = [sorted(heading.heads) for heading in table.headings] == [sorted(table.variables)]
    is_heading = end == len(line) and table.headings and (of_chances or of_factor)
    return table if is_heading and line.split()[0] not in _STATEMENTS else None


def _next_row(lines: Sequence[str], ruled: Sequence[bool], heading: int) -> list[str]:
    return next((_cells(lines[i]) for i in range(heading + 1, len(lines)) if not ruled[i]), [])


def _cells(line: str) -> list[str]:
    cells = _WALL.split(line) if _WALL.search(line.strip()) else line.replace(" %", "%").split()
    return [cell.strip() for cell in cells if cell.strip()]


def _is_cell(text: str) -> bool:
    return not re.search(r"[(){}\[\];#]|^[^=]*=[^=]*=|^=$", text)


def _is_row(table: _Table, cells: Sequence[str]) -> bool:
    """Under a lone P(A), a name is a question of its own, so only a number makes a row."""
    if len(cells) != table.width or cells[0] in _STATEMENTS or not all(map(_is_cell, cells)):
        return False
    return bool(table.variables) or all(_NUMBER.fullmatch(cell) for cell in cells)


def _definitions(table: _Table, cells: Sequence[str]) -> Iterator[str]:
    findings = {variable: _finding(variable, cell) for variable, cell in zip(table.variables, cells, strict=False)}
    for (name, heads, given), entry in zip(table.headings, cells[len(findings) :], strict=True):
        unnamed = [variable for variable in findings if variable not in (*heads, *given)]  # P(A) beside B is P(A | B)
        sides = (", ".join(findings.get(normalized(v), v) for v in side) for side in (heads, [*given, *unnamed]))
        keyword, number = "factor " * (name not in PROBABILITY), re.sub(r"^(\d*),(\d+)", r"\1.\2", entry)
        yield f"{keyword}{name}({' | '.join(filter(None, sides))}) = {number}"


def _finding(variable: str, label: str) -> str:
    """A label is a state, `B=1`, or as in `b`, `+b`, `-b` and `¬b`. A bare t or f is a state."""
    said = _LITERAL.fullmatch(label)
    if said and (variable.lower().startswith(said[2].lower()) if said[1] else label == variable.lower() not in "tf"):
        return variable if said[1] in "+" else f"not {variable}"
    return f"{variable}={quoted_state(normalized(label.removeprefix(f'{variable}=')).replace('−', '-'))}"
