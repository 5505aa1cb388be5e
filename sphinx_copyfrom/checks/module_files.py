"""The docstrings of one source file as a document, with any edits that are not saved yet."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from ..library.answers import Definition, DocstringInfo
from ..library.source_outline import MAY_HOLD_EXAMPLES, docstring_key, written_docstrings
from ..library.walking import ModuleFiles
from ..sources.document import Document
from ..sources.source import Source
from ..sources.unsaved import laid_over
from .base import Context
from .module_prose import read_prose
from .modules import ModuleDocument, comments_of, holders_of, reads_prose
from .sessions.pieces import Holder
from .sessions.status import Where

_Placed = tuple[Holder, Where]


def module_in_file(
    file: str, saved: Iterable[Document], context: Context, unsaved: Mapping[str, str]
) -> ModuleDocument | None:
    """`saved` are the documents of all modules. None if the file is none of those."""
    packages = (ModuleFiles(context.library, name) for name in context.settings.own_packages)
    module = next((name for own in packages for path, name in own.every() if path == file), None)
    if module is None or context.settings.excludes(Path(file)):
        return None
    every = (pair for document in saved for pair in holders_of(document))
    holders = [p for p in every if any(d.path == file for d in p[0].docstring.definitions[:1])]
    if file in unsaved:
        holders = list(_edited(holders, file, unsaved[file], module, context))
    with laid_over(unsaved):
        prose = read_prose(file, module, context) if reads_prose(module, context) else Document()
        comments = [comment for holder, _ in holders for comment in comments_of(holder)]
    return ModuleDocument(
        module=module,
        modules=[module],
        holders=holders,
        paragraphs=prose.paragraphs,
        dotted_names=prose.dotted_names,
        suppressions=list(dict.fromkeys(comments + prose.suppressions)),
    )


def _edited(
    holders: list[_Placed], file: str, code: str, module: str, context: Context
) -> Iterator[_Placed]:
    """Each object gets the text that now stands where its docstring stood."""
    new = _by_name(code)
    places: dict[str, list[tuple[str, int]]] = {}
    for place, (_, text) in _by_name(Source.module(file).text).items():
        places.setdefault(docstring_key(text), []).append(place)

    def unattached(line: int, text: str) -> DocstringInfo:
        return DocstringInfo(text, module, (Definition(file, line, ""),))

    for holder, where in holders:
        old = holder.docstring
        if not (same := places.get(docstring_key(old.text or ""))):
            yield holder, where  # code made this text
            continue
        name = holder.path.removeprefix(f"{module}.")
        if written := new.pop(next((own for own in same if own[0] == name), same[0]), None):
            line, text = written
            info = replace(old, text=text) if old.definitions[0].name else unattached(line, text)
            yield replace(holder, docstring=info), where
    where = "source" if context.settings.run_docstrings else "unrun"
    for (name, _), (line, text) in new.items():
        if MAY_HOLD_EXAMPLES.search(text):
            path = f"{module}.{name}".removesuffix(".")
            yield Holder(path, unattached(line, text), context.library.origins), where


def _by_name(code: str) -> dict[tuple[str, int], tuple[int, str]]:
    """The line and text of each docstring. A property's setter repeats a name, so they count."""
    found, seen = {}, Counter[str]()
    for name, lines, text in written_docstrings(code):
        seen[name] += 1
        found[name, seen[name]] = lines[0], text
    return found
