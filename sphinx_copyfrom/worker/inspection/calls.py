"""Which arguments a call may pass.

`inspect.signature` looks through every decorator, though one may add, drop or rename arguments.
We look through a decorator only if its source shows that it passes them on as they are.
"""

from __future__ import annotations

import ast
import contextlib
import functools
import inspect
import textwrap
import types
from inspect import Parameter
from typing import Any

from ..protocol import CallParameter, CallSpec
from .annotations import signature_of
from .docstrings import probe

_CACHE = type(functools.cache(len))
_MAX_LAYERS = 20


def calls_of(target: Any) -> list[CallSpec]:
    """A call must fit each one. There are none if the object does not say."""
    if not inspect.isclass(target):
        return _function_calls(target)
    if type(target).__call__ is not type.__call__:
        return method_calls(type(target), "__call__")
    if (target.__new__, target.__init__) == (object.__new__, object.__init__):
        return [CallSpec(parameters=[], may_rename=False)]
    hooks = [hook for hook in (target.__new__, target.__init__) if inspect.isfunction(hook)]
    if len(hooks) == 2 and _may_skip_init(target.__new__):
        del hooks[1]
    return [_bound(call) for hook in hooks for call in _function_calls(hook)]


def _may_skip_init(new: Any) -> bool:
    """A `__new__` that has a function of its own may return that, as a decorator class does."""
    constants = new.__code__.co_consts
    return any(isinstance(c, types.CodeType) and c.co_name[0] != "<" for c in constants)


def method_calls(kind: type, name: str) -> list[CallSpec]:
    """For a call on an instance."""
    static = next((vars(base)[name] for base in kind.__mro__ if name in vars(base)), None)
    if isinstance(static, (staticmethod, classmethod)):
        return _function_calls(getattr(kind, name))
    if isinstance(static, (types.FunctionType, types.MethodDescriptorType, _CACHE)):
        return list(map(_bound, _function_calls(static)))
    return []


def _bound(call: CallSpec) -> CallSpec:
    first = call["parameters"][:1]
    takes_receiver = bool(first) and first[0]["kind"].startswith("POSITIONAL")
    return {**call, "parameters": call["parameters"][takes_receiver:]}


def _function_calls(target: Any, layers: int = 0) -> list[CallSpec]:
    if isinstance(target, types.MethodType):
        return list(map(_bound, _function_calls(target.__func__, layers)))
    if not callable(target) or layers > _MAX_LAYERS:
        return []
    inner, declared = probe(target, "__wrapped__"), probe(target, "__signature__")
    if isinstance(target, _CACHE):
        return _function_calls(inner, layers + 1)
    # `functools.wraps` copies a declared signature, which then says nothing of the wrapper.
    if isinstance(declared, inspect.Signature) and declared is not probe(inner, "__signature__"):
        return [_spec(declared)]
    if not inspect.isfunction(target):
        with contextlib.suppress(Exception):
            if isinstance(target, (types.BuiltinFunctionType, types.MethodDescriptorType)):
                return [_spec(signature_of(target))]
        return []
    if inner is not None and (may_rename := _forwarding(target, inner)) is not None:
        calls = _function_calls(inner, layers + 1)
        return [{**call, "may_rename": call["may_rename"] or may_rename} for call in calls]
    return [_spec(signature_of(undecorated(target)))]


def undecorated(function: types.FunctionType) -> types.FunctionType:
    """A copy without the attributes that `inspect` would follow."""
    copy = types.FunctionType(
        function.__code__, {}, None, function.__defaults__, function.__closure__
    )
    copy.__kwdefaults__ = function.__kwdefaults__
    return copy


def _spec(signature: inspect.Signature) -> CallSpec:
    parameters = [
        CallParameter(
            name=p.name,
            kind=p.kind.name,
            is_required=p.default is p.empty
            and p.kind not in (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD),
        )
        for p in signature.parameters.values()
    ]
    return CallSpec(parameters=parameters, may_rename=False)


def _forwarding(wrapper: types.FunctionType, inner: Any) -> bool | None:
    """None unless it passes its arguments on. Then, whether it may also rename keywords."""
    code = wrapper.__code__
    if code.co_filename == contextlib.__file__:
        return False
    try:
        node = ast.parse(textwrap.dedent(inspect.getsource(code))).body[0]
        cells = dict(zip(code.co_freevars, (c.cell_contents for c in wrapper.__closure__ or ())))
    except Exception:
        return None
    if not isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
        return None
    own = node.args
    if not own.vararg or not own.kwarg or own.defaults or own.kwonlyargs:
        return None
    leading = "".join(f"{argument.arg}, " for argument in own.posonlyargs + own.args)
    passed = f"({leading}*{own.vararg.arg}, **{own.kwarg.arg})"
    forwards = {name + passed for name, value in cells.items() if value is inner}
    is_forwarded = may_rename = False
    waiting: list[ast.AST] = list(node.body)
    while waiting:
        child = waiting.pop()
        if isinstance(child, ast.Call) and ast.unparse(child) in forwards:
            is_forwarded = True
        elif isinstance(child, ast.If) and _looks_for_keyword(child.test, own.kwarg.arg):
            may_rename = True
            waiting += child.orelse
        elif isinstance(child, ast.Name) and child.id in (own.vararg.arg, own.kwarg.arg):
            return None
        else:
            waiting += ast.iter_child_nodes(child)
    return may_rename if is_forwarded else None


def _looks_for_keyword(test: ast.expr, keywords: str) -> bool:
    """As in `if "old_name" in kwargs:`."""
    if not isinstance(test, ast.Compare) or not isinstance(test.ops[0], ast.In):
        return False
    return ast.unparse(test.comparators[0]) == keywords
