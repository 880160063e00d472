"""A marked class, and the files that it gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from symbpgm import files
from symbpgm.errors import Error, plural
from symbpgm.grading.course.feedback import feedback
from symbpgm.grading.course.gradebook import canvas_rows, mark_rows
from symbpgm.grading.course.marking import Mark, Script
from symbpgm.grading.course.oddities import MISMATCH
from symbpgm.grading.course.output import Job, Track, content_of, require_form, write_all
from symbpgm.grading.course.overrides import Overrides
from symbpgm.grading.course.paper import points_text
from symbpgm.grading.course.people import Student, file_stem
from symbpgm.grading.course.report import report
from symbpgm.grading.course.spreadsheets import BOM, csv_text
from symbpgm.grading.course.variants import Variants


@dataclass(frozen=True, repr=False)
class Marks:
    """A marked class."""

    variants: Variants
    scripts: Sequence[Script]
    absent: Sequence[Student]  # on the list of students, with nothing handed in
    notes: Sequence[str]
    overrides: Overrides
    inputs: Sequence[Path]

    @property
    def held(self) -> list[tuple[Student, Mark]]:
        """The answers that wait for the instructor."""
        return [(script.student, mark) for script in self.scripts for mark in script.marks if mark.points is None]

    @property
    def undecided(self) -> list[tuple[Student, Mark]]:
        """Those of them that need an override. The others wait for the student's variant to be known."""
        known = {script.student for script in self.scripts if script.variant}
        return [(student, mark) for student, mark in self.held if student in known and mark.held != MISMATCH]

    def save(
        self,
        folder: files.PathLike,
        *,
        release: bool = False,
        form: str = "html",
        track: Track = lambda items, label: items,
    ) -> None:
        """Write the gradebook, the marks, the report, and feedback in files ending in `form`."""

        def told(script: Script) -> str | bytes:
            return content_of(feedback(script, self.variants, release=release), form)

        require_form(form)
        paper, folder, overrides = self.variants.paper, Path(folder), self.overrides.path
        jobs: list[Job] = [
            (folder / "gradebook.csv", lambda: csv_text(canvas_rows(paper, self.scripts, self.absent))),
            (folder / "marks.csv", lambda: BOM + csv_text(mark_rows(paper, self.scripts))),
            (folder / "report.html", lambda: report(paper, self.scripts, self.absent, self.notes)),
        ]
        if overrides and overrides.resolve() in [path.resolve() for path in [*self.inputs, *dict(jobs)]]:
            raise Error(f"{overrides} cannot also hold the overrides; name another file with --overrides")
        for script in self.scripts:
            jobs.append((folder / "feedback" / f"{file_stem(script.student.id)}.{form}", partial(told, script)))
        write_all(folder, jobs, self.inputs, track)
        self.overrides.add((student, mark.question.id, mark.text, mark.held) for student, mark in self.undecided)

    def json(self) -> dict[str, Any]:
        """The instructor's view. Points are text, and null while an answer is held."""
        students = [
            {
                "id": script.student.id,
                "name": script.student.name,
                "variant": script.variant,
                "total": points_text(script.total) or None,
                "questions": {mark.question.id: _mark_json(mark) for mark in script.marks},
            }
            for script in self.scripts
        ]
        return {"students": students, "absent": [student.id for student in self.absent], "notes": list(self.notes)}

    def __repr__(self) -> str:
        held = f"; {plural(len(self.held), 'answer')} held for review" if self.held else ""
        return f"marked {plural(len(self.scripts), 'student')}{held}"


def _mark_json(mark: Mark) -> dict[str, Any]:
    data = {"answer": mark.text, "outcome": mark.outcome, "points": points_text(mark.points) or None}
    return data | {"held": mark.held or None, "verdict": mark.verdict.json() if mark.verdict is not None else None}
