"""Check every example of some objects, whether or not a page copies it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import cast

from ..checks.base import Context
from ..checks.references import ResolvedReference, pick_block, too_long, with_block
from ..checks.sessions.building import Session
from ..checks.sessions.docstrings import CHECK as DOCSTRINGS
from ..checks.sessions.docstrings import docstring_sessions
from ..checks.targets import refusal, unavailable
from ..core import limits
from ..core.errors import CheckError
from ..core.findings import Finding
from ..core.location import Location
from ..core.report import Report
from ..library.answers import DocstringInfo, Question
from ..library.origins import Origins
from ..library.walking import walk_docstrings
from ..sources.docstrings import copyable_blocks, find_blocks, name_to_write
from ..sources.document import Document, Reference, TextBlock
from .engine import Engine
from .listing import read_target
from .tasks import Task, make_report


def run_docstrings(targets: Sequence[str], engine: Engine) -> Report:
    """Findings stand at the example's line in the library, there being no page."""
    tasks: list[Task] = []
    has_names = any(read_target(target).name for target in targets)
    if engine.settings.run_blocks is None or has_names:
        references, problems = find_examples(targets, engine.context)
        tasks = engine.tasks_of(Document(references=[*references]))
    else:
        tasks, problems = _session_tasks(targets, engine)
    if not tasks and not problems:
        raise CheckError(f"there is no Python example in {', '.join(targets)}")
    results = list(engine.run(tasks).values())
    for result in results:
        result.entry = result.entry and replace(
            result.entry, kind="page" if result.entry.kind == "page" else "docstring"
        )
    found = [*problems, *(finding for result in results for finding in result.findings)]
    return make_report(results, engine.filter.apply(found))


def _session_tasks(targets: Sequence[str], engine: Engine) -> tuple[list[Task], list[Finding]]:
    """Where the settings choose the blocks, each docstring runs whole, as in `check`."""
    problems: list[Finding] = []
    docstrings = [(own.object_path, d) for own, d in _docstrings(targets, engine.context, problems)]
    settings, texts = engine.settings, {d.text for _, d in docstrings if d.text}
    # A docstring may need names from the page that shows it, or from the rest of its file.
    larger = engine.library_tasks if settings.share_names == "file" else []
    if settings.run_autodoc and settings.run_inline:
        engine.read()
        larger = larger + engine.tasks(engine.documents)
    tasks = [t for t in larger if isinstance(t.part, Session) and t.part.docstrings & texts]
    shown = {text for task in tasks for text in cast(Session, task.part).docstrings}
    rest = [(path, docstring) for path, docstring in docstrings if docstring.text not in shown]
    tasks += [Task(s, (DOCSTRINGS,)) for s in docstring_sessions(rest, engine.context)]
    return tasks, problems


def _docstrings(
    targets: Sequence[str], context: Context, problems: list[Finding]
) -> Iterator[tuple[Reference, DocstringInfo]]:
    for reference in list(map(read_target, targets)):
        if refused := refusal(reference, context.settings):
            problems.append(refused)
            continue
        question = Question("docstring" if reference.name else "members", reference.object_path)
        for path, docstring in walk_docstrings(question, context.library):
            own = Reference(Location(path, 0), path, reference.name)
            if not isinstance(docstring, DocstringInfo):
                problems.append(unavailable(own.location, own.target, docstring, context.library))
            elif len(docstring.text or "") > limits.DOCSTRING_CHARACTERS:
                problems.append(too_long(own))
            else:
                yield own, docstring


def find_examples(
    targets: Sequence[str], context: Context
) -> tuple[list[ResolvedReference], list[Finding]]:
    examples: dict[object, ResolvedReference] = {}  # targets may overlap
    problems: list[Finding] = []
    origins = context.library.origins
    for own, docstring in _docstrings(targets, context, problems):
        picked = pick_block(own, docstring, origins) if own.name else None
        if isinstance(picked, Finding):
            problems.append(picked)
            continue
        for example in _examples(
            own.object_path, docstring, origins, picked.block if picked else None
        ):
            examples.setdefault((docstring, example.block.start), example)
    if not examples and not problems:
        raise CheckError(f"there is no Python example in {', '.join(targets)}")
    return sorted(examples.values()), problems


def _examples(
    path: str, docstring: DocstringInfo, origins: Origins, only: TextBlock | None = None
) -> Iterator[ResolvedReference]:
    blocks = (copyable_blocks if only else find_blocks)(docstring.text or "")
    for block in [only] if only else (block for block in blocks if block.is_python):
        origin, name = origins.of(docstring), name_to_write(blocks, block)
        location = origin.at(block.numbers[0]) if origin else Location(path, 0)
        name = f"at line {block.start + 1}" if name is None else name
        yield with_block(Reference(location, path, name), docstring, blocks, block)
