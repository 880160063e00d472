"""Who a student is, under the several ids that files use."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, fields

_RESERVED_FILE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


def folded(text: str) -> str:
    """Text as it is compared: without letter case or extra spaces."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def unpadded(student: str) -> str:
    """An id as a spreadsheet may have left it, without a number's leading zeros."""
    text = folded(student)
    return (text.lstrip("0") or "0") if text.isdigit() else text


@dataclass(frozen=True, slots=True)
class Student:
    """The first of these that is known is the student's id."""

    canvas: str = ""  # Canvas's own number
    number: str = ""  # the school's
    login: str = ""
    email: str = ""
    name: str = ""
    section: str = ""
    variant: str = ""  # of their sheet, where the class list says

    @property
    def aliases(self) -> dict[str, str]:
        return {kind: alias for kind in IDENTITY if kind != "section" and (alias := getattr(self, kind))}

    @property
    def id(self) -> str:
        return self.canvas or self.number or self.login or self.email or self.name

    def __str__(self) -> str:
        return f"{self.name} ({self.id})" if self.name and self.name != self.id else self.id


IDENTITY = tuple(field.name for field in fields(Student) if field.name != "variant")


class Roster:
    """A list of students, in which each is found by any id that is theirs alone."""

    def __init__(self, students: Iterable[Student] = ()) -> None:
        self.students = list(students)
        self._index: dict[tuple[str, str], set[Student]] = {}
        for student in self.students:
            for kind, alias in student.aliases.items():
                for key in _keys(kind, alias):
                    self._index.setdefault(key, set()).add(student)

    def find(self, who: Student) -> Student | None:
        """The one student to whom the ids point. A name counts only where no id can be compared."""
        ids = {kind: alias for kind, alias in who.aliases.items() if kind != "name"}
        found = [students for pair in ids.items() if (students := self._matches(*pair))]
        namesakes = {other for other in self._matches("name", who.name) if ids.keys().isdisjoint(other.aliases)}
        common = set.intersection(*found) if found else namesakes
        return common.pop() if len(common) == 1 else None

    def _matches(self, kind: str, alias: str) -> set[Student]:
        return next(filter(None, map(self._index.get, _keys(kind, alias))), set())


def _keys(kind: str, alias: str) -> list[tuple[str, str]]:
    """From the surest match to the least sure."""
    return [(kind, folded(alias)), ("any", folded(alias)), ("unpadded", unpadded(alias))]


def file_stem(student: str) -> str:
    """A file name for an id, safe on every system, that no other id gets."""
    safe = re.sub(r"[^\w@. -]+", "_", student)[:50].strip("._- ")
    if safe == student and not _RESERVED_FILE.match(safe):
        return safe
    return f"{safe.replace('.', '_')}+{hashlib.sha256(folded(student).encode()).hexdigest()[:8]}"
