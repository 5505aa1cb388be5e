"""The requests and notifications of the Language Server Protocol that we answer."""

import os
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from lsprotocol import types

from ..core.errors import CheckError
from ..core.location import Location
from ..core.processes import take_standard_streams
from ..sources.source import Source
from . import actions, names
from .examples import runnable
from .files import RUNNING, OpenFile
from .state import Server, path_of
from .translating import fenced

F = TypeVar("F", bound=Callable[..., Any])
_FEATURES: list[tuple[str, object, Callable[..., Any]]] = []
_AtCursor = (
    types.CompletionParams | types.HoverParams | types.DefinitionParams | types.ReferenceParams
)


def serve(runs_code: bool) -> None:
    server = Server(runs_code)
    for method, options, function in _FEATURES:
        server.feature(method, options)(function)
    server.command(actions.RUN)(run)
    server.command(actions.UPDATE)(update)
    try:
        server.start_io(*take_standard_streams())  # type: ignore[arg-type]
    finally:
        for session in server.sessions.values():
            session.close()


def _answers(method: str, options: object = None) -> Callable[[F], F]:
    def register(function: F) -> F:
        _FEATURES.append((method, options, function))
        return function

    return register


def _cursor(ls: Server, params: _AtCursor, file: OpenFile) -> tuple[int, int]:
    return params.position.line + 1, ls.translator().column(params.position, file.source)


@_answers(types.INITIALIZE)
def initialize(ls: Server, params: types.InitializeParams) -> None:
    options = params.initialization_options
    if isinstance(options, dict) and options.get("runCode", True) is not True:
        ls.runs_code = False


@_answers(types.SHUTDOWN)
def shutdown(ls: Server, params: None) -> None:
    ls.stop()


@_answers(types.TEXT_DOCUMENT_DID_OPEN)
def did_open(ls: Server, params: types.DidOpenTextDocumentParams) -> None:
    ls.open(params.text_document)


@_answers(types.TEXT_DOCUMENT_DID_CHANGE)
def did_change(ls: Server, params: types.DidChangeTextDocumentParams) -> None:
    if (found := ls.files.get(params.text_document.uri)) and params.content_changes:
        file, session = found
        file.edit(params.content_changes[-1].text, params.text_document.version)
        session.edited(file)


@_answers(types.TEXT_DOCUMENT_DID_SAVE)
def did_save(ls: Server, params: types.DidSaveTextDocumentParams) -> None:
    if path := path_of(params.text_document.uri):
        ls.saved(path)


@_answers(types.TEXT_DOCUMENT_DID_CLOSE)
def did_close(ls: Server, params: types.DidCloseTextDocumentParams) -> None:
    ls.close(params.text_document.uri)


@_answers(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(trigger_characters=[".", ":"]))
async def completion(ls: Server, params: types.CompletionParams) -> list[types.CompletionItem]:
    if not (found := ls.files.get(params.text_document.uri)):
        return []
    file, session = found
    line, column = _cursor(ls, params, file)
    with suppress(CheckError):  # the page shows it, here and below
        offers, typed = await session.ask(names.offers, file.path, line, column)
        word = ls.translator().range(Location(str(file.path), line, column - typed, line, column))
        return [
            types.CompletionItem(
                offer.name,
                kind=types.CompletionItemKind.Reference,
                documentation=offer.example,
                text_edit=types.TextEdit(word, offer.name),
            )
            for offer in offers
        ]
    return []


async def _describe(ls: Server, params: _AtCursor) -> names.Description | None:
    if found := ls.files.get(params.text_document.uri):
        file, session = found
        with suppress(CheckError):
            return await session.ask(names.describe, file.path, *_cursor(ls, params, file))
    return None


@_answers(types.TEXT_DOCUMENT_HOVER)
async def hover(ls: Server, params: types.HoverParams) -> types.Hover | None:
    described, found = await _describe(ls, params), ls.files.get(params.text_document.uri)
    if not (described and found):
        return None
    parts, line = [fenced(described.code, described.language)], params.position.line + 1
    if described.is_example:
        verdict = found[0].verdict((line, line))
        states = {None: "It has not run here yet.", RUNNING: "It is running."}
        parts.append(states.get(verdict, f"Last run: {verdict}."))
    elif described.summary:
        parts.append(fenced(described.summary, "text"))
    return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, "\n\n".join(parts)))


