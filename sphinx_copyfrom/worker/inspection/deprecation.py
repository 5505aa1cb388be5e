"""Whether the library has deprecated an object, and what it advises."""

from __future__ import annotations

import ast
import inspect
import re
import types
from typing import Any

from .docstrings import layers_of, probe
from .expressions import node_of

ABOUT_THE_FUTURE = (DeprecationWarning, PendingDeprecationWarning, FutureWarning)
_NOTE = re.compile(r"^\.\. (?:version-)?deprecated::(.*(?:\n+[ \t]+.*)*)", re.MULTILINE)
# Such a note is about one way of calling the object, and the object itself stays.
_ABOUT_A_PART = re.compile(
    r"\b(param(eter)?s?|arg(ument)?s?|keywords?|kwargs?|options?|pass(ing|ed)?|attributes?"
    r"|values?|default|behaviou?r|support|setting|using|calling|specifying|returning)\b",
    re.IGNORECASE,
)


def deprecation_of(target: Any) -> str | None:
    """The library's advice, which may be empty. None if the object is not deprecated."""
    function = (layers := layers_of(target))[0]
    for layer in layers:
        # A subclass inherits the mark, but is not deprecated itself.
        names = probe(layer, "__dict__") or {}
        if isinstance(advice := names.get("__deprecated__"), str):
            return advice
    if inspect.isclass(target):
        own = _first_warning(vars(target).get("__init__"))
        return _note(vars(target).get("__doc__"), target) or own
    if isinstance(target, types.ModuleType) or inspect.isroutine(function):
        return _note(probe(target, "__doc__"), function) or _first_warning(function)
    return None


def _note(docstring: Any, target: Any) -> str | None:
    """A `.. deprecated::` note at the margin. One that is indented is about a parameter."""
    text = inspect.cleandoc(docstring) if isinstance(docstring, str) else ""
    for note in _NOTE.findall(text):
        version, *words = note.split() or [""]
        advice = " ".join(words)
        topic = re.split(r"(?<=[.;]) |\b(?:[Uu]se|in favou?r of|instead)\b", advice)[0]
        quoted = set(re.findall(r"[`*](\w+)[`*=]", topic)) - {probe(target, "__name__")}
        # By custom, stars mark a parameter, and the note may outlive it.
        is_starred = any(f"*{name}*" == topic.partition(" ")[0] for name in quoted)
        names_a_part = is_starred or any(_is_part(name, target) for name in quoted)
        if not (names_a_part or _ABOUT_A_PART.search(topic)):
            return f"since {version}: {advice}" if advice else f"since {version}"
    return None


def _is_part(name: str, target: Any) -> bool:
    function = layers_of(probe(target, "__init__"))[0] if inspect.isclass(target) else target
    parameters = probe(probe(function, "__code__"), "co_varnames") or ()
    return name in parameters or inspect.getattr_static(target, name, None) is not None


def _first_warning(function: Any) -> str | None:
    """The text of a deprecation warning that each call of the function gives."""
    if not inspect.isfunction(function) or "warn" not in function.__code__.co_names:
        return None
    node = node_of(function)
    for statement in node.body if node and isinstance(node.body, list) else ():
        if not isinstance(statement, (ast.Expr, ast.Import, ast.ImportFrom, ast.Assign)):
            return None
        call = statement.value if isinstance(statement, ast.Expr) else None
        if isinstance(call, ast.Call) and ast.unparse(call.func).rpartition(".")[2] == "warn":
            given = [*call.args, *(keyword.value for keyword in call.keywords)]
            if any(re.search("Deprecat.*Warning$", ast.unparse(value)) for value in given[1:]):
                first = given[0]
                return str(first.value) if isinstance(first, ast.Constant) else ""
    return None
