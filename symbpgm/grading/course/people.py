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

    @property
    def aliases(self) -> list[str]:
        return [text for text in (self.canvas, self.number, self.login, self.email, self.name) if text]

    @property
    def id(self) -> str:
        return self.canvas or self.number or self.login or self.email or self.name

    def __str__(self) -> str:
        return f"{self.name} ({self.id})" if self.name and self.name != self.id else self.id


IDENTITY = tuple(field.name for field in fields(Student))


class Roster:
    """A list of students, in which each is found by any id that is theirs alone."""

    def __init__(self, students: Iterable[Student] = ()) -> None:
        self.students = list({folded(student.id): student for student in students}.values())
        self._by_id = {folded(student.id): student for student in self.students}
        self._by_alias: dict[str, set[Student]] = {}
        for student in self.students:
            for alias in student.aliases:
                self._by_alias.setdefault(unpadded(alias), set()).add(student)

    def find(self, who: Student) -> Student | None:
        """A name counts only where there is nothing else to go by, since two students can share one."""
        for alias in [alias for alias in who.aliases if alias != who.name] or who.aliases:
            found = self._by_alias.get(unpadded(alias), set())
            if len(found) == 1:
                return next(iter(found))
            if alias != who.name and folded(alias) in self._by_id:
                return self._by_id[folded(alias)]
        return None


def file_stem(student: str) -> str:
    """A file name for an id, safe on every system, that no other id gets."""
    safe = re.sub(r"[^\w@. -]+", "_", student)[:50].strip("._- ")
    if safe == student and not _RESERVED_FILE.match(safe):
        return safe
    return f"{safe.replace('.', '_')}+{hashlib.sha256(folded(student).encode()).hexdigest()[:8]}"
