"""Directives that let bare docutils read a page that was written for Sphinx."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

from docutils import nodes, parsers
from docutils.parsers import Parser
from docutils.parsers.rst import Directive, DirectiveError, directives, roles
from docutils.parsers.rst.directives import misc, tables

from ..core.location import Location
from .included_lines import IncludeWithTrueLines
from .includes import include_log, is_parsed
from .nodes import CopyFrom

# Directives of docutils, Sphinx and common extensions whose content is not markup.
_LITERAL = frozenset(
    """
    autosummary bibliography blockdiag code-cell code-tab command-output digraph
    graph graphviz highlight index inheritance-diagram ipython jupyter-execute
    jupyter-input jupyter-kernel jupyter-output literalinclude math mermaid meta parsed-literal
    plantuml plot productionlist program-output prompt raw-cell testcleanup testcode testoutput
    testsetup tikz toctree uml
    """.split()  # noqa: SIM905
)
# These change docutils' global state, or need what only Sphinx has.
_IGNORED = frozenset({"role", "default-role", "contents", "image", "sectnum", "target-notes"})
_PYTHON_ROLES = frozenset(
    """
    attribute class classmethod currentmodule data decorator decoratormethod exception function
    method module property staticmethod
    """.split()  # noqa: SIM905
)
_AUTODOC = "attribute class data decorator exception function method module property"
_VERSION_NOTES = """
    deprecated versionadded versionchanged versionremoved
    version-added version-changed version-deprecated version-removed
"""
OBJECT = "copyfrom-object"  # the attribute that holds a directive's role, argument and module
ABOUT_OLD_VERSIONS = "copyfrom-history"  # the attribute of a note that may name what is gone
# Text on the first line of these is content.
_ADMONITIONS = frozenset({"seealso", "todo"})


class _AnyOption(dict[str, Callable[[str], Any]]):
    def __bool__(self) -> bool:
        return True

    def __contains__(self, key: object) -> bool:
        return True

    def __missing__(self, key: str) -> Callable[[str], Any]:
        return directives.unchanged


class _Skip(Directive):
    optional_arguments = 1
    final_argument_whitespace = True
    has_content = True
    option_spec = _AnyOption()

    def run(self) -> list[nodes.Node]:
        text = "\n".join(self.content)
        block = nodes.literal_block(
            text, text, language=self.language(), directive=self.name.lower()
        )
        block["argument"], block["options"] = "".join(self.arguments), self.option_pairs()
        block.source, block.line = self.state_machine.get_source_and_line(self.lineno)
        return [block]

    def option_pairs(self) -> tuple[tuple[str, str], ...]:
        return tuple((name, str(value or "")) for name, value in self.options.items())

    def language(self) -> str:
        return "none"


class _ReadInto(_Skip):
    """Bare docutils would drop the content of a directive that it does not know."""

    def run(self) -> list[nodes.Node]:
        from sphinx.util.parsing import nested_parse_to_nodes

        content = nested_parse_to_nodes(self.state, self.content, offset=self.content_offset)
        return [nodes.container("", *content)]


class _Empty(_Skip):
    """Sphinx refuses content here, so a marker that is indented below it must be reported."""

    has_content = False


class _Figure(_ReadInto):
    def run(self) -> list[nodes.Node]:
        (node,) = super().run()
        if node.children and isinstance(first := node.children[0], nodes.paragraph):
            caption = nodes.caption(first.rawsource, "", *first.children)
            caption.source, caption.line = first.source, first.line
            first.replace_self(caption)
        return [node]


class _Admonition(_ReadInto):
    optional_arguments = 0


class _Code(_Skip):
    def language(self) -> str:
        return "".join(self.arguments) if self.name != "doctest" else ""


class _PythonObject(_ReadInto):
    def run(self) -> list[nodes.Node]:
        (node,) = super().run()
        assert isinstance(node, nodes.Element)
        role = self.name.lower().removeprefix("py:")
        node[OBJECT] = (role, "".join(self.arguments), self.options.get("module") or "")
        node["options"] = self.option_pairs()
        node.source, node.line = self.state_machine.get_source_and_line(self.lineno)
        return [node]


class _OtherObject(_ReadInto):
    """An object of another language, whose `:param:` fields are about nothing in Python."""

    def run(self) -> list[nodes.Node]:
        (node,) = super().run()
        assert isinstance(node, nodes.Element)
        node[OBJECT] = ("", "", "")
        return [node]


class _VersionNote(_ReadInto):
    """The text after the version is its first paragraph."""

    optional_arguments = 2

    def run(self) -> list[nodes.Node]:
        text = "".join(self.arguments[1:])
        paragraph = nodes.paragraph(text, "", *self.state.inline_text(text, self.lineno)[0])
        paragraph.source, paragraph.line = self.state_machine.get_source_and_line(self.lineno)
        found = [paragraph, *super().run()] if text else super().run()
        name = self.name.lower().replace("-", "")
        for node in found if name != "versionadded" else ():
            cast(nodes.Element, node)[ABOUT_OLD_VERSIONS] = name
        return found


def stand_in(name: str) -> type[Directive]:
    """For a directive of an extension that is not installed."""
    return _Skip if name.lower() in _LITERAL else _ReadInto


def included_path(
    argument: str, root: Path, page: Path, document: nodes.document | None = None
) -> str:
    """As in Sphinx: from the source folder after a slash, and else from the page's folder."""
    if argument.startswith("<") and argument.endswith(">"):
        return argument
    base, relative = (root, argument[1:]) if argument[:1] in "/\\" else (page.parent, argument)
    path = os.path.abspath(base / relative)
    if document is not None:  # docutils leaves out a file that is missing
        document.settings.record_dependencies.add(path)
    return path


