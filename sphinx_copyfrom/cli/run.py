"""`copyfrom run`."""

from typing import Any

import click

from ..core.progress import Progress
from ..core.report import Report
from .options import (
    docs_option,
    library_options,
    open_engine,
    report_options,
    rerunning_options,
    running_options,
)
from .output import Delivery


@click.command(short_help="Run docstring examples, copied or not.")
@click.argument("targets", nargs=-1, required=True, metavar="TARGET...")
@docs_option
@library_options
@running_options
@rerunning_options
@report_options
def run(targets: tuple[str, ...], **flags: Any) -> None:
    """Run the docstring examples of each TARGET, whether or not a page copies them.

    TARGET is the dotted path of a package, a module, a class or a function, and stands for all
    that it holds. With :NAME after it, only that example runs.

    It imports every submodule, except __main__ and those that the skip or exclude setting matches.
    It finds what can be reached by name, so not nested functions. A function hides a module of the
    same name; run the package for that module.

    Exits 0 with no errors, 1 with errors, and 2 when it could not check or found no example.
    """
    from ..engine.docstrings import run_docstrings

    delivery = Delivery.take_from(flags)

    def make(progress: Progress) -> Report:
        with open_engine(progress=progress, with_pages=True, run=True, **flags) as engine:
            return run_docstrings(targets, engine)

    delivery.deliver(make)
