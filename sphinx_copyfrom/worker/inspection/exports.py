"""List the functions and classes that a module offers, each with all of its names."""

from __future__ import annotations

import functools
import inspect
import sys
import types
from collections import defaultdict
from typing import Any

from ..protocol import ExportsAnswer, ExportSpec
from .docstrings import module_name, probe
from .members import is_in, submodules


def list_exports(path: str, packages: list[str]) -> ExportsAnswer:
    """Objects and modules from outside `packages` are left out. Submodules are not imported."""
    module = sys.modules[path]
    declared = probe(module, "__all__")
    listed = None
    if isinstance(declared, (list, tuple, set, frozenset)):
        listed = sorted(name for name in declared if isinstance(name, str))
    folders = list(probe(module, "__path__") or [])
    children = submodules(folders)
    values = _names_of(module)
    broken = {}
    for name in [n for n in dir(module) if n[0] != "_"] if listed is None else listed:
        if name not in values:
            try:
                values[name] = getattr(module, name)  # a lazy module loads it now
            except Exception as error:
                if name not in children and not name.startswith("__"):  # `__url__` is no object
                    broken[name] = type(error).__name__
    holders = _holders(tuple(packages), len(sys.modules))
    objects, modules, foreign = {}, {}, []
    for name, value in values.items():
        if isinstance(value, types.ModuleType):
            if _is_within(value.__name__, packages) and value.__name__ in sys.modules:
                modules[name] = value.__name__
        elif not _is_function_or_class(value):
            continue
        elif _is_foreign(value, packages):
            foreign.append(name)
        else:
            home = module_name(value) or path
            objects[name] = ExportSpec(
                is_class=inspect.isclass(value),
                own_name=str(probe(value, "__name__")),
                is_defined_here=home == path or not is_in(home, value),
                has_docstring=bool(probe(value, "__doc__") or inspect.getdoc(value)),
                names=sorted({f"{path}.{name}", *holders.get(id(value), ())}),
            )
    return ExportsAnswer(
        status="exports",
        objects=objects,
        listed=listed,
        is_package=bool(folders),
        submodules=children,
        modules=modules,
        foreign=foreign,
        broken=broken,
    )


@functools.lru_cache(maxsize=1)
def _holders(packages: tuple[str, ...], module_count: int) -> dict[int, list[str]]:
    """The names that the loaded modules have for each object. A new module renews it."""
    names = defaultdict(list)
    for path, module in list(sys.modules.items()):
        if _is_within(path, list(packages)):
            for name, value in _names_of(module).items():
                names[id(value)].append(f"{path}.{name}")
    return names


def _is_within(module: str, packages: list[str]) -> bool:
    top = module.partition(".")[0]
    return top in packages or top.lstrip("_") in packages  # `_lib` is the compiled part of `lib`


def _is_function_or_class(value: Any) -> bool:
    """A type alias such as `list[int]` can be called, but is neither."""
    is_alias = type(value).__module__ in ("typing", "typing_extensions") and not any(
        kind is type for kind in type(value).__mro__
    )
    return callable(value) and not is_alias and type(value) is not types.GenericAlias


def _is_foreign(value: Any, packages: list[str]) -> bool:
    home = module_name(value)
    if home and _is_within(home, packages):
        return False
    receiver = probe(value, "__self__") if inspect.isroutine(value) else None
    if receiver is not None and not isinstance(receiver, types.ModuleType):
        owner = receiver if inspect.isclass(receiver) else type(receiver)
        if owner.__name__ != "PyCapsule" and "pybind11" not in owner.__name__:
            return not _is_within(str(owner.__module__), packages)  # a bound method
    if home and is_in(home, value):
        return True
    # What another package's decorator or factory made for ours is found in none of their modules.
    others = (name for name in list(sys.modules) if not _is_within(name, packages))
    return not _is_within(str(type(value).__module__), packages) and any(
        item is value for name in others for item in _names_of(sys.modules.get(name)).values()
    )


def _names_of(module: Any) -> dict[str, Any]:
    """Read directly, since asking a lazy module would load it."""
    try:
        return dict(object.__getattribute__(module, "__dict__"))
    except Exception:
        return {}
