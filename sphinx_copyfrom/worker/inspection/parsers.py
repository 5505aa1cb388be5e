"""Get the parser of a script's entry point, without letting the script do its work.

The entry point is never called. Of a function that builds a parser, only the statements that the
parser needs are run, and they may not write a file, start a program or open a connection.
"""

from __future__ import annotations

import argparse
import ast
import importlib.util
import inspect
import os
import sys
import types
from collections.abc import Iterator
from typing import Any

from .docstrings import layers_of, probe
from .expressions import node_of
from .results import NotImported

_PARSES = ("parse_args", "parse_intermixed_args", "parse_known_args", "parse_known_intermixed_args")
_DEEPEST = 3  # calls between the entry point and the function that parses
_WRITES = os.O_WRONLY | os.O_RDWR | os.O_APPEND | os.O_CREAT | os.O_TRUNC
_WORK = (
    *(
        "os.chmod",
        "os.chown",
        "os.exec",
        "os.fork",
        "os.kill",
        "os.link",
        "os.mkdir",
        "os.posix_spawn",
    ),
    *("os.remove", "os.rename", "os.rmdir", "os.spawn", "os.symlink", "os.system", "os.truncate"),
    *("builtins.input", "socket.bind", "socket.connect", "sqlite3.connect", "subprocess.Popen"),
)
_building: list[bool] = []


class NotFollowed(BaseException):
    """The script's own `except Exception` must not swallow it."""


def parser_of(entry: Any) -> tuple[Any, bool]:
    """The parser, and whether the script goes on with the flags that it does not know."""
    if found := _search(entry, _DEEPEST):
        return found
    raise NotFollowed


def _search(target: Any, depth: int) -> tuple[Any, bool] | None:
    kinds = {(kind.__module__.partition(".")[0], kind.__name__) for kind in type(target).__mro__}
    if ("typer", "Typer") in kinds:
        return sys.modules["typer.main"].get_command(target), False
    if kinds & {("click", "Command"), ("typer", "Command")}:
        return target, False
    function = layers_of(target)[0]
    node = node_of(function) if inspect.isfunction(function) and depth else None
    if not isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
        return None
    nodes = list(ast.walk(node))
    calls = sorted(
        (n for n in nodes if isinstance(n, ast.Call)), key=lambda n: (n.lineno, n.col_offset)
    )
    parsing = [call for call in calls if probe(call.func, "attr") in _PARSES]
    if _looks_at_arguments(nodes) or len(parsing) > 1:
        return None
    if parsing:
        return _build(function, node, parsing[0]), "known" in ast.unparse(parsing[0].func)
    for call in calls:
        called = _value(call.func, function, nodes)
        if (
            probe(called, "__module__") == "typer.main"
            and probe(called, "__name__") == "run"
            and call.args
        ):
            called = sys.modules["typer"].Typer(add_completion=False)
            called.command()(_value(call.args[0], function, nodes))
        is_ours = _package(probe(called, "__module__")) == _package(function.__module__)
        if (is_ours or not inspect.isroutine(called)) and (found := _search(called, depth - 1)):
            return found
    return None


def _looks_at_arguments(nodes: list[ast.AST]) -> bool:
    """As `if "--version" in sys.argv` does, so that the parser does not know every flag."""
    tests = (ast.unparse(node) for node in nodes if isinstance(node, ast.Compare))
    return any("argv" in test and "'" in test for test in tests)


def _package(module: Any) -> str:
    return str(module).partition(".")[0]


def _value(node: ast.expr, function: types.FunctionType, nodes: list[ast.AST]) -> Any:
    """Of a global name, or of one that the function imports."""
    if isinstance(node, ast.Attribute):
        holder = _value(node.value, function, nodes)
        if isinstance(holder, types.ModuleType):
            return vars(holder).get(node.attr)
        return holder if node.attr == "main" else None  # as in `cli.main()`
    if not isinstance(node, ast.Name):
        return None
    for own in (own for own in nodes if isinstance(own, ast.ImportFrom)):
        for alias in (a for a in own.names if (a.asname or a.name) == node.id):
            written = "." * own.level + (own.module or "")
            source = importlib.util.resolve_name(written, function.__globals__.get("__package__"))
            if source not in sys.modules and _package(source) == _package(function.__module__):
                raise NotImported(source)
            return probe(sys.modules.get(source), alias.name)
    return function.__globals__.get(node.id)


