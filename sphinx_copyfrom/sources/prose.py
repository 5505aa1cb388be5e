"""The paragraphs of a page that hold inline code, and the dotted names in all its prose."""

import re
from collections.abc import Collection, Iterator
from typing import Literal

from docutils import nodes

from ..core.location import NOWHERE, Location
from .document import Document, DottedName, Paragraph
from .history import age_of
from .locating import Locator
from .nodes import SNIPPET_LINES
from .old_wording import calls_old
from .standins import OBJECT

_WORD = r"[A-Za-z_](?:\w|\\_)*+"
_NAME = re.compile(rf"(?<![\w.@$#\\-]){_WORD}(?:\.{_WORD})++", re.ASCII)
_PYTHON_ROLE = r"(?:py:)?(?:any|attr|class|code|const|data|deco|exc|func|literal|meth|mod|obj|py)"
_OTHER_ROLE = rf"(?:(?<![\w:]):(?!{_PYTHON_ROLE}:)[\w:+.-]+:|\{{(?!{_PYTHON_ROLE}\}})[\w:+.-]+\}})"
# Text in which a dotted name is something else: an address, a label, a key or a string.
_NOT_PROSE = re.compile(
    "|".join(
        [
            r"\b[a-z]+://[^\s<>()`]+",
            r"(?<=\])(?:\([^()\s]*(?:\([^()\s]*\)[^()\s]*)*\)|\[[^\]]*\])",  # a link's target
            rf"{_OTHER_ROLE}`[^`<]*`",
            r"<[^<>]*>(?=`_)",
            r"(?<!`)`[^`<]*`__?(?!\w)",  # a reference to a label
            r"<!--.*?-->|<(pre|script|style)\b.*?</\1>|</?[a-zA-Z][\w-]*(?:\s[^<>]*)?>",
            r"""(?<!\w)(["'])[\w.:*-]+\2""",
            r"~~[^~]+~~",
        ]
    ),
    re.DOTALL | re.ASCII,
)
_CROSS_REFERENCE = re.compile(rf"\]\[({_NAME.pattern})\]", re.ASCII)
_LINK_DEFINITION = re.compile(r"^\s*\[([^\]]+)\]:", re.MULTILINE)
_CLASS_DIRECTIVES = ("class", "exception", "autoclass", "autoexception")
_AGES: tuple[Literal["present", "change", "past"], ...] = ("present", "change", "past")
_MAY_BE_CODE = re.compile(r"`[^`]*[A-Za-z_]")
_MODULE_DIRECTIVES = ("module", "currentmodule", "automodule")
_LABEL = re.compile(rf"{_OTHER_ROLE}`[^`<]*(<[^`]*>)`")
# What follows only the start of a name: `lib.Conv{1,2}D`, `lib.read_*`, `lib.tar-1.0`.
_GOES_ON = re.compile(r"[{@]|\[\w|-\w|<\w|\.\d|`*(\.{2}|…)")
# Loggers and entry points have dotted names too.
_OTHER_KIND = r"(?:logger|entry[ -]point)s?"
_KIND_BEFORE = re.compile(rf"\b{_OTHER_KIND}(?: group)?(?: named| called)?\s+`*$")
_KIND_AFTER = re.compile(rf"`*\s+{_OTHER_KIND}\b")


def read_prose(tree: nodes.Element, locator: Locator, into: Document) -> None:
    module, fixtures = "", _fixtures(tree)
    page = locator.source(tree["source"]).text if SNIPPET_LINES in tree else None
    labels = None if page is None else {label.lower() for label in _LINK_DEFINITION.findall(page)}
    for node, text in _texts(tree):
        if OBJECT in node.attributes and node[OBJECT][0] in _MODULE_DIRECTIVES:
            module = node[OBJECT][1]
        has_code = _MAY_BE_CODE.search(text)
        if not (has_code or _NAME.search(text)):
            continue
        starts = tuple(
            (("`" in line or _NAME.search(line)) and locator.take_text(node, line.strip(), offset))
            or NOWHERE
            for offset, line in enumerate(text.split("\n"))
        )
        paragraph = Paragraph(text, starts, module, _class_around(node), _AGES[age_of(node).value])
        into.paragraphs += [paragraph] if has_code else []
        for start, name in _dotted_names(text, labels):
            # The parser may have changed the line, as it does with tabs and escaped bars.
            line = text.count("\n", 0, start)
            if at := paragraph.locate(start, 0) or locator.take_text(node, name, line):
                into.dotted_names.append(_dotted_name(paragraph, start, name, at, fixtures))


