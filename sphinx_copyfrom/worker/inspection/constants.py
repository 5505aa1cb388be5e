"""Work out constant expressions without running them, and hash values so that they compare.

Both a page's text and the library's values go through these functions.
"""

from __future__ import annotations

import ast
import hashlib
import math
import operator
import types
import warnings
from collections.abc import Callable, Iterator
from typing import Any

_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Pow: operator.pow,
    ast.LShift: operator.lshift,
    ast.BitOr: operator.or_,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_DISPLAYS: dict[type, type] = {ast.List: list, ast.Tuple: tuple, ast.Set: set}
_BUILTINS: dict[str, Callable[..., Any]] = {
    function.__name__: function for function in (chr, dict, float, frozenset, int, list, set, tuple)
}
_SEQUENCES = (str, bytes, list, tuple)
# A list and a tuple count as the same, since pages write one for the other.
_CONTAINERS: dict[str, tuple[type, ...]] = {
    "list": (list, tuple),
    "set": (set, frozenset),
    "dict": (dict, types.MappingProxyType),
}
_MAX_BITS = 1024
_MAX_ITEMS = 10_000


class Unknown(Exception):
    """It is no constant that we can work out."""


def parse(text: str, mode: str = "eval") -> Any:
    """The body of the syntax tree; None if the text is no Python."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return vars(ast.parse(text, mode=mode))["body"]
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def fold(node: ast.expr | None, value_of: Callable[[ast.expr], Any]) -> Any:
    """`value_of` gives the value of a plain or dotted name, or raises `Unknown`."""

    def value(node: ast.expr | None) -> Any:
        if isinstance(node, ast.Constant):
            return node.value
        if isinstance(node, (ast.Name, ast.Attribute)):
            return value_of(node)
        if isinstance(node, (ast.List, ast.Tuple, ast.Set)):
            return _DISPLAYS[type(node)](map(value, node.elts))
        if isinstance(node, ast.Dict):
            return {value(key): value(node.values[n]) for n, key in enumerate(node.keys)}
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
            keywords = {keyword.arg or "": value(keyword.value) for keyword in node.keywords}
            if node.func.id in _BUILTINS and "" not in keywords:
                return _BUILTINS[node.func.id](*map(value, node.args), **keywords)
        if isinstance(node, ast.UnaryOp):
            return _operate(node.op, value(node.operand))
        if isinstance(node, ast.BinOp):
            return _operate(node.op, value(node.left), value(node.right))
        raise Unknown

    try:
        return value(node)
    except (ValueError, ArithmeticError, TypeError, RecursionError, MemoryError):
        raise Unknown from None


def special_float(name: ast.expr) -> float:
    """The value of a name such as `inf` or `np.nan`."""
    last = ast.unparse(name).rpartition(".")[2].lower()
    if last not in ("inf", "nan"):
        raise Unknown
    return float(last)


def _operate(op: ast.AST, *operands: Any) -> Any:
    """Refuses what would take long, such as `9**9**9`."""
    sizes = [len(item) if isinstance(item, _SEQUENCES) else abs(item) for item in operands]
    repeats = isinstance(op, ast.Mult) and any(isinstance(item, _SEQUENCES) for item in operands)
    if (
        type(op) not in _OPERATORS
        or any(isinstance(item, int) and item.bit_length() > _MAX_BITS for item in operands)
        or (isinstance(op, (ast.Pow, ast.LShift)) and sizes[1] > _MAX_BITS)
        or (repeats and math.prod(sizes) > _MAX_ITEMS)
    ):
        raise Unknown
    return _OPERATORS[type(op)](*operands)


def hashed(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:32]


def digest(value: Any) -> str | None:
    """Equal for equal plain data, such as `1` and `1.0`, but not `True`. None for other objects."""
    try:
        return hashed(_canonical(value, iter(range(_MAX_ITEMS))))
    except Exception:  # a subclass of a plain type may raise anything
        return None


def shape(value: Any) -> str | None:
    """The kind and size of a container, which are known even if its items cannot be compared."""
    kind = _container(value)
    return kind and f"{kind} of {len(value)}"


def _container(value: Any) -> str | None:
    return next((name for name, kinds in _CONTAINERS.items() if isinstance(value, kinds)), None)


def _canonical(value: Any, budget: Iterator[int]) -> str:
    if next(budget, None) is None:
        raise Unknown
    if value is None or isinstance(value, bool):
        return repr(value)
    if isinstance(value, str):
        return str.__repr__(value)
    if isinstance(value, (bytes, bytearray)):
        return repr(bytes(value))
    if isinstance(value, (int, float)):
        return _number(value)
    if isinstance(value, complex):
        real, imaginary = _number(value.real + 0), _number(value.imag)  # `-1j` has the real -0.0
        return f"{real}+{imaginary}j" if value.imag else real
    kind = _container(value)
    if kind is None:
        raise Unknown
    items = [_canonical(item, budget) for item in (value.items() if kind == "dict" else value)]
    return f"{kind}({', '.join(items if kind == 'list' else sorted(items))})"


def _number(value: float) -> str:
    if isinstance(value, int) or (value and value.is_integer()):
        return str(int(value))
    return f"{value:.13g}"  # the last digits depend on how it was calculated
