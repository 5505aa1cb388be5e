"""Which blocks are Python, and the uses and faults in one."""

import ast
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from ...examples.ipython_lines import ipython_statements, prompt_widths
from ...examples.lines import Role, classify, has_prompts
from ...sources.document import SCRIPT, CodeBlock, PageBlock
from ...sources.notebooks.cells import IPYTHON_LANGUAGES, allowed_errors
from ...sources.old_wording import old_lines
from ..base import Context
from ..sessions.kinds import kind_of
from .declarations import members_in
from .exports import exports_of
from .following import Follower
from .fragments import Fragment, parse_fragment
from .uses import BAD_CODE, Fault, Use, Word

_CODE_DIRECTIVES = ("code-cell", "code-tab", "ipython", "jupyter-execute", "jupyter-input", "plot")
_OTHER_CELL = re.compile(r"\s*%%(?!time|capture|prun)")
_TIMING_MAGIC = re.compile(r"%(time|timeit|prun)( +-[nrpsl] ?\w+| +-\w)* +")
_TRACEBACK = re.compile(r'\s*(Traceback \(most recent|File ".*", line \d+)')
_EXPECTED_ERROR = re.compile(r"^Traceback|\b(Attribute|Import|ModuleNotFound|Type)Error\b")
_ANNOUNCES_OUTPUT = re.compile(
    r"(\b(outputs?|prints|printed|results?|returns|gives|shows|see|get)\b|输出|打印|结果)"
    r"[^.。,，]{0,20}[:：][:*_]*$",
    re.IGNORECASE,
)


def new_follower(
    blocks: Iterable[CodeBlock], context: Context, module: str = "", *, is_one_program: bool = False
) -> Follower:
    """It knows the names that the project sets up, and for a docstring those of its `module`."""
    exports, members = context.once(exports_of, None), members_in(block.text for block in blocks)
    follower = Follower(context.packages, exports, members, is_one_program=is_one_program)
    follower.import_all(module)
    for code in setup_code(context):
        follower.read(parse_fragment(code.split("\n")))
    return follower


def setup_code(context: Context) -> list[str]:
    both = (context.settings.setup, context.conf.names.get("doctest_global_setup"))
    return [code for code in both if code and isinstance(code, str)]


def read_block(block: CodeBlock, follower: Follower) -> Iterator[Use | Fault]:
    """Lines count from the block's first, and columns from its margin."""
    if not (code := code_in(block)):
        return
    fragment, prompts = code.fragment, code.prompts

    def moved(word: Word) -> Word:
        return word._replace(column=word.column + sum(prompts[word.line : word.line + 1]))

    for use in follower.read(fragment):
        if any(prompts):
            call = use.call and replace(use.call, keywords=tuple(map(moved, use.call.keywords)))
            attributes = tuple(map(moved, use.attributes))
            use = replace(use, word=moved(use.word), attributes=attributes, call=call)
        yield replace(use, may_fail=True) if use.word.line in code.old_lines else use
    for line, own in groupby(fragment.marks, lambda mark: mark.line):
        marks = list(own)
        first, end = marks[0], marks[-1].column + 1
        text = block.lines[line][prompts[line] :]
        written = ", ".join(dict.fromkeys(repr(mark.written) for mark in marks))
        yield Fault(
            BAD_CODE,
            moved(Word(text[first.column : end], line, first.column)),
            f"this line is not Python, since it has {written} outside a string",
            help=f"write {fragment.lines[line].strip()}",
            subject=text.strip(),
            replacement=fragment.lines[line][first.column : end],
        )


@dataclass(frozen=True)
class Code:
    fragment: Fragment
    prompts: list[int]  # the width of each line's
    old_lines: set[int]  # those that are meant to fail, or are labelled as an old version's


def code_in(block: CodeBlock) -> Code | None:
    if not may_be_python(block):
        return None
    code, prompts, remarks = _split(block.lines)
    fragment = parse_fragment(code)
    if not any(prompts) and not _is_code(block, fragment):
        return None
    meant = _lines_meant_to_fail(fragment, remarks) | _lines_allowed_to_fail(block)
    return Code(fragment, prompts, meant | old_lines(code))


