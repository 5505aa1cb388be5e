"""Compare a written default with the real one. Constants are folded, and no code is run."""

import ast
import math
import operator
import re
import warnings
from collections.abc import Callable, Mapping
from typing import Any

from ...worker.protocol import Value

_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Pow: operator.pow,
    ast.LShift: operator.lshift,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_SYMBOL = re.compile(r"[^\W\d]\w*(\.[^\W\d]\w*)*")
_LITERAL_WORDS = ("True", "False", "None")


class _Unknown(Exception):
    """The text is no constant that we can work out."""


def is_symbol(text: str) -> bool:
    return bool(_SYMBOL.fullmatch(text)) and text not in _LITERAL_WORDS


def agrees(text: str, live: Value, symbols: Mapping[str, Value | None]) -> bool:
    """Whether a written default matches the real one. True when in doubt."""
    if text.replace(" ", "") == live["text"].replace(" ", ""):
        return True
    if "written" in live:  # it comes from a docstring, so it is text too
        try:
            live = {"text": live["text"], "value": _fold_text(live["text"])}
        except _Unknown:
            return True
    if is_symbol(text):
        return _symbol_agrees(text, symbols.get(text), live)
    try:
        value = _fold_text(text)
    except _Unknown:
        return True
    if "member" in live and isinstance(value, str) and value.lower() == live["member"].lower():
        return True
    return "value" not in live or _equal(value, live["value"])


def _symbol_agrees(text: str, meant: Value | None, live: Value) -> bool:
    last = text.rpartition(".")[2]
    if "member" in live:
        return last == live["member"] or (meant is not None and meant["text"] == live["text"])
    if "value" not in live or last == live["value"]:  # `float32` for 'float32'
        return True
    if meant is not None:
        return "value" in meant and _equal(meant["value"], live["value"])
    if isinstance(live["value"], float) and last.lower() == "inf":
        return live["value"] == math.inf
    # A constant that we cannot find may be right. A plain word, such as `Fasle`, is not.
    return "." in text or (text.isupper() and text.title() not in _LITERAL_WORDS)


def _equal(a: Any, b: Any) -> bool:
    if isinstance(a, list | tuple) and isinstance(b, list | tuple):
        return len(a) == len(b) and all(map(_equal, a, b))
    if isinstance(a, float) and isinstance(b, int | float) and abs(b) < 1e300:
        return math.isclose(a, b, rel_tol=1e-12)
    return bool(a == b)


def _fold_text(text: str) -> Any:
    try:
        with warnings.catch_warnings(action="ignore"):
            return _fold(ast.parse(text, mode="eval").body)
    except (SyntaxError, ValueError, ArithmeticError, TypeError, RecursionError, MemoryError):
        raise _Unknown from None


def _fold(node: ast.expr) -> Any:
    match node:
        case ast.Constant(value=value) if value is not Ellipsis:
            return value
        case ast.List(elts=items) | ast.Tuple(elts=items):
            return [_fold(item) for item in items]
        case ast.Dict(keys=[]):
            return {}
        case ast.Call(func=ast.Name(id="float"), args=[ast.Constant(value=str(text))]):
            return float(text)
        case ast.UnaryOp(op=op, operand=operand) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)](_number(operand))
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
            a, b = _number(left), _number(right)
            if not isinstance(op, ast.Pow | ast.LShift) or abs(b) <= 1024:
                return _OPERATORS[type(op)](a, b)
    raise _Unknown


def _number(node: ast.expr) -> float:
    value = _fold(node)
    if not isinstance(value, int | float) or (isinstance(value, int) and value.bit_length() > 1024):
        raise _Unknown
    return value
