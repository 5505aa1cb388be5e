"""The docstrings of the packages as documents, one for each module."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ..core.project_folder import project_folders
from ..library.answers import DocstringInfo, Question, Unavailable
from ..library.source_outline import MAY_HOLD_EXAMPLES, docstring_key
from ..library.walking import ModuleFiles, walk_docstrings
from ..sources.document import Document, Suppression
from ..sources.suppressions import comments_in_docstring
from ..worker.tracing.traces import is_installed
from .base import Context
from .module_prose import read_prose
from .sessions.pieces import Holder
from .sessions.status import Where
from .sessions.tools import collected, is_ignored_by_pytest

# A docstring with none of these describes no parameter.
_DESCRIBES = (":param", ":arg", ":keyword", "@param", "Args", "Arguments", "Parameters")
_TESTS = re.compile(r"\.(tests|test_\w+|conftest)(\.|$)")


@dataclass
class ModuleDocument(Document):
    module: str = ""
    holders: list[tuple[Holder, Where]] = field(default_factory=list)
    failure: Unavailable | None = None  # if it has examples to run, and cannot be imported
    why_not_imported: str = ""
    is_skipped: bool = False  # whether it is left out on purpose


@dataclass
class UnreadPackage(Document):
    """An installed library. Its faults cannot be mended here, so its blocks are only listed."""

    files: list[tuple[str, str]] = field(default_factory=list)  # each with its module's name


def holders_of(document: Document) -> list[tuple[Holder, Where]]:
    return document.holders if isinstance(document, ModuleDocument) else []


def read_modules(context: Context) -> Iterator[Document]:
    settings = context.settings
    folders = project_folders(context.root, settings.path)
    for package in settings.own_packages:
        module_files = ModuleFiles(context.library, package)
        # An installed part that is excluded is another project's share of a namespace.
        every = module_files.every()
        files = [(f, m) for f, m in every if not (is_installed(f) and settings.excludes(Path(f)))]
        is_own = any(
            not is_installed(file) and any(map(Path(file).is_relative_to, folders))
            for file, _ in files[:1]
        )
        if is_own or settings.run_docstrings:
            yield from _Reader(package, module_files, context).read(files, with_prose=is_own)
        else:
            yield UnreadPackage(files=files)


def holders_in_file(file: str, module: str, context: Context) -> Iterator[Holder]:
    """The docstrings with examples that a source file has. Nothing is imported."""
    origins = context.library.origins
    if MAY_HOLD_EXAMPLES.search(_text_of(file)):
        for name, docstring in origins.in_file(file, module):
            yield Holder(f"{module}.{name}".removesuffix("."), docstring, origins)


def reads_prose(module: str, context: Context) -> bool:
    return context.settings.usage and not _TESTS.search(module)


def _text_of(file: str) -> str:
    try:
        return Path(file).read_text("utf-8", "replace")
    except OSError:
        return ""


class _Reader:
    def __init__(self, package: str, module_files: ModuleFiles, context: Context) -> None:
        self._package, self._module_files, self._context = package, module_files, context
        self._documents: dict[str, ModuleDocument] = {}
        self._live: dict[str, DocstringInfo] = {}
        self._failures: dict[str, Unavailable] = {}
        self._where: Where = "docstring" if context.settings.run_docstrings else "unrun"

    def read(self, files: list[tuple[str, str]], *, with_prose: bool) -> Iterator[ModuleDocument]:
        settings, origins = self._context.settings, self._context.library.origins
        if settings.run_docstrings or settings.claims or settings.usage:
            self._walk()
        with_examples = [d for d in self._live.values() if MAY_HOLD_EXAMPLES.search(d.text or "")]
        carried, rewritten = set(), set()
        for docstring in with_examples:
            if (origin := origins.of(docstring)) and origin.lines:
                carried.add((origin.definition.path, origin.lines[0]))
            elif own := origins.own_text(docstring):
                rewritten.add((own.path, f"{docstring.module}.{own.name}"))
        keys = {docstring_key(docstring.text or "") for docstring in with_examples}
        for file, module in files:
            for holder in holders_in_file(file, module, self._context):
                if (file, holder.docstring.definitions[0].line) in carried:
                    continue
                is_copied = docstring_key(holder.docstring.text or "") in keys
                where: Where = "source" if self._where == "docstring" else self._where
                if file.endswith(".py") and (is_copied or (file, holder.path) in rewritten):
                    where = "template"
                elif file.endswith(".py") and holder.path in self._live:
                    where = "replaced"
                self._add_from_source(holder, file, where)
            if with_prose and reads_prose(module, self._context):
                self._add_prose(file, module)
        yield from self._documents.values()

    def _add_prose(self, file: str, module: str) -> None:
        if self._why_left_out(module, file):
            return
        if (prose := read_prose(file, module, self._context)).paragraphs:
            document = self._document(module)
            document.paragraphs += prose.paragraphs
            document.dotted_names += prose.dotted_names
            document.suppressions = list(dict.fromkeys(document.suppressions + prose.suppressions))

    def _walk(self) -> None:
        context = self._context
        question = Question("members", self._package)
        for path, found in walk_docstrings(question, context.library, self._is_left_out):
            if not isinstance(found, DocstringInfo):
                self._failures[path] = found
                if path == self._package or not collected(context).ignores_import_errors:
                    self._document(path).failure = found
                continue
            self._live[path] = found
            is_excluded = any(
                context.settings.excludes(Path(d.path)) for d in found.definitions[:1]
            )
            if not (is_excluded or is_ignored_by_pytest(found.module, context)):
                self._add(Holder(path, found, context.library.origins), self._where)
            else:
                del self._live[path]
        context.library.ask(self._foreseen())

    def _foreseen(self) -> Iterator[Question]:
        """What checks will ask about each module. At once, it takes far fewer imports."""
        for path, docstring in self._live.items():
            text = docstring.text or ""
            if self._context.settings.claims and any(word in text for word in _DESCRIBES):
                yield Question("signature", path)
            if self._where == "docstring" and MAY_HOLD_EXAMPLES.search(text):
                yield Question("docstring", docstring.module)

    def _is_left_out(self, module: str) -> bool:
        """Importing a module takes time and may do anything, so there must be a cause."""
        settings, is_test = self._context.settings, bool(_TESTS.search(module))
        if is_ignored_by_pytest(module, self._context):
            return True
        if settings.run and settings.run_docstrings and not is_test:
            return False  # its docstrings may get their examples from elsewhere
        texts = [_text_of(str(file)) for file in self._module_files.of(module)]
        describes = not is_test and any(word in text for text in texts for word in _DESCRIBES)
        return bool(texts) and not (describes or any(map(MAY_HOLD_EXAMPLES.search, texts)))

    def _add_from_source(self, holder: Holder, file: str, where: Where) -> None:
        module = holder.docstring.module
        if left_out := self._why_left_out(module, file):
            document = self._document(module)
            document.why_not_imported, document.is_skipped = left_out
            self._add(holder, "unimported")
        else:
            self._add(holder, where)

    def _why_left_out(self, module: str, file: str) -> tuple[str, bool] | None:
        """The reason, and whether the user has asked for that."""
        parts = module.split(".")
        names = [".".join(parts[:end]) for end in range(1, len(parts) + 1)]
        if self._context.settings.excludes(Path(file)):
            return "in modules that the settings exclude", False
        if "__main__" in parts:
            return "in __main__.py, which is never imported", False
        if reason := next(filter(None, map(self._module_files.why_skipped, names[1:])), None):
            return reason, True
        if is_ignored_by_pytest(module, self._context):
            return "pytest ignores its module", True
        if not self._failures.keys().isdisjoint(names):
            return "in modules that cannot be imported here", False
        return None

    def _document(self, module: str) -> ModuleDocument:
        return self._documents.setdefault(module, ModuleDocument(module=module, modules=[module]))

    def _add(self, holder: Holder, where: Where) -> None:
        document = self._document(holder.docstring.module)
        document.holders.append((holder, where))
        document.suppressions += comments_of(holder)


def comments_of(holder: Holder) -> Iterator[Suppression]:
    text = holder.docstring.text or ""
    if "copyfrom" in text and (own := holder.origins.own_text(holder.docstring)) and own.lines:
        yield from comments_in_docstring(text, own.path, own.lines)
