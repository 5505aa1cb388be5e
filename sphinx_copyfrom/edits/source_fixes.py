"""The fixes that edit a file of code: a docstring of the library, a script or a notebook."""

from functools import cached_property
from itertools import chain
from pathlib import Path

from ..checks.descriptions import ShownDocstring, shown_docstrings
from ..checks.fixes.making import source_of
from ..checks.modules import read_modules
from ..core.findings import Finding, Fix, Refusal
from ..core.location import Location, display_path
from ..core.project_folder import project_folders
from ..examples.uses import parsed
from ..library.answers import Definition, DocstringInfo, Question
from ..library.source_outline import written_docstrings
from ..library.walking import source_files
from ..projects.discovery import NOTEBOOK
from ..sources.source import Edit, Source
from ..worker.tracing.traces import is_installed
from .docstrings import Docstring
from .pages import Pages
from .plan import PlannedEdit
from .proving import DocstringEdit, question_for, unproven


def edits_of(fix: Fix, file: Source) -> list[Edit]:
    edits = []
    for replacement in fix.edits:
        start = file.offset(replacement.location.line) + replacement.location.column - 1
        if not file.text.startswith(replacement.old, start):
            raise Refusal("the file changed after it was read, or has an encoding of its own")
        edits.append(Edit(start, start + len(replacement.old), replacement.new))
    return edits


class SourceFixes:
    def __init__(self, pages: Pages) -> None:
        self._pages, self._plan = pages, pages.plan
        self._docstring_edits: dict[DocstringEdit, tuple[Fix, list[Finding]]] = {}

    def add(self, fix: Fix, findings: list[Finding]) -> None:
        """An edit of a docstring waits for `add_proven`, which tries all of them at once."""
        at = fix.edits[0].location
        is_comment = source_of(at.path, self._pages.context).line(at.line).lstrip().startswith("#:")
        if not is_comment and (module := self._modules.get(at.path)):
            self._docstring_edits[self._docstring_edit(fix, findings[0], module)] = fix, findings
        elif is_installed(at.path) or not self._is_in_the_project(at.path):
            raise Refusal(f"{display_path(at.path)} is no file of this project")
        elif at.path.endswith(NOTEBOOK):
            file = self._plan.file(at.path, "utf-8")
            edits, summary = edits_of(fix, file), f"fixed: {fix.summary}"
            self._plan.add(PlannedEdit(findings[0].location, summary, {file: edits}, in_code=True))
        else:
            file = self._plan.file(at.path, Source.module(at.path).encoding)
            edits = edits_of(fix, file)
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
        edits = edits_of(fix, docstring.file)
        if len(edits) > 1 or not docstring.holds(edits[0]):
            raise Refusal("its docstring is written in several parts; edit it by hand")
        docstring.text_after(edits)  # refuses a value that would close the docstring's quotes
        return DocstringEdit(docstring, edits[0], None)

    def add_proven(self) -> None:
        refused = unproven(self._docstring_edits, self._pages.engine, self._plan)
        for change, (fix, findings) in self._docstring_edits.items():
            with self._plan.fixing(*findings):
                if change in refused:
                    raise Refusal(refused[change])
                edits = {change.docstring.file: [change.edit]}
                at, edited = findings[0].location, fix.edits[0].location
                place = at if at.path == edited.path else edited
                self._plan.add(PlannedEdit(place, f"fixed: {fix.summary}", edits))
