"""The files that each target of `publish` consists of."""

from collections.abc import Iterator
from dataclasses import astuple, dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path

from symbpgm.errors import LimitError
from symbpgm.files import PathLike
from symbpgm.grading.course.answer_files import read_roster
from symbpgm.grading.course.gradescope import autograder
from symbpgm.grading.course.moodle import quiz
from symbpgm.grading.course.output import Job, content_of, same_file
from symbpgm.grading.course.people import Roster, Student, file_stem
from symbpgm.grading.course.sheets import sheet, worked_key
from symbpgm.grading.course.spreadsheets import BOM, csv_text
from symbpgm.grading.course.variants import Variants

TARGETS = ("sheet", "key", "moodle", "gradescope")
MOST_UNLISTED = 500  # variants that are written without a list of students
IN_MOODLE = 20  # variants of each question
RECORD = "sheets.csv"  # the class list, with the variant of each student's sheet


@dataclass(frozen=True)
class Publisher:
    """Each target is a method. Only what is under sheets/ may be handed out."""

    variants: Variants
    folder: Path
    students: PathLike | None  # the class list
    form: str
    release: bool
    notes: list[str] = field(default_factory=list)

    @cached_property
    def roster(self) -> Roster | None:
        return read_roster(self.students) if self.students else None

    def sheet(self) -> Iterator[Job]:
        def made(number: int, student: Student | None) -> str | bytes:
            return content_of(sheet(self.variants.paper, self.variants.numbered(number), student), self.form)

        folder = self.folder / "sheets"
        if self.roster:
            for student, number in self._given():
                yield folder / f"{file_stem(student.id)}.{self.form}", partial(made, number, student)
            if self.students and not same_file(self.students, self.folder / RECORD):
                yield from self._list(self.folder / RECORD)
            return
        for number in self._numbers():
            yield folder / self._name("sheet", number), partial(made, number, None)
        if self.variants.count > 1:
            self.notes.append("without --students, each variant has a sheet, and students must state which they had")

    def key(self) -> Iterator[Job]:
        def made(number: int) -> str | bytes:
            return content_of(worked_key(self.variants.paper, self.variants.numbered(number)), self.form)

        for number in self._numbers():
            yield self.folder / "keys" / self._name("key", number), partial(made, number)
        yield from self._list(self.folder / "keys" / "variants.csv")

    def moodle(self) -> Iterator[Job]:
        text, notes = quiz(self.variants.paper, self.variants.sample(IN_MOODLE), release=self.release)
        self.notes.extend(notes)
        yield self.folder / "moodle.xml", lambda: text

    def gradescope(self) -> Iterator[Job]:
        yield self.folder / "gradescope.zip", lambda: autograder(self.variants.paper, self.roster, release=self.release)

    def _given(self) -> list[tuple[Student, int]]:
        return [(student, self.variants.given(student)) for student in self.roster.students] if self.roster else []

    def _list(self, path: Path) -> Iterator[Job]:
        if self.roster and self.variants.count > 1:
            rows = [("canvas id", "student id", "login", "email", "name", "section", "variant")]
            rows += [astuple(replace(who, variant=self.variants.described(number))) for who, number in self._given()]
            columns = [column for column in zip(*rows, strict=True) if any(column[1:])]
            yield path, lambda: BOM + csv_text(zip(*columns, strict=True))

    def _numbers(self) -> list[int]:
        if self.roster:
            return sorted({number for _, number in self._given()})
        if (count := self.variants.count) > MOST_UNLISTED:
            mend = "give the class with --students FILE, so that only its variants are written"
            raise LimitError(f"there are {count:,} variants, past the limit of {MOST_UNLISTED}; {mend}")
        return list(filter(self.variants.is_fit, range(1, count + 1)))

    def _name(self, what: str, number: int) -> str:
        count = self.variants.count
        return what + f"-{number:0{len(str(count))}}" * (count > 1) + f".{self.form}"
