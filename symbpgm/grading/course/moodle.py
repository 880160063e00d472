"""A Moodle XML question bank: a category for each question, which holds its variants."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from symbpgm.algebra.decimals import fixed, magnitude, rounded
from symbpgm.algebra.factor import Factor
from symbpgm.errors import listing
from symbpgm.explain.document import Block, Document, Paragraph
from symbpgm.grading.course.paper import Paper, Question, points_text
from symbpgm.grading.course.sheets import answer, asking, setting, solution
from symbpgm.grading.course.templating import filled
from symbpgm.grading.course.variants import Variant
from symbpgm.grading.key import Key
from symbpgm.grading.numerals import number_of
from symbpgm.grading.precision import DEFAULT
from symbpgm.grading.verdict import Verdict
from symbpgm.language.results import Result, Truth
from symbpgm.render.documents import render
from symbpgm.render.typesetter import printable

_DIGITS = 15  # that Moodle's floats keep
_TEN = Fraction(10)


class Response(NamedTuple):
    text: str
    percent: str
    feedback: str = ""
    tolerance: str = ""


def quiz(paper: Paper, variants: Sequence[Variant], *, release: bool) -> tuple[str, list[str]]:
    """With notes. Moodle shows general feedback after an attempt, so the worked solution waits for `release`."""
    settings = {variant.number: list(setting(paper, variant)) for variant in variants}
    banks, by_hand = {}, []
    for question in paper.questions:
        items = [_item(question, variant, settings[variant.number], release) for variant in variants]
        path = "/".join(printable(name).replace("/", "//") for name in (paper.title, question.id))
        banks[path] = list({item["text"]: item for item in items}.values())
        by_hand += [question.id] * any(item["kind"] == "essay" for item in items)
    cause = "Moodle marks only decimals and true or false, so these are essay questions, to be marked by hand"
    return filled("moodle.xml", banks=banks), [f"{cause}: {listing(by_hand)}"] * bool(by_hand)


def _html(blocks: Sequence[Block]) -> str:
    return render(Document("", blocks), "html", fragment=True)


def _item(question: Question, variant: Variant, model: Sequence[Block], release: bool) -> dict[str, object]:
    key, kind, blocks = variant.keys[question.id], "essay", [*model, *asking(question, variant)]
    truth, responses = key.truth, list[Response]()
    if isinstance(truth, Truth):
        kind, responses = (
            "truefalse",
            [Response(str(v).lower(), "100" if v == truth.holds else "0") for v in (True, False)],
        )
    elif not isinstance(truth, Factor | Result) and (number := number_of(truth)) is not None:
        if not question.precision.exact or rounded(number, _DIGITS)[1]:
            kind, responses = "numerical", list(dict.fromkeys(_numerical(question, key, number, release)))
            blocks.append(Paragraph("Enter a decimal number."))
    return {
        "kind": kind,
        "name": printable(question.id) + f", variant {variant.number}" * bool(variant.values),
        "text": _html(blocks),
        "general": _html(solution(question, variant)) if release else "",
        "for_grader": _html(answer(question, variant)) if kind == "essay" else "",
        "points": points_text(question.points),
        "responses": responses,
    }


def _numerical(question: Question, key: Key, truth: Fraction, release: bool) -> Iterator[Response]:
    """Moodle takes the first response that matches. Each gets the checker's verdict on its own value."""

    def judged(text: str, tolerance: Fraction) -> Response:
        verdict = key.check(text)
        share = {"correct": Fraction(1), "close": question.close}.get(verdict.status, Fraction())
        said = _said(verdict if release else verdict.for_student())
        return Response(text, fixed(100 * share, 5).rstrip("0").rstrip("."), said, rounded(tolerance, _DIGITS)[0])

    yield Response(rounded(truth, _DIGITS)[0], "100", "Correct.", rounded(key.precision.tolerance(truth), _DIGITS)[0])
    yield from (judged(text, Fraction()) for text in _roundings(truth) if key.check(text).status == "correct")
    for mistake in key.mistakes:
        value = None if isinstance(mistake.value, Factor) else number_of(mistake.value)
        if value is not None and mistake not in key.confusable:
            yield judged(rounded(value, _DIGITS)[0], DEFAULT.tolerance(value))
            yield from (judged(text, Fraction()) for text in _roundings(value) if key.check(text).status == "wrong")
    if truth and not key.precision.exact:
        place = _TEN ** (magnitude(truth) - 1)
        near = rounded(truth, 2)[0]
        if key.check(one := rounded(truth, 1)[0]).status == "close":
            yield judged(one, Fraction())
        if near not in ("0", "1"):
            yield Response(
                near, fixed(100 * question.close, 5).rstrip("0").rstrip("."), "Close.", rounded(place / 2, _DIGITS)[0]
            )
    yield Response("*", "0", "Wrong.", "0")


def _roundings(value: Fraction) -> list[str]:
    """Moodle has one tolerance for a response, and cannot tell how many digits were typed."""
    return [fixed(value, max(digits - 1 - magnitude(value), 0)) for digits in range(2, 7)] if value else []


def _said(verdict: Verdict) -> str:
    return " ".join([f"{verdict.status.capitalize()}.", *(f"It is {each.message}." for each in verdict.diagnoses)])
