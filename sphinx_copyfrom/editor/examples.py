"""Find, run and update a file's examples. A run has a process of its own, so it may hang."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..checks.sessions.building import Session
from ..checks.sessions.pages import page_sessions
from ..core.errors import CheckError
from ..core.findings import Finding, Replacement
from ..core.report import Block
from ..core.settings.schema import Settings
from ..edits.pages import Pages
from ..edits.plan import Plan
from ..edits.updating import plan_page_updates
from ..engine.engine import Engine
from ..engine.tasks import Result, Task
from ..engine.workspace import Workspace
from ..library.source_outline import written_docstrings
from ..projects.discovery import Project
from ..sources.docstrings import find_blocks
from ..sources.document import Reference
from .homes import MODULES
from .project import OpenProject, findings_in, is_library_file, lay_over, tasks_in

Lines = tuple[int, int]  # the first and the last


@dataclass(frozen=True)
class Outcome:
    """How the example on some lines of a file ran."""

    file: Path
    lines: Lines
    verdict: str
    findings: tuple[Finding, ...]


@dataclass(frozen=True)
class Checked:
    """All that a check says of a file, once its examples have run."""

    file: Path
    findings: list[Finding]


def runnable(project: OpenProject, file: Path) -> list[Lines]:
    """The references and blocks of a file that can be run."""
    workspace, (_, settings) = project.workspace(file), project.configured(file)
    documents = project.documents(file) if settings.run else []
    if documents and is_library_file(file, workspace):
        return [
            (lines[block.numbers[0]], lines[block.numbers[-1]])
            for _, lines, text in written_docstrings(project.source(file).text)
            for block in find_blocks(text)
            if block.is_python and block.numbers
        ]
    parts: list[object] = [own for page in documents for own in page.references if own.run]
    context = workspace.engine.context.with_settings(settings)
    with workspace.as_edited():
        for document in documents if settings.run_inline else ():
            parts += page_sessions(document, context)
    return sorted({lines for part in parts for lines in _lines_of(part, file)})


def run_examples(
    project: Project,
    settings: Settings,
    texts: Mapping[Path, str],
    files: Sequence[Path],
    line: int | None,
) -> Iterator[Outcome | Checked | CheckError]:
    """All that a check runs in these files, or else the example on one line of a file."""
    if line and files[0].suffix in MODULES:
        settings = replace(settings, run_docstrings=True)
    try:
        with Workspace(project, settings) as workspace:
            for file, text in texts.items():
                lay_over(file, text, workspace)
            tasks = [task for file in files for task in tasks_in(file, workspace)]
            if line:
                tasks = [
                    t for t in tasks if any(a <= line <= b for a, b in _lines_of(t.part, *files))
                ]
            if line and not tasks:
                yield CheckError("the settings run no example here; see the run-blocks setting")
            for task, result in workspace.run_each(tasks):
                for file in files:
                    yield from _outcomes(task, result, file, workspace)
            if not line:
                yield from [Checked(file, findings_in(file, workspace)) for file in files]
    except (CheckError, OSError) as error:
        yield CheckError(str(error))


def update_output(
    project: Project, settings: Settings, finding: Finding
) -> Iterator[list[Replacement] | CheckError]:
    """The edits that `copyfrom update` would make for one finding, in the saved files."""
    file, plan = Path(finding.path), Plan()
    if file in project.pages:
        others = tuple(page for page in (*project.pages, *project.other_pages) if page != file)
        project = replace(project, pages=(file,), other_pages=others, parts=(file,))
    elif file.suffix in MODULES:
        settings = replace(settings, run_docstrings=True)
    try:
        with Engine(project, replace(settings, claims=False)) as engine:
            plan_page_updates(Pages(engine, plan, settings), finding)
    except (CheckError, OSError) as error:
        yield CheckError(str(error))
        return
    edits = [
        Replacement(source.location_of(edit), source.text[edit.start : edit.end], edit.text)
        for change in plan.changes
        for source, own in change.edits.items()
        for edit in own
    ]
    reasons = (own.detail or own.text for own in plan.remarks if own.place == finding.location)
    yield edits or CheckError(next(reasons, "this output is no longer wrong"))


def _lines_of(part: object, file: Path) -> Iterator[Lines]:
    if isinstance(part, Reference) and part.location.path == str(file):
        yield part.location.line, part.location.line
    for piece in part.pieces if isinstance(part, Session) else ():
        first, last = piece.places[0].location, piece.places[-1].location
        if first.path == str(file) and not piece.setting:
            yield first.line, last.line


def _outcomes(task: Task, result: Result, file: Path, workspace: Workspace) -> Iterator[Outcome]:
    if not (result.entry and result.entry.verdict):
        return
    findings = [f for f in workspace.reported(result.findings) if f.path == str(file)]
    blocks = [own for own in result.records if isinstance(own, Block) and own.path == str(file)]
    for first, last in dict.fromkeys(_lines_of(task.part, file)):
        statuses = (own.status for own in blocks if own.line <= last and first <= own.end_line)
        own = tuple(finding for finding in findings if first <= finding.line <= last)
        yield Outcome(file, (first, last), next(statuses, result.entry.verdict), own)
