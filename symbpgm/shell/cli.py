"""The `symbpgm` command."""

import importlib.util
import io
import sys

import click

from symbpgm.errors import Error
from symbpgm.shell import commands
from symbpgm.shell.terminal import ASCII_SIGNS, report


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        import pkgutil

        return [module.name for module in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = f"{commands.__name__}.{cmd_name}"
        if not cmd_name.isalpha() or importlib.util.find_spec(name) is None:
            return None
        command: click.Command = importlib.import_module(name).command
        return command

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except Error as error:
            report(error)
            ctx.exit(2)
        except MemoryError:
            report(Error("the machine ran out of memory; a lower --limit memory=N refuses such a job beforehand"))
            ctx.exit(2)
        except KeyboardInterrupt:
            click.echo("interrupted", err=True)
            ctx.exit(130)


@click.group(cls=_Commands, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="symbpgm", message="%(package)s %(version)s")
@click.pass_context
def cli(ctx: click.Context) -> None:
    """Exact and symbolic reasoning for discrete graphical models.

    With no command it opens the REPL. MODEL is a file, or a shipped example such as fuel_gauge.
    """
    if ctx.invoked_subcommand is None:
        ctx.invoke(importlib.import_module(f"{commands.__name__}.repl").command)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=ASCII_SIGNS)
    cli(prog_name="symbpgm")
