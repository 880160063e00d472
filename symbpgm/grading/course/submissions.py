"""What a student handed in."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from symbpgm.grading.course.people import Student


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
