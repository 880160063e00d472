"""What looks amiss in a marked class, although every answer has its mark."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from symbpgm.grading.course.marking import Script
from symbpgm.grading.course.overrides import quotation
from symbpgm.grading.course.submissions import Entry, Submission
from symbpgm.grading.course.variants import Variants

_SAMPLE = 30  # students
_FEWEST = 4  # answers that make a pattern


def oddities(
    submissions: Sequence[Submission], scripts: Sequence[Script], variants: Variants, *, listed: bool
) -> Iterator[str]:
    """`listed` says that there is a list of students, each of whom was given a variant."""
    for submission, script in zip(submissions, scripts, strict=True):
        if listed and submission.variant and script.variant not in (None, own := variants.of(script.student.id).number):
            yield f"{script.student} states variant {script.variant} and is marked by it, but was given variant {own}"
        for mark in script.marks:
            now = quotation(submission.entries.get(mark.question.id, Entry()).text)
            if mark.override and mark.override.wrote not in ("", now):
                subject = f"the override of {mark.question.id} for {script.student}"
                yield f"{subject} was made for {mark.override.wrote}, and the answer is now {now}"
    if variants.count > 1 and _seem_mismatched(scripts[:_SAMPLE], variants):
        yield (
            "few answers fit the students' variants; check that the seed and the --students list are those "
            "that the sheets were made with"
        )


def _seem_mismatched(scripts: Sequence[Script], variants: Variants) -> bool:
    """Whether the sheets were made from other ids than those in the answers."""
    seen = [variants.numbered(number) for number in dict.fromkeys(script.variant for script in scripts) if number]
    right = wrong = 0
    for i, question in enumerate(variants.paper.questions):
        truths = [variant.keys[question.id].truth for variant in seen]
        if all(isinstance(truth, Fraction) for truth in truths) and len(set(truths)) > 1:
            marks = [script.marks[i] for script in scripts]
            right += sum(mark.outcome == "correct" for mark in marks)
            wrong += sum(
                mark.outcome == "wrong" and not mark.verdict.diagnoses for mark in marks if mark.verdict is not None
            )
    return wrong >= _FEWEST and wrong > 2 * right