def dotted_names_in(paragraph: Paragraph, packages: Collection[str]) -> Iterator[DottedName]:
    for start, name in _dotted_names(paragraph.text, ()):
        if name.partition(".")[0] in packages and (at := paragraph.locate(start, 0)):
            yield _dotted_name(paragraph, start, name, at, ())


def _dotted_names(text: str, labels: Collection[str] | None) -> Iterator[tuple[int, str]]:
    """Each with its offset. Given the page's `labels`, `[text][lib.name]` names an object too."""
    for link in _CROSS_REFERENCE.finditer(text) if labels is not None else ():
        is_code = text.count("`", 0, link.start()) % 2
        if link[1].lower() not in (labels or ()) and not is_code:
            yield link.start(1), link[1]
    start = 0
    prose = _only_prose(text) if _NAME.search(text) else ""
    for written, line in zip(text.split("\n"), prose.split("\n"), strict=False):
        found = (match for match in _NAME.finditer(line) if _is_whole(match, written))
        yield from ((start + match.start(), match[0]) for match in found)
        start += len(written) + 1


def _dotted_name(
    paragraph: Paragraph, start: int, name: str, at: Location, fixtures: Collection[str]
) -> DottedName:
    location = Location(at.path, at.line, at.column, at.line, at.column + len(name))
    is_on_fixture = name.rpartition(".")[0] in fixtures
    return DottedName(location, name, is_on_fixture or _may_be_absent(paragraph, start, len(name)))


def _class_around(node: nodes.Element) -> str:
    while (node := node.parent) is not None:
        if OBJECT in node.attributes and node[OBJECT][0] in _CLASS_DIRECTIVES:
            name = re.split(r"[\s(\[]", node[OBJECT][1])[0]
            return name if name.isidentifier() else ""
    return ""


def _fixtures(tree: nodes.Element) -> set[str]:
    """Those that the page's tests take. A pytest plugin may name one after its package."""
    code = "\n".join(block.astext() for block in tree.findall(nodes.FixedTextElement))
    taken = re.findall(r"\bdef test\w*(\([^()]*)", code)
    return {name for text in taken for name in re.findall(r"[(,]\s*(\w+)", text)}


def _may_be_absent(paragraph: Paragraph, start: int, length: int) -> bool:
    text, age = paragraph.text, paragraph.age
    if _KIND_BEFORE.search(text, max(start - 40, 0), start) or _KIND_AFTER.match(
        text, start + length
    ):
        return True
    return age == "past" or calls_old(text, start, in_note=age == "change")


def _texts(tree: nodes.Element) -> Iterator[tuple[nodes.Element, str]]:
    """Each piece of published text, as it was written."""
    for node in tree.children:
        if not isinstance(node, nodes.Element):
            continue
        if OBJECT in node.attributes:
            yield node, ""
        if isinstance(node, nodes.raw):
            yield from [(node, node.astext())] if node.get("format") == "html" else []
        elif isinstance(node, nodes.FixedTextElement | nodes.Special | nodes.field_name):
            continue
        elif isinstance(node, nodes.TextElement):
            yield node, node.rawsource or node.astext()
        else:
            yield from _texts(node)


def _only_prose(text: str) -> str:
    """With spaces for all else, so that each name keeps its column."""

    def blank(found: str) -> str:
        return re.sub(r"[^\n]", " ", found)

    text = _NOT_PROSE.sub(lambda match: blank(match[0]), text)
    return _LABEL.sub(lambda match: match[0].replace(match[1], blank(match[1])), text)


def _is_whole(match: re.Match[str], written: str) -> bool:
    """Whether it is all of a name, and not part of a path or a pattern."""
    before, after = written[: match.start()], written[match.end() :]
    if _GOES_ON.match(match.string, match.end()):
        return False
    if after.startswith("*") and "*" not in before:  # otherwise it ends emphasis
        return False
    if match[0].endswith("_") and after[:1] not in ("`", "("):  # a link, or the end of emphasis
        return False
    if match[0].endswith("_") and re.match(r"\\?[*<]", after):
        return False
    # A slash may part two names, as in `lib.min/lib.max`.
    root = re.escape(match[0].partition(".")[0])
    if before.endswith("/") and not re.search(rf"\b{root}\.[\w.]+(\(\))?/$", before):
        return False
    return not after.startswith(("/", "\\")) or bool(re.match(rf"/{root}\.|\\\s", after))
