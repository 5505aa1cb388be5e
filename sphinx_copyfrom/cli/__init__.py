"""The `copyfrom` command."""

import os
import signal
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

import click

from .. import __version__
from ..core.errors import CheckError
from ..core.processes import collect_seldom
from ..core.wording import printable
from .check import check
from .compare import compare
from .coverage import coverage
from .editing import expand, fix, migrate, update
from .explain import explain
from .init import init
from .lsp import lsp
from .preview import preview
from .run import run
from .serve import serve
from .show import show
from .streams import guarded_streams
from .windows_arguments import expand_arguments

_INTERRUPTED = 128 + signal.SIGINT


class _Commands(click.Group):
    def main(self, args: Sequence[str] | None = None, *rest: Any, **options: Any) -> Any:
        if args is None and os.name == "nt":
            args = list(expand_arguments(sys.argv[1:]))
        with guarded_streams():
            return super().main(args, *rest, **options)

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except CheckError as error:
            _fail(ctx, str(error))
        except OSError as error:  # as when the disk of the temporary folder is full
            place = f"{error.filename}: " if error.filename else ""
            _fail(ctx, f"{place}{error.strerror or error}")
        except KeyboardInterrupt:
            click.echo("copyfrom: interrupted", err=True)
            ctx.exit(_INTERRUPTED)


def _fail(ctx: click.Context, message: str) -> NoReturn:
    text = "\n    ".join(map(printable, message.split("\n")))
    click.echo(f"copyfrom: error: {text}", err=True)
    ctx.exit(2)


@click.group(
    cls=_Commands,
    commands=[
        check,
        compare,
        coverage,
        expand,
        explain,
        fix,
        init,
        lsp,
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
    if click.get_current_context().invoked_subcommand not in ("lsp", "serve"):
        collect_seldom()
