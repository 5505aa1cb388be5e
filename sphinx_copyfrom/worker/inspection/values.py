"""Describe a default or a constant without giving its value away.

A value may be a secret, as that of `token=os.environ.get("TOKEN")` is. So all text comes from the
library's source, and only hashes of the value leave this process.
"""

from __future__ import annotations

import ast
import inspect
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from ..protocol import Value
from .constants import Unknown, digest, hashed, shape
from .docstrings import probe
from .expressions import Expression, literals_in

HIDDEN = "<computed>"
_MAX_CHARACTERS = 200


def encode(value: Any, expressions: Iterable[Expression] = (), files: Iterable[str] = ()) -> Value:
    """`expressions` may have given the value. If none did, `files` may still spell it out."""
    encoded: Value = {"text": HIDDEN, "computed": True}
    with suppress(Exception):  # an object may raise anything, and then stays unknown
        _add_hashes(value, encoded)
        if not any(_add_text(value, expression, encoded) for expression in expressions):
            if "name" in encoded:
                encoded["computed"] = False
            elif _is_spelt_out(value, files):
                encoded["text"], encoded["computed"] = _spell(value), False
    encoded["text"] = encoded["text"][:_MAX_CHARACTERS]
    return encoded


def _add_hashes(value: Any, into: Value) -> None:
    name = probe(value, "name")
    if isinstance(name, str) and "__members__" in dir(type(value)):
        into["text"], into["name"], into["is_member"] = f"{type(value).__name__}.{name}", name, True
        value = probe(value, "value")
    elif inspect.isclass(value) or inspect.isroutine(value):
        name = probe(value, "__name__")
        if isinstance(name, str) and name.isidentifier():
            into["text"] = into["name"] = name
            # A class with nothing in it only marks that no argument was given.
            if inspect.isroutine(value) or any(member[:2] != "__" for member in dir(value)):
                into["digest"] = hashed(f"object {name}")
        return
    if size := shape(value):
        into["shape"] = size
    if found := digest(value):
        into["digest"] = found
    else:
        into["repr_digest"] = repr_digest(repr(value))
    if isinstance(value, (str, os.PathLike)) and os.path.isabs(value):
        into["file_digest"] = hashed(os.path.basename(os.fsdecode(value)))


def repr_digest(text: str) -> str:
    return hashed(re.sub(r" at 0x[0-9a-fA-F]+", "", text))


def _add_text(value: Any, expression: Expression, into: Value) -> bool:
    """False if the value cannot have come from this expression."""
    source = ast.unparse(expression.node)
    if expression.is_local:
        return False
    with suppress(Unknown):
        literal = expression.literal()
        is_same = literal is value or digest(literal) == into.get("digest", "")
        if is_same and "name" not in into:
            into["text"], into["source"], into["computed"] = _spell(literal), source, False
            return True
        may_have_been_filled = type(value) in (list, dict, set) and type(literal) is type(value)
        if not expression.is_name and not may_have_been_filled:
            return False
    if not expression.is_name or source.rpartition(".")[2] != into.get("name"):
        into["text"] = source
    into["source"], into["computed"] = source, not expression.is_name
    if fallbacks := [_spell(fallback) for fallback in expression.fallbacks()]:
        into["fallbacks"] = fallbacks
    return True


def _is_spelt_out(value: Any, files: Iterable[str]) -> bool:
    if value is None or type(value) is bool:
        return True
    if type(value) in (list, tuple, dict, set, frozenset, str, bytes) and not value:
        return True
    if type(value) in (list, tuple):
        return all(_is_spelt_out(item, files) for item in value)
    is_scalar = type(value) in (str, bytes, int, float)
    return is_scalar and any(repr(value).lstrip("-") in literals_in(path) for path in files)


def _spell(literal: Any) -> str:
    if isinstance(literal, (set, frozenset)) and literal:  # whose order differs in each process
        text = "{" + ", ".join(sorted(map(repr, literal))) + "}"
        return text if isinstance(literal, set) else f"frozenset({text})"
    return repr(literal)
