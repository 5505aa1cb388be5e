"""Find the pages that document each public object."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from ..checks.sessions.autodoc import autodoc_options
from ..checks.sessions.nested import docstring_as_page
from ..engine.engine import Engine
from ..library.answers import DocstringInfo, Exports, Question
from ..sources.document import Document, Listing, Mention, PageBlock, Signature, Subject
from ..sources.mkdocs.mkdocstrings import read_mkdocstrings
from ..sources.source import Source
from .objects import PublicApi, PublicObject


class PageFinder:
    def __init__(self, engine: Engine, api: PublicApi) -> None:
        self._engine, self._api, self._library = engine, api, engine.library
        self.warnings: list[str] = []

    def find(self) -> Mapping[PublicObject, list[Path]]:
        documents = self._engine.documents
        subjects = (subject for page in documents.values() for subject in _subjects(page))
        self._library.ask(
            Question("docstring", name) for subject in subjects for name in self._rivals(subject)
        )
        pages = defaultdict(list)
        for page, document in documents.items():
            names = [*self._names_in(document, page, set()), *self._mkdocstrings(page)]
            for own in set(filter(None, map(self._api.find, names))):
                pages[own].append(page)
        return pages

    def _names_in(self, document: Document, page: Path, opened: set[str]) -> Iterator[str]:
        yield from (reference.object_path for reference in document.references)
        yield from filter(None, map(self._meaning, _subjects(document)))
        for listing in document.listings:
            yield from self._listed_members(listing)
        for block in document.code_blocks:
            if block.directive == "automodule" and self._is_ours(block.subject.names[0]):
                yield from self._autodoc_members(block)
                yield from self._in_docstring(block.subject.names[0], page, opened)

    def _is_ours(self, name: str) -> bool:
        packages = self._engine.context.packages
        return name.partition(".")[0] in packages and "__main__" not in name

    def _rivals(self, subject: Subject) -> list[str]:
        """Meanings that are likelier than a public object, as a method is than a function."""
        at = next((n for n, name in enumerate(subject.names) if self._api.find(name)), 0)
        return list(filter(self._is_ours, subject.names[:at]))

    def _meaning(self, subject: Subject) -> str | None:
        if any(
            isinstance(self._library.docstring(n), DocstringInfo) for n in self._rivals(subject)
        ):
            return None
        return next(filter(self._api.find, subject.names), None)

    def _listed_members(self, listing: Listing) -> Iterator[str]:
        modules = self._api.modules
        real = (self._api.real_module(name) for name in listing.subject.names)
        if listing.members == "none" or not (module := next(filter(modules.get, real), None)):
            return
        below = [name for name in modules if name.startswith(f"{module}.")]
        for name in [module, *(below if listing.members == "all" else ())]:
            yield from _members(name, modules[name], {"undoc-members": ""})

    def _autodoc_members(self, directive: PageBlock) -> Iterator[str]:
        options = autodoc_options(directive, self._engine.context)
        if "members" in options:
            yield from self._members_of(directive.subject.names[0], options)

    def _members_of(self, module: str, options: Mapping[str, str]) -> Iterator[str]:
        """It may be a private module, which the walk passed over."""
        question = self._api.question(module)
        if isinstance(exports := self._library.answer(question), Exports):
            yield from _members(question.path, exports, options)
        else:
            self.warnings.append(f"a page shows the members of {module}, which cannot be imported")

    def _in_docstring(self, module: str, page: Path, opened: set[str]) -> Iterator[str]:
        if module in opened:
            return
        opened.add(module)
        try:
            document = docstring_as_page(module, self._engine.context)
        except Exception as error:  # as for a page, it must not cost the others
            self.warnings.append(f"the docstring of {module} cannot be parsed: {error}")
        else:
            yield from self._names_in(document, page, opened)

    def _mkdocstrings(self, page: Path) -> Iterator[str]:
        if page.suffix != ".md":
            return
        lines = Source.for_display(str(page), self._engine.project.conf.encoding).lines
        for path, members, with_submodules, _ in read_mkdocstrings(lines):
            yield path
            if not self._is_ours(path) or self._api.owner_of(path) or members == []:
                continue
            docstring = self._library.docstring(path)
            if isinstance(docstring, DocstringInfo) and docstring.is_module:
                below = [
                    n for n in self._api.modules if with_submodules and n.startswith(f"{path}.")
                ]
                yield from self._members_of(path, {"members": ",".join(members or ())})
                yield from (name for module in below for name in self._members_of(module, {}))


def _subjects(document: Document) -> Iterable[Subject]:
    signatures = [signature for signature in document.signatures if signature.role != "module"]
    parts: list[Signature | Mention | Listing] = [
        *signatures,
        *document.mentions,
        *document.listings,
    ]
    return [part.subject for part in parts]


def _members(module: str, exports: Exports, options: Mapping[str, str]) -> Iterator[str]:
    """Those that autodoc shows with these options."""

    def named(option: str) -> list[str]:
        return options.get(option, "").replace(",", " ").replace("+", " ").split()

    listed = None if "ignore-module-all" in options else exports.listed
    for name, export in exports.objects.items():
        is_shown = export.has_docstring or "undoc-members" in options
        if named("members"):
            is_shown = name in named("members")
        elif listed is not None:
            is_shown &= name in listed
        else:
            is_shown &= name[0] != "_" and (export.is_defined_here or "imported-members" in options)
        if is_shown and name not in named("exclude-members"):
            yield f"{module}.{name}"
