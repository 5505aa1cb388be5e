"""The server's open files and projects, and what it has told the editor of them."""

import asyncio
import os
from functools import cache
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from .. import __version__
from ..sources.source import Source
from .files import OpenFile, source_from_text
from .homes import Home, home_of
from .session import Session
from .translating import Translator
from .watching import Stamps, changes_under


def path_of(uri: str) -> Path | None:
    """A project's process sees its folders without links, so we do too."""
    name = to_fs_path(uri) if uri.startswith("file:") else None
    return Path(os.path.realpath(os.path.dirname(name)), os.path.basename(name)) if name else None


class Server(LanguageServer):
    def __init__(self, runs_code: bool) -> None:
        super().__init__("copyfrom", __version__, types.TextDocumentSyncKind.Full)
        self.runs_code = runs_code
        self.sessions: dict[Home, Session] = {}
        self.files: dict[str, tuple[OpenFile, Session]] = {}  # by address
        self._watching: dict[Home, asyncio.Task[None]] = {}
        self._marked: dict[OpenFile, set[str]] = {}  # the paths that show each file's findings
        self._stamps = Stamps()

    def open(self, document: types.TextDocumentItem) -> None:
        path = path_of(document.uri)
        uris = [*self.workspace.folders, self.workspace.root_uri or ""]
        folders = [folder.resolve() for folder in map(path_of, uris) if folder]
        # A notebook's lines are not those of its file.
        if not path or path.suffix == ".ipynb" or not (home := home_of(path, folders)):
            return
        if home not in self.sessions:
            self.sessions[home] = Session(home, self.runs_code, self)
            self._watching[home] = asyncio.create_task(self._watch(home.folder))
        file = OpenFile(document.uri, source_from_text(path, document.text), document.version)
        session = self.sessions[home]
        self.files[document.uri], session.files[path] = (file, session), file
        session.edited(file)

    def close(self, uri: str) -> None:
        if uri in self.files:
            file, session = self.files.pop(uri)
            session.files.pop(file.path, None)
            session.edited(file)
            self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))
            self._publish(self._marked.pop(file, set()))

    def saved(self, path: Path) -> None:
        self._changed_on_disk({path})
        for session in self.sessions.values():
            session.saved(path)

    def stop(self) -> None:
        for task in self._watching.values():
            task.cancel()
        while self.sessions:
            _, session = self.sessions.popitem()
            session.stop()
            session.close()

    def translator(self) -> Translator:
        @cache
        def file(path: str) -> tuple[str, Source]:
            if own := self._open_file(path):
                return own.uri, own.source
            return Path(path).absolute().as_uri(), Source.for_display(path)

        return Translator(self.workspace.position_codec, file)

    def publish(self, file: OpenFile) -> None:
        marked = {str(file.path), *(finding.path for finding in file.findings)}
        paths, self._marked[file] = marked | self._marked.get(file, set()), marked
        self._publish({path for path in paths if self._open_file(path) in (file, None)})

    def verdicts_changed(self) -> None:
        workspace = self.client_capabilities.workspace
        if workspace and workspace.code_lens and workspace.code_lens.refresh_support:
            self.workspace_code_lens_refresh(None)

    def warn(self, text: str) -> None:
        message = types.ShowMessageParams(types.MessageType.Warning, f"copyfrom: {text}")
        self.window_show_message(message)

    def _open_file(self, path: str) -> OpenFile | None:
        return next((file for file, _ in self.files.values() if str(file.path) == path), None)

    def _publish(self, paths: set[str]) -> None:
        """A closed file shows what the open pages that include it have found there."""
        to = self.translator()
        for path in sorted(paths):
            own = self._open_file(path)
            files = [own] if own else [file for file, _ in self.files.values()]
            findings = dict.fromkeys(f for file in files for f in file.findings if f.path == path)
            diagnostics = list(map(to.diagnostic, findings))
            version = own.version if own else None
            self.text_document_publish_diagnostics(
                types.PublishDiagnosticsParams(to.file(path)[0], diagnostics, version)
            )

    def _changed_on_disk(self, paths: set[Path]) -> None:
        """One project's library may lie in the folder of another, so all hear of it."""
        if news := self._stamps.news(paths):
            for session in self.sessions.values():
                session.changed_on_disk(news)

    async def _watch(self, folder: Path) -> None:
        try:
            async for paths in changes_under(folder):
                self._changed_on_disk(paths)
        except (OSError, RuntimeError) as error:
            self.warn(
                f"only saves in this editor are noticed, since {folder} cannot be watched: {error}"
            )
