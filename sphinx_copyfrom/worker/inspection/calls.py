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
from typing import Any, NamedTuple

from ..protocol import CallParameter, CallSpec
from .annotations import signature_of
from .docstrings import probe
from .forwarding import forwarding_of, receiver_of_keywords

_CACHE = type(functools.cache(len))
_MAX_LAYERS = 20
_NAMED = ("POSITIONAL_OR_KEYWORD", "KEYWORD_ONLY")


class _Caller(NamedTuple):
    """What decides where a method's `super()` and `self.other()` lead."""

    kind: type | None = None
    is_final: bool = True  # whether no subclass can stand in for `kind`
    followed: tuple[Any, ...] = ()  # the wrappers and the forwarding functions that led here

    def after(self, function: Any) -> _Caller:
        return self._replace(followed=(*self.followed, function))


def calls_of(
    target: Any, *, is_final: bool = True, followed: tuple[Any, ...] = ()
) -> list[CallSpec]:
    """A call must fit each one. There are none if the object does not say."""
    if not inspect.isclass(target):
        return _function_calls(target, _Caller(None, is_final, followed))
    if type(target).__call__ is not type.__call__:
        return method_calls(type(target), "__call__")
    if (target.__new__, target.__init__) == (object.__new__, object.__init__):
        return [_spec(inspect.Signature())]
    hooks = [hook for hook in (target.__new__, target.__init__) if inspect.isfunction(hook)]
    if len(hooks) == 2 and _may_skip_init(target.__new__):
        del hooks[1]
    caller = _Caller(target, is_final, followed)
    calls = [_bound(call) for hook in hooks for call in _function_calls(hook, caller)]
    # A dataclass has its parameters in its body, and in those of its bases.
    classes = [base.__name__ for base in target.__mro__[:-1]]
    return [{**call, "functions": call["functions"] + classes} for call in calls]


def _may_skip_init(new: Any) -> bool:
    """A `__new__` that has a function of its own may return that, as a decorator class does."""
    constants = new.__code__.co_consts
    return any(isinstance(c, types.CodeType) and c.co_name[0] != "<" for c in constants)


def method_calls(kind: type, name: str, *, is_final: bool = True) -> list[CallSpec]:
    """For a call on an instance."""
    static = next((vars(base)[name] for base in kind.__mro__ if name in vars(base)), None)
    caller = _Caller(kind, is_final)
    if isinstance(static, (staticmethod, classmethod)):
        return _function_calls(getattr(kind, name), caller._replace(kind=None))
    if isinstance(static, (types.FunctionType, types.MethodDescriptorType, _CACHE)):
        return list(map(_bound, _function_calls(static, caller)))
    return []


def _bound(call: CallSpec) -> CallSpec:
    first = call["parameters"][:1]
    takes_receiver = bool(first) and first[0]["kind"].startswith("POSITIONAL")
    return {**call, "parameters": call["parameters"][takes_receiver:]}


def _function_calls(target: Any, caller: _Caller) -> list[CallSpec]:
    if isinstance(target, types.MethodType):
        kind = target.__self__ if inspect.isclass(target.__self__) else type(target.__self__)
        return list(map(_bound, _function_calls(target.__func__, caller._replace(kind=kind))))
    if not callable(target) or len(caller.followed) > _MAX_LAYERS:
        return []
    inner, declared = probe(target, "__wrapped__"), probe(target, "__signature__")
    if isinstance(target, _CACHE):
        return _function_calls(inner, caller.after(target))
    # `functools.wraps` copies a declared signature, which then says nothing of the wrapper.
    if isinstance(declared, inspect.Signature) and declared is not probe(inner, "__signature__"):
        return [_spec(declared)]
    if not inspect.isfunction(target):
        with contextlib.suppress(Exception):
            if isinstance(target, (types.BuiltinFunctionType, types.MethodDescriptorType)):
                return [_spec(signature_of(target))]
        return []
    if inner is not None and (may_rename := _forwarding(target, inner)) is not None:
        calls = _function_calls(inner, caller.after(target))
        return [{**call, "may_rename": call["may_rename"] or may_rename} for call in calls]
    spec = _spec(signature_of(undecorated(target)))
    spec["functions"] = [target.__qualname__]
    has_kwargs = target.__code__.co_flags & inspect.CO_VARKEYWORDS
    return [_with_forwarded(spec, target, caller) if has_kwargs else spec]


def _with_forwarded(spec: CallSpec, function: types.FunctionType, caller: _Caller) -> CallSpec:
    """In place of `**kwargs`, the keywords of the functions that it is handed to."""
    spec["hands_keywords_to"] = receiver_of_keywords(function)
    forwarding = forwarding_of(function, caller.kind, caller.is_final)
    if not forwarding or function in caller.followed:
        return spec
    names, is_closed = list(forwarding.keys), True
    caller = caller.after(function)
    for target in (own for own in forwarding.targets if own is not object.__init__):
        if inspect.isclass(target):
            calls = calls_of(target, followed=caller.followed)
        else:
            inner = target.__func__ if isinstance(target, (classmethod, staticmethod)) else target
            calls = _function_calls(inner, caller) if inspect.isfunction(inner) else []
        spec["functions"] += [name for call in calls for name in call["functions"]]
        closed = [call for call in calls if not _takes_any_keyword(call)]
        is_closed &= bool(closed)
        names += [p["name"] for call in closed for p in call["parameters"] if p["kind"] in _NAMED]
    if is_closed:
        own = spec["parameters"][:-1]
        taken = {"self", "cls", *(p["name"] for p in own if p["kind"] in _NAMED)}
        more = (name for name in dict.fromkeys(names) if name not in taken)
        spec["parameters"] = own + [
            CallParameter(name=name, kind="KEYWORD_ONLY", is_required=False) for name in more
        ]
    return spec


def _takes_any_keyword(call: CallSpec) -> bool:
    return call["may_rename"] or any(p["kind"] == "VAR_KEYWORD" for p in call["parameters"])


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
    return CallSpec(parameters=parameters, may_rename=False, functions=[], hands_keywords_to=None)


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
