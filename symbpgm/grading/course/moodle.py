"""A Moodle XML question bank: a category for each question, which holds its variants."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from symbpgm.algebra.decimals import fixed, magnitude, rounded
from symbpgm.algebra.factor import Factor
from symbpgm.algebra.values import ZERO
from symbpgm.errors import listing
from symbpgm.explain.document import Block, Document, Paragraph
from symbpgm.grading.course.paper import Paper, Question, points_text
from symbpgm.grading.course.sheets import answer, asking, setting, solution
from symbpgm.grading.course.variants import Variant
from symbpgm.grading.key import Key
from symbpgm.grading.numerals import number_of
from symbpgm.grading.precision import DEFAULT
from symbpgm.grading.verdict import Verdict
from symbpgm.language.results import Result, Truth
from symbpgm.render.documents import render
from symbpgm.render.templating import filled
from symbpgm.render.typesetter import printable

_DIGITS = 15  # that Moodle's floats keep
_TEN = Fraction(10)
# Moodle's import refuses any other grade
_PERCENTS = "0 5 10 11.11111 12.5 14.28571 16.66667 20 25 30 33.33333 40 50 60 66.66667 70 75 80 83.33333 90 100"


class Response(NamedTuple):
    text: str
    percent: str
    feedback: str = ""
    tolerance: str = ""


def quiz(paper: Paper, variants: Sequence[Variant], *, release: bool) -> tuple[str, list[str]]:
    """With notes. Moodle shows general feedback after an attempt, so the worked solution waits for `release`."""
    models = [list(setting(paper, variant)) for variant in variants]
    banks, by_hand = {}, []
    for question in paper.questions:
        items = [_item(question, variant, model, release) for variant, model in zip(variants, models, strict=True)]
        banks["/".join(printable(name).replace("/", "//") for name in (paper.title, question.id))] = items
        by_hand += [question.id] * any(item["kind"] == "essay" for item in items)
    notes = [f"Moodle gets an essay question for {listing(by_hand)}, since it cannot mark that kind"] * bool(by_hand)
    notes += ["in the quiz's review options, turn off “Right answer” until the quiz closes"] * (not release)
    return filled(__package__, "moodle.xml", banks=banks), notes


def _html(blocks: Sequence[Block]) -> str:
    return render(Document("", blocks), "html", fragment=True)


def _item(question: Question, variant: Variant, model: Sequence[Block], release: bool) -> dict[str, object]:
    key, blocks = variant.keys[question.id], [*model, *asking(question, variant)]
    truth, kind, responses = key.truth, "essay", list[Response]()
    number = None if isinstance(truth, Factor | Result) else number_of(truth)
    if isinstance(truth, Truth):
        kind = "truefalse"
        responses = [Response(str(said).lower(), "100" if said == truth.holds else "0") for said in (True, False)]
    elif number is not None and (not question.precision.exact or rounded(number, _DIGITS)[1]):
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
    """Moodle takes the first response that matches: the truth, then the wrong methods, then what is close."""
    close = min(_PERCENTS.split(), key=lambda percent: abs(Fraction(percent) - 100 * question.close))

    def judged(texts: Iterable[str], status: str, tolerance: Fraction = ZERO) -> Iterator[Response]:
        for text in texts:
            if (verdict := key.check(text)).status == status:
                said = _said(verdict if release else verdict.for_student())
                yield Response(text, {"correct": "100", "close": close}.get(status, "0"), said, _decimal(tolerance))

    yield Response(_decimal(truth), "100", "Correct.", _decimal(key.precision.tolerance(truth)))
    yield from judged(_roundings(truth), "correct")
    for mistake in key.mistakes:
        if not isinstance(mistake.value, Factor) and (value := number_of(mistake.value)) is not None:
            yield from judged([_decimal(value)], "wrong", DEFAULT.tolerance(value))
            yield from judged(_roundings(value), "wrong")
    if truth:
        near, place = _roundings(truth)[0], _TEN ** (magnitude(truth) - 1)
        neighbours = [_roundings(Fraction(near) + step)[0] for step in (-place, place)]
        yield from judged([rounded(truth, 1)[0], *_roundings(truth), *neighbours], "close")
        if abs(Fraction(near)) != 1:
            yield Response(near, close, "Close.", _decimal(place / 2))
    yield Response("*", "0", "Wrong.", "0")


def _decimal(value: Fraction) -> str:
    return rounded(value, _DIGITS)[0]


def _roundings(value: Fraction) -> list[str]:
    """To two, three and four digits. Moodle cannot tell how many were typed, so each is a response of its own."""
    return [fixed(value, max(digits - 1 - magnitude(value), 0)) for digits in (2, 3, 4)] if value else []


def _said(verdict: Verdict) -> str:
    return " ".join([f"{verdict.status.capitalize()}.", *(f"It is {each.message}." for each in verdict.diagnoses)])
