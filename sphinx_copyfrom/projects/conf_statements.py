"""Run a `conf.py` one statement at a time, and go on past those that fail.

A name is *lost* if a statement that failed might have set or changed it, or if its value came from
a lost name. A lost `copyfrom_*` value is an error, since the check would not be the one asked for.
"""

import __future__

import ast
import re
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..core.errors import CheckError
from ..core.wording import first_line
from .conf import EXCLUDING_NAMES

OURS = re.compile(r"(sphinx_)?copy_?from_", re.IGNORECASE)  # misspelt names are reported later
_MENTIONS_US = re.compile(rb"sphinx_copyfrom|copy_?from_", re.IGNORECASE)
_LISTS = ("extensions", "suppress_warnings", *EXCLUDING_NAMES)


class ConfRun:
    def __init__(self, file: Path, place: str, tags: Any, on_failure: Callable[[], None]) -> None:
        """`place` is the file's name in messages. `on_failure` is called before it goes on."""
        self._file, self._place, self._on_failure = file, place, on_failure
        self.names: dict[str, Any] = {"__file__": str(file), "tags": tags}
        self.problem: str | None = None  # the first failure, with its line
        self.lost: dict[str, str] = {}  # each name, with the failure that cost it
        self._functions: dict[str, ast.stmt] = {}
        self._flags = 0

    def run(self) -> None:
        try:
            source = self._file.read_bytes()
            if b"\0" in source:
                raise SyntaxError("it holds NUL bytes, as UTF-16 does; save it as UTF-8")
            tree = ast.parse(source, str(self._file))
            flags = compile(tree, str(self._file), "exec").co_flags
        except (OSError, SyntaxError, ValueError) as error:
            raise CheckError(self._said(error, getattr(error, "lineno", None) or 1)) from None
        self._flags = flags & __future__.annotations.compiler_flag
        self._run_all(tree.body)
        for name in filter(OURS.match, self.lost):
            raise self._fatal(self.lost[name], name)

    def _run_all(self, statements: Iterable[ast.stmt]) -> None:
        for statement in statements:
            if isinstance(statement, ast.Import) and statement.names[1:]:
                each = (ast.copy_location(ast.Import([one]), statement) for one in statement.names)
                self._run_all(each)
                continue
            cause = self._lost_input(statement)
            try:
                if isinstance(statement, ast.If) and not self._lost_input(statement.test):
                    test = compile(ast.Expression(statement.test), str(self._file), "eval")
                    branch = statement.body if eval(test, self.names) else statement.orelse
                else:
                    self._execute(statement)
                    branch = None
            except BaseException as error:
                self._go_past(statement, error, cause)
                continue
            if branch is not None:
                self._run_all(branch)
            elif cause:
                self._lose(statement, cause)
            elif isinstance(statement, ast.Assign):
                for target in statement.targets:
                    self.lost.pop(getattr(target, "id", ""), None)

    def _execute(self, statement: ast.stmt) -> None:
        exec(compile(ast.Module([statement], []), str(self._file), "exec", self._flags), self.names)
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            self._functions[statement.name] = statement

    def _go_past(self, statement: ast.stmt, error: BaseException, cause: str | None) -> None:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(self._file)]
        cause = cause or self._said(error, lines[-1] if lines else statement.lineno)
        self.problem = self.problem or cause
        if any(isinstance(node, ast.alias) and node.name == "*" for node in ast.walk(statement)):
            modules = {frame.filename for frame in frames if frame.name == "<module>"}
            if any(self._may_hold_settings(Path(file)) for file in modules):
                raise self._fatal(cause, "the copyfrom_* values")
            self.lost["extensions"] = cause
        self._lose(statement, cause)
        self._on_failure()
        # Keep what can be kept of a list, and let later statements add to it.
        match statement:
            case ast.Assign(value=ast.List() as items) | ast.AugAssign(value=ast.List() as items):
                items.elts = [item for item in items.elts if isinstance(item, ast.Constant)]
                self._start_lost_lists()
                with suppress(Exception):
                    self._execute(statement)
        self._start_lost_lists()

    def _start_lost_lists(self) -> None:
        for name in self.lost.keys() & _LISTS:
            self.names.setdefault(name, [])

    def _may_hold_settings(self, file: Path) -> bool:
        """Of `conf.py`, or of a module that failed while `conf.py` imported all of its names."""
        with suppress(OSError):
            text = file.read_bytes()
            is_own = file != self._file and "-packages" not in str(file)
            return bool(_MENTIONS_US.search(text)) or (is_own and b"import *" in text)
        return False

    def _nodes(self, start: ast.AST) -> Iterator[ast.AST]:
        """With those of the functions of `conf.py` that it uses."""
        pending, seen = [start], set[str]()
        while pending:
            for node in ast.walk(pending.pop()):
                yield node
                if isinstance(node, ast.Name) and node.id in self._functions.keys() - seen:
                    seen.add(node.id)
                    pending.append(self._functions[node.id])

    def _lost_input(self, start: ast.AST) -> str | None:
        """The failure that cost a name which this code reads."""
        if not self.lost or isinstance(start, ast.FunctionDef):
            return None
        names = (node for node in self._nodes(start) if isinstance(node, ast.Name))
        read = (name.id for name in names if isinstance(name.ctx, ast.Load))
        return next(filter(None, map(self.lost.get, read)), None)

    def _lose(self, statement: ast.stmt, cause: str) -> None:
        for node in self._nodes(statement):
            match node:
                case ast.Call(ast.Name("exec"), [_]) | ast.Call(
                    ast.Name("globals" | "locals" | "vars"), []
                ):
                    raise self._fatal(cause, "the copyfrom_* values")
                case ast.Name(name, ast.Store() | ast.Del()) | ast.FunctionDef(name):
                    self.lost[name] = cause
                case ast.alias(name, other):
                    self.lost[other or name.partition(".")[0]] = cause
                case ast.Attribute(holder, _, ast.Store()) | ast.Subscript(holder, _, ast.Store()):
                    self.lost[re.split(r"\W", ast.unparse(holder))[0]] = cause
                case ast.Name(name) if isinstance(value := self.names.get(name), list | dict | set):
                    self.lost |= {same: cause for same, own in self.names.items() if own is value}

    def _said(self, error: BaseException, line: int | None) -> str:
        return f"{self._place}:{line}: {first_line(f'{type(error).__name__}: {error}')}"

    def _fatal(self, cause: str, what: str) -> CheckError:
        return CheckError(
            f"{cause}; without that statement, {what} cannot be known, so make it run, or keep "
            "the settings in copyfrom.toml and out of its reach"
        )
