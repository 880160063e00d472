"""The marks as tables: one that Canvas imports, and one with every question."""

import re
from collections.abc import Iterable, Iterator, Sequence

from symbpgm.grading.course.marking import Script
from symbpgm.grading.course.paper import Paper, points_text
from symbpgm.grading.course.people import Student

# Canvas looks for these words anywhere in a cell, and then takes its row or column for something else
_CANVAS_WORDS = re.compile(r"Points Possible|(?:Current|Final|Override) (?:Score|Points|Grade)")


def canvas_rows(paper: Paper, scripts: Iterable[Script], absent: Iterable[Student]) -> Iterator[Sequence[str]]:
    """A student with a held answer, or who handed nothing in, has no mark yet."""
    yield "Student", "ID", "SIS User ID", "SIS Login ID", "Section", _ordinary(paper.title)
    yield "Points Possible", "", "", "", "", points_text(paper.points)
    for who, total in [*((script.student, script.total) for script in scripts), *((who, None) for who in absent)]:
        login = who.login or who.email
        yield _ordinary(who.name or who.id), who.canvas, who.number, login, who.section, points_text(total)


def _ordinary(text: str) -> str:
    return _CANVAS_WORDS.sub(lambda match: match[0].capitalize(), text)


def mark_rows(paper: Paper, scripts: Iterable[Script]) -> Iterator[Sequence[str]]:
    """For each question the points, and then the outcome with the kinds of mistake."""
    ids = [question.id for question in paper.questions]
    yield "id", "name", "variant", "total", *ids, *(f"{name} outcome" for name in ids)
    for script in scripts:
        outcomes = [
            " ".join(
                [mark.outcome, *(found.kind for found in (mark.verdict.diagnoses if mark.verdict is not None else ()))]
            )
            for mark in script.marks
        ]
        start = script.student.id, script.student.name, str(script.variant or ""), points_text(script.total)
        yield *start, *(points_text(mark.points) for mark in script.marks), *outcomes
