import sys

import click

from symbpgm.shell.options import digits_option, limit_option, open_model, require_another_file
from symbpgm.shell.terminal import note, progress, say, say_utf8


@click.command("draw")
@click.argument("model")
@click.argument("question", default="", metavar="[QUESTION]")
@click.option("-o", "--output", metavar="FILE", help="A file ending in .svg, .dot, .tex (TikZ) or .pdf.")
@click.option("--format", "form", type=click.Choice(["svg", "dot", "tikz"]), help="What to print without -o.")
@click.option("--given", multiple=True, metavar="EVIDENCE", help="Evidence to shade, as in 'G=0, B=1'.")
@click.option("--bars", is_flag=True, help="Show each variable's posterior.")
@digits_option
@limit_option
def command(
    model: str, question: str, output: str | None, form: str | None, given: tuple[str, ...], bars: bool, digits: int
) -> None:
    """Picture a model's graph, with what a question speaks of highlighted.

    \b
    symbpgm draw fuel_gauge --given G=0 --bars -o gauge.svg
    symbpgm draw fuel_gauge 'separated(B, F | G)' -o trail.tex
    """
    if output and form:
        raise click.UsageError("give -o or --format, not both: a file's extension is its format")
    opened = open_model(model)
    require_another_file(model, output)
    with progress():
        drawing = opened.draw(question, given=", ".join(given), bars=bars, digits=digits)
    if output:
        drawing.save(output)
    elif form or not sys.stdout.isatty():
        say_utf8(getattr(drawing, form or "svg")())
    else:
        say(str(drawing))
        note(["for the picture, add -o FILE.svg"])
