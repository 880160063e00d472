import sys

import click

from symbpgm.api.loading import model_path
from symbpgm.files import read_text
from symbpgm.script import Session
from symbpgm.shell.options import digits_option, json_option, limit_option
from symbpgm.shell.terminal import note, progress, say, say_json


@click.command("run")
@click.argument("file")
@json_option
@digits_option
@limit_option
def command(file: str, as_json: bool, digits: int) -> None:
    """Read a model and answer the questions in it.

    \b
    symbpgm run fuel_gauge
    """
    results, count = [], 0
    with progress():
        for answer in Session().run(read_text(model_path(file)), finished=True):
            count += 1
            if as_json:
                results.append(answer.json(digits))
            else:
                say(answer.text(digits, shorten=sys.stdout.isatty(), question=answer.question))
    if as_json:
        say_json(results)
    if not count:
        note([f"{file} holds no question; add one, or use `symbpgm ask`"])
