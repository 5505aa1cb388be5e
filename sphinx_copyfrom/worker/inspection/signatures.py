"""What an object is, and how it is called."""

from __future__ import annotations

import builtins
import dis
import enum
import inspect
import re
import sys
import types
import typing
from contextlib import suppress
from typing import Any

from ..protocol import ParameterSpec, SignatureAnswer, Value
from .annotations import annotated_names, signature_of
from .constants import digest
from .docstrings import definitions_of, layers_of, module_name, probe
from .expressions import attribute_expressions, default_expressions
from .values import encode
from .wrappers import changed_by_wrappers

_ABSENT = object()
# Python passes an operator's arguments by position. `__x` is the older way to write `x, /`.
_OPERATOR = re.compile(
    r"__((get|set|del)(item|attr)|contains|missing|a?exit|eq|ne|[lg][te]"
    r"|[ri]?(add|sub|mul|matmul|truediv|floordiv|mod|pow|and|or|xor|[lr]shift))__"
)
_PRIVATE_PARAMETER = re.compile(r"(_[A-Z]\w*)?__[a-z]\w*(?<!__)")
_UNBOUND = (types.FunctionType, types.MethodDescriptorType, types.WrapperDescriptorType)


def describe_signature(
    target: Any, parent: Any, name: str, symbols: list[str], package: str
) -> SignatureAnswer:
    """`symbols` are dotted names that a page gives as defaults. They are looked up, never run."""
    static = inspect.getattr_static(parent, name, None) if inspect.isclass(parent) else None
    kind = _kind(target, static)
    takes_receiver = (
        static is not None
        and kind == "function"
        and not isinstance(static, (staticmethod, classmethod))
        and not isinstance(target, (types.MethodType, types.BuiltinFunctionType))
        and (isinstance(target, _UNBOUND) or hasattr(type(static), "__get__"))
    )
    signatures = _signatures(target, parent, name) if kind in ("class", "function") else []
    supplied, added = changed_by_wrappers(target) if signatures else ([], [])
    has_members = kind in ("class", "enum", "module")
    return {
        "status": "signature",
        "kind": kind,
        "has_receiver": takes_receiver,
        "is_async": kind == "function" and inspect.iscoroutinefunction(target),
        "constant": _constant(target, parent, name) if kind == "value" else None,
        "signatures": signatures,
        "supplied": supplied,
        "added": added,
        "docstring_signatures": [] if signatures else _written_signatures(target, name),
        "members": [member for member in dir(target) if member[0] != "_"] if has_members else [],
        "bases": [base.__name__ for base in target.__mro__[1:]] if isinstance(target, type) else [],
        "symbols": {symbol: _look_up(symbol, target, parent, package) for symbol in symbols},
        "definitions": definitions_of(target),
    }


def _kind(target: Any, static: Any) -> str:
    if isinstance(target, types.ModuleType):
        return "module"
    if inspect.isclass(target):
        return "enum" if issubclass(target, enum.Enum) or "__members__" in dir(target) else "class"
    if callable(target):
        return "function"
    return "property" if hasattr(type(static), "__get__") else "value"


def _constant(target: Any, parent: Any, name: str) -> Value | None:
    if digest(target) is None:
        return None
    return encode(target, attribute_expressions(parent, name), _files(parent))


def _files(*targets: Any) -> list[str]:
    return [place["path"] for target in targets for place in definitions_of(target)]


def _signatures(target: Any, parent: Any, name: str) -> list[list[ParameterSpec]]:
    """The real one first, then its declared overloads. None if it says nothing."""
    function = target.__init__ if inspect.isclass(target) else target
    found = []
    with suppress(Exception):
        found.append(_parameters(target, parent, name))
    if inspect.isclass(target) and _says_nothing(found) and inspect.isfunction(function):
        with suppress(Exception):
            found = [_parameters(function, parent, name)[1:]]  # a metaclass or __new__ hid it
    if inspect.isclass(target) and found == [[]] and _is_built_in_c(target):
        return []
    overloads = []
    with suppress(Exception):
        for overload in vars(typing)["get_overloads"](function):
            overloads.append(_parameters(overload, parent, name)[function is not target :])
    return [] if _says_nothing(found) and not overloads else found + overloads


