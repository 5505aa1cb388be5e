"""The options, attributes and comments that skip a block. Only the worker evaluates a condition."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ...examples.statements import Program, Statement
from ...examples.tokens import STRING
from ...sources.document import CodeBlock
from ...worker.protocol import SKIPIF

_VERSION_CLAUSE = re.compile(r"\s*(~=|[<>=!]=|[<>])\s*(\d+(?:\.\d+)*)(\.\*)?\s*")


def skips_of(block: CodeBlock) -> Iterator[tuple[str, str]]:
    """Each reason to skip a block, with a condition unless it is certain."""
    if (block.attribute("test") or "").startswith(("skip", "xfail")):
        yield f"its fence says test={block.attribute('test')!r}", ""
    if block.attribute("notest") is not None:
        yield "its fence says notest", ""
    if condition := block.attribute("skipif"):
        yield "", sphinx_condition(condition)
    if (least := block.attribute("requires")) and re.fullmatch(r"\d+(\.\d+)+", least):
        yield "", _other_version(f">={least}")
    if (versions := block.attribute("pyversion")) and block.directive == "doctest":
        yield "", _other_version(versions)


def with_marker(program: Program, marker: CodeBlock) -> Program:
    """Under a marker such as `doctest-skip` or `doctest-requires`."""
    name, requires = (
        marker.directive.removesuffix("-all"),
        marker.argument.replace(",", " ").split(),
    )
    if name == "doctest-requires":
        conditions = tuple(f"installed:{requirement}" for requirement in requires)
        statements = (
            replace(s, options=replace(s.options, requires=s.options.requires + conditions))
            for s in program.statements
        )
        return replace(program, statements=tuple(statements))
    if name == "doctest-skip" and requires:  # it names a platform
        return skipped_program(program, "", f"__import__('sys').platform in {requires}")
    is_remote = name == "doctest-remote-data"
    return skipped_program(
        program, "it needs remote data" if is_remote else "a marker skips it", ""
    )


def _other_version(specifier: str) -> str:
    """An expression, since only the worker knows the version of the library's Python."""
    tests = []
    for clause in filter(None, map(_VERSION_CLAUSE.fullmatch, specifier.split(","))):
        operator, numbers = clause[1], tuple(map(int, clause[2].split(".")))
        if operator == "~=":
            tests += [f"v[:3] >= {numbers}", f"v[:{len(numbers) - 1}] == {numbers[:-1]}"]
        elif clause[3]:
            tests.append(f"v[:{len(numbers)}] {operator} {numbers}")
        else:
            tests.append(f"v[:3] {operator} {(*numbers, 0, 0)[:3]}")
    return f"not (lambda v: {' and '.join(tests) or True})(__import__('sys').version_info)"


def sphinx_condition(skipif: str) -> str:
    """The worker decides it before the page runs, so it must be among the example's `skipifs`."""
    return f"{SKIPIF}({skipif!r})"


def sybil_condition(text: str, number: int) -> str:
    """From `if(condition, reason=...)`, an expression that gives a reason, or nothing.

    It sees the page's names. The number keeps equal conditions apart, since those may change.
    """
    if not text or STRING.fullmatch(text):
        return ""
    if re.match(r"if\s*\(", text):
        text = f"(lambda condition, reason=None: condition){text[2:]}"
    return f"({text}\n, {number})[0]"


def skipped_program(
    program: Program, reason: str, condition: str, count: int | None = None
) -> Program:
    def skip(statement: Statement) -> Statement:
        if condition:
            return replace(
                statement, skip_if=" or ".join(filter(None, [statement.skip_if, condition]))
            )
        return replace(statement, options=replace(statement.options, skip=reason))

    skipped = tuple(map(skip, program.statements[:count]))
    is_left_out = not condition and count is None
    statements = skipped + program.statements[len(skipped) :]
    return replace(program, statements=statements, fault=None if is_left_out else program.fault)
