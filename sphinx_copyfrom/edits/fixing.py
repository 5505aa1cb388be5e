"""`copyfrom fix`: prove the fixes that findings carry, and add them to the plan."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain
from pathlib import Path

from ..checks.changes import REMOVED_NAME, history_of
from ..checks.descriptions import ShownDocstring, shown_docstrings
from ..checks.fixes.making import only_a_guess, source_of
from ..checks.fixes.titles import is_title
from ..checks.modules import read_modules
from ..checks.references import resolve, resolve_all
from ..core.findings import Finding, Fix, Refusal
from ..core.location import NOWHERE, Location, display_path
from ..core.project_folder import project_folders
from ..engine.engine import Engine
from ..engine.selection import Selection
from ..examples.uses import parsed
from ..library.answers import Definition, DocstringInfo, Question
from ..library.source_outline import written_docstrings
from ..library.walking import source_files
from ..sources.document import Reference
from ..sources.source import Edit, Source
from ..worker.tracing.traces import is_installed
from .docstrings import Docstring
from .pages import Pages, ParseSummary
from .plan import PlannedEdit
from .proving import DocstringEdit, question_for, unproven


def plan_fixes(pages: Pages, *, unsafe: bool) -> None:
    """Findings that a comment or a setting turns off are skipped. Those in a baseline are not."""
    findings = _findings(pages.engine)
    changed = pages.plan.leave_changed({finding.path for finding in findings})
    findings = _without_those_that_run([f for f in findings if f.path not in changed], pages)
    _Fixer(pages, unsafe).plan(findings)
    pages.verify()


def _without_those_that_run(findings: list[Finding], pages: Pages) -> list[Finding]:
    """An old name on a line that runs well is another object's, and a check does not report it."""
    settings = pages.configured
    doubtful = [
        f for f in findings if f.rule == REMOVED_NAME.name and any(x.in_code for x in f.fixes)
    ]
    doubtful = [
        f for f in doubtful if not history_of(pages.context).stated(f.subject.rpartition(".")[2])
    ]
    if not (doubtful and settings.run and (settings.run_inline or settings.run_docstrings)):
        return findings
    with Engine(pages.project, replace(settings, baseline=None), pages.engine.progress) as engine:
        engine.read()
        paths = {finding.path for finding in doubtful}
        holding = [page for page in engine.documents if paths & engine.files_of([page])]
        in_library = any(path.endswith(".py") for path in paths)
        report = engine.check(
            Selection(pages=holding, with_library=in_library, with_warnings=False)
        )
    passed = [block for block in report.blocks if block.status == "passed"]
    right = {
        finding
        for finding in set(doubtful).difference(report.findings)
        if any(b.path == finding.path and b.line <= finding.line <= b.end_line for b in passed)
    }
    return [finding for finding in findings if finding not in right]


def _findings(engine: Engine) -> list[Finding]:
    """Of every check but those that judge examples, whose failures are for `update`."""
    tasks = []
    for task in (*engine.tasks(engine.documents), *engine.library_tasks):
        checks = [c for c in task.checks if all(r.name != "example-failed" for r in c.rules)]
        tasks += [replace(task, checks=tuple(checks))] if checks else []
    return engine.filter.apply(f for result in engine.run(tasks).values() for f in result.findings)


def _reference(target: str) -> Reference:
    path, _, name = target.partition(":")
    return Reference(NOWHERE, path, name)


def _edits(fix: Fix, file: Source) -> list[Edit]:
    edits = []
    for replacement in fix.edits:
        start = file.offset(replacement.location.line) + replacement.location.column - 1
        if not file.text.startswith(replacement.old, start):
            raise Refusal("the file changed after it was read, or has an encoding of its own")
        edits.append(Edit(start, start + len(replacement.old), replacement.new))
    return edits


