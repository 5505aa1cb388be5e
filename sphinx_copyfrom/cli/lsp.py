"""`copyfrom lsp`."""

from importlib.util import find_spec

import click

from ..core.errors import CheckError


@click.command(short_help="Check pages and docstrings in an editor, as you type.")
@click.option("--no-code", is_flag=True, help="Run no code of the project, not even conf.py.")
def lsp(no_code: bool) -> None:
    """Serve an editor over standard input and output, by the Language Server Protocol.

    The editor starts this command. It finds the project of each file that you open.
    """
    if absent := [name for name in ("pygls", "watchfiles") if not find_spec(name)]:
        hint = "install the lsp extra: pip install 'sphinx-copyfrom[lsp]'"
        raise CheckError(f"lsp needs {', '.join(absent)}; {hint}")
    from ..editor.server import serve

    serve(runs_code=not no_code)