def _is_built_in_c(kind: type) -> bool:
    hooks = (probe(kind, "__init__"), probe(kind, "__new__"))
    return not any(map(inspect.isfunction, hooks)) and hooks != (object.__init__, object.__new__)


def _says_nothing(signatures: list[list[ParameterSpec]]) -> bool:
    kinds = [[parameter["kind"] for parameter in signature] for signature in signatures]
    return not kinds or kinds[0] == ["VAR_POSITIONAL", "VAR_KEYWORD"]


def _parameters(target: Any, parent: Any, name: str) -> list[ParameterSpec]:
    files = _files(target, parent)

    def default(parameter: inspect.Parameter) -> Value | None:
        if parameter.default is parameter.empty:
            return None
        expressions = default_expressions(parameter, target, parent, name)
        return encode(parameter.default, expressions, files)

    def kind(parameter: inspect.Parameter) -> str:
        is_unnamed = _OPERATOR.fullmatch(name) or _PRIVATE_PARAMETER.fullmatch(parameter.name)
        by_position = is_unnamed and parameter.kind is parameter.POSITIONAL_OR_KEYWORD
        return "POSITIONAL_ONLY" if by_position else parameter.kind.name

    return [
        {"name": p.name, "kind": kind(p), "default": default(p)}
        for p in signature_of(target).parameters.values()
    ]


def _written_signatures(target: Any, name: str) -> list[str]:
    """C code states its signature, if anywhere, at the top of its docstring."""
    if any(inspect.isfunction(layer) for layer in layers_of(target)):
        return []
    holders = [target, probe(target, "__init__")] if inspect.isclass(target) else [target]
    pattern = re.compile(
        rf"(?:\d+\. )?(?:[\w.]+\.)?(?:{re.escape(name)}|__init__)(\(.*)", re.DOTALL
    )
    for holder in holders:
        text = probe(holder, "__doc__")
        paragraphs = text.strip().split("\n\n") if isinstance(text, str) else [""]
        if "Overloaded function" in paragraphs[0]:  # as pybind11 lists them
            candidates = [
                paragraph.strip()
                for paragraph in paragraphs[1:]
                if re.match(r"\s*\d+\. ", paragraph)
            ]
        else:
            candidates = re.split(rf"\n\s*(?={re.escape(name)}\()", paragraphs[0])
        if found := [match[1] for match in map(pattern.match, candidates) if match]:
            return found
    return []


def _look_up(symbol: str, target: Any, parent: Any, package: str) -> Value | None:
    first, *rest = symbol.split(".")
    homes = [sys.modules.get(module_name(target) or ""), parent, sys.modules.get(package), builtins]
    starts = [inspect.getattr_static(home, first, _ABSENT) for home in homes if home is not None]
    for found in [*starts, sys.modules.get(first, _ABSENT)]:
        for name in rest:
            holds_constants = isinstance(found, (type, types.ModuleType))
            try:
                found = getattr(found, name) if holds_constants else _ABSENT
            except Exception:
                found = _ABSENT
        if found is not _ABSENT:
            return encode(found)
    return None


def may_exist_on_instances(parent: Any, name: str) -> bool:
    """Whether a name that a class lacks may still be had from its instances, or from a value."""
    if not inspect.isclass(parent):
        # A global that is set later, the value of a property, or what a factory function returns.
        return parent is None or hasattr(type(parent), "__get__") or inspect.isroutine(parent)
    for base in parent.__mro__:
        if name in annotated_names(base):
            return True
        for member in vars(base).values():
            code = probe(layers_of(member)[0], "__code__")
            if isinstance(code, types.CodeType) and name in code.co_names + code.co_consts:
                steps = list(dis.get_instructions(code))
                if any(step.opname == "STORE_ATTR" and step.argval == name for step in steps):
                    return True
                if code.co_name == "__init__" and name in code.co_consts:  # as for setattr
                    return True
    return False
