"""The `copyfrom` command."""

import io
import signal
import sys

import click

from .. import __version__
from ..core.errors import CheckError
from ..core.processes import collect_seldom
from ..reports.as_text import printable
from .check import check
from .compare import compare
from .editing import expand, fix, migrate, update
from .explain import explain
from .init import init
from .preview import preview
from .run import run
from .serve import serve
from .show import show

_INTERRUPTED = 128 + signal.SIGINT


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except CheckError as error:
            text = "\n    ".join(map(printable, str(error).split("\n")))
            click.echo(f"copyfrom: error: {text}", err=True)
            ctx.exit(2)
        except KeyboardInterrupt:
            click.echo("copyfrom: interrupted", err=True)
            ctx.exit(_INTERRUPTED)


@click.group(
    cls=_Commands,
    commands=[
        check,
        compare,
        expand,
        explain,
        fix,
        init,
        migrate,
        preview,
        run,
        serve,
        show,
        update,
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, prog_name="copyfrom")
def main() -> None:
    """Keep documentation true to a Python library."""
    if click.get_current_context().invoked_subcommand != "serve":
        collect_seldom()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
