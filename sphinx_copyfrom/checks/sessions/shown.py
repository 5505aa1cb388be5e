"""The docstrings that a page shows. If Sphinx read the page, it has the last word."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from ...library.answers import DocstringInfo, Question
from ...sources.document import Document, PageBlock, ShownDocstring
from ..base import Context
from .autodoc import autodoc_questions, shown_objects
from .pieces import Holder

_Named = tuple[str, DocstringInfo]


def shown_by_autodoc(document: Document, context: Context) -> dict[PageBlock, list[Holder]]:
    directives = [block for block in document.code_blocks if block.is_autodoc]
    context.library.ask(q for block in directives for q in autodoc_questions(block, context))
    shown = {block: list(shown_objects(block, context)) for block in directives}
    # Sphinx shows nothing for a directive whose object only the library's Python can import.
    for block, built in _by_directive(document.docstrings, directives).items():
        shown[block] = list(_as_built(built, dict(shown[block]), context))
    origins = context.library.origins
    return {block: [Holder(*one, origins) for one in own] for block, own in shown.items()}


def _by_directive(
    docstrings: Sequence[ShownDocstring], directives: Sequence[PageBlock]
) -> dict[PageBlock, list[ShownDocstring]]:
    """Autodoc shows a directive's own object first, and then its members."""
    places: dict[str, list[int]] = defaultdict(list)
    for at, directive in enumerate(directives):
        for name in directive.subject.names:
            places[name].append(at)
    found: dict[PageBlock, list[ShownDocstring]] = defaultdict(list)
    at = -1
    for docstring in docstrings if directives else ():
        at = next((later for later in places[docstring.path] if later > at), at)
        found[directives[max(at, 0)]].append(docstring)
    return found


def _as_built(
    built: Sequence[ShownDocstring], expected: Mapping[str, DocstringInfo], context: Context
) -> Iterator[_Named]:
    """Unless a hook changed its code, a docstring is taken as written, so its lines are known."""
    allowed, library = context.settings.packages, context.library
    by_path: dict[str, list[ShownDocstring]] = defaultdict(list)
    for one in dict.fromkeys(built):
        if allowed is None or one.path.partition(".")[0] in allowed:
            by_path[one.path].append(one)
    library.ask(Question("docstring", path) for path in by_path if path not in expected)
    for path, own in by_path.items():
        written = expected.get(path) or library.docstring(path)
        is_found = isinstance(written, DocstringInfo)
        base = written if isinstance(written, DocstringInfo) else _unplaced(path)
        constructor = f"{path}.__init__"  # `autoclass_content` shows it under the class's name
        if not is_found or any(one.is_changed for one in own):
            yield from ((path, replace(base, text=one.text)) for one in own if one.text)
        elif constructor in expected and constructor not in by_path:
            yield from ((name, expected[name]) for name in (path, constructor) if name in expected)
        else:
            yield path, base


def _unplaced(path: str) -> DocstringInfo:
    return DocstringInfo(None, path.partition(".")[0], ())
