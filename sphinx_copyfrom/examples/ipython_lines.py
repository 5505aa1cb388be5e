"""The statements of an `ipython` directive, which has IPython's prompts or plain Python."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from .directives import Options
from .statements import Statement, parse

_PROMPT = re.compile(r"\s*(In \[\d*\]|\.{3,}): ?")
_DECORATOR = re.compile(r"\s*@(suppress|verbatim|savefig|doctest|okexcept|okwarning)\b")


def prompt_widths(lines: Sequence[str]) -> list[int] | None:
    """For each line, that of its prompt; 0 for output. None if the lines have no prompts."""
    if not any(line.lstrip().startswith("In [") for line in lines):
        return None
    return [len((_PROMPT.match(line) or [""])[0]) for line in lines]


def ipython_statements(lines: Sequence[str], options: Sequence[str] = ()) -> Iterator[Statement]:
    """`options` are the directive's. A line such as `@okexcept` gives one to the next statement."""
    decorators = {n: found[1] for n, line in enumerate(lines) if (found := _DECORATOR.match(line))}
    done = 0
    for statement in _split(["" if n in decorators else line for n, line in enumerate(lines)]):
        own = {*options, *(decorators.get(n) for n in range(done, statement.line))}
        done = statement.line
        chosen = Options(
            skip="it is marked verbatim" if "verbatim" in own else None,
            flags=("+IGNORE_WARNINGS",) * ("okwarning" in own),
        )
        yield replace(
            statement,
            options=chosen,
            comparing=replace(chosen, flags=(*chosen.flags, "+NORMALIZE_WHITESPACE")),
            expected=_output_of(statement, lines) if "doctest" in own else None,
            echo=False,
            cell="ipython",
            may_fail=("*",) * ("okexcept" in own),
        )


def _output_of(statement: Statement, lines: Sequence[str]) -> str | None:
    """What stands below it, down to the next prompt."""
    below = lines[statement.line + statement.source.count("\n") + 1 :]
    own = takewhile(lambda line: not re.match(r"\s*(In \[|@|#)", line), below)
    text, has_value = re.subn(r"(?m)^\s*Out\[\d*\]: ?", "", "\n".join(own))
    return text.strip() if has_value else None


def _split(lines: Sequence[str]) -> Sequence[Statement]:
    if (widths := prompt_widths(lines)) is None:
        return parse(tuple(lines)).statements or [Statement(0, "\n".join(lines), Options())]
    statements: list[Statement] = []
    for number, (line, width) in enumerate(zip(lines, widths, strict=True)):
        if width and line.lstrip().startswith("In ["):
            statements.append(Statement(number, line[width:], Options()))
        elif width and statements:
            last = statements[-1]
            gap = "\n" * (number - last.line - last.source.count("\n"))
            statements[-1] = replace(last, source=last.source + gap + line[width:])
    return statements
