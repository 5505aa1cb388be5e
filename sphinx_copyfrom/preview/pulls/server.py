"""Serve finished previews as plain files, with an index."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from ...core.errors import CheckError
from ...core.location import display_path
from .. import render_page, web
from .comment import headline
from .storage import VERSION, built_at, previews


def serve_sites(sites: Path, options: web.ServerOptions) -> None:
    if not sites.is_dir():
        raise CheckError(f"--sites {sites} is not a folder; name the --out of copyfrom preview")

    def index(request: Request) -> Response:
        rows = [_row(name, record) for name, record in previews(sites).items()]
        return web.html_response(render_page("sites", rows=rows))

    def page(request: Request) -> Response:
        name = web.requested_name(request)
        if file := web.open_file(sites, name):
            return web.file_response(request, file, name)
        return web.folder_redirect(sites, name) or PlainTextResponse("Not found", 404)

    app = Starlette(routes=[Route("/", index), Route("/{name:path}", page)])
    with web.listening(options) as listener:
        web.run(app, listener, options, f"the previews in {display_path(sites)}")


def _row(name: str, record: dict[str, Any]) -> dict[str, str]:
    """A row of the index. A damaged or newer record still gets its name and date."""
    row = {
        "name": name,
        "built": f"{built_at(record):%Y-%m-%d %H:%M %Z}",
        "news": "",
        "library": "",
        "branch": "",
    }
    with suppress(KeyError, TypeError):
        if record["version"] == VERSION:
            row |= {"news": headline(record), "library": record["library"]["after"]}
            row["branch"] = record["head"]["branch"] or ""  # older previews lack it
    return row
