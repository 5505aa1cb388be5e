"""The docstrings that an autodoc directive shows, worked out without Sphinx.

Examples run by Sphinx's own word where it can import the library. These rules serve where it
cannot, and for the checks that only read.
"""

import re
from collections.abc import Iterator, Mapping, Sequence

from ...library.answers import DocstringInfo, Exports, MemberList, Question
from ...sources.document import PageBlock
from ...worker.protocol import WITH_OVERRIDES, QuestionKind
from ..base import Context
from .nested import docstring_as_page

_DATA = ("autoattribute", "autodata")
_OPTIONS = (
    "members",
    "inherited-members",
    "private-members",
    "special-members",
    "exclude-members",
    "imported-members",
    "member-order",
    "undoc-members",
    "ignore-module-all",
    "class-doc-from",
)
_META = re.compile(r"^\s*:meta (private|public):", re.MULTILINE)


def autodoc_questions(directive: PageBlock, context: Context) -> list[Question]:
    allowed = context.settings.packages
    names = [
        name
        for name in directive.subject.names
        if (allowed is None or name.partition(".")[0] in allowed) and "__main__" not in name
    ]
    if directive.directive not in ("automodule", "autoclass", "autoexception", "autoobject"):
        is_data = directive.directive in _DATA  # only its holder's source has its docstring
        return [
            Question("docstring", n.rpartition(".")[0] if is_data else n) for n in names if "." in n
        ]
    kind: QuestionKind = (
        "inherited" if "inherited-members" in autodoc_options(directive, context) else "members"
    )
    return [members_question(kind, name, context) for name in names]


def members_question(kind: QuestionKind, path: str, context: Context) -> Question:
    inherits = context.conf.names.get("autodoc_inherit_docstrings", True)
    return Question(kind, path, (WITH_OVERRIDES,) if inherits else ())


def shown_objects(
    directive: PageBlock, context: Context, within: tuple[str, ...] = ()
) -> Iterator[tuple[str, DocstringInfo]]:
    """With their dotted names. `within` names the modules whose docstrings hold the directive."""
    for path, docstring in _own_objects(directive, context):
        yield path, docstring
        if docstring.is_module and path not in within and ".. auto" in (docstring.text or ""):
            for inner in context.once(docstring_as_page, path).code_blocks:
                if inner.is_autodoc:
                    yield from shown_objects(inner, context, (*within, path))


def _own_objects(directive: PageBlock, context: Context) -> Iterator[tuple[str, DocstringInfo]]:
    """An object that is missing gives none. Sphinx warns of that, and so does `usage`."""
    library = context.library
    for question in autodoc_questions(directive, context):
        path, answer = question.path, library.answer(question)
        if isinstance(answer, DocstringInfo) and directive.directive in _DATA:
            name = directive.subject.names[0].rpartition(".")[2]
            written = dict(library.origins.written_in(answer)).get(name)
            path = f"{path}.{name}"
            answer = written or library.docstring(path)
        if isinstance(answer, DocstringInfo):
            yield path, answer
            return
        if isinstance(answer, MemberList):
            own = answer.objects.get(path)  # mkdocstrings has one line for every kind of object
            is_module = directive.directive == "automodule" or bool(own and own.is_module)
            yield from _with_members(
                question.path, answer, is_module, autodoc_options(directive, context), context
            )
            return


def autodoc_options(directive: PageBlock, context: Context) -> dict[str, str]:
    given = context.conf.names.get("autodoc_default_options")
    defaults = {n: v for n, v in given.items() if v is not False} if isinstance(given, dict) else {}
    options = {name: value if isinstance(value, str) else "" for name, value in defaults.items()}
    options |= dict(directive.attributes)
    options.setdefault("member-order", str(context.conf.names.get("autodoc_member_order", "")))
    return {n: v for n, v in options.items() if n in _OPTIONS and f"no-{n}" not in options}


def _with_members(
    path: str, listed: MemberList, is_module: bool, options: Mapping[str, str], context: Context
) -> Iterator[tuple[str, DocstringInfo]]:
    content = options.get("class-doc-from") or context.conf.names.get("autoclass_content", "class")
    constructors = () if is_module else (f"{path}.__init__", f"{path}.__new__")
    constructor = next(filter(listed.objects.get, constructors), None)
    if path in listed.objects and not (constructor and content == "init"):
        yield path, listed.objects[path]
    if constructor and content in ("both", "init"):
        yield constructor, listed.objects[constructor]
    below = [name[len(path) + 1 :] for name in listed.objects if name.startswith(f"{path}.")]
    present = list(dict.fromkeys(name.partition(".")[0] for name in below))
    holder = listed.objects.get(path)
    written = context.library.origins.written_in(holder) if holder else ()
    attributes = {name: own for name, own in written if name.isidentifier() and name not in present}
    present += attributes
    exported = listed.exported if is_module and "ignore-module-all" not in options else None
    if is_module and exported is None and "imported-members" in options:
        held = context.library.answer(Question("exports", path, (path.partition(".")[0],)))
        imported = (*held.objects, *held.foreign) if isinstance(held, Exports) else ()
        exported = tuple(dict.fromkeys((*present, *imported)))
    texts = {name: getattr(listed.objects.get(f"{path}.{name}"), "text", "") for name in present}
    marks = {name: found[1] for name, text in texts.items() if (found := _META.search(text or ""))}
    names = _chosen(present if exported is None else exported, marks, options)
    # A name that is asked for may be an alias or an import, which the list leaves out.
    others = {
        name: members_question("members", f"{path}.{name}", context)
        for name in names
        if name not in present
    }
    context.library.ask(others.values())
    inner = {**options, "members": ""} if "members" in options else options
    for name in names:
        if name in attributes:
            yield f"{path}.{name}", attributes[name]
            continue
        own = context.library.answer(others[name]) if name in others else listed
        if isinstance(own, MemberList):
            yield from _with_members(f"{path}.{name}", own, False, inner, context)


def _chosen(
    offered: Sequence[str], marks: Mapping[str, str], options: Mapping[str, str]
) -> list[str]:
    """`marks` says which names `:meta:` makes "private" or "public"."""

    def named(option: str) -> list[str]:
        return options.get(option, "").replace(",", " ").replace("+", " ").split()

    def is_shown(name: str) -> bool:
        if name in ("fset", "fdel", "__test__"):
            return False
        if marks.get(name, "private" if name.startswith("_") else "public") == "public":
            return "members" in options or "inherited-members" in options
        option = "special-members" if name.endswith("__") else "private-members"
        return option in options and name in (named(option) or [name])

    names = list(filter(is_shown, offered))
    if named("members"):
        added = (
            name for name in names if name in named("private-members") + named("special-members")
        )
        names = list(dict.fromkeys((*named("members"), *added)))
    names = [name for name in names if name.isidentifier() and name not in named("exclude-members")]
    return names if options.get("member-order") == "bysource" else sorted(names)
