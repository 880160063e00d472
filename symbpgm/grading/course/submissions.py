"""What the students handed in: tables with a row for each, or a text file from each."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from symbpgm import files
from symbpgm.errors import Error, listing, plural
from symbpgm.grading.course.columns import Finder, Table, joined, label
from symbpgm.grading.course.people import IDENTITY, Roster, Student, folded
from symbpgm.grading.course.spreadsheets import is_table

_LABELLED = re.compile(r"[\s*_-]*\(?(\w[\w. ]{0,40}?)[\s*_]*(?:\)\s*[:=]?|:[:=]?|=|\.\s|\t)(?:\*\*)?(.*)")
_CANVAS_DOWNLOAD = re.compile(r"[^\W\d_]+_(?:late_)?(\d+)_\d+_.+", re.IGNORECASE)
_WORD = re.compile(r"[^\W_]")
_ABOUT = {"id": "number", "student id": "number", "name": "name", "variant": "variant"}
_NO_HEADER = "it needs a column headed id, email or name, or --column 'id=HEADER'"


@dataclass(frozen=True, slots=True)
class Entry:
    """One answer. `doubt` is why it cannot be marked as it stands."""

    text: str = ""
    doubt: str = ""
    in_cell: bool = False  # so a spreadsheet may have changed it


@dataclass(slots=True)
class Submission:
    student: Student
    place: str  # where it stands, for messages
    entries: dict[str, Entry] = field(default_factory=dict)
    variant: str = ""  # as the student states it
    nameless: bool = False  # so the student is called by the place
    unknown: bool = False  # which sheet the student had: their id is blank or not on the list, or they alone state none

    def doubted(self, questions: Iterable[str], doubt: str) -> "Submission":
        entries = {q: replace(self.entries.get(q, Entry()), doubt=doubt) for q in questions}
        return replace(self, entries=self.entries | entries)


def input_files(paths: Iterable[files.PathLike], besides: Iterable[Path] = ()) -> list[Path]:
    """The files named, and those in the folders named that are not hidden, lock files, or in or among `besides`."""
    found: list[Path] = []
    others = {path.resolve() for path in besides}
    for path in map(Path, paths):
        if not path.is_dir():
            found.append(path)
            continue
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


def text_submission(path: Path, questions: Sequence[str]) -> Submission:
    """Lines such as `q1: 0.25`. The student's id is the file's name, unless a line gives it."""
    download = _CANVAS_DOWNLOAD.fullmatch(path.stem)
    student = Student(canvas=download[1]) if download else Student(number=path.stem)
    try:
        found, stray = _labelled(files.read_text(path).text, questions)
    except Error as error:
        return Submission(student, str(path)).doubted(questions, error.message)
    about = {
        role: " ".join(found[role][0].split()) for role in _ABOUT.values() if role in found and role not in questions
    }
    student = replace(student, number=about.get("number") or student.number, name=about.get("name", ""))
    submission = Submission(student, str(path), variant=about.get("variant", ""))
    for question in questions:
        texts = list(dict.fromkeys(found.get(question, [""])))
        twice = f"{path.name} answers this question {len(texts)} times" * (len(texts) > 1)
        submission.entries[question] = Entry(" or ".join(texts), twice)
    unanswered = [question for question in questions if question not in found]
    if stray and unanswered:
        cause = f"no line starts with this question's id, and there is text without one: “{stray:.40}”"
        return submission.doubted(unanswered, cause)
    return submission


def _labelled(text: str, questions: Sequence[str]) -> tuple[dict[str, list[str]], str]:
    """The texts under each label, each running on to the next label, and the first text under none."""
    kept = (line for line in text.split("\n") if not line.lstrip().startswith(("# ", "```")))
    lines = [(line, _LABELLED.fullmatch(joined(line))) for line in kept]
    known = {**_ABOUT, **{label(question): question for question in questions}}
    # beside `q1:`, a bare `1:` is a row of a table
    spelled = any(m and not m[1].isdigit() and label(m[1]).isdigit() and label(m[1]) in known for _, m in lines)
    found: dict[str, list[str]] = {}
    current, stray = None, ""
    for line, match in lines:
        name = known.get(label(match[1])) if match and not (spelled and match[1].isdigit()) else None
        if match and name:
            found.setdefault(name, []).append(match[2].strip())
            current = name if name in questions else None
        elif current:
            found[current][-1] = f"{found[current][-1]}\n{line.strip()}".strip()
        else:
            stray = stray or line.strip()
    return found, stray
