"""What looks amiss in a marked class, although every answer was read."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

from symbpgm.errors import Error
from symbpgm.grading.course.answer_files import read_roster
from symbpgm.grading.course.marking import Mark, Script
from symbpgm.grading.course.people import Roster
from symbpgm.grading.course.submissions import Submission
from symbpgm.grading.course.variants import Variants, differ

MISMATCH = (
    "most of the class's answers fit other variants than their own; grade with the seed and the --students list "
    "that the sheets were made with, or add a column `variant`"
)
_STUDENTS, _VARIANTS = 30, 500  # that are looked at
_FEWEST = 4  # answers that make a pattern
_NEAR = Fraction(1, 200)


def swapped(submission: Submission, script: Script, variants: Variants) -> Iterator[str]:
    """A note, if a student on the class list states another variant than they were given."""
    if submission.variant and script.variant not in (None, own := variants.given(script.student)):
        yield f"{script.student} states variant {script.variant} and is marked by it, but was given variant {own}"


def require_same_draws(roster: Roster, record: Path, variants: Variants) -> None:
    """Mending a question after the sheets went out can change who is drawn which variant."""
    for published in read_roster(record).students:
        student = roster.find(published) if published.variant else None
        if student and variants.described(variants.given(student)) != published.variant:
            raise Error(
                f"the sheet of {student} had variant {published.variant}, and they would now get another; "
                f"if those sheets were handed out, give --students {record}, and otherwise delete that file"
            )


def mismatched(scripts: Sequence[Script], variants: Variants) -> list[str]:
    """The questions that vary, if it seems that the sheets were made from other ids than the answers have."""
    if variants.count == 1:
        return []
    few = variants.sample(_STUDENTS)
    varied = [name for name in few[0].keys if any(differ(v.keys[name].truth, few[0].keys[name].truth) for v in few)]
    marks = [
        mark
        for script in scripts[:_STUDENTS]
        for mark in script.marks
        if mark.question.id in varied and mark.verdict is not None and isinstance(mark.verdict.value, Fraction)
    ]
    enough = max(sum(mark.outcome == "correct" for mark in marks) + 1, _FEWEST)
    missed = [mark for mark in marks if mark.outcome in ("wrong", "close", "followed")]
    if len(missed) < enough:
        return []
    others = variants.sample(_VARIANTS)
    fitting = sum(any(_is_near(mark, other.keys[mark.question.id].truth) for other in others) for mark in missed)
    return varied if fitting >= enough else []


def _is_near(mark: Mark, truth: object) -> bool:
    return isinstance(truth, Fraction) and mark.verdict is not None and abs(mark.verdict.value - truth) <= truth * _NEAR


def withheld(script: Script, questions: Sequence[str]) -> Script:
    """With the answers held that may be right for the sheet that the student really had."""
    marks = (
        replace(mark, points=None, held=MISMATCH)
        if mark.question.id in questions and mark.outcome in ("wrong", "close") and not mark.override
        else mark
        for mark in script.marks
    )
    return replace(script, marks=tuple(marks))