def _bring_in(
    directive: Directive, written: str, path: str, run: Callable[[], Any], is_markup: bool
) -> Any:
    """Run a directive that reads a file, and note it if the file's text does not arrive."""
    log = include_log(directive.state.document)
    source, line = directive.state_machine.get_source_and_line(directive.lineno)
    place = Location(os.path.abspath(source or ""), line or 1)
    if not log.admits(place, written, path, is_markup=is_markup):
        return []
    try:
        return run()
    except DirectiveError as error:
        usual = directive.state.document.settings.input_encoding
        encoding = directive.options.get("encoding") or usual
        log.note_error(place, written, error.level, error.msg, path, encoding)
        raise


def _any_role(
    name: str, rawtext: str, text: str, *_: Any, **__: Any
) -> tuple[list[nodes.Node], list[nodes.Node]]:
    return [nodes.literal(rawtext, text)], []


@contextmanager
def sphinx_markup(
    root: Path, page: Path, domain: str | None, markdown: type[Parser]
) -> Iterator[None]:
    """docutils finds directives, roles and parsers through functions; swap them, as Sphinx does."""
    find_directive, find_role = directives.directive, roles.role
    find_parser = parsers.get_parser_class

    def locate_file(directive: Directive) -> None:
        if name := directive.options.get("file"):
            document = directive.state.document
            holder = Path(document.current_source or page)
            directive.options["file"] = included_path(name, root, holder, document)

    def parser_named(name: str) -> Any:
        """Sphinx's parsers work only in a build, so ours stand in for them."""
        if re.search("myst|markdown|commonmark", name, re.IGNORECASE):
            return markdown
        return find_parser("rst" if name.startswith("sphinx.") else name)

    class Include(IncludeWithTrueLines):
        def run(self) -> Any:
            written = self.arguments[0]
            self.arguments[0] = included_path(written, root, page, self.state.document)
            is_markup = is_parsed(self.options)
            return _bring_in(self, written, self.arguments[0], super().run, is_markup)

    class CSVTable(tables.CSVTable):
        def run(self) -> Any:
            if "url" in self.options:
                return []
            if not (written := self.options.get("file")):
                return super().run()
            locate_file(self)
            return _bring_in(self, written, self.options["file"], super().run, is_markup=True)

    class Raw(misc.Raw):
        def run(self) -> Any:
            locate_file(self)
            return [] if "url" in self.options else super().run()

    class DefaultDomain(_Skip):
        def run(self) -> Any:
            nonlocal domain
            domain = "".join(self.arguments)
            return []

    ours: dict[str, type[Directive]] = {
        "copy-from": CopyFrom,
        "csv-table": CSVTable,
        "include": Include,
        "raw": Raw,
        "figure": _Figure,
        **dict.fromkeys(_LITERAL | _IGNORED, _Skip),
        **dict.fromkeys(("highlight", "image", "literalinclude"), _Empty),
        **dict.fromkeys(("code", "code-block", "doctest", "sourcecode"), _Code),
        **dict.fromkeys((f"py:{role}" for role in _PYTHON_ROLES), _PythonObject),
        **dict.fromkeys((f"auto{kind}" for kind in _AUTODOC.split()), _PythonObject),
        **dict.fromkeys(_VERSION_NOTES.split(), _VersionNote),
        "default-domain": DefaultDomain,
        **dict.fromkeys(_ADMONITIONS, _Admonition),
    }

    def directive(name: str, language: Any, document: Any) -> Any:
        name = f"{domain}:{name}" if name.lower() in _PYTHON_ROLES else name
        found = ours.get(name.lower()) or find_directive(name, language, document)[0]
        return found or (_OtherObject if ":" in name else _ReadInto), []

    directives.directive, roles.role = directive, lambda *_: (_any_role, [])  # type: ignore[assignment]
    # In a build, this holds the directives of other extensions, which need Sphinx's parser.
    registered, vars(directives)["_directives"] = vars(directives)["_directives"], {}
    parsers.get_parser_class = parser_named  # type: ignore[assignment]
    try:
        yield
    finally:
        vars(directives)["_directives"] = registered
        directives.directive, roles.role = find_directive, find_role
        parsers.get_parser_class = find_parser