@_answers(types.TEXT_DOCUMENT_DEFINITION)
async def definition(ls: Server, params: types.DefinitionParams) -> types.Location | None:
    described = await _describe(ls, params)
    place = described.definition if described else None
    return ls.translator().location(place) if place and os.path.isfile(place.path) else None


@_answers(types.TEXT_DOCUMENT_REFERENCES)
async def references(ls: Server, params: types.ReferenceParams) -> list[types.Location]:
    if found := ls.files.get(params.text_document.uri):
        file, session = found
        with suppress(CheckError):
            places = await session.ask(names.uses_of, file.path, params.position.line + 1)
            return list(map(ls.translator().location, places))
    return []


@_answers(types.TEXT_DOCUMENT_CODE_LENS)
async def code_lens(ls: Server, params: types.CodeLensParams) -> list[types.CodeLens]:
    if found := ls.files.get(params.text_document.uri):
        file, session = found
        with suppress(CheckError):
            examples, to = await session.ask(runnable, file.path), ls.translator()
            return [
                types.CodeLens(
                    to.range(Location(str(file.path), own[0])), actions.run_command(file, own)
                )
                for own in examples
            ]
    return []


@_answers(
    types.TEXT_DOCUMENT_CODE_ACTION,
    types.CodeActionOptions(code_action_kinds=[types.CodeActionKind.QuickFix, actions.FIX_ALL]),
)
async def code_action(ls: Server, params: types.CodeActionParams) -> list[types.CodeAction]:
    if not (found := ls.files.get(params.text_document.uri)):
        return []
    file, session = found
    first, last = params.range.start.line + 1, params.range.end.line + 1
    await session.settled()
    source = file.source
    # A run may report a wrong name as the error that it raised, but the reading has its fix.
    findings = [
        finding
        for finding in dict.fromkeys([*file.read, *file.findings])
        if finding.path == str(file.path)
        and finding.line <= last
        and first <= max(finding.line, finding.end_line)
    ]
    try:
        comments = await session.ask(actions.ignoring, findings)
        examples = await session.ask(runnable, file.path)
    except CheckError:
        return []
    if file.source is not source:
        return []
    to, offered = ls.translator(), list[types.CodeAction]()
    for number, (finding, comment) in enumerate(zip(findings, comments, strict=True)):
        is_new = comment not in comments[:number]  # one comment may excuse several findings
        offered += actions.quick_fixes(finding, comment if is_new else None, file, to)
    offered += actions.fix_all(file, to)
    commands = (actions.run_command(file, own) for own in examples if own[0] <= first <= own[1])
    offered += (types.CodeAction(command.title, command=command) for command in commands)
    kinds = tuple(params.context.only or [""])
    return [action for action in offered if (action.kind or "").startswith(kinds)]


def run(ls: Server, uri: str, line: int) -> None:
    if found := ls.files.get(uri):
        found[1].run_example(found[0].path, line)


async def update(ls: Server, uri: str, line: int) -> None:
    if not (found := ls.files.get(uri)):
        return
    file, session = found
    stale = (f for f in file.findings if (f.path, f.line) == (str(file.path), line))
    finding = next((own for own in stale if own.rule == "example-mismatch"), None)
    unsaved = CheckError("the new output is proved in the saved files; save them first")
    try:
        if not finding:
            raise CheckError("run this example again first")
        if not _is_saved(file.source):
            raise unsaved
        edits, to = await session.updates_for(finding), ls.translator()
        sources = (to.file(own.location.path)[1] for own in edits)
        if not (all(map(_is_saved, sources)) and (edit := to.edit(edits))):
            raise unsaved
        await ls.workspace_apply_edit_async(
            types.ApplyWorkspaceEditParams(edit, "Update the output")
        )
    except CheckError as error:
        ls.warn(f"the output was not updated: {error}")


def _is_saved(source: Source) -> bool:
    return source.text == Source.for_display(str(source.path)).text
