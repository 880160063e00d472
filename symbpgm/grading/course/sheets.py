"""The question sheet and the worked key of a variant, as documents."""

from collections.abc import Iterator

from symbpgm.algebra.factor import Factor
from symbpgm.algebra.formula import Formula, Symbol
from symbpgm.algebra.names import quoted
from symbpgm.errors import Error, listing
from symbpgm.explain.document import Block, Code, Document, Figure, Paragraph, Section, Table, Text, listed, paragraph
from symbpgm.explain.model import factorisation, model_blocks
from symbpgm.explain.notation import related
from symbpgm.explain.numbers import Style
from symbpgm.explain.options import Options
from symbpgm.explain.outcomes import chain, outcome_blocks
from symbpgm.explain.solve import solve
from symbpgm.explain.written import Written
from symbpgm.grading.course.paper import Paper, Question, points_words
from symbpgm.grading.course.people import Student
from symbpgm.grading.course.variants import Variant
from symbpgm.language.evaluator import Evaluator
from symbpgm.models.network import Kind


def sheet(paper: Paper, variant: Variant, student: Student | None = None) -> Document:
    """It is made of the model and the prompts alone, so that it cannot hold an answer."""
    about = [str(student or ""), f"Variant {variant.number}" * bool(paper.choices), points_words(paper.points)]
    questions = [Section(heading(question), list(asking(question, variant))) for question in paper.questions]
    parts = [Paragraph(" · ".join(filter(None, about))), *setting(paper, variant), *questions]
    return Document(paper.title, [*parts, Section("Handing in", list(_handing_in(paper, variant, student)))])


def worked_key(paper: Paper, variant: Variant) -> Document:
    about = [Paragraph(f"Variant {variant.number}: {variant}")] if paper.choices else []
    questions = [
        Section(
            heading(question), [*asking(question, variant), *solution(question, variant), *_mistakes(question, variant)]
        )
        for question in paper.questions
    ]
    return Document(f"{paper.title}: key", [*about, *setting(paper, variant), *questions])


def heading(question: Question) -> str:
    return f"Question {question.id} ({points_words(question.points)})"


def prose(text: str) -> list[Block]:
    return [Paragraph(part) for part in text.split("\n\n") if part]


def setting(paper: Paper, variant: Variant) -> Iterator[Block]:
    """The story and the model. A parameter that any question keeps as a symbol is one in the tables too."""
    yield from prose(variant.filled(paper.text))
    symbols = {name for question in paper.questions for name in question.symbolic}
    network = paper.network.bind({k: v for k, v in variant.values.items() if k not in symbols})
    students_work = factorisation(network) if network.kind is Kind.BAYESIAN else []
    for block in model_blocks(network):
        if block not in students_work and ("graph" if isinstance(block, Figure) else "tables") in paper.show:
            yield block
    if stated := [related(Symbol(k), "=", Style()(v)) for k, v in variant.values.items() if k in symbols]:
        yield paragraph("Take ", listed(stated, most=len(stated)), ", unless a question asks for a formula.")


def asking(question: Question, variant: Variant) -> Iterator[Block]:
    precision, wishes = question.precision, []
    if question.symbolic:
        wishes.append(f"as a formula in {listing(map(quoted, question.symbolic))}")
    if str(precision):
        unit = str(precision).replace("digit", "significant digit").replace("place", "decimal place")
        wishes.append("exactly" if precision.exact else f"to {unit}")
    wish = f" Answer {', '.join(wishes)}." * bool(wishes)
    yield from prose(variant.filled(question.prompt, question.symbolic) + wish)


def answer(question: Question, variant: Variant) -> list[Block]:
    return outcome_blocks(_written(question), variant.keys[question.id].truth, Style())


def solution(question: Question, variant: Variant) -> list[Block]:
    """Worked where there is a method for it, and otherwise the answer alone."""
    try:
        return list(solve(question.asked, variant.values_for(question), Options(model=False)).document.blocks)
    except Error:
        return answer(question, variant)


def _written(question: Question) -> Formula:
    return Written(Evaluator(question.asked.network, question.asked.names))(question.asked.node)


def _mistakes(question: Question, variant: Variant) -> Iterator[Block]:
    key = variant.keys[question.id]
    rows: list[list[Text]] = [
        [mistake.method, chain(mistake.value, Style())]
        for mistake in key.mistakes
        if not isinstance(mistake.value, Factor) and mistake.kind != "percent" and mistake.value != key.truth
    ]
    if rows:
        yield Table(["A likely mistake", "gives"], rows)


def _handing_in(paper: Paper, variant: Variant, student: Student | None) -> Iterator[Block]:
    start = Code(f"{paper.questions[0].id}: ")
    yield paragraph(
        "Give one answer to each question. Unless the question says otherwise, a number may be a fraction, or a "
        "decimal with at least two significant digits. In a text file, start each answer's line with its question, as in ",
        start,
        "…",
    )
    if paper.choices and student is None:
        yield paragraph(
            "State your variant with your answers. In a text file, add the line ",
            Code(f"variant: {variant.number}"),
            ".",
        )