def _build(
    function: types.FunctionType, node: ast.FunctionDef | ast.AsyncFunctionDef, parsing: ast.Call
) -> Any:
    assert isinstance(parsing.func, ast.Attribute)
    holder = parsing.func.value
    statements = _needed(list(_before(parsing, node.body)), holder)
    names = dict(function.__globals__)
    for name, parameter in inspect.signature(function).parameters.items():
        names[name] = None if parameter.default is parameter.empty else parameter.default
    file = function.__code__.co_filename
    if not _building:
        sys.addaudithook(_refuse_work)
    _building[:] = [True]
    parse = argparse.ArgumentParser.parse_known_args
    try:
        # A helper that parses the real arguments would go on to act on them.
        argparse.ArgumentParser.parse_known_args = _stop  # type: ignore[method-assign]
        exec(compile(ast.Module(statements, []), file, "exec"), names)
        parser = eval(compile(ast.Expression(holder), file, "eval"), names)
    except BaseException:
        raise NotFollowed from None
    finally:
        argparse.ArgumentParser.parse_known_args = parse  # type: ignore[method-assign]
        _building[:] = [False]
    if not isinstance(parser, argparse.ArgumentParser):
        raise NotFollowed
    return parser


def _stop(*_: Any, **__: Any) -> Any:
    raise NotFollowed


def _refuse_work(event: str, arguments: tuple[Any, ...]) -> None:
    if _building[0] and (event in _WORK or (event == "open" and arguments[2] & _WRITES)):
        if "__pycache__" in str(arguments[:1]):  # an import gets over this
            raise PermissionError
        raise NotFollowed


def _before(call: ast.Call, body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """The statements that run before the call, which may stand in a `try` or a `with`."""
    for statement in body:
        if call in ast.walk(statement):
            for part in ("body", "orelse"):
                inner = getattr(statement, part, [])
                if any(call in ast.walk(own) for own in inner):
                    yield from _before(call, inner)
            return
        yield statement


def _needed(statements: list[ast.stmt], parser: ast.expr) -> list[ast.stmt]:
    """Those that touch the parser or a part of it, and those that give them their names."""
    bound = {name for statement in statements for name in _names(statement, binds=True)}
    parts = {own.id for own in ast.walk(parser) if isinstance(own, ast.Name)}
    kept = []
    for statement in statements:
        if (_names(statement) | _names(statement, binds=True)) & parts:
            kept.append(statement)
            parts |= _names(statement, binds=True)
    while True:
        wanted = {name for statement in kept for name in _names(statement)} & bound
        more = [s for s in statements if s not in kept and _may_give(s, wanted)]
        if not more:
            return [statement for statement in statements if statement in kept]
        kept += more


def _may_give(statement: ast.stmt, wanted: set[str]) -> bool:
    """By binding a name, or by calling a method of it, as in `common.add_argument(...)`."""
    calls = (node.func for node in ast.walk(statement) if isinstance(node, ast.Call))
    methods = (
        own for own in calls if isinstance(own, ast.Attribute) and own.attr.startswith("add_")
    )
    return bool(wanted & _names(statement, binds=True)) or any(
        wanted & _names(own) for own in methods
    )


def _names(node: ast.AST, binds: bool = False) -> set[str]:
    nodes = list(ast.walk(node))
    found = {
        n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store) == binds
    }
    if binds:
        found |= {n.name for n in nodes if isinstance(n, (ast.FunctionDef, ast.ClassDef))}
        found |= {(n.asname or n.name).partition(".")[0] for n in nodes if isinstance(n, ast.alias)}
    return found
