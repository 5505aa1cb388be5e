"""What several commands share."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..core.errors import CheckError
from ..core.location import absolute_path
from ..core.progress import Progress, silent
from ..core.settings.schema import SETTINGS
from ..projects.settings_files import Layer
from ..reports import FORMATS

if TYPE_CHECKING:
    from ..engine.engine import Engine

Command = Callable[..., None]


def _together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    return lambda command: reduce(lambda inner, option: option(inner), reversed(options), command)


def _durations(context: click.Context, option: click.Parameter, text: str | None) -> int | None:
    if text is not None and not (text.isascii() and text.isdigit()):
        raise click.BadParameter(f"{text!r} is no count; give it one, or put the flag last")
    return None if text is None else int(text)


def format_options(formats: Sequence[str]) -> Callable[[Command], Command]:
    return _together(
        click.option(
            "--format",
            "formats",
            multiple=True,
            metavar="FORMAT[=FILE]",
            help=f"One of {', '.join(formats)}. Repeat it for several reports. [default: text]",
        ),
        click.option(
            "-o",
            "--output",
            "outputs",
            multiple=True,
            metavar="FILE",
            help="The file for a --format.",
        ),
    )


docs_option = click.option(
    "--docs", metavar="DIR", help="Use this project's settings. [default: ./docs or .]"
)
config_option = click.option(
    "--config",
    metavar="FILE",
    help="Read settings from FILE, not from the nearest copyfrom.toml or pyproject.toml.",
)
cache_options = _together(
    click.option(
        "--cache-dir", metavar="DIR", help="Where results are kept. [default: .copyfrom_cache]"
    ),
    click.option("--no-cache", is_flag=True, help="Neither read nor write the cache."),
)
library_options = _together(
    click.option(
        "--python", metavar="EXE", help="The interpreter that has the library. [default: this one]"
    ),
    config_option,
    cache_options,
)
checking_options = _together(
    *(
        click.option(
            f"--{setting.name}/--no-{setting.name}".replace("_", "-"),
            default=None,
            help=f"{setting.metadata['meaning']} [default: {setting.metadata['default']}]".replace(
                "`", ""
            ),
        )
        for setting in SETTINGS
        if setting.metadata.get("is_switch")
    )
)
running_options = _together(
    click.option("-j", "--jobs", metavar="N", help="Examples at once. [default: the usable cores]"),
    click.option(
        "--timeout", metavar="SECONDS", help="The time limit of each example. [default: 60]"
    ),
    click.option(
        "--isolation",
        metavar="auto|fork|spawn",
        help="How each example gets its process. [default: auto]",
    ),
)
rerunning_options = _together(
    click.option("--repeat", metavar="N", help="Run each example N times, to find flaky ones."),
    click.option(
        "--strict-cache",
        is_flag=True,
        default=None,
        help="Reuse no result once any file of the library has changed.",
    ),
)
diff_option = click.option("--diff", is_flag=True, help="Print the edits, and write nothing.")
report_options = _together(
    format_options(FORMATS),
    click.option("--strict", is_flag=True, help="Exit 1 on warnings too."),
    click.option(
        "--durations",
        metavar="N",
        callback=_durations,
        is_flag=False,
        flag_value="10",
        help="List the N slowest examples: 10 if N is left out, all if it is 0.",
    ),
)


def flag_layer(no_cache: bool = False, **flags: Any) -> Layer:
    """The settings that were given as flags."""
    given = {name: value for name, value in flags.items() if value is not None}
    if no_cache:
        given["cache_dir"] = False
    return Layer(given, "command line", Path.cwd(), "--")


def docs_folder(docs: str | None) -> Path:
    from ..projects.discovery import default_folder

    return Path(absolute_path(docs)) if docs else default_folder()


def sphinx_folder(docs: str | None) -> Path:
    """For a command that runs Sphinx."""
    from ..projects.discovery import sphinx_root
    from ..projects.sites import BUILDERS, site_file, sites_around

    folder = docs_folder(docs)
    if not folder.is_dir():
        raise CheckError(f"{docs} is not a folder; name the one that holds conf.py")
    root = folder if (folder / "conf.py").is_file() else sphinx_root(folder)
    if root is None and (site := next(sites_around(folder), None) or site_file(folder)):
        raise CheckError(
            f"this command needs Sphinx, and {BUILDERS[site.name]} builds these pages; "
            "use its own serve command, with 'copyfrom' in markdown_extensions"
        )
    if root is None:
        raise CheckError(f"{docs or folder} has no conf.py; name the folder that holds it")
    return root.resolve()


def open_engine(
    docs: str | None,
    config: str | None,
    progress: Progress = silent,
    with_pages: bool = False,
    **flags: Any,
) -> Engine:
    """For a command that names objects, and needs a project only for its settings."""
    from ..engine.configuration import project_settings
    from ..engine.engine import Engine
    from ..projects.discovery import all_pages, open_project, sphinx_root

    folder = docs_folder(docs)
    if not folder.is_dir():
        raise CheckError(f"--docs {docs} is not a folder")
    project = open_project(sphinx_root(folder) or folder)
    if with_pages:
        project = replace(project, pages=tuple(all_pages(project)), parts=(project.root,))
    return Engine(project, project_settings(project, config, flag_layer(**flags)), progress)
