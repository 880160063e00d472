"""What an assignment's author should know before it goes out."""

import itertools

from symbpgm.algebra.factor import Factor
from symbpgm.algebra.tables import exact_text
from symbpgm.errors import listing, located
from symbpgm.grading.course.paper import Question
from symbpgm.grading.course.variants import PROBES, Variant, Variants, differ, followed
from symbpgm.grading.mistakes import TITLES
from symbpgm.language.results import Result


def review(variants: Variants) -> list[str]:
    """Notes on mistakes that a question cannot show up. It is an Error if no variant works or a `follow` is wrong."""
    fit = [number for number in variants.probes if variants.is_fit(number)]
    for variant, question in itertools.product(variants.sample(3), variants.paper.questions):
        variant.keys[question.id].check("")  # not every question has an answer that can be typed
        _require_follows(question, variant)
    notes, always = [], frozenset.intersection(*variants.probes.values())
    some = frozenset.union(*(variants.probes[number] for number in fit)) - always
    for question in variants.paper.questions:
        for clashes, where in ((always, "in every variant"), (some, "in some variants, since no draw suits all")):
            if kinds := [f"“{title}”" for kind, title in TITLES.items() if (question.id, kind) in clashes]:
                said = f"question {question.id} cannot tell its answer from {listing(kinds, 'or')}"
                notes.append(said + f" {where}" * (variants.count > 1))
    if len(fit) == 1 < variants.count <= PROBES:
        notes.append("all students get one variant, since the others are impossible or tell fewer mistakes apart")
    return notes


def _require_follows(question: Question, variant: Variant) -> None:
    if question.follow is None:
        return
    field, answers = question.follow.field, {}
    for earlier in question.follow.earlier:
        if isinstance(truth := variant.keys[earlier].truth, Factor | Result):
            raise field.error(f"`follow` can use a number or a formula, and the answer to {earlier} is neither")
        answers[earlier] = truth
    with located(field.source, field.start):
        given, right = followed(question, variant, answers).truth, variant.keys[question.id].truth
    if differ(given, right):
        numbers = not isinstance(given, Factor | Result) and not isinstance(right, Factor | Result)
        gives = f"{exact_text(given, True)}, not {exact_text(right, True)}" if numbers else "another answer than `ask`"  # type: ignore[arg-type]
        raise field.error(
            f"with the right earlier answers this gives {gives}" + f", for {variant}" * bool(variant.values)
        )
