"""The dotted names in a page's prose and inline code."""

import re
from collections.abc import Iterator

from docutils import nodes

from ..core.location import Location
from .document import DottedName
from .history import Age, age_of
from .locating import Locator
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
_ROLE_START = re.compile(r"[:{](?:py:)?(?:attr|class|data|exc|func|meth|obj)[:}]`(?:[^`<]*<|~)?$")
_MODULE_DIRECTIVES = ("module", "currentmodule", "automodule")
_LABEL = re.compile(rf"{_OTHER_ROLE}`[^`<]*(<[^`]*>)`")
# What follows only the start of a name: `lib.Conv{1,2}D`, `lib.read_*`, `lib.tar-1.0`.
_GOES_ON = re.compile(r"[{@]|\[\w|-\w|<\w|\.\d|\.{2}|…")
# Loggers and entry points have dotted names too.
_OTHER_KIND = r"(?:logger|entry[ -]point)s?"
_KIND_BEFORE = re.compile(rf"\b{_OTHER_KIND}(?: group)?(?: named| called)?\s+`*$")
_KIND_AFTER = re.compile(rf"`*\s+{_OTHER_KIND}\b")


def read_dotted_names(tree: nodes.Element, locator: Locator) -> Iterator[DottedName]:
    module, fixtures = "", _fixtures(tree)
    for node, text in _texts(tree):
        if OBJECT in node.attributes and node[OBJECT][0] in _MODULE_DIRECTIVES:
            module = node[OBJECT][1]
        if not _NAME.search(text):
            continue
        lines = zip(text.split("\n"), _only_prose(text).split("\n"), strict=True)
        line_end = -1
        for offset, (written, line) in enumerate(lines):
            line_start, line_end = line_end + 1, line_end + 1 + len(written)
            found = [match for match in _NAME.finditer(line) if _is_whole(match, written)]
            if not found:
                continue
            # The parser may have changed the line, as it does with tabs and escaped bars.
            start, margin = locator.take_text(node, written.strip(), offset), _margin(written)
            for match in found:
                place = start or locator.take_text(node, match[0], offset)
                if place:
                    column = place.column + (match.start() - margin if start else 0)
                    location = Location(
                        place.path, place.line, column, place.line, column + len(match[0])
                    )
                    is_short = _ROLE_START.search(line, 0, match.start()) and match[0][0].isupper()
                    span = line_start + match.start(), line_start + match.end()
                    is_on_fixture = match[0].rpartition(".")[0] in fixtures
                    may_be_absent = is_on_fixture or _may_be_absent(text, *span, age_of(node))
                    yield DottedName(location, match[0], module if is_short else "", may_be_absent)


def _fixtures(tree: nodes.Element) -> set[str]:
    """Those that the page's tests take. A pytest plugin may name one after its package."""
    code = "\n".join(block.astext() for block in tree.findall(nodes.FixedTextElement))
    taken = re.findall(r"\bdef test\w*(\([^()]*)", code)
    return {name for text in taken for name in re.findall(r"[(,]\s*(\w+)", text)}


def _may_be_absent(text: str, start: int, end: int, age: Age) -> bool:
    if _KIND_BEFORE.search(text, max(start - 40, 0), start) or _KIND_AFTER.match(text, end):
        return True
    return age is Age.PAST or calls_old(text, start, in_note=age is Age.CHANGE)


def _margin(line: str) -> int:
    return len(line) - len(line.lstrip())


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
