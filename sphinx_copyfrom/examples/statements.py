"""Group a block's lines into statements, each with its output and its directives."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import zip_longest
from typing import Literal

from ..worker.protocol import CellKind
from .directives import BadDirective, Directive, Options, number, read_directives
from .doctest_lines import BadPrompt, classify_as_doctest
from .lines import Line, classify, has_prompts
from .lines import Role as LineRole
from .output_comments import OutputComment
from .remarks import Remark

# An "earlier" block of a docstring runs only if the copied one needs its names.
Role = Literal["test", "setup", "cleanup", "earlier"]


@dataclass(frozen=True)
class Statement:
    """`line` counts from 0 in its block or example. `options` govern how it runs."""

    line: int
    source: str
    options: Options
    expected: str | None = None
    comparing: Options = field(default_factory=Options)  # those for its output
    is_whole: bool = False  # all of a script, among other blocks
    echo: bool = True  # whether the values of expressions are printed, as at a prompt
    output_offset: int = 0  # how many lines below its first the written output starts
    block: int = 0  # the statements of one block share this number
    role: Role = "test"
    skip_if: str = ""  # an expression, which only the worker evaluates
    comments: tuple[OutputComment, ...] = ()
    shows_prints: bool = False  # whether its `print` calls are compared with `comments`
    is_single: bool = False  # whether it must compile as one statement, as in doctest
    skip_reach: int = 0  # if it asks to skip, the line at which the example goes on; 0 for none
    refused_host: str = ""  # it would not stop asking for this host, so it is left out
    skip_key: str = ""  # the hash by which the `skip` setting may name it
    is_plain: bool = False  # a script that was written for readers, and for no tool
    remarks: tuple[Remark, ...] = ()  # of a plain script
    cell: CellKind = ""
    may_fail: tuple[str, ...] = ()  # the names of the exceptions that it may raise, or "*"
    in_docstring: bool = False  # though its example is a page's, as under autodoc


@dataclass(frozen=True)
class Program:
    """A block as something to run. `fault` is a line that stops it from running, and why."""

    statements: tuple[Statement, ...]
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
    output_offset: int = 0

    def with_own(self, options: Options) -> Options:
        return reduce(Options.after, self.own, options)

    def finish(self, echo: bool) -> Statement:
        source = "\n".join(self.code).rstrip()
        options = self.with_own(self.lasting)
        expected = "\n".join(self.output).rstrip("\n") if self.output else None
        return Statement(
            self.line,
            source,
            options,
            expected,
            self.comparing or options,
            echo=echo,
            output_offset=self.output_offset,
        )


def parse(lines: tuple[str, ...], options: str = "") -> Program:
    """`options` are doctest's, for the whole block."""
    return _build(classify(lines), options, has_prompts(lines))


def parse_as_doctest(lines: Sequence[str], line_ends: Sequence[str], options: str) -> Program:
    """Each statement must show all its output, down to the white space that ends a line."""
    written = [line + end for line, end in zip_longest(lines, line_ends, fillvalue="")]
    program = _build(classify_as_doctest(written), options, echo=True)
    statements = (replace(s, expected=s.expected or "", is_single=True) for s in program.statements)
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
        return Program((), fault=(at, str(problem)))
    except BadPrompt as problem:
        return Program((), fault=None if builder.lasting.skip else (at, str(problem)))
    statements = tuple(draft.finish(echo) for draft in builder.drafts)
    return Program(statements, builder.timeout, builder.solo, builder.fault, builder.lasting.flags)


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
            if directive.name == "SKIPBLOCK":
                self.lasting = self.lasting.after(directive)
            self.solo |= directive.name == "SOLO" and directive.on
        return found

    def add(self, at: int, line: Line) -> None:
        directives = self.directives(line.comment) if line.comment else []
        if line.role is LineRole.START:
            self.drafts.append(_Draft(at, self.lasting))
        if line.role in (LineRole.START, LineRole.MORE):
            draft = self.drafts[-1]
            draft.code += [""] * (at - draft.line - len(draft.code))  # keeps line numbers true
            draft.code.append(line.code + line.comment)
            draft.own += directives
            # `-SKIP` alone on a line ends a skip, even while a statement is still open above it.
            directives = [d for d in directives if not d.on and not line.code.strip()]
            directives = [d for d in directives if d.name in ("SKIP", "REQUIRES")]
            draft.own = [d for d in draft.own if not any(d is ended for ended in directives)]
        self.lasting = reduce(Options.after, directives, self.lasting)
        if line.role is LineRole.OUTPUT:
            self._add_output(at, line.code)
        elif line.role is LineRole.BLANK and self.drafts and self.drafts[-1].output:
            self.drafts[-1].output.append("")

    def _add_output(self, at: int, text: str) -> None:
        if not self.drafts:
            if self.lasting.skip is None and not self.fault:
                self.fault = (at, "this line has no prompt, and follows no statement")
            return
        draft = self.drafts[-1]
        options = draft.with_own(self.lasting)
        draft.comparing = draft.comparing or options
        draft.output_offset = draft.output_offset or at - draft.line
        draft.output.append("..." if options.skip and not draft.comparing.skip else text)
