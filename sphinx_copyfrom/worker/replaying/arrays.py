"""Arrays of any library: tell their dtype, cast them, and read their values."""

from __future__ import annotations

import enum
import math
import numbers
import re
import sys
from collections.abc import Iterator
from typing import Any

DTYPE = r"bfloat16|float(?:16|32|64|128)|u?int(?:8|16|32|64)|complex(?:32|64|128|256)|bool"
_NAMED = re.compile(rf"(?<![a-z0-9])(?:{DTYPE})(?![a-z0-9])")
LARGEST = {"float16": 65504.0, "bfloat16": 3.39e38, "float32": 3.4e38, "complex64": 3.4e38}


def is_array(value: Any) -> bool:
    """A layer may have a `dtype` and a `to` as well, but an array cannot be called."""
    return not callable(value) and hasattr(value, "dtype")


def arrays_in(value: Any) -> list[Any]:
    """An argument may be an array, or a list or a tuple that holds some."""
    items = value if type(value) in (list, tuple) else [value]
    return [item for item in items if is_array(item)]


def dtype_of(array: Any) -> str:
    text = str(array.dtype)
    named = _NAMED.search(text.lower())
    return named[0] if named else text


def named_dtype(value: Any) -> str | None:
    """The dtype that an argument such as `"float32"` or `lib.float32` names."""
    if isinstance(value, type):
        text = value.__name__
    elif isinstance(value, (str, enum.Enum)) or "type" in type(value).__name__.lower():
        text = str(value).rpartition(".")[2]
    else:
        return None
    return text if _NAMED.fullmatch(text) else None


def is_plain(value: Any) -> bool:
    """False for an object, such as a layer, in which there may be arrays that no cast reaches."""
    if type(value) in (list, tuple, set):
        return all(map(is_plain, value))
    if type(value) is dict:
        return all(is_plain(item) and not arrays_in(item) for item in value.values())
    simple = (numbers.Number, str, bytes, slice, range, enum.Enum, type, type(None), type(...))
    return isinstance(value, simple) or is_array(value) or bool(named_dtype(value))


class Caster:
    """`expression` is the `dtype-cast` setting, which may use the names in `namespace`."""

    def __init__(self, expression: str, namespace: dict[str, Any]) -> None:
        self._expression, self._namespace = expression, namespace

    def expression(self, array: Any, dtype: str) -> tuple[str, str]:
        """Code that casts `x` to `dtype`, and the module that it needs imported, if any."""
        if self._expression:
            return self._expression, ""
        if hasattr(array, "astype"):
            return "x.astype(dtype)", ""
        if not hasattr(array, "to"):
            raise TypeError(f"{type(array).__name__} has no astype or to; set dtype-cast")
        for kind in type(array).__mro__:  # `to` usually takes a string for the name of a device
            package = kind.__module__.partition(".")[0]
            if package != "builtins" and hasattr(sys.modules.get(package), dtype):
                return f"x.to({package}.{dtype})", package
        return "x.to(dtype)", ""

    def cast(self, value: Any, dtype: str) -> Any:
        if type(value) in (list, tuple):
            return type(value)(self.cast(item, dtype) if is_array(item) else item for item in value)
        code, package = self.expression(value, dtype)
        modules = {package: sys.modules[package]} if package else {}
        result = eval(code, {**self._namespace, **modules, "x": value, "dtype": dtype})
        if dtype_of(result) != dtype:  # JAX, for one, quietly gives float32 for float64
            raise TypeError(f"the cast gave {dtype_of(result)}")
        return result


def values_of(array: Any) -> list[Any] | None:
    """As one flat list of Python's numbers; None if they cannot be read."""
    try:
        return list(_flat((array if hasattr(array, "tolist") else array.__array__()).tolist()))
    except Exception:
        return None


def _flat(value: Any) -> Iterator[Any]:
    if isinstance(value, (list, tuple)):
        for item in value:
            yield from _flat(item)
    else:
        yield value + 0  # raises for what is no number


def fits(array: Any, dtype: str) -> bool:
    """Only the range counts. Losing a fraction leaves a valid array of integers."""
    values = [array] if isinstance(array, float) else values_of(array) or []
    if dtype == "bool":
        return all(value in (0, 1) for value in values)
    if not dtype.startswith("complex") and any(value.imag for value in values):
        return False
    if integer := re.fullmatch(r"(u?)int(\d+)", dtype):
        end = 2 ** (int(integer[2]) - (not integer[1]))
        return all((0 if integer[1] else -end) <= value.real < end for value in values)
    return not any(LARGEST.get(dtype, math.inf) < abs(value) < math.inf for value in values)
