"""The library's names in a text: complete them, describe them, and find where they lead."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from ..checks.base import Context
from ..checks.references import ResolvedReference, resolve
from ..checks.signatures.comparing import call_forms
from ..checks.signatures.drawing import one_line
from ..checks.targets import refusal
from ..checks.usage.pages import page_uses
from ..checks.usage.prose import spans_of
from ..checks.usage.uses import Use, plain_path, word_at
from ..core.findings import Finding
from ..core.location import NOWHERE, Location
from ..engine.listing import list_examples
from ..examples.display import show
from ..library.answers import DocstringInfo, Exports, Question, SignatureInfo, UseInfo
from ..library.source_outline import outline_of, read_outline, written_docstrings
from ..sources.document import Document, Reference
from .homes import MODULES
from .project import OpenProject

_TARGET = re.compile(r"copy-from(?:\}|[:：]+)\s*([\w.]*)(?:[:：]([\w-]*))?$", re.IGNORECASE)
_OBJECT = re.compile(r"(?:^\s*(?:\.\. auto\w+::|:::)\s+|\]\[)[\w.]*$")  # shown, or linked to
_LAST_NAME = re.compile(r"[A-Za-z0-9_.]*$")


@dataclass(frozen=True)
class Offer:
    name: str
    example: str | None = None  # its code, if it names a block


@dataclass(frozen=True)
class Description:
    code: str
    language: str
    summary: str
    definition: Location | None
    is_example: bool = False


def offers(project: OpenProject, file: Path, line: int, column: int) -> tuple[list[Offer], int]:
    """What may stand before the cursor, and how many characters of it are typed."""
    context, source = project.workspace(file).engine.context, project.source(file)
    before = source.line(line)[: column - 1]
    if file.suffix in MODULES and not any(
        lines[0] - 1 <= line <= lines[-1] for _, lines, _ in written_docstrings(source.text)
    ):
        return [], 0
    target, marks = _TARGET.search(before), re.findall("`+", before)
    if target and target[2] is not None:
        return list(_blocks(target[1], context)), len(target[2])
    if not (target or _OBJECT.search(before) or (len(marks) % 2 and len(marks[-1]) < 3)):
        return [], 0
    written = target[1] if target else _LAST_NAME.findall(before)[0]
    holder, _, typed = written.rpartition(".")
    modules = [] if target else [m for page in project.documents(file) for m in page.modules]
    holders = [holder, *(f"{module}.{holder}".removesuffix(".") for module in modules)]
    names = {name for own in dict.fromkeys(holders) for name in _members(own, context)}
    return [Offer(name) for name in sorted(names)], len(typed)


def describe(project: OpenProject, file: Path, line: int, column: int) -> Description | None:
    """The example that a line copies, or the object whose name is under the cursor."""
    workspace, documents = project.workspace(file), project.documents(file)
    context = workspace.engine.context

    def is_here(at: Location) -> bool:
        is_inside = not at.end_column or at.column <= column <= at.end_column
        return (at.path, at.line) == (str(file), line) and is_inside

    with workspace.as_edited():
        for reference in (own for page in documents for own in page.references):
            if (reference.location.path, reference.location.line) == (str(file), line):
                return _example(resolve(reference, context), context)
        named = _named(documents, context, lambda at, _: is_here(at))
        return next((_object(path, info, context) for _, path, info in named), None)


def uses_of(project: OpenProject, file: Path, line: int) -> list[Location]:
    """Where pages name the function or class that is defined on this line."""
    defined = outline_of(project.source(file).text).definitions
    if not (name := next((name for name, own in defined if own == line), None)):
        return []
    saved = read_outline(str(file)).definitions
    places = {Location(str(file), own) for other, own in saved if other == name}
    workspace, last = project.workspace(file), "." + name.rpartition(".")[2]
    documents, context = workspace.documents(), workspace.engine.context
    with workspace.as_edited():
        named = list(_named(documents, context, lambda _, path: path.endswith(last)))
    origins = context.library.origins
    return sorted({at for at, _, info in named if origins.definition(info.definitions) in places})


def _may_import(path: str, context: Context) -> bool:
    """A half-typed word must not import whatever package has that name."""
    parts = path.split(".")
    is_ours = any(parts[0] == package.partition(".")[0] for package in context.packages)
    is_name = all(map(str.isidentifier, parts))
    return is_ours and is_name and not refusal(Reference(NOWHERE, path), context.settings)


def _members(holder: str, context: Context) -> list[str]:
    if not holder:
        return list(context.packages)
    info = context.library.signature(holder) if _may_import(holder, context) else None
    if not isinstance(info, SignatureInfo):
        return []
    question = Question("exports", holder, (holder.partition(".")[0],))
    exports = context.library.answer(question) if info.kind == "module" else None
    if not isinstance(exports, Exports):
        return info.members
    submodules = (name.rpartition(".")[2] for name in exports.submodules)
    own = {*exports.objects, *exports.modules, *(exports.listed or ()), *submodules}
    # What is left are its constants, and the modules of other packages that it imports.
    rest = set(info.members).difference(own, exports.foreign)
    context.library.ask(Question("signature", f"{holder}.{name}") for name in rest)
    for name in rest:
        member = context.library.signature(f"{holder}.{name}")
        if isinstance(member, SignatureInfo) and member.kind != "module":
            own.add(name)
    return [name for name in own if name[0] != "_"]


def _blocks(path: str, context: Context) -> Iterator[Offer]:
    entries = list_examples(path, context.library) if _may_import(path, context) else []
    for entry in [] if isinstance(entries, Finding) else entries:
        if name := (entry.target or "").partition(":")[2]:
            yield Offer(name, entry.code)


def _example(resolved: ResolvedReference | Finding, context: Context) -> Description | None:
    if isinstance(resolved, Finding):
        return None
    shown = show(resolved.block, script=resolved.script)
    origin = context.library.origins.of(resolved.docstring)
    definition = origin.at(resolved.block.numbers[0]) if origin else None
    return Description(shown.code, shown.language, "", definition, is_example=True)


def _object(path: str, info: SignatureInfo, context: Context) -> Description:
    signatures = [one_line(path, form.parameters) for form in call_forms(info)]
    docstring = context.library.docstring(path)
    text = (docstring.text or "") if isinstance(docstring, DocstringInfo) else ""
    definition = context.library.origins.definition(info.definitions)
    return Description("\n".join(signatures or [path]), "python", text.split("\n\n")[0], definition)


def _named(
    documents: Iterable[Document], context: Context, is_wanted: Callable[[Location, str], bool]
) -> Iterator[tuple[Location, str, SignatureInfo]]:
    """Each wanted name that exists, with its place and its plain dotted path."""
    library = context.library
    written = [pair for own in documents for pair in _written(own, context) if is_wanted(*pair)]
    library.ask(Question("use", path) for _, path in written if path != plain_path(path))
    plain = [(at, _as_member(path, context)) for at, path in written]
    plain = [(at, path) for at, path in plain if _may_import(path, context)]
    library.ask(Question("signature", path) for _, path in plain)
    for at, path in plain:
        if isinstance(info := library.signature(path), SignatureInfo):
            yield at, path, info


def _written(document: Document, context: Context) -> Iterator[tuple[Location, str]]:
    yield from ((own.location, own.object_path) for own in document.references)
    # A check has no need to look up a short name that the library is known to have.
    for span in context.once_for(spans_of, document):
        module, holder = span.paragraph.module, span.paragraph.holder
        if span.role and module and (name := span.text.removesuffix("()")).isidentifier():
            place = replace(span.location, end_column=span.location.column + len(name))
            holders = [f"{module}.{holder}"] * bool(holder) + [module]
            yield from ((place, f"{own}.{name}") for own in holders)
    for placed in context.once_for(page_uses, document):
        if isinstance(use := placed.item, Use):
            for path in use.paths:
                parts = path.split(".")
                for depth in range(len(parts)):
                    word = word_at(use, path, depth)
                    if word and (at := placed.exactly(word, context)):
                        yield at, ".".join(parts[: depth + 1])
    for claim in document.signatures:
        yield from ((claim.location, name) for name in claim.subject.names)


def _as_member(path: str, context: Context) -> str:
    """`lib.connect.().send` is `lib.Client.send`."""
    info = context.library.answer(Question("use", path)) if path != plain_path(path) else None
    if isinstance(info, UseInfo) and info.outcome == "found" and info.inferred_class:
        return f"{info.inferred_class}.{path.rpartition('.')[2]}"
    return plain_path(path)
