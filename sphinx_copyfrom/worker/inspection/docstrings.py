"""An object's docstring, its module, and the files where it may be written."""

from __future__ import annotations

import functools
import inspect
import sys
import types
from typing import Any

from ..protocol import DefinitionSpec, DocstringAnswer

_HOLD_FUNC = (functools.cached_property, functools.partial, functools.singledispatchmethod)
_MAX_LAYERS = 20  # some objects answer `__wrapped__` for ever


def description(target: Any, nearest_module: str) -> DocstringAnswer:
    is_value = _is_plain_value(target, nearest_module.partition(".")[0])
    return DocstringAnswer(
        status="docstring",
        text=None if is_value else _docstring(target),
        module=nearest_module if is_value else module_name(target) or nearest_module,
        definitions=[] if is_value else definitions_of(target),
        value_type=type(target).__name__ if is_value else None,
    )


def _is_plain_value(target: Any, package: str) -> bool:
    """A constant's `__doc__` is that of `int` or the like, whose example is not the library's."""
    kind, text = type(target), probe(target, "__doc__")
    foreign = str(probe(kind, "__module__")).partition(".")[0] != package
    # A compiled class drops the signature from the text that its instances show.
    is_its_types = isinstance(text, str) and text in (kind.__doc__, vars(kind).get("__doc__"))
    return foreign and is_its_types and not inspect.isclass(target)


def probe(target: Any, name: str) -> Any:
    try:
        return getattr(target, name, None)
    except Exception:
        return None


def _docstring(target: Any) -> str | None:
    try:
        text = inspect.getdoc(target)
    except Exception:
        return None
    # A dataclass with no docstring is given its signature as one, and a default may be a secret.
    for kind in (target if inspect.isclass(target) else type(target)).__mro__:
        is_signature = text and text.startswith(f"{kind.__name__}(") and text.endswith(")")
        if is_signature and "__dataclass_fields__" in vars(kind) and not _is_written(text):
            return f"{kind.__name__}(...)"
    return text


def _is_written(text: str | None) -> bool:
    return any(not line.strip() or ">>>" in line for line in (text or "").split("\n")[1:])


def layers_of(target: Any) -> list[Any]:
    """The object and what it wraps, innermost first."""
    layers = [target]
    while len(layers) < _MAX_LAYERS:
        outer = layers[-1]
        if isinstance(outer, types.ModuleType) or inspect.isclass(outer):
            break
        if isinstance(outer, property):
            inner = outer.fget
        elif isinstance(outer, _HOLD_FUNC):
            inner = outer.func
        elif isinstance(outer, (types.MethodType, classmethod, staticmethod)):
            inner = outer.__func__
        else:
            inner = probe(outer, "__wrapped__")
            inner = _function_inside(outer) if inner is None else inner
        if inner is None or any(inner is layer for layer in layers):
            break
        layers.append(inner)
    return layers[::-1]


def _function_inside(holder: Any) -> Any:
    """A decorator may return an object that keeps the function, and shows its docstring."""
    names, text = probe(holder, "__dict__"), probe(holder, "__doc__")
    held = list(names.values()) if type(names) is dict and text else []
    return next((f for f in held if type(f) is types.FunctionType and f.__doc__ is text), None)


def module_name(target: Any) -> str | None:
    if isinstance(target, types.ModuleType):
        return target.__name__
    for layer in layers_of(target):
        for holder in (layer, probe(layer, "__objclass__")):
            name = probe(holder, "__module__")
            if isinstance(name, str) and name in sys.modules and name != "__main__":
                return name
    return None


def definitions_of(target: Any) -> list[DefinitionSpec]:
    """Where the docstring may be written, likeliest first: a file, and a line or a name in it."""
    sources: list[DefinitionSpec] = []

    def add(path: Any, line: int | None, name: Any, inner: int | None = None) -> None:
        if isinstance(path, str) and path.endswith(".py"):
            name = name if type(name) is str else ""
            sources.append({"path": path, "line": line, "name": name, "inner_line": inner})

    for layer in layers_of(target):
        if isinstance(layer, types.ModuleType):
            add(vars(layer).get("__file__"), 1, "")
        elif type(layer) is types.FunctionType:
            add(layer.__code__.co_filename, layer.__code__.co_firstlineno, layer.__name__)
        elif layer is not None:
            kind = layer if inspect.isclass(layer) else type(layer)
            module = sys.modules.get(str(probe(kind, "__module__")))
            methods = [m for m in vars(kind).values() if type(m) is types.FunctionType]
            own = (
                m.__code__ for m in methods if m.__qualname__.startswith(f"{kind.__qualname__}.")
            )
            lines = {code.co_filename: code.co_firstlineno for code in own}
            # A class may claim its public module; its methods know the true file.
            files = dict.fromkeys(method.__code__.co_filename for method in methods)
            for path in (probe(module, "__file__"), *files):
                add(path, None, kind.__qualname__, lines.get(path) if type(path) is str else None)
    if type(target) is types.FunctionType and target.__doc__ not in target.__code__.co_consts[:1]:
        package = str(target.__module__).partition(".")[0]
        for path, name in _named_strings(package, len(sys.modules)).get(id(target.__doc__), ()):
            add(path, None, name)
    return sources


@functools.lru_cache(maxsize=1)
def _named_strings(package: str, modules_loaded: int) -> dict[int, list[tuple[Any, str]]]:
    """By identity, the variables of a package that hold a text which it may give to `__doc__`."""
    found: dict[int, list[tuple[Any, str]]] = {}
    for dotted, module in list(sys.modules.items()):
        if dotted.partition(".")[0] == package and type(module) is types.ModuleType:
            for name, value in list(vars(module).items()):
                if type(value) is str and "\n" in value:
                    found.setdefault(id(value), []).append((vars(module).get("__file__"), name))
    return found
