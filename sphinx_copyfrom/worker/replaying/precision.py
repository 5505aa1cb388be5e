"""Measure how far a result in low precision lies from the one in float32."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import Any

from .arrays import LARGEST, Caster, dtype_of, is_array, values_of

# The gap between 1 and the next number, and the smallest number that still has all its digits.
LOW_PRECISIONS = {"float16": (2.0**-10, 2.0**-14), "bfloat16": (2.0**-7, 2.0**-126)}
# Two runs of a random function often agree on a small array, so a difference is tested further.
_RUNS_TO_BE_SURE = 20
_ROUNDINGS = 8

Numbers = list[list[float]]  # for each array of a result


class NotComparable(Exception):
    """Its text says why."""


def allowed_error(dtype: str) -> float:
    """A result may hold the error of a few roundings."""
    return _ROUNDINGS * LOW_PRECISIONS[dtype][0]


def measure_error(result: Any, in_float32: Callable[[], Any], dtype: str, caster: Caster) -> float:
    """The largest difference in any array, as a share of that array's largest value."""
    low = _numbers(result, caster)
    if not low:
        raise NotComparable("its result holds no floats")
    reference = _numbers(in_float32(), caster)
    if list(map(len, low)) != list(map(len, reference)):
        raise NotComparable("its result has another shape in float32")
    error = max(_error(ours, theirs, dtype) for ours, theirs in zip(low, reference))
    for _ in range(_RUNS_TO_BE_SURE if error > allowed_error(dtype) else 1):
        if repr(_numbers(in_float32(), caster)) != repr(reference):  # as text, NaN equals NaN
            raise NotComparable("its results in float32 differ between runs")
    return error


def _error(low: list[float], reference: list[float], dtype: str) -> float:
    """A value that the dtype cannot hold is left out, since no function could get it right."""
    pairs = [(a, b) for a, b in zip(low, reference) if abs(b) <= LARGEST[dtype]]
    if not all(math.isfinite(a) for a, _ in pairs):
        return math.inf
    scale = max([LOW_PRECISIONS[dtype][1], *(abs(b) for _, b in pairs)])
    return max((abs(a - b) for a, b in pairs), default=0.0) / scale


def _numbers(result: Any, caster: Caster) -> Numbers:
    found = []
    for part in _parts(result):
        if isinstance(part, float):
            found.append([float(part)])
        elif is_array(part) and "float" in dtype_of(part):
            # Some libraries hand out the bits of a bfloat16 as integers.
            values = values_of(
                caster.cast(part, "float32") if dtype_of(part) == "bfloat16" else part
            )
            if values is None:
                raise NotComparable("its result has no tolist or __array__")
            found.append(values)
    return found


def _parts(result: Any) -> Iterator[Any]:
    if isinstance(result, (list, tuple, dict)):
        for item in result.values() if isinstance(result, dict) else result:
            yield from _parts(item)
    else:
        yield result