def is_read_as_python(block: CodeBlock) -> bool:
    """A block that names no language counts only if it is plainly code."""
    if not may_be_python(block):
        return False
    is_named = block.language not in ("", "default") or kind_of(block)
    return bool(is_named) or _is_code(block, parse_fragment(_split(block.lines)[0]))


def may_be_python(block: CodeBlock) -> bool:
    if not block.lines or block.directive == "testoutput" or _OTHER_CELL.match(block.lines[0]):
        return False
    if block.directive in _CODE_DIRECTIVES:
        language = block.argument.partition(" ")[0]
        return replace(block, language=language).is_python or language in IPYTHON_LANGUAGES
    if block.origin == "comment" and not block.directive:  # no reader sees it
        return False
    return block.is_python or block.language in IPYTHON_LANGUAGES or kind_of(block) is not None


def _split(lines: Sequence[str]) -> tuple[list[str], list[int], list[str]]:
    """For each line: its code, the width of its prompt, and its comment or output."""
    if widths := prompt_widths(lines):
        rows = [
            (line[n:], n, "") if n else ("", 0, line) for line, n in zip(lines, widths, strict=True)
        ]
    elif has_prompts(lines):
        rows, is_prompted = [], False
        for line in classify(tuple(lines)):
            is_prompted |= bool(line.prompt)
            if line.role is Role.OUTPUT or not is_prompted:
                rows.append(("", 0, line.code.strip()))
            else:
                rows.append((line.code + line.comment, len(line.prompt), line.comment))
    else:  # a traceback repeats the code that failed
        end = next((n for n, line in enumerate(lines) if _TRACEBACK.match(line)), len(lines))
        cuts = ((line, len((_TIMING_MAGIC.match(line) or [""])[0])) for line in lines[:end])
        rows = [(line[n:], n, line.partition("#")[2]) for line, n in cuts]
        rows += [("", 0, line) for line in lines[end:]]
    return [row[0] for row in rows], [row[1] for row in rows], [row[2] for row in rows]


def _is_code(block: CodeBlock, fragment: Fragment) -> bool:
    """Output is often labelled as Python, and a block with no label may be anything."""
    if block.directive == SCRIPT:
        return True
    statements = fragment.statements
    is_like_output = all(isinstance(s, ast.Expr | ast.AnnAssign | ast.Delete) for s in statements)
    if is_like_output and isinstance(block, PageBlock) and _ANNOUNCES_OUTPUT.search(block.lead_in):
        return False
    nodes = (node for statement in statements for node in ast.walk(statement))
    imports = any(isinstance(own, ast.Import | ast.ImportFrom) for own in statements)
    if imports or block.language not in ("", "default"):
        is_read = (isinstance(n, ast.stmt) and not isinstance(n, ast.Delete) for n in nodes)
        return not fragment.foreign or fragment.foreign <= sum(is_read)
    is_active = any(isinstance(node, ast.Call | ast.Import | ast.ImportFrom) for node in nodes)
    return not fragment.foreign and is_active


def _lines_allowed_to_fail(block: CodeBlock) -> set[int]:
    """By a cell's tag, a directive's option, or `@okexcept` above a statement."""
    if allowed_errors(block):
        return set(range(len(block.lines)))
    statements = ipython_statements(block.dedented) if block.directive == "ipython" else ()
    return {s.line + n for s in statements if s.may_fail for n in range(s.source.count("\n") + 1)}


def _lines_meant_to_fail(fragment: Fragment, remarks: Sequence[str]) -> set[int]:
    """Those of a statement whose output or comment shows the error that it raises."""
    lines: set[int] = set()
    errors = [n for n, remark in enumerate(remarks) if remark and _EXPECTED_ERROR.search(remark)]
    nodes = (node for top in fragment.statements if errors for node in ast.walk(top))
    spans = [range(n.lineno - 1, n.end_lineno or 0) for n in nodes if isinstance(n, ast.stmt)]
    for line in errors:
        text = fragment.lines[line].strip()
        is_output, is_comment = not text, text.startswith("#")
        # Output follows a whole statement. A comment is about the line beside, above or below it.
        if is_output:
            above = [span for span in spans if span.stop <= line]
            lines.update(max(above, key=lambda span: (span.stop, len(span)), default=()))
        for near in (line - 1, line + 1) if is_comment else (line,):
            around = sorted((span for span in spans if near in span), key=len)
            lines.update(*around[:1])
    return lines