class _Fixer:
    def __init__(self, pages: Pages, unsafe: bool) -> None:
        self._pages, self._plan, self._unsafe = pages, pages.plan, unsafe
        self._mended: set[tuple[Location, str]] = set()  # rules, by the fixes of other findings
        self._docstring_edits: dict[DocstringEdit, tuple[Fix, list[Finding]]] = {}

    def plan(self, findings: Sequence[Finding]) -> None:
        targets = (fix.new_target for finding in findings for fix in finding.fixes)
        resolve_all(map(_reference, filter(None, targets)), self._pages.context)  # in one batch
        by_fixes: dict[tuple[Fix, ...], list[Finding]] = defaultdict(list)
        for finding in findings:
            by_fixes[finding.fixes].append(finding)
        unfixable = by_fixes.pop((), [])
        # A fix that mends other findings too goes before theirs.
        for fixes, sharing in sorted(by_fixes.items(), key=lambda item: not item[0][0].also_mends):
            if (sharing[0].location, sharing[0].rule) not in self._mended:
                with self._plan.fixing(*sharing):
                    self._add_first_possible(fixes, sharing)
        self._add_proven_docstring_edits()
        for finding in unfixable:
            is_mended = (finding.location, finding.rule) in self._mended
            if not is_mended and (finding.why_no_fix or finding.severity == "error"):
                self._plan.leave(finding, finding.why_no_fix)

    def _add_first_possible(self, fixes: Sequence[Fix], findings: list[Finding]) -> None:
        refusals = []
        for fix in fixes:
            try:
                return self._add(fix, findings)
            except Refusal as refusal:
                refusals.append(refusal)
        raise refusals[0]

    def _add(self, fix: Fix, findings: list[Finding]) -> None:
        finding, place = findings[0], findings[0].location
        self._require_wanted(fix, finding)
        if (path := fix.edits[0].location.path).endswith((".py", ".pyi")) and Path(
            path
        ) not in self._pages.documents:
            self._add_to_source(fix, findings)
            return
        fix, file = self._with_working_target(fix), self._pages.file(place.path)
        edits = _edits(fix, file)
        is_new_reference = finding.rule == "stray-marker"
        if is_new_reference:
            self._require_read_as_reference(fix, edits[0], finding)
        for line in (edit.location.line for edit in fix.edits if not fix.in_code):
            if is_title(file, line):
                self._require_own_title(line, place)
        summary, target = f"fixed: {fix.summary}", fix.new_target if is_new_reference else None
        self._plan.add(PlannedEdit(place, summary, {file: edits}, fix.in_code, new_target=target))
        self._mended.update((place, rule) for rule in fix.also_mends)

    def _require_wanted(self, fix: Fix, finding: Finding) -> None:
        if fix.doubt and finding.suggestion:
            old, new = (text.partition(":")[0] for text in (finding.subject, finding.suggestion))
            # If both names have a directive, the object was probably removed, and not renamed.
            if old != new and finding.path in self._declared[old] and self._declared[new]:
                nearest = f"the nearest name, {finding.suggestion}"
                raise Refusal(f"{nearest}, is documented already; is the object gone?")
        if fix.doubt and not self._unsafe:
            raise Refusal(fix.doubt)
        for rule in fix.also_mends:
            if not self._pages.engine.filter.apply([replace(finding, rule=rule)]):
                raise Refusal(f"the edit would also mend {rule}, which is turned off here")

    @cached_property
    def _declared(self) -> dict[str, set[str]]:
        """For each dotted name, the files in which a directive documents it."""
        files = defaultdict(set)
        for document in self._pages.documents.values():
            for signature in document.signatures:
                for name in signature.subject.names if signature.origin == "directive" else ():
                    files[name].add(signature.location.path)
        return files

    def _with_working_target(self, fix: Fix) -> Fix:
        """The reference that a fix writes must resolve. If it is misspelt too, that is a guess."""
        if not (target := fix.new_target):
            return fix
        failure = resolve(_reference(target), self._pages.context)
        if not isinstance(failure, Finding):
            return fix
        if fix.doubt:
            raise Refusal(f"the nearest is {target}, but {failure.message}")
        if not (self._unsafe and (guess := failure.suggestion)):
            raise Refusal(f"as a reference it would fail: {failure.message}")
        edits = tuple(replace(e, new=guess.join(e.new.rsplit(target, 1))) for e in fix.edits)
        guessed = replace(fix, edits=edits, new_target=guess, doubt=only_a_guess(guess))
        return self._with_working_target(guessed)

    def _require_read_as_reference(self, fix: Fix, edit: Edit, finding: Finding) -> None:
        def fits(before: ParseSummary, after: ParseSummary) -> bool:
            return (
                after.targets == before.targets + Counter([fix.new_target or ""])
                and after.strays < before.strays
                and after.errors <= before.errors
                and not after.code - before.code
            )

        if not self._pages.first_that_fits(finding.path, [edit], fits):
            raise Refusal(finding.help or "correct it by hand")

    def _require_own_title(self, line: int, place: Location) -> None:
        pages = self._pages
        if pages.reading_at(place.path, line) != pages.reading_at(place.path, place.line):
            raise Refusal("the page does not include the title above it")
        pages.require_unlinked(place.path, line)

    def _add_to_source(self, fix: Fix, findings: list[Finding]) -> None:
        """In a docstring of the library, or in a script that a page shows."""
        at = fix.edits[0].location
        if module := self._modules.get(at.path):
            self._docstring_edits[self._docstring_edit(fix, findings[0], module)] = fix, findings
        elif is_installed(at.path) or not self._is_in_the_project(at.path):
            raise Refusal(f"{display_path(at.path)} is no file of this project")
        else:
            file = self._plan.file(at.path, Source.module(at.path).encoding)
            edits = _edits(fix, file)
            if parsed(file.text) and not parsed(file.text_after(edits)):
                raise Refusal("the script would no longer compile; correct it by hand")
            self._plan.add(PlannedEdit(at, f"fixed: {fix.summary}", {file: edits}, in_code=True))

    def _is_in_the_project(self, path: str) -> bool:
        folders = project_folders(self._pages.project.root, self._pages.engine.settings.path)
        return any(map(Path(path).is_relative_to, folders))

    @cached_property
    def _modules(self) -> dict[str, str]:
        """By file, the name of each module of the packages."""
        library = self._pages.library
        files = (source_files(name, library.places(name)) for name in self._pages.context.packages)
        return dict(chain.from_iterable(files))

    @cached_property
    def _docstrings(self) -> dict[Location, ShownDocstring]:
        """The docstrings that describe parameters, by the place of each description in them."""
        context = self._pages.context
        modules = read_modules(context) if self._pages.engine.project.is_whole else ()
        shown = [one for module in modules for one in shown_docstrings(module, context)]
        shown += self._pages.parts(shown_docstrings)
        return {own.location: docstring for docstring in shown for own in docstring.descriptions}

    def _docstring_edit(self, fix: Fix, finding: Finding, module: str) -> DocstringEdit:
        library, at = self._pages.library, fix.edits[0].location
        if shown := self._docstrings.get(finding.location):
            info, path = shown.info, shown.path
            question = question_for(path, info, library)
        else:
            written = written_docstrings(source_of(at.path, self._pages.context).text)
            own = [(lines[0], text) for _, lines, text in written if at.line in lines]
            if not own:
                raise Refusal("it is in the library's code, and not in a docstring")
            info = DocstringInfo(own[0][1], module, (Definition(at.path, own[0][0], ""),))
            path, question = "", Question("module", module)
        docstring = Docstring(info, library.origins, self._plan, path, question)
        edits = _edits(fix, docstring.file)
        if len(edits) > 1 or not docstring.holds(edits[0]):
            raise Refusal("its docstring is written in several parts; edit it by hand")
        docstring.text_after(edits)  # refuses a value that would close the docstring's quotes
        return DocstringEdit(docstring, edits[0], None)

    def _add_proven_docstring_edits(self) -> None:
        refused = unproven(self._docstring_edits, self._pages.engine, self._plan)
        for change, (fix, findings) in self._docstring_edits.items():
            with self._plan.fixing(*findings):
                if change in refused:
                    raise Refusal(refused[change])
                edits = {change.docstring.file: [change.edit]}
                self._plan.add(PlannedEdit(findings[0].location, f"fixed: {fix.summary}", edits))
