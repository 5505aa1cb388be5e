"""Could a name that is absent now be right: later, on another machine, or as a mere string?"""

from __future__ import annotations

import ast
import inspect
import linecache
import os
import re
import sys
import types
from collections.abc import Iterable, Iterator
from functools import cache

from .annotations import annotated_names
from .docstrings import layers_of, probe
from .setting import may_set
from .signatures import may_exist_on_instances

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_CONSTRUCTORS = ("__init__", "__new__", "__post_init__", "__attrs_post_init__", "__enter__")


def module_may_get(module: types.ModuleType, name: str) -> bool:
    """Its source binds the name under a condition, or other packages add modules to it."""
    names = vars(module)
    if "__path__" in names and (not names.get("__file__") or len(names["__path__"]) > 1):
        return True
    if name in annotated_names(module):  # declared, and set later
        return True
    return name in _conditional_names(str(names.get("__file__")), module.__name__)


def instances_may_have(kind: type, name: str) -> bool:
    bases = [base for base in kind.__mro__ if base.__module__ != "builtins"]
    assignment = re.compile(rf"\.{re.escape(name)}\s*(:[^=\n]+)?=(?!=)")
    return (
        any(_may_get(base, name) for base in bases)
        or may_exist_on_instances(kind, name)
        or any(assignment.search(_source(base.__module__)) for base in bases)
    )


@cache
def dotted_strings(package: str) -> set[str]:
    """Such as "lib.plugins", in the modules that are imported."""
    pattern = re.compile(rf"{package}(?<=[\"']{package})(?:\.\w+)+(?=[\"'])")
    modules = [name for name in list(sys.modules) if name.partition(".")[0] == package]
    return {found for name in modules for found in pattern.findall(_source(name))}


def _source(module: str) -> str:
    return _text(str(probe(sys.modules.get(module), "__file__")))


def _text(file: str) -> str:
    return "".join(linecache.getlines(file)) if file.endswith(".py") else ""


@cache
def _conditional_names(file: str, module: str) -> set[str]:
    tree = ast.parse(_text(file))
    names = {n for node in ast.walk(tree) if isinstance(node, ast.Global) for n in node.names}
    # What a module binds outright and then lacks, it has deleted on purpose.
    blocks = [node for node in tree.body if isinstance(node, (ast.If, ast.Try, ast.With))]
    for node in _top_level(blocks):
        names.update(_bound_by(node))
        if isinstance(node, ast.ImportFrom) and node.names[0].name == "*":
            inner = _top_level(ast.parse(_starred_source(node, file, module)).body)
            names.update(name for statement in inner for name in _bound_by(statement))
    return names


def _starred_source(node: ast.ImportFrom, file: str, module: str) -> str:
    """Of a module of the same package, which may not import on this machine."""
    parts, depth = (node.module or "").split("."), node.level
    depth = depth or module.count(".") + 1 + file.endswith("__init__.py")
    path = os.path.normpath(os.path.join(file, *[os.pardir] * depth, *parts))
    return _text(f"{path}.py") or _text(os.path.join(path, "__init__.py"))


def _top_level(statements: Iterable[ast.AST]) -> Iterator[ast.AST]:
    waiting = list(statements)
    while waiting:
        yield (node := waiting.pop())
        if not isinstance(node, _DEFINITIONS):
            waiting += ast.iter_child_nodes(node)


def _bound_by(node: ast.AST) -> list[str]:
    if isinstance(node, ast.alias):
        return [node.asname or node.name]
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        return [node.id]
    return [node.name] if isinstance(node, _DEFINITIONS) else []


def _may_get(kind: type, name: str) -> bool:
    own = vars(kind)
    if "__getattr__" in own or inspect.isfunction(own.get("__getattribute__")):
        return True
    is_compiled = "__init__" in own and not inspect.isfunction(layers_of(own["__init__"])[0])
    if is_compiled and kind.__dictoffset__:
        return True
    # The other special methods, such as `__setstate__`, only copy what is there.
    methods = [own[n] for n in own if not str(n).startswith("__") or n in _CONSTRUCTORS]
    functions = (layers_of(method)[0] for method in methods)
    return any(may_set(function, name) for function in functions if inspect.isfunction(function))
