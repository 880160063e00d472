import os

import click

from symbpgm import formats
from symbpgm.api.loading import model_path
from symbpgm.errors import Error
from symbpgm.shell.options import limit_option, open_model
from symbpgm.shell.terminal import note


@click.command("convert")
@click.argument("source", metavar="IN")
@click.argument("target", metavar="OUT")
@limit_option
def command(source: str, target: str) -> None:
    """Save a model in another format.

    Extensions tell the formats. It writes .spgm, .bif, .xml and .uai, and also reads .net and .xdsl.

    \b
    symbpgm convert alarm.net alarm.spgm
    """
    model = open_model(source)
    if os.path.exists(target) and os.path.samefile(model_path(source), target):
        raise Error(f"{target} is the file being read; give the result another name")
    note(formats.write(model.network, target))
