"""The routes of the live server, which injects its reload script into each HTML page."""

import asyncio
import json
import os
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext, suppress
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response, StreamingResponse
from starlette.routing import Route

from ...core.location import display_path
from ...library.cache.store import digest
from ...reports.as_html import render_html
from .. import render_page, script, web
from .live_site import LiveSite
from .messages import LiveOptions
from .resuming import kept_folder
from .views import Views

_FINDINGS = "_copyfrom/findings"
_SCRIPTS = ("reveal.js", "panels.js", "places.js", "position.js", "pill.js", "live.js")
_COMING, _UNREADABLE, _ABSENT = "coming", "unreadable", "absent"  # versions of a page with no file
_THROTTLE_SECONDS = 0.03
_KEEP_ALIVE_SECONDS = 15


class Routes:
    def __init__(self, site: LiveSite, editor: str) -> None:
        self._site, self._state, self._root = site, site.state, site.served
        self._views = Views(site.state, site.served, editor)

    async def page(self, request: Request) -> Response:
        name, state = web.requested_name(request), self._state
        if name in state.pages or (not state.pages and name.endswith(".html")):
            self._site.mark_viewed(name)
        if file := web.open_file(self._root, name):
            if not name.endswith((".html", ".htm")):
                return web.file_response(request, file, name)
            with file:
                return self._with_script(name, file.read(), self._version(os.fstat(file.fileno())))
        if redirect := web.folder_redirect(self._root, name):
            return redirect
        if f"{name}/index.html" in state.pages:
            return RedirectResponse(f"/{quote(name)}/")
        if name == "index.html" != state.home:
            return RedirectResponse(f"/{quote(state.home)}")
        if not name.endswith(".html") and "text/html" not in request.headers.get("Accept", ""):
            return PlainTextResponse("Not found", 404)
        version = self._version_now(name)
        page = render_page("waiting", name=name, reason=version)
        return self._with_script(name, page.encode(), version, 404 if version == _ABSENT else 200)

    async def findings(self, request: Request) -> Response:
        page = render_html(self._state.report(), self._views.linked_rows(), self._findings_title())
        body = page.encode(errors="backslashreplace")
        return self._with_script(_FINDINGS, body, self._version_now(_FINDINGS))

    async def script(self, request: Request) -> Response:
        return Response(script(*_SCRIPTS), media_type="text/javascript")

    async def events(self, request: Request) -> Response:
        stream = self._stream(request.query_params.get("page", ""))
        headers = {"Cache-Control": "no-store"}
        return StreamingResponse(stream, headers=headers, media_type="text/event-stream")

    async def _stream(self, name: str) -> AsyncIterator[str]:
        """Each event is the whole state, so a slow browser misses nothing and queues nothing."""
        self._site.mark_viewed(name, +1)
        try:
            sent = None
            yield "retry: 500\n\n"
            while not self._state.closed:
                next_change = self._state.next_change
                view = self._view(name, self._version_now(name))
                if view != sent:
                    yield f"data: {json.dumps(sent := view)}\n\n"
                try:
                    await asyncio.wait_for(next_change.wait(), _KEEP_ALIVE_SECONDS)
                    await asyncio.sleep(_THROTTLE_SECONDS)
                except TimeoutError:
                    yield ":\n\n"
        finally:
            self._site.mark_viewed(name, -1)

    def _findings_title(self) -> str:
        if self._state.problems:
            return "the build stopped"
        return "still checking" if "check" in self._state.progress else ""

    def _version(self, status: os.stat_result) -> str:
        return f"{web.version_of(status)}-{self._state.assets}"

    def _version_now(self, name: str) -> str:
        """The current version of a page. A browser reloads when it changes."""
        state = self._state
        if name == _FINDINGS:
            report = state.report()
            return digest(report.findings, report.warnings, self._findings_title())
        if path := web.inside(self._root, name):
            with suppress(OSError):
                if path.is_file():
                    return self._version(path.stat())
        if "build" in state.progress or "build" in state.problems:
            return f"{_COMING}, or {state.home}"
        return _UNREADABLE if name in state.pages else _ABSENT

    def _view(self, name: str, version: str) -> dict[str, Any]:
        is_coming = version.startswith(_COMING) or (name == _FINDINGS and not self._state.pages)
        return {
            "page": name,
            "version": version,
            "is_coming": is_coming,
            "is_stand_in": is_coming or version in (_UNREADABLE, _ABSENT),
            **self._views.page(name),
        }

    def _with_script(self, name: str, page: bytes, version: str, status: int = 200) -> Response:
        view = escape(json.dumps(self._view(name, version)))
        tag = f'<script src="/_copyfrom/live.js" data-view="{view}"></script>'.encode()
        end = page.rfind(b"</body>")
        end = len(page) if end < 0 else end
        return web.html_response(page[:end] + tag + page[end:], status)


def serve_live(options: LiveOptions, server: web.ServerOptions, editor: str) -> None:
    is_cached = options.flags.values.get("cache_dir") is not False
    with (
        web.listening(server) as listener,
        tempfile.TemporaryDirectory(prefix="copyfrom-") as work,
        kept_folder(options) if is_cached else nullcontext() as kept,
    ):
        site = LiveSite(options, Path(work), kept or Path(work, "sphinx"))
        routes = Routes(site, editor)

        @asynccontextmanager
        async def lifespan(app: Starlette) -> AsyncIterator[None]:
            site.start()
            try:
                yield
            finally:
                await site.end()

        table = [
            Route("/_copyfrom/events", routes.events),
            Route(f"/{_FINDINGS}", routes.findings),
            Route("/_copyfrom/live.js", routes.script),
            Route("/{name:path}", routes.page),
        ]
        app = Starlette(routes=table, lifespan=lifespan)
        web.run(app, listener, server, display_path(options.root), site.close)
