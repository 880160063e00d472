"""Finding and reading the files of a class: its list, and its answers in tables and text files."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from symbpgm import files
from symbpgm.errors import Error, listing, plural
from symbpgm.grading.course.columns import Finder, Table
from symbpgm.grading.course.people import IDENTITY, Roster, Student, folded
from symbpgm.grading.course.spreadsheets import is_table
from symbpgm.grading.course.submissions import Entry, Submission
from symbpgm.grading.course.text_files import text_submission

_WORD = re.compile(r"[^\W_]")
_NO_HEADER = "it needs a column headed id, email or name, or --column 'id=HEADER'"


def input_files(paths: Iterable[files.PathLike], besides: Iterable[Path] = ()) -> list[Path]:
    """The files named, and those in the folders named that are not hidden, lock files, or in or among `besides`."""
    found: list[Path] = []
    others = {path.resolve() for path in besides}
    for path in map(Path, paths):
        if not path.is_dir():
            found.append(path)
            continue
        if not os.access(path, os.R_OK | os.X_OK):
            raise Error(f"cannot read the folder {path}: Permission denied")
        for each in sorted(path.rglob("*")):
            hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in each.relative_to(path).parts)
            if each.is_file() and not hidden and others.isdisjoint([each.resolve(), *each.resolve().parents]):
                found.append(each)
    return list(dict.fromkeys(found))


def read_submissions(paths: Sequence[Path], finder: Finder, named: Collection[Path]) -> Iterator[Submission]:
    """A faulty table is an error if it is among those `named`. In a folder, it is one student's work, and is held."""
    first, answered = None, set[str]()
    for path in paths:
        try:
            tables = _answer_tables(path, finder)
        except Error:
            if path in named and (is_table(path) or not path.is_file()):
                raise
            answered.update(finder.prompts)
            yield text_submission(path, list(finder.prompts))
            continue
        for table in tables:
            first = first or table
            answered.update(table.answers)
            yield from _rows(table)
    for question in finder.prompts:  # it may lack a column in one part of a quiz, but not in all
        if first and question not in answered:
            raise _missing_column(question, first)


def _answer_tables(path: Path, finder: Finder) -> list[Table]:
    tables = list(finder.tables(path))
    if not tables:
        raise Error(f"{path} has no header row that says who the students are; {_NO_HEADER}")
    if not any(table.answers for table in tables):
        raise _missing_column(next(iter(finder.prompts)), tables[0])
    return [table for table in tables if table.answers]


def _missing_column(question: str, table: Table) -> Error:
    headers = listing(f"“{cell:.30}”" for cell in table.header if cell)
    mend = f"head one {question}, or add --column '{question}=HEADER'"
    return Error(f"{table.name} has no column for question {question}; {mend}. Its columns are {headers}")


def read_roster(path: files.PathLike) -> Roster:
    """A class list: any table with a row for each student, such as a gradebook exported from Canvas."""
    tables = list(Finder({}, {}).tables(Path(path)))
    if not tables:
        raise Error(f"{path} has no header row that says who the students are; head a column id, email or name")
    listed: dict[str, Student] = {}
    for row in (row for table in tables for row in _rows(table) if not row.nameless):
        other = listed.setdefault(folded(row.student.id), replace(row.student, variant=row.variant))
        if other.aliases != row.student.aliases:
            raise Error(f"{row.place}: {row.student} has the same id as {other}; give each their own")
    if not listed:
        raise Error(f"{path} lists no student")
    return Roster(listed.values())


def _rows(table: Table) -> Iterator[Submission]:
    width = max(i for i, cell in enumerate(table.header, 1) if cell)
    for number, cells in table.rows:
        excess = len(cells) > len(table.header) and any(cells[width:])
        cells = cells + [""] * (width - len(cells))
        about = {role: " ".join(cells[i].removeprefix("'").split()) for role, i in table.roles.items()}
        if not any(map(_WORD.search, cells)) or cells[:width] == table.header[:width] or _about_columns(about, cells):
            continue
        about["name"] = about.get("name") or f"{about.get('first', '')} {about.get('last', '')}".strip()
        student, place = Student(*(about.get(role, "") for role in IDENTITY)), f"{table.name}, row {number}"
        entries = {question: Entry(cells[i], in_cell=True) for question, i in table.answers.items()}
        row = Submission(student if student.id else replace(student, name=place), place, entries)
        row.variant, row.nameless = about.get("variant", ""), not student.id
        row.unknown = not next((about[role] for role in IDENTITY if role in table.roles), student.id)
        if excess:
            cause = f"{place} has {plural(len(cells), 'cell')} for {plural(width, 'column')}, so they may have shifted"
            row = row.doubted(entries, f"{cause}; a decimal comma needs quotes around its cell")
        yield row


def _about_columns(about: Mapping[str, str], cells: Sequence[str]) -> bool:
    """Canvas puts rows about the columns below the header."""
    if any(text for role, text in about.items() if role != "name"):
        return False
    return folded(cells[0]) == "points possible" or all(folded(c) in ("", "muted", "manual posting") for c in cells)
