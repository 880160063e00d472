import sys

import click

from symbpgm.shell.options import json_option, limit_option, open_model
from symbpgm.shell.terminal import progress, say, say_json


@click.command("check", context_settings={"ignore_unknown_options": True})  # an answer may start with a minus
@click.argument("model")
@click.argument("question")
@click.argument("answer")
@click.option("--precision", metavar="TEXT", help="As in `exact`, `3 digits` or `3 places`.")
@click.option("--student", is_flag=True, help="Show only what a student may see before the key is released.")
@json_option
@limit_option
def command(model: str, question: str, answer: str, precision: str | None, student: bool, as_json: bool) -> None:
    """Judge an answer, and name the likely mistake. The exit status is 1 if it is not correct.

    \b
    symbpgm check fuel_gauge 'P(F=0 | G=0)' 0.81
    """
    from symbpgm.grading.command import checked

    opened = open_model(model)
    with progress():
        result = checked(opened.key(question, precision), answer)
    result = result._replace(verdict=result.verdict.for_student()) if student else result
    if as_json:
        say_json(result.json())
    else:
        say(str(result.verdict))
    sys.exit(0 if result.verdict else 1)
