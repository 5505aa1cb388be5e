"""Group a block's lines into statements, each with its output and its directives."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import zip_longest
from typing import Literal

from ..sources.document import CodeBlock
from .directives import BadDirective, Directive, Options, number, read_directives
from .doctest_lines import BadPrompt, classify_as_doctest
from .lines import Line, Role, classify, has_prompts
from .output_comments import OutputComment, find_output_comments


@dataclass(frozen=True)
class Statement:
    """`line` counts from 0 in the block. `options` govern running, `comparing` the comparison."""

    line: int
    source: str
    options: Options
    expected: str | None = None
    comparing: Options = field(default_factory=Options)
    is_whole: bool = False  # all of a script, among other blocks
    role: Literal["test", "setup", "cleanup"] = "test"
    skip_if: str = ""  # an expression, which only the worker evaluates
    comments: tuple[OutputComment, ...] = ()
    shows_prints: bool = False  # whether its `print` calls are compared with `comments`
    is_single: bool = False  # whether it must compile as one statement, as in doctest
    skip_reach: int = 0  # if it asks to skip, the line at which the example goes on; 0 for none
    refused_host: str = ""  # it would not stop asking for this host, so it is left out


@dataclass(frozen=True)
class Program:
    """A block as something to run. `fault` is a line that stops it from running, and why."""

    statements: tuple[Statement, ...]
    echo: bool
    timeout: float | None = None
    solo: bool = False
    fault: tuple[int, str] | None = None
    last_flags: tuple[str, ...] = ()  # those that a line of their own left on


@dataclass
class _Draft:
    line: int
    lasting: Options
    own: list[Directive] = field(default_factory=list)
    code: list[str] = field(default_factory=list)
    output: list[str] = field(default_factory=list)
    comparing: Options | None = None

    def with_own(self, options: Options) -> Options:
        return reduce(Options.after, self.own, options)

    def finish(self) -> Statement:
        source = "\n".join(self.code).rstrip()
        options = self.with_own(self.lasting)
        expected = "\n".join(self.output).rstrip("\n") if self.output else None
        return Statement(self.line, source, options, expected, self.comparing or options)


def parse(block: CodeBlock) -> Program:
    return _build(classify(block.lines), block.options, has_prompts(block.lines))


def parse_as_doctest(block: CodeBlock) -> Program:
    """Each statement must show all its output, down to the white space that ends a line."""
    written = zip_longest(block.lines, block.line_ends, fillvalue="")
    program = _build(
        classify_as_doctest([line + end for line, end in written]), block.options, True
    )
    statements = (replace(s, expected=s.expected or "", is_single=True) for s in program.statements)
    return replace(program, statements=tuple(statements))


def parse_with_comments(block: CodeBlock) -> Program:
    """A script that shows its output in `#>` comments."""
    program, comments = parse(block), list(find_output_comments(block.lines))
    statements = []
    for statement in program.statements:
        start, length = statement.line, statement.source.count("\n") + 1
        own = (
            OutputComment(comment.first - start, comment.line - start, comment.text)
            for comment in comments
            if start <= comment.first < start + length
        )
        statements.append(replace(statement, comments=tuple(own), shows_prints=True))
    return replace(program, statements=tuple(statements))


def _build(lines: Iterable[Line], options: str, echo: bool) -> Program:
    builder, at = _Builder(), 0
    try:
        for directive in builder.directives(f"# doctest: {options}"):
            builder.lasting = builder.lasting.after(directive)
        for line in lines:
            builder.add(at, line)
            at += 1
    except BadDirective as problem:
        return Program((), echo, fault=(at, str(problem)))
    except BadPrompt as problem:
        return Program((), echo, fault=None if builder.lasting.skip else (at, str(problem)))
    statements = tuple(draft.finish() for draft in builder.drafts)
    return Program(
        statements, echo, builder.timeout, builder.solo, builder.fault, builder.lasting.flags
    )


class _Builder:
    def __init__(self) -> None:
        self.drafts: list[_Draft] = []
        self.lasting = Options()
        self.timeout: float | None = None
        self.solo = False
        self.fault: tuple[int, str] | None = None

    def directives(self, comment: str) -> list[Directive]:
        found = read_directives(comment)
        for directive in found:
            Options().after(directive)  # checks its argument, on the line that holds it
            if directive.name == "TIMEOUT" and directive.on:
                self.timeout = number(directive, 0.001)
            self.solo |= directive.name == "SOLO" and directive.on
        return found

    def add(self, at: int, line: Line) -> None:
        directives = self.directives(line.comment) if line.comment else []
        if line.role is Role.START:
            self.drafts.append(_Draft(at, self.lasting))
        if line.role in (Role.START, Role.MORE):
            draft = self.drafts[-1]
            draft.code += [""] * (at - draft.line - len(draft.code))  # keeps line numbers true
            draft.code.append(line.code + line.comment)
            draft.own += directives
            # `-SKIP` alone on a line ends a skip, even while a statement is still open above it.
            directives = [d for d in directives if not d.on and not line.code.strip()]
            directives = [d for d in directives if d.name in ("SKIP", "REQUIRES")]
            draft.own = [d for d in draft.own if not any(d is ended for ended in directives)]
        self.lasting = reduce(Options.after, directives, self.lasting)
        if line.role is Role.OUTPUT:
            self._add_output(at, line.code)
        elif line.role is Role.BLANK and self.drafts and self.drafts[-1].output:
            self.drafts[-1].output.append("")

    def _add_output(self, at: int, text: str) -> None:
        if not self.drafts:
            if self.lasting.skip is None and not self.fault:
                self.fault = (at, "this line has no prompt, and follows no statement")
            return
        draft = self.drafts[-1]
        options = draft.with_own(self.lasting)
        draft.comparing = draft.comparing or options
        draft.output.append("..." if options.skip and not draft.comparing.skip else text)
