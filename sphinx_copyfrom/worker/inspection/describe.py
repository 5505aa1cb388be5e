"""Walk a dotted path to an object, and report its docstring and where that was written."""

from __future__ import annotations

import inspect
import pkgutil
import sys
import types
from itertools import accumulate
from typing import Any

from ..errors import describe_error
from ..protocol import WITH_OVERRIDES, NeedsModule, QuestionSpec, Raised, WorkerAnswer
from .accessors import may_be_member
from .attributes import (
    ABSENT,
    attribute,
    is_importable,
    is_unbound_proxy,
    member,
    names_of,
    unaliased,
)
from .docstrings import definitions_of, description, probe
from .exports import list_exports
from .members import list_members
from .signatures import describe_signature
from .spelling import closest, likely_meant
from .uses import describe_use


def describe(question: QuestionSpec) -> WorkerAnswer:
    """Imports nothing. If the path needs a submodule, the answer names it for another job."""
    path = question["path"]
    try:
        if question["kind"] == "collection":
            from ..under_pytest.collecting import list_collected

            return list_collected()
        if question["kind"] == "command":
            from .commands import describe_command

            return describe_command(path, *question["symbols"])
        if question["kind"] == "use":
            return describe_use(path)
        if question["kind"] not in ("module", "exports"):
            return _walk(question)
        if path not in sys.modules:
            # The package above it may import it, and then one job serves all its neighbours.
            above = accumulate(path.split("."), lambda outer, name: f"{outer}.{name}")
            return NeedsModule(
                status="needs", module=next(m for m in above if m not in sys.modules)
            )
        if question["kind"] == "exports":
            return list_exports(path, question["symbols"])
        return list_members(path, sys.modules[path], description(sys.modules[path], path))
    except BaseException as error:  # a lazy attribute can raise anything
        return Raised(status="error", error=describe_error(error))


def _walk(question: QuestionSpec) -> WorkerAnswer:
    kind, path = question["kind"], question["path"]
    parts = path.split(".")
    parent: Any = None
    found: Any = sys.modules[parts[0]]
    module = parts[0]
    for depth, name in enumerate(parts[1:], 1):
        parent, prefix = unaliased(found), ".".join(parts[:depth])
        found = member(parent, prefix, name)
        if found is ABSENT:
            for candidate in (prefix, f"{prefix}.{name}"):
                if is_importable(candidate):
                    return {"status": "needs", "module": candidate}
            return {
                "status": "missing",
                "depth": depth,
                "similar": likely_meant(name, names_of(parent, private=name.startswith("_"))),
                "definitions": definitions_of(parent),
                "on_instances": kind == "signature" and may_be_member(parent, name),
                "dynamic": inspect.isclass(parent) and hasattr(parent, "__getattr__"),
            }
        if kind == "signature" and is_unbound_proxy(found):
            return {  # like an attribute that only instances have, of which nothing is certain
                "status": "missing",
                "depth": depth,
                "similar": None,
                "definitions": definitions_of(parent),
                "on_instances": True,
                "dynamic": False,
            }
        if isinstance(found, types.ModuleType):
            module = found.__name__
    if kind == "signature":
        return describe_signature(found, parent, parts[-1], question["symbols"], parts[0])
    described = description(_docstring_owner(found, parent, parts[-1]), module)
    if kind == "docstring":
        return described
    overrides = WITH_OVERRIDES in question["symbols"]
    return list_members(path, found, described, kind == "inherited", overrides)


def similar_package(name: str) -> str | None:
    return closest(name, (module.name for module in pkgutil.iter_modules()), cutoff=0.8)


def _docstring_owner(target: Any, parent: Any, name: str) -> Any:
    """The object itself, or the ancestor whose docstring it inherits."""
    if inspect.isclass(target):
        line: list[Any] = [base for base in target.__mro__ if base is not object]
    else:
        bases = (parent if inspect.isclass(parent) else type(parent)).__mro__
        line = [target, *(attribute(base, name) for base in bases if name in vars(base))]
    return next((item for item in line if probe(item, "__doc__") is not None), target)
