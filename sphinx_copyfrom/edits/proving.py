"""Try edits of docstrings on a copy of the library, before the real files are touched."""

import json
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from ..core.wording import first_line
from ..engine.engine import Engine
from ..examples.example import Example
from ..examples.exceptions import summary
from ..examples.judging import Outcome
from ..library.answers import DocstringInfo, ImportFailure, MemberList, Question, Unavailable
from ..library.library import Library
from ..sources.source import Edit, Source
from ..worker.processes.copies import VARIABLE
from .docstrings import Docstring, stripped
from .files import COLLIDES, Refusal, encoded, refusals
from .plan import Plan

_PLACEHOLDER = re.compile(r"[{}%$]")
_TWIN = re.compile(r"copyfromtwin(\d+)x")


@dataclass(frozen=True, eq=False)
class DocstringEdit:
    docstring: Docstring
    edit: Edit
    example: Example | None  # as it will be written, if it is to pass
    failing: frozenset[int] = frozenset()  # lines of it whose failures are reported, not mended


def unproven(
    edits: Iterable[DocstringEdit], engine: Engine, plan: Plan
) -> dict[DocstringEdit, str]:
    """Why some edits cannot be made.

    With all the others, the library imports, shows the docstrings as written, and passes.
    """
    passed: set[DocstringEdit] = set()

    def attempt(batch: list[DocstringEdit]) -> None:
        files = {file: plan.edits_of(file) for file in {own.docstring.file for own in batch}}
        for own in batch:
            files[own.docstring.file].add(own.edit)
        with edited_library(engine, files) as copy:
            _require_imports(batch, engine.library, copy)
            _require_shown(batch, files, copy)
            _require_passes([own for own in batch if own not in passed], copy)
        passed.update(batch)

    # The likely culprits go last, so that few attempts are needed to find them.
    ordered = sorted(edits, key=lambda own: bool(_PLACEHOLDER.search(own.edit.text)))
    return dict(refusals(ordered, attempt))


@contextmanager
def edited_library(engine: Engine, edits: Mapping[Source, Iterable[Edit]]) -> Iterator[Library]:
    """The library as it would be after these edits. It writes no bytecode and keeps no result."""
    with tempfile.TemporaryDirectory(prefix="copyfrom-") as folder:
        copies, table = {}, Path(folder, "copies.json")
        for number, (file, own) in enumerate(edits.items()):
            ordered = sorted(set(own))
            if any(map(Edit.collides, ordered, ordered[1:])):
                raise Refusal(COLLIDES)
            copy = Path(folder, f"{number}.py")
            copy.write_bytes(encoded(file, ordered))
            copies[str(file.path)] = str(copy)
        table.write_text(json.dumps(copies), encoding="utf-8")
        variables = {**engine.settings.env, VARIABLE: str(table), "PYTHONDONTWRITEBYTECODE": "1"}
        settings = replace(engine.settings, env=variables, cache_dir=None)
        with closing(Library(settings, engine.project.root)) as library:
            yield library


def _require_imports(batch: Sequence[DocstringEdit], real: Library, copy: Library) -> None:
    """Of the edited modules, and of all others that were in use: one may borrow the docstring."""
    questions = {own.docstring.question for own in batch} | real.answered()
    copy.ask(questions)
    for question in sorted(questions):
        if isinstance(failure := copy.answer(question), ImportFailure) and not isinstance(
            real.answer(question), ImportFailure
        ):
            cause = f" ({first_line(summary(failure.error))})" if failure.error else ""
            problem = f"{failure.subject} would no longer import{cause}"
            raise Refusal(f"{problem}; {_advice(batch[-1])}")


def _require_shown(
    batch: Sequence[DocstringEdit], files: Mapping[Source, Iterable[Edit]], copy: Library
) -> None:
    ordered = {file: sorted(edits) for file, edits in files.items()}
    for docstring, own in {own.docstring: own for own in batch}.items():
        meant = docstring.text_after(docstring.among(ordered[docstring.file]))
        if docstring.path and stripped(_shown(docstring, copy)) != stripped(meant):
            raise Refusal(f"{docstring.path} would not show the edited text; {_advice(own)}")


def _advice(own: DocstringEdit) -> str:
    if mark := _PLACEHOLDER.search(own.edit.text):
        return f"if the docstring is a template, {mark[0]} starts a placeholder; edit it by hand"
    return "edit it by hand"


def question_for(path: str, docstring: DocstringInfo, library: Library) -> Question | None:
    """What to ask to see this docstring, if an object has it. Only a list has a setter's."""
    holders = [path.rsplit(".", depth)[0] for depth in range(1, path.count(".") + 1)]
    questions = [Question("docstring", path), *(Question("members", name) for name in holders)]
    questions.append(Question("module", docstring.module))  # a function may hide it
    return next((q for q in questions if _text(library, q, path) == docstring.text), None)


def _shown(docstring: Docstring, library: Library) -> str:
    return _text(library, docstring.question, docstring.path)


def _text(library: Library, question: Question, path: str) -> str:
    answer = library.answer(question)
    found = answer.objects.get(path) if isinstance(answer, MemberList) else answer
    return found.text or "" if isinstance(found, DocstringInfo) else ""


def _require_passes(batch: Sequence[DocstringEdit], copy: Library) -> None:
    # Many edits may share one long example, which is slow to hash.
    batch = list({(id(own.example), id(own.failing)): own for own in batch}.values())
    copy.run(own.example for own in batch if own.example)
    for own in batch:
        if own.example and (why := failure_of(copy.outcome(own.example), own.failing)):
            raise Refusal(f"on an edited copy, the example {why}; edit it by hand")


def failure_of(outcome: Outcome | Unavailable, excused: Iterable[int] = ()) -> str | None:
    if not isinstance(outcome, Outcome):
        return "could not start"
    return next((p.message for p in outcome.problems if p.line not in excused), None)


def live_twins(docstrings: Iterable[Docstring], engine: Engine) -> dict[Docstring, Docstring]:
    """Where a file has the same text several times, find the one that the object really shows.

    Only an import can tell which branch of an `if` runs, so each twin gets a mark in a copy.
    """
    twins = {docstring: docstring.twins() for docstring in docstrings}
    in_doubt = [docstring for docstring, own in twins.items() if own and docstring.path]
    marks: dict[Source, set[Edit]] = defaultdict(set)
    for twin in (twin for docstring in in_doubt for twin in twins[docstring]):
        marks[twin.file].add(twin.prepend(f"copyfromtwin{twin.start}x"))
    found = {docstring: docstring for docstring in twins}
    if in_doubt:
        with suppress(Refusal), edited_library(engine, marks) as copy:
            copy.ask(docstring.question for docstring in in_doubt)
            for docstring in in_doubt:
                starts = set(map(int, _TWIN.findall(_shown(docstring, copy))))
                found[docstring] = next(
                    (t for t in twins[docstring] if t.start in starts), docstring
                )
    return found
