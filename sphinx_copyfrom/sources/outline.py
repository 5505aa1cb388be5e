"""Which object each section of a page is about, and where the code blocks stand in it."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

from docutils import nodes

from .document import PYTHON_LANGUAGES, Listing, Placement, Subject
from .names import NAME, plain_text
from .standins import OBJECT
from .titles import TitleReader

_EXAMPLES = re.compile(
    r"(for |usage |code |basic )?(examples?|usage)( usage| code)?( \d+)?"
    r"|(代码|使用)?(示例|范例|範例)(代码)? ?\d*|使用例|例|예제",
    re.IGNORECASE,
)
_BOLD_LABEL = re.compile(r"\*\*[^*]+\*\*\s*[:：]?")
_OUTPUT = re.compile(r"\b(outputs?|prints?|results?|gives)\b|输出|结果", re.IGNORECASE)
_SUMMARY_ROW = re.compile(rf"^ *~?({NAME})", re.MULTILINE)
_MODULE_ROLES = ("module", "currentmodule", "automodule")
_Code = nodes.literal_block | nodes.doctest_block
_Text = nodes.paragraph | nodes.term | nodes.field_name | nodes.rubric
# Indenting a block, as below the line "Example:", does not set it apart from its section.
_Indent = (
    nodes.block_quote
    | nodes.definition_list
    | nodes.definition_list_item
    | nodes.definition
    | nodes.field_list
    | nodes.field
    | nodes.field_body
)


@dataclass
class PageOutline:
    listings: list[Listing] = field(default_factory=list)
    placements: dict[nodes.Element, Placement] = field(default_factory=dict)


def read_outline(
    tree: nodes.document, topics: Mapping[nodes.Element, tuple[str, ...]], page_text: str
) -> PageOutline:
    """`topics` has the names of each directive's object."""
    reader = _Reader(topics, TitleReader(page_text))
    reader.read(tree, ())
    return reader.outline


class _Reader:
    def __init__(self, topics: Mapping[nodes.Element, tuple[str, ...]], titles: TitleReader):
        self.outline, self._topics, self._titles = PageOutline(), topics, titles

    def read(self, holder: nodes.Element, about: tuple[str, ...], label: str = "") -> None:
        """Read a section or a directive's body. `label` is "examples" or "other" below one."""
        children = list(_flattened(holder))
        beside: tuple[str, ...] | None = None  # what the section just before named, once one has
        for at, node in enumerate(children):
            if isinstance(node, nodes.section):
                beside = self._section(node, about, beside)
            elif OBJECT in node.attributes:
                names = self._directive(node)
                # Text after a directive with no body describes it, as a body would.
                if not node.children or node[OBJECT][0].startswith("auto"):
                    about, label = names, ""
            elif isinstance(node, _Code):
                self._summary(node)
                if about and label != "other":
                    self.outline.placements[node] = _placement(children, at, about, label)
            elif isinstance(node, _Text):
                label = _label_of(node) or label
            elif not isinstance(node, nodes.TextElement | nodes.system_message):
                self.read(node, ())  # an aside, such as a note, a tab or a list

    def _section(
        self, section: nodes.section, outer: tuple[str, ...], beside: tuple[str, ...] | None
    ) -> tuple[str, ...] | None:
        title = section.next_node(nodes.title)
        if title and _label_of(title) == "examples":
            # After a method's section, "Examples" may be the method's or its class's.
            about = outer if beside is None else () if outer else beside
            self.read(section, about, "examples")
            return beside
        names = self._titles.names_of(title) if title else ()
        if names:
            self.outline.listings.append(Listing(Subject(names)))
        self.read(section, names)
        return names or (None if beside is None else ())

    def _directive(self, node: nodes.Element) -> tuple[str, ...]:
        role, argument, _ = node[OBJECT]
        names = self._topics.get(node, ())
        if role in _MODULE_ROLES:
            self._titles.module, self._titles.owner = "" if argument == "None" else argument, ()
        else:
            self._titles.note_object(names)
        # Autodoc shows the docstring's example already, so the page's own code adds to it.
        names = () if role in _MODULE_ROLES or role.startswith("auto") else names
        self.read(node, names)
        return names

    def _summary(self, node: nodes.Element) -> None:
        if node.get("directive") == "autosummary":
            depth: Literal["own", "all"] = "all" if "recursive" in dict(node["options"]) else "own"
            for name in _SUMMARY_ROW.findall(f"{node['argument']}\n{node.astext()}"):
                names = (f"{self._titles.module}.{name}", name) if self._titles.module else (name,)
                self.outline.listings.append(Listing(Subject(names), depth))


def _flattened(holder: nodes.Element) -> Iterator[nodes.Element]:
    for child in holder.children:
        if isinstance(child, _Indent):
            yield from _flattened(child)
        elif isinstance(child, nodes.Element) and not isinstance(
            child, nodes.title | nodes.Invisible | nodes.system_message
        ):
            yield child


def _text(node: nodes.Element) -> str:
    return (node.rawsource or node.astext()).strip()


def _label_of(node: nodes.Element) -> str:
    """Whether it heads "examples" or something "other". Empty for prose."""
    text = _text(node)
    if len(text) < 40 and _EXAMPLES.fullmatch(plain_text(text.strip("*_:： "))):
        return "examples"
    return "other" if isinstance(node, nodes.rubric) or _BOLD_LABEL.fullmatch(text) else ""


def _placement(
    siblings: list[nodes.Element], at: int, about: tuple[str, ...], label: str
) -> Placement:
    def is_prose(node: nodes.Element) -> bool:
        return isinstance(node, _Text) and not _label_of(node) and "COPY-FROM" not in _text(node)

    above = [_text(node) for node in siblings[max(at - 1, 0) : at] if is_prose(node)]
    below = [_text(node) for node in siblings[at + 1 : at + 2] if is_prose(node)]
    following = next(iter(siblings[at + 1 + len(below) :]), None)
    has_output = isinstance(following, nodes.literal_block) and bool(following.astext())
    if following and has_output:
        language = following.get("language", "").lower()
        is_code = language in PYTHON_LANGUAGES - {"", "default"} or ">>>" in following.astext()
        has_output = not is_code or any(map(_OUTPUT.search, below))
    quoted = " ".join(re.findall(r"`([^`]+)`", " ".join(above + below).replace("``", "`")))
    return Placement(
        Subject(about),
        is_introduced=any(label or text.endswith((":", "：")) for text in above),
        has_output_below=has_output,
        quoted_words=tuple(sorted(set(re.findall(r"\w+", quoted)))),
    )
