"""What an editor can offer to do about some lines."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from lsprotocol import types

from ..core.findings import Finding, Fix, Replacement
from ..edits.ignoring import comment_in_docstring, comment_in_page
from .examples import Lines
from .files import OpenFile
from .project import OpenProject, is_library_file
from .translating import Translator

RUN, UPDATE = "copyfrom.run", "copyfrom.update"
FIX_ALL = "source.fixAll.copyfrom"
_QUICK_FIX = types.CodeActionKind.QuickFix


def ignoring(project: OpenProject, findings: list[Finding]) -> list[Fix | None]:
    """For each finding, the comment that would excuse it. This runs in the project's process."""

    def comment(finding: Finding) -> Fix | None:
        file = Path(finding.path)
        workspace, source = project.workspace(file), project.source(file)
        if finding.rule not in workspace.engine.context.rules or "suppression" in finding.rule:
            return None
        if is_library_file(file, workspace):
            return comment_in_docstring(finding, source, workspace.engine.project)
        for page in workspace.pages_holding(file)[:1]:
            with workspace.as_edited():
                return comment_in_page(finding, source, page, workspace.engine.project)
        return None

    return list(map(comment, findings))


def quick_fixes(
    finding: Finding, comment: Fix | None, file: OpenFile, to: Translator
) -> Iterator[types.CodeAction]:
    mends = [to.diagnostic(finding)]
    for number, fix in enumerate(finding.fixes):
        if edit := to.edit(fix.edits):
            title = f"{'Fix' if fix.is_certain else 'Guess'}: {fix.summary}"
            is_best = fix.is_certain and not number
            yield types.CodeAction(title, _QUICK_FIX, mends, is_preferred=is_best, edit=edit)
    if finding.rule == "example-mismatch":
        command = types.Command(
            "Update the output", command=UPDATE, arguments=[file.uri, finding.line]
        )
        yield types.CodeAction(command.title, _QUICK_FIX, mends, command=command)
    if comment and (edit := to.edit(comment.edits)):
        title = "I" + comment.summary[1:] + (f" ({comment.doubt})" if comment.doubt else "")
        yield types.CodeAction(title, _QUICK_FIX, mends, edit=edit)


def fix_all(file: OpenFile, to: Translator) -> Iterator[types.CodeAction]:
    """Of two fixes that touch the same text, the second waits for the next time."""
    chosen: list[Replacement] = []
    for finding in file.read:
        for fix in [own for own in finding.fixes if own.is_certain][:1]:
            is_here = all(edit.location.path == str(file.path) for edit in fix.edits)
            if is_here and to.edit(fix.edits) and not _touch(fix.edits, chosen):
                chosen += fix.edits
    if chosen:
        yield types.CodeAction("Fix all that is certain", FIX_ALL, edit=to.edit(chosen))


def run_command(file: OpenFile, lines: Lines) -> types.Command:
    verdict = file.verdict(lines)
    title = f"Run this example ({verdict})" if verdict else "Run this example"
    return types.Command(title, command=RUN, arguments=[file.uri, lines[0]])


def _touch(these: Iterable[Replacement], those: list[Replacement]) -> bool:
    return any(
        (a.line, a.column) <= (b.end_line, b.end_column)
        and (b.line, b.column) <= (a.end_line, a.end_column)
        for a in (own.location for own in these)
        for b in (own.location for own in those)
    )
