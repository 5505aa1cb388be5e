"""Teach markdown-it the blocks that Python-Markdown's usual extensions add."""

import re
from collections.abc import Callable

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from ...projects.conf import Site
from .mkdocstrings import insertion_at
from .snippets import is_snippet_line, opens_a_list

_OPENS_AN_ASIDE = re.compile(r"""(!!!|\?\?\?\+?) ?[\w"]|===[!+]{0,2} +\"""")
_SLASHES = re.compile(r"/{3,}( *[\w-]+ *(\|.*)?)? *")
_INDENT = 4
_Rule = Callable[[StateBlock, int, int, bool], bool]


def add_rules(parser: MarkdownIt, site: Site | None) -> MarkdownIt:
    """`parser` reads CommonMark. Without a `site`, its snippets are taken to be in place."""
    parser.enable("table").use(front_matter_plugin).use(deflist_plugin)
    parser.use(footnote_plugin, inline=False, move_to_end=False)
    rules: list[_Rule] = [_aside, _slashes, _insertion, *([_snippets(site)] if site else [])]
    for rule in rules:
        parser.block.ruler.before("table", rule.__name__, rule, {"alt": ["paragraph", "list"]})
    return parser


def _line(state: StateBlock, number: int) -> str:
    """Without its indent. It is empty if the indent makes it code."""
    start = state.bMarks[number] + state.tShift[number]
    return "" if state.is_code_block(number) else state.src[start : state.eMarks[number]]


def _end_of_indent(state: StateBlock, start: int, end: int, indent: int) -> int:
    below = (n for n in range(start + 1, end) if not state.isEmpty(n))
    return next((n for n in below if state.sCount[n] < indent), end)


def _add_title(state: StateBlock, text: str, number: int) -> None:
    if "`" in text:  # it is read for the names in its inline code
        state.push("paragraph_open", "p", 1).map = [number, number + 1]
        inline = state.push("inline", "", 0)
        inline.content, inline.map, inline.children = text, [number, number + 1], []
        state.push("paragraph_close", "p", -1)


def _aside(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """An admonition, details or a tab, whose content is indented."""
    if not _OPENS_AN_ASIDE.match(line := _line(state, start)):
        return False
    if silent:
        return True
    indent = state.sCount[start] + _INDENT
    end, outer = _end_of_indent(state, start, end, indent), (state.blkIndent, state.lineMax)
    state.push("aside_open", "div", 1).map = [start, end]
    _add_title(state, line.partition('"')[2].removesuffix('"'), start)
    state.blkIndent, state.lineMax = indent, end
    state.md.block.tokenize(state, start + 1, end)
    state.blkIndent, state.lineMax = outer
    state.push("aside_close", "div", -1)
    state.line = end
    return True


def _slashes(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """The first or the last line of a block such as `/// tip`. Its content is ordinary text."""
    if not (match := _SLASHES.fullmatch(_line(state, start))):
        return False
    if not silent:
        _add_title(state, (match[2] or "").lstrip("| "), start)
        state.line = start + 1
        while match[1] and state.line < end and state.is_code_block(state.line):  # its options
            state.line += 1
    return True


def _insertion(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    if not insertion_at([_line(state, start)], 0):
        return False
    if not silent:
        # Its options end at a blank line. Indented text after that is markup.
        indented = _end_of_indent(state, start, end, state.sCount[start] + 1)
        blanks = (n for n in range(start + 1, indented) if state.isEmpty(n))
        gap = next(blanks, indented)
        has_options_below = gap == start + 1 and gap + 1 < indented
        _add_lines(state, "insertion", start, indented if has_options_below else gap)
    return True


def _snippets(site: Site) -> _Rule:
    def snippets(state: StateBlock, start: int, end: int, silent: bool) -> bool:
        if not is_snippet_line(line := _line(state, start), site):
            return False
        if not silent:
            below = range(start + 1, end) if opens_a_list(line) else [start]
            last = next(
                (n for n in below if opens_a_list(_line(state, n))), below[-1] if below else start
            )
            _add_lines(state, "snippets", start, last + 1)
        return True

    return snippets


def _add_lines(state: StateBlock, kind: str, start: int, end: int) -> None:
    token = state.push(kind, "", 0)
    token.content, token.map = state.getLines(start, end, state.sCount[start], False), [start, end]
    state.line = end
