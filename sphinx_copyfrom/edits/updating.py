"""`copyfrom update`: write an example's real output where the old output stands."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cache, partial

from ..checks.examples import copied_session
from ..checks.references import ResolvedReference, resolve_all
from ..checks.sessions.building import Session
from ..checks.sessions.pieces import Holder
from ..core.findings import Finding
from ..engine.engine import Engine
from ..engine.warnings import partial_conf, unseen_changes, unsuppressed
from ..examples.example import Example
from ..examples.judging import Outcome, may_need_its_module
from ..library.answers import Question
from ..library.library import Library
from ..projects.discovery import all_pages
from ..sources.docstrings import read_docstring
from ..sources.document import Document, Reference
from ..sources.source import Edit, Source, indent_of
from .docstrings import Docstring, stripped
from .files import COLLIDES, Refusal, refusals
from .outputs import RUNS, fresh_pool, words_of
from .pages import Pages, one_spaced
from .plan import Plan, PlannedEdit
from .proving import DocstringEdit, live_twins, question_for, unproven
from .rewrites import Mended, Mender, Rewrite, mismatches

_BY_HAND = "markup runs through its output; edit it by hand"
_Stale = tuple[Session, list[Finding]]  # with its mismatches


def plan_page_updates(pages: Pages, only: Finding | None = None) -> None:
    """For all that a check of these pages runs, or `only` for the output that a finding names."""
    engine, plan = pages.engine, pages.plan
    stale = _stale_copies(pages.references, engine, plan)
    tasks = [task for task in engine.tasks(pages.documents) if isinstance(task.part, Session)]
    for part, result in engine.run(tasks + engine.library_tasks).items():
        if findings := mismatches(engine.filter.apply(result.findings), plan):
            assert isinstance(part, Session)
            stale.append((part, findings))
    if only:
        place = only.path, only.line, only.origin
        own = ((s, [f for f in found if (f.path, f.line, f.origin) == place]) for s, found in stale)
        stale = [pair for pair in own if pair[1]]
    if _is_unsafe(stale, engine, plan):
        return
    every = _mend(stale, engine, plan)
    _edit_pages([own for one in every for own in one.rewrites if not own.place.holder], pages)
    pages.verify()
    _edit_docstrings(every, engine, plan)


def plan_updates(references: Sequence[Reference], engine: Engine, plan: Plan) -> None:
    stale, project = _stale_copies(references, engine, plan), engine.project
    if stale and project.conf.may_change_pages and not engine.documents:
        engine.project = replace(project, pages=tuple(all_pages(project)))
        engine.read()  # to learn what the hooks do
    if _is_unsafe(stale, engine, plan):
        return
    shown = (one for page in engine.documents.values() for one in page.docstrings)
    changed = {one.path for one in shown if one.is_changed}
    kept = []
    for session, findings in stale:
        if changed.isdisjoint(piece.holder.path for piece in session.pieces if piece.holder):
            kept.append((session, findings))
            continue
        for finding in findings:
            plan.leave(finding, "a hook changes this docstring's code; edit it by hand")
    _edit_docstrings(_mend(kept, engine, plan), engine, plan)


def _is_unsafe(stale: Sequence[_Stale], engine: Engine, plan: Plan) -> bool:
    """Whether any output may be a placeholder. If so, all are left, with the reason."""
    project = engine.project
    if project.conf.lost and partial_conf(project):
        problem, name = project.conf.problem, "partial-conf"
    elif unsuppressed(project, unseen_changes(engine.unseen)):
        problem, name = engine.unseen[0], "unseen-changes"
    else:
        return False
    why = (
        f"a hook that could not be loaded may fill in this output ({problem}); "
        f"mend that, or add 'copyfrom.{name}' to suppress_warnings"
    )
    for finding in (finding for _, findings in stale for finding in findings):
        plan.leave(finding, why)
    return True


def _stale_copies(references: Sequence[Reference], engine: Engine, plan: Plan) -> list[_Stale]:
    stale: dict[tuple[object, int], _Stale] = {}  # several pages may copy one block
    results = engine.run(engine.tasks_of(Document(references=list(references))))
    for reference, resolved in resolve_all(references, engine.context).items():
        findings = mismatches(results[reference].findings, plan)
        if findings and isinstance(resolved, ResolvedReference):
            session = copied_session(resolved, engine.context)
            session = replace(session, example=_as_written_for(session.example, engine.library))
            stale.setdefault((resolved.docstring, resolved.block.start), (session, findings))
    return list(stale.values())


def _as_written_for(example: Example, library: Library) -> Example:
    """An example that gets further inside its module, as doctest runs it, is updated there."""
    in_module, alone = replace(example, with_module_names=True), library.outcome(example)
    if isinstance(alone, Outcome) and alone.problem and may_need_its_module(example, alone):
        inside = library.outcome(in_module)
        problem = inside.problem if isinstance(inside, Outcome) else None
        if problem and problem.line > alone.problem.line:
            return in_module
    return example


def _mend(stale: Sequence[_Stale], engine: Engine, plan: Plan) -> list[Mended]:
    mended: list[Mended] = []
    with closing(fresh_pool(engine.settings, engine.project.root)) as pool:
        started = [
            [pool.executor.submit(pool.run, session.example) for _ in range(RUNS)]
            for session, _ in stale
        ]
        for (session, findings), runs in zip(stale, started, strict=True):
            engine.progress("Running stale examples again", len(mended), len(stale))
            mender = Mender(session, [run.result() for run in runs], engine.settings)
            mended.append(mender.mend(findings, plan))
    return mended


def _require_plain(rewrite: Rewrite, lines: Sequence[str]) -> None:
    """`lines` start at the anchor. In a table or a quotation, other marks stand among them."""
    found = lines[rewrite.below : rewrite.below + len(rewrite.old)]
    is_plain = not rewrite.below or "".join(lines[:1]).lstrip().startswith(">>>")
    if not is_plain or list(map(one_spaced, found)) != list(map(one_spaced, rewrite.old)):
        raise Refusal(_BY_HAND)


def _holds_the_new_output(
    before: Iterable[str], after: Iterable[str], rewrites: Sequence[Rewrite]
) -> bool:
    """Whether the code blocks lose the words of the old output, and gain those of the new."""
    old = words_of(line for own in rewrites for line in own.old)
    new = words_of(line for own in rewrites for line in own.new)
    return words_of(before) + new == words_of(after) + old


def _edit_pages(rewrites: Iterable[Rewrite], pages: Pages) -> None:
    """The edits of a file are tried together, so that it is parsed once and not once for each."""
    plan = pages.plan
    by_file: dict[str, dict[int, tuple[Rewrite, Edit]]] = defaultdict(dict)
    for rewrite in rewrites:
        with plan.fixing(rewrite.finding):
            edit = _page_edit(rewrite, pages.file(rewrite.anchor.path))
            # Each page that includes a file runs its examples again.
            if by_file[rewrite.anchor.path].setdefault(edit.start, (rewrite, edit))[1] != edit:
                raise Refusal(COLLIDES)
    unmarked = {
        (block.location.path, block.location.line + number)
        for document in pages.documents.values()
        for block in document.code_blocks
        if block.origin in ("comment", "text")
        for number in range(len(block.lines))
    }
    for path, by_start in by_file.items():
        edits = dict(by_start.values())
        attempt = partial(_require_same_markup, pages, path, edits)
        refused: dict[Rewrite, str] = {}
        for is_unmarked in (False, True):  # the parser sees edits only of those in code blocks
            batch = [own for own in edits if ((path, own.anchor.line) in unmarked) == is_unmarked]
            refused.update(refusals(batch, attempt, together=False))
        for own, edit in edits.items():
            with plan.fixing(own.finding):
                if own in refused:
                    raise Refusal(refused[own])
                place, changes = own.finding.location, {pages.file(path): [edit]}
                plan.add(PlannedEdit(place, "updated the output", changes, in_code=True))


def _page_edit(rewrite: Rewrite, file: Source) -> Edit:
    top = rewrite.anchor.line
    first = top + rewrite.below
    last = first + len(rewrite.old) - 1
    _require_plain(rewrite, file.lines[top - 1 : last])
    lines = [(indent_of(file.line(top)) + line).rstrip() for line in rewrite.new]
    if rewrite.old:
        return file.replace_lines(first, last, lines)
    return file.replace_lines(last, last, [file.line(last), *lines])


def _require_same_markup(
    pages: Pages, path: str, edits: Mapping[Rewrite, Edit], batch: list[Rewrite]
) -> None:
    before, after = pages.parse(path), pages.parse(path, [edits[own] for own in batch])
    # No block changes if the example is one that only a reading of the plain lines finds.
    is_whole = after.code == before.code or _holds_the_new_output(
        before.code.elements(), after.code.elements(), batch
    )
    is_same = (after.code.total(), after.targets) == (before.code.total(), before.targets)
    if after.errors > before.errors or after.strays > before.strays or not (is_whole and is_same):
        raise Refusal("its output would break the markup around it; edit it by hand")


def _edit_docstrings(every: Sequence[Mended], engine: Engine, plan: Plan) -> None:
    opened = cache(partial(_open, engine=engine, plan=plan))
    holders = (own.place.holder for mended in every for own in mended.rewrites)
    engine.library.ask(Question("docstring", holder.path) for holder in holders if holder)
    found: dict[tuple[Docstring, int], list[Rewrite]] = defaultdict(list)
    for number, mended in enumerate(every):
        for rewrite in (own for own in mended.rewrites if own.place.holder):
            with plan.fixing(rewrite.finding):
                found[opened(rewrite.place.holder), number].append(rewrite)
    live = live_twins((docstring for docstring, _ in found), engine)
    proposed: dict[DocstringEdit, Rewrite] = {}
    for (guess, number), rewrites in found.items():
        docstring, mended = live[guess], every[number]
        for rewrite, edit in _docstring_edits(docstring, rewrites, plan).items():
            proposed[DocstringEdit(docstring, edit, mended.example, mended.failing)] = rewrite
    refused, made = unproven(proposed, engine, plan), set()
    for own, rewrite in proposed.items():
        with plan.fixing(rewrite.finding):
            if own in refused:
                raise Refusal(refused[own])
            if (change := (own.docstring.file, own.edit)) not in made:  # if two sessions run it
                made.add(change)
                text = f"updated the output of {own.docstring.path}".removesuffix(" of ")
                place = own.docstring.place(rewrite.place.offset)
                plan.add(PlannedEdit(place, text, {own.docstring.file: [own.edit]}))


def _open(holder: Holder, engine: Engine, plan: Plan) -> Docstring:
    docstring = holder.docstring
    if question := question_for(holder.path, docstring, engine.library):
        return Docstring(docstring, holder.origins, plan, holder.path, question)
    return Docstring(docstring, holder.origins, plan, "", Question("module", docstring.module))


def _docstring_edits(
    docstring: Docstring, rewrites: Sequence[Rewrite], plan: Plan
) -> dict[Rewrite, Edit]:
    lines, edits = docstring.text_after([]).split("\n"), {}
    spans: dict[Rewrite, slice] = {}
    taken = set()  # a page may show one docstring twice
    for own in rewrites:
        with plan.fixing(own.finding):
            top = own.place.offset
            first = top + own.below
            last = first + len(own.old) - 1
            _require_plain(own, lines[top : last + 1])
            if first not in taken:
                edits[own] = docstring.replace(first, last, own.new, level_with=top)
                spans[own] = slice(first, last + 1)
                taken.add(first)
    before = [block.text for block in read_docstring("\n".join(lines))]

    def attempt(batch: list[Rewrite]) -> None:
        edited, meant = docstring.text_after(edits[own] for own in batch), list(lines)
        for own in sorted(batch, key=lambda own: -spans[own].start):
            meant[spans[own]] = own.new
        after = [block.text for block in read_docstring(edited)]
        is_whole = len(before) == len(after) and _holds_the_new_output(before, after, batch)
        if not is_whole or stripped(edited) != stripped("\n".join(meant)):
            raise Refusal("a docstring would read its output as something else; edit it by hand")

    for own, why in list(refusals(list(edits), attempt)):
        plan.leave(own.finding, why)
        del edits[own]
    return edits
