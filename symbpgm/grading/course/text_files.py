"""A student's answers in a text file of their own."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from symbpgm import files
from symbpgm.errors import Error
from symbpgm.grading.course.columns import joined, label
from symbpgm.grading.course.people import Student
from symbpgm.grading.course.submissions import Entry, Submission

_LABELLED = re.compile(r"[\s*_-]*\(?(\w[\w. ]{0,40}?)[\s*_]*(?:\)\s*[:=]?|:[:=]?|=|\.\s|\t)(?:\*\*)?(.*)")
_CANVAS_DOWNLOAD = re.compile(r"[^\W\d_]+_(?:late_)?(\d+)_\d+_.+", re.IGNORECASE)
_ABOUT = {"id": "number", "student id": "number", "name": "name", "variant": "variant"}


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
