"""Assignments: their variants, marking a class, and publishing."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from symbpgm.api.answer import Answer
from symbpgm.api.loading import examples, is_script, model_path, read_model
from symbpgm.api.model import Model
from symbpgm.errors import Error, Source, listing, plural, suggestion
from symbpgm.files import PathLike, read_text
from symbpgm.grading.course.answer_files import input_files, read_roster, read_submissions
from symbpgm.grading.course.columns import Finder
from symbpgm.grading.course.gathering import gather
from symbpgm.grading.course.marking import mark_submission
from symbpgm.grading.course.oddities import MISMATCH, mismatched, require_same_draws, swapped, withheld
from symbpgm.grading.course.output import Track, require_form, same_file, write_all
from symbpgm.grading.course.overrides import Overrides
from symbpgm.grading.course.paper import read_paper
from symbpgm.grading.course.publishing import RECORD, TARGETS, Publisher
from symbpgm.grading.course.results import Marks
from symbpgm.grading.course.review import review
from symbpgm.grading.course.variants import Variant, Variants
from symbpgm.language.nodes import Statement
from symbpgm.language.unparse import unparse


class Assignment:
    """A model with questions on it. `notes` tell its author of mistakes that a question cannot show up."""

    def __init__(self, model: Model, statements: Iterable[Statement], source: Source) -> None:
        self.model, self.paper = model, read_paper(statements, source, model.network, model.names)
        self.variants = Variants(self.paper)
        self.notes = review(self.variants)

    def variant(self, student: str) -> Variant:
        """The variant of the student with this id: its `.number`, `.values`, and `.keys` by question."""
        return self.variants.numbered(self.variants.drawn(str(student)))

    def preview(self) -> tuple[list[tuple[str, Answer]], list[str]]:
        """Each question under a label with its answer in one of the variants, and notes that say which."""
        variant, count = self.variants.sample(1)[0], self.variants.count
        answers = [
            (f"{q.id}: {unparse(q.asked.node)}", Answer(q.asked, variant.values_for(q))) for q in self.paper.questions
        ]
        return answers, [
            *[f"these answers are for variant {variant.number} of {count:,}: {variant}"] * (count > 1),
            *self.notes,
        ]

    def grade(
        self,
        *answers: PathLike,
        students: PathLike | None = None,
        published: PathLike | None = None,
        overrides: PathLike | None = None,
        columns: Mapping[str, str] | None = None,
        keep: str | None = None,
        besides: Sequence[PathLike] = (),
        track: Track = lambda items, label: items,
    ) -> Marks:
        """Mark the answers in tables, text files and folders of them. What lies in `besides` is not among them.

        `published` is the folder of the sheets, whose record of the class serves in place of `students`.
        """
        if keep not in (None, "first", "last"):
            raise Error(f"keep is 'first' or 'last', not {keep!r}")
        paper, listed = self.paper, self._class_list(students, published)
        roster = read_roster(listed) if listed else None
        decisions, inputs = Path(overrides) if overrides else None, self._inputs(listed)
        named = list(map(_answers_path, answers))
        paths = input_files(named, [*inputs, *map(Path, filter(None, [*besides, decisions, published]))])
        finder = Finder({question.id: question.prompt for question in paper.questions}, columns or {})
        submissions, notes = gather(read_submissions(paths, finder, set(named)), roster, keep)
        if not submissions:
            raise Error(f"there is no student's work in {listing(map(str, answers)) or 'an empty list of files'}")
        decided = Overrides(decisions, paper.questions, [submission.student for submission in submissions])
        scripts = [mark_submission(each, self.variants, decided.decided) for each in track(submissions, "marking")]
        present = {script.student.id for script in scripts}
        absent = [student for student in roster.students if student.id not in present] if roster else []
        for submission, script in zip(submissions, scripts, strict=True) if roster else ():
            notes += swapped(submission, script, self.variants)
        if questions := mismatched(scripts, self.variants):
            notes.append(MISMATCH)
            if roster is None:  # a list settles whose sheet is whose
                scripts = [withheld(script, questions) for script in scripts]
        return Marks(self.variants, scripts, absent, [*self.notes, *decided.notes, *notes], decided, [*inputs, *paths])

    def publish(
        self,
        folder: PathLike,
        *targets: str,
        students: PathLike | None = None,
        form: str = "html",
        release: bool = False,
        track: Track = lambda items, label: items,
    ) -> tuple[list[Path], list[str]]:
        """Write `sheet`, `key`, `moodle` or `gradescope`. Returns the files, and notes."""
        require_form(form)
        for target in targets:
            if target not in TARGETS:
                raise Error(
                    f"cannot publish to {target}{suggestion(target, TARGETS) or '; choose ' + listing(TARGETS, 'or')}"
                )
        students = students if "sheet" in targets else self._class_list(students, folder)
        publisher = Publisher(self.variants, Path(folder), students, form, release)
        jobs = [job for target in dict.fromkeys(targets) for job in getattr(publisher, target)()]
        return write_all(publisher.folder, jobs, self._inputs(students), track), publisher.notes

    def _class_list(self, students: PathLike | None, published: PathLike | None) -> PathLike | None:
        """The one that is named, unless it contradicts the record of the sheets; or else that record."""
        if not published or not (record := Path(published, RECORD)).is_file():
            return students
        if students and not same_file(students, record):
            require_same_draws(read_roster(students), record, self.variants)
        return students or record

    def _inputs(self, students: PathLike | None) -> list[Path]:
        return [Path(path) for path in (self.paper.source.name, students) if path]

    def __repr__(self) -> str:
        return f"<assignment {self.paper.title!r} with {plural(len(self.paper.questions), 'question')}>"


def load_assignment(path: PathLike) -> Assignment:
    """The assignment in a .spgm file, or the shipped one, `homework`."""
    found = model_path(os.fspath(path))
    if not is_script(found):
        raise Error(f"an assignment is a .spgm file, and {found} is not; it comes first, before any answers")
    source = read_text(found)
    assignment = Assignment(*read_model(source), source)
    if not assignment.paper.questions:
        raise Error(f'{found} has no question; add one such as `question q1 {{ prompt: "…"; ask: P(A=1) }}`')
    return assignment


def _answers_path(name: PathLike) -> Path:
    """A path, or else the name of the shipped class's answers."""
    shipped = examples()["homework"].with_name("homework_answers.csv")
    return shipped if os.fspath(name) == shipped.name and not os.path.lexists(name) else Path(name)
