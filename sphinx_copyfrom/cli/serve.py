"""`copyfrom serve`."""

import os
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

from ..core.errors import CheckError
from .options import checking_options, flag_layer, library_options, running_options, sphinx_folder

_PREVIEW_EXTRA = ("filelock", "starlette", "uvicorn", "watchfiles")
_EDITOR = "vscode://file/{path}:{line}"


@click.command(short_help="Serve the docs, and follow each save.")
@click.argument("docs", required=False)
@click.option("--sites", metavar="DIR", help="Serve the previews in DIR, and build nothing.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    metavar="N",
    help="0 takes any free one. [default: 8000]",
)
@click.option("--open", "open_browser", is_flag=True, help="Open the site in a browser.")
@click.option(
    "--allow-host", multiple=True, metavar="NAME", help="Also answer a proxy that uses this name."
)
@click.option(
    "--editor",
    metavar="URL",
    default=_EDITOR,
    help=f"The address that opens a file in your editor. [default: {_EDITOR}]",
)
@click.option(
    "-b",
    "--builder",
    type=click.Choice(["html", "dirhtml"]),
    default="html",
    help="As for sphinx-build. [default: html]",
)
@click.option(
    "-D", "--define", multiple=True, metavar="NAME=VALUE", help="Override a value of conf.py."
)
@click.option("-t", "--tag", multiple=True, metavar="TAG", help="Define a tag, for `only` blocks.")
@click.option("--watch", multiple=True, metavar="DIR", help="Also rebuild for the files in DIR.")
@click.option("--unwatch", multiple=True, metavar="GLOB", help="Do not rebuild for these files.")
@checking_options
@library_options
@running_options
def serve(
    docs: str | None,
    sites: str | None,
    port: int,
    open_browser: bool,
    allow_host: tuple[str, ...],
    editor: str,
    builder: str,
    define: tuple[str, ...],
    tag: tuple[str, ...],
    watch: tuple[str, ...],
    unwatch: tuple[str, ...],
    config: str | None,
    **flags: Any,
) -> None:
    """Serve the docs on this machine, and follow each save of a page or of the library.

    DOCS is the folder that holds conf.py. The default is ./docs, or else the working folder.

    Exits 0 when it is stopped, as by Ctrl-C, and 2 when it could not start.
    """
    if absent := [name for name in _PREVIEW_EXTRA if not find_spec(name)]:
        hint = "install the preview extra: pip install 'sphinx-copyfrom[preview]'"
        raise CheckError(f"serve needs {', '.join(absent)}; {hint}")
    from ..engine.configuration import merge_layers
    from ..preview.live.messages import LiveOptions
    from ..preview.live.server import serve_live
    from ..preview.pulls.server import serve_sites
    from ..preview.web import ServerOptions
    from ..projects.conf import SphinxOptions

    if any("*" in name.removeprefix("*.") or ":" in name for name in allow_host):
        raise CheckError("--allow-host takes a name such as docs.test or *.docs.test, with no port")
    if "{path}" not in editor:
        raise CheckError(f"--editor takes an address with {{path}} in it, such as {_EDITOR}")
    if bad := [text for text in define if "=" not in text]:
        raise CheckError(f"-D takes NAME=VALUE, not {bad[0]!r}")
    if bad := [folder for folder in watch if not os.path.isdir(folder)]:
        raise CheckError(f"--watch takes a folder, and {bad[0]} is not a folder")
    sphinx = SphinxOptions(builder, dict(text.split("=", 1) for text in define), tag)
    server, given = ServerOptions(port, allow_host, open_browser), flag_layer(**flags)
    merge_layers([given], Path.cwd())  # no save could mend a bad flag
    if sites is None:
        globs = [glob if glob.startswith("*") else os.path.realpath(glob) for glob in unwatch]
        file = Path(os.path.abspath(config)) if config else None
        options = LiveOptions(sphinx_folder(docs), given, file, globs, watch, sphinx)
        serve_live(options, server, editor)
    elif docs or config or given.values or unwatch or watch or define or tag or builder != "html":
        raise CheckError("--sites serves what is built already; leave out DOCS and its flags")
    else:
        serve_sites(Path(sites), server)
