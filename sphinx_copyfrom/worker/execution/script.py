"""Compile an example's statements against one file, so that it is a script like any other."""

from __future__ import annotations
import __future__

import ast
import linecache
import re
import traceback
import types
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module

from ..protocol import Error, StatementSpec

_FUTURE_FLAGS = __future__.annotations.compiler_flag
SHOW = "__copyfrom_show__"  # the function that reports a value, and returns it
FOR_IPYTHON = ("notebook", "ipython")
Rewrite = Callable[[ast.stmt], ast.stmt]  # gives a changed copy


class Statement:
    """One statement, compiled in pieces: `a; b` has two."""

    def __init__(self, index: int, spec: StatementSpec, first_line: int) -> None:
        self.block, self.role = spec["block"], spec["role"]
        self.index = index
        self.source = spec["source"]
        self.may_raise = spec["may_raise"]
        self.skip_if = spec["skip_if"]
        self.echo, self.is_whole = spec["echo"], spec["is_whole"]
        self.line, self.skip_reach = spec["line"], spec["skip_reach"]
        self.is_single, self.refused_host = spec["is_single"], spec["refused_host"]
        self.first_line, self.filename = first_line, spec["filename"]
        self.explain_asserts, self.shown_values = spec["explain_asserts"], spec["shown_values"]
        self.may_serve, self.cell = spec["may_serve"], spec["cell"]
        self.expected, self.flags, self.warnings = spec["expected"], spec["flags"], spec["warnings"]
        self.pieces: list[tuple[ast.stmt, types.CodeType]] = []
        self.syntax_error: Exception | None = None


class Script:
    """The `setup` setting and the example, at lines of their own in one file."""

    def __init__(self, path: str, rewrite: Rewrite | None = None) -> None:
        self.path, self._rewrite = path, rewrite
        self._starts: list[tuple[int, int]] = []
        self._next_line = 1
        self._nodes: list[ast.stmt] = []
        self.transform: Callable[[str], str] = str  # turns IPython's syntax into Python
        self.future_flags = 0  # those that the statements so far have turned on

    def add(self, block: int, specs: list[tuple[int, StatementSpec]]) -> list[Statement]:
        start, flags = self._next_line, ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        self._starts.append((start, block))
        statements = [Statement(index, spec, start + spec["line"]) for index, spec in specs]
        for statement in statements:
            self._next_line = statement.first_line + statement.source.count("\n") + 1
            own = 0  # a script's future imports end with it
            file = statement.filename or self.path
            if statement.filename:
                linecache.cache[file] = (0, None, f"{statement.source}\n".splitlines(True), file)
            try:
                is_shown = False
                if statement.cell in FOR_IPYTHON:
                    is_shown = not statement.source.rstrip().endswith(";")
                    statement.source = self._as_python(statement.source)
                tree = self._parse(statement)
                if statement.explain_asserts:
                    _explain_asserts(tree, statement.source)
                _show_values(tree, [statement.first_line + n for n in statement.shown_values])
                for node in tree.body:
                    body = [self._rewrite(node) if self._rewrite else node]
                    is_value = is_shown and node is tree.body[-1] and isinstance(node, ast.Expr)
                    echo = statement.echo or is_value
                    unit = ast.Interactive(body) if echo else ast.Module(body, [])
                    mode = "single" if echo else "exec"
                    code = compile(
                        unit, file, mode, flags | self.future_flags | own, dont_inherit=True
                    )
                    if statement.role == "setup" or statement.cell or not statement.is_whole:
                        self.future_flags |= code.co_flags & _FUTURE_FLAGS
                    own |= code.co_flags & _FUTURE_FLAGS
                    statement.pieces.append((node, code))
                    self._nodes += [] if statement.filename else [node]
            except (SyntaxError, ValueError, RecursionError) as error:
                statement.pieces, statement.syntax_error = [], error.with_traceback(None)
        return statements

    def _as_python(self, cell: str) -> str:
        """IPython drops the blank lines at the start, which would shift the others."""
        blank = len(cell.split("\n")) - len(re.sub(r"\A\s*\n", "", cell).split("\n"))
        return "\n" * blank + self.transform(cell).rstrip("\n")

    def _parse(self, statement: Statement) -> ast.Module:
        above = 0 if statement.filename else statement.first_line - 1
        try:
            # Under the file's name, an error would quote that file at the wrong line.
            if statement.is_single:
                ast.parse(statement.source + "\n", "<example>", "single")
            return ast.increment_lineno(ast.parse(statement.source + "\n", "<example>"), above)
        except SyntaxError as error:
            error.filename, error.lineno = self.path, (error.lineno or 1) + above
            if getattr(error, "end_lineno", None):
                error.end_lineno += above  # type: ignore[operator]
            if not statement.is_single:  # doctest counts from the statement's first line
                error.msg = re.sub(r"(?<= line )\d+", lambda n: str(int(n[0]) + above), error.msg)
            raise

    def write(self, statements: list[Statement]) -> None:
        lines = [""] * self._next_line
        for statement in statements:
            if statement.syntax_error is None:
                source, start = statement.source.split("\n"), statement.first_line - 1
                lines[start : start + len(source)] = source
        with open(self.path, "wb", buffering=0) as file:
            file.write("\n".join(lines).encode("utf-8", "replace"))

    def place_frames(self, error: Error) -> Error:
        """Restate each frame in this file as a block and a line in it, counted from 0."""
        for frame in error["frames"]:
            if frame["path"] == self.path and frame["line"]:
                frame["block"], frame["line"] = self.place(frame["line"])
        return error

    def was_cut_short(self, error: BaseException) -> bool:
        """Whether statements were left to run in any loop, branch or function that it ended."""
        stack = traceback.walk_tb(error.__traceback__)
        lines = {line for frame, line in stack if frame.f_code.co_filename == self.path}
        return any(_has_more_after(node, line) for node in self._nodes for line in lines)

    def place(self, line: int) -> tuple[int, int]:
        start, block = [entry for entry in self._starts if entry[0] <= line][-1]
        return block, line - start


def _show_values(tree: ast.Module, lines: list[int]) -> None:
    for node in ast.walk(tree) if lines else ():
        if isinstance(node, (ast.Expr, ast.Assign)) and node.lineno in lines:
            call = ast.Call(ast.Name(SHOW, ast.Load()), [node.value], [])
            node.value = ast.fix_missing_locations(ast.copy_location(call, node.value))


def _explain_asserts(tree: ast.Module, source: str) -> None:
    """Without pytest, the output differs from the page, and the comparison shows how."""
    with suppress(ImportError):
        import_module("_pytest.assertion.rewrite").rewrite_asserts(tree, source.encode())


def _has_more_after(node: ast.AST, line: int) -> bool:
    """Whether the statement at `line` is followed by others, inside its own function."""
    functions = (ast.FunctionDef, ast.AsyncFunctionDef)
    holders = [n for n in ast.walk(node) if isinstance(n, functions) and _holds(n.body, line)]
    for parent in ast.walk(holders[-1] if holders else node):
        for field in ("body", "orelse", "finalbody"):
            suite = getattr(parent, field, None)
            if not isinstance(suite, list) or not _holds(suite[:-1], line):
                continue
            # Of statements on one line, the last may be the one that exits.
            if suite[-1].lineno > line or "exit" not in ast.dump(suite[-1]).lower():
                return True
    return False


def _holds(suite: list[ast.stmt], line: int) -> bool:
    return bool(suite) and suite[0].lineno <= line <= (suite[-1].end_lineno or 0)
