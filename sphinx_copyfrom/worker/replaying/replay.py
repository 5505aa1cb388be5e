"""Run an example up to a call of the documented function, and report on it or replay it."""

from __future__ import annotations

import ast
import os
import sys
from collections.abc import Callable, Iterable
from typing import Any, NoReturn

from ..errors import describe_error
from ..execution import execute, variables
from ..processes.folder import Folder
from ..protocol import Caught, Compared, Replay, ReplayStep, Stage, Traced
from ..tracing.recording import recorder
from .arrays import Caster, arrays_in, dtype_of, fits, is_plain, named_dtype
from .calls import Call, Catcher, Slot
from .precision import LOW_PRECISIONS, NotComparable, measure_error
from .snippets import write_snippet


def replay(work: Replay, package: str, folder: Folder) -> None:
    replayer = _Replayer(work, folder)
    variables.seed()
    execute.run_example(work["example"], package, replayer.session)


class _Replayer:
    def __init__(self, work: Replay, folder: Folder) -> None:
        self._work, self._pid = work, os.getpid()
        self._wanted = set(work["wanted"])
        catcher = Catcher(work, self._handle)
        self.session = execute.Session(work["example"], folder, catcher.hooked)

    def _handle(self, call: Call) -> Any:
        if os.getpid() != self._pid:
            return call.run({})
        if self._work["call"] is None:
            return self._observe(call)
        if call.number != self._work["call"]:
            return call.run({})
        try:
            self._replay(call)
        finally:
            self._stop()

    def _stop(self) -> NoReturn:
        """An exception would not do, since the example may catch it."""
        self.session.record(Traced(event="trace", trace=recorder.take()))
        os._exit(0)

    def _observe(self, call: Call) -> Any:
        caught = Caught(
            event="caught", number=call.number, arrays={}, dtypes={}, objects=[], numbers=[]
        )
        for slot, value in call.arguments.items():
            if arrays := arrays_in(value):
                caught["arrays"][call.names[slot]] = dtype_of(arrays[0])
            elif dtype := named_dtype(value):
                caught["dtypes"][call.names[slot]] = dtype
            elif not is_plain(value):
                caught["objects"].append(call.names[slot])
            elif isinstance(value, (int, float, complex, list, tuple)):
                caught["numbers"].append(call.names[slot])
        result = call.run({})  # a call that raises shows no valid use
        if self._wanted.intersection(caught["arrays"]) or not call.number:
            self.session.record(caught)
        self._wanted.difference_update(caught["arrays"])
        if not self._wanted:
            self._stop()
        return result

    def _replay(self, call: Call) -> None:
        dtype, package = self._work["dtype"], self._work["function"].partition(".")[0]
        names = {package: sys.modules[package], **self.session.namespace}
        caster = Caster(self._work["cast_with"], names)
        slots = [slot for slot, name in call.names.items() if name in self._work["cast"]]
        cast: dict[Slot, Any] = {}
        rounded: dict[Slot, Any] = {}

        def prepare() -> None:
            cast.update(_cast(call.arguments, slots, dtype, caster))
            if dtype in LOW_PRECISIONS:  # now, since the call may change its arguments
                rounded.update(_cast(cast, slots, "float32", caster))

        if not self._step("cast", prepare):
            return
        if not self._work["only_control"]:
            snippet = self._snippet(call, dict.fromkeys(slots, dtype), caster)
            results = []
            if self._step("call", lambda: results.append(call.run(cast)), snippet):
                if dtype in LOW_PRECISIONS:
                    self._compare(results[0], call, rounded, caster)
                return
        arrays = [array for slot in slots for array in arrays_in(call.arguments[slot])]
        # A float, such as a value to fill with, may be given the array's dtype.
        arrays += [value for value in call.arguments.values() if type(value) is float]
        if not all(fits(array, dtype) for array in arrays):
            self.session.record(ReplayStep(event="step", stage="unfit", error=None, snippet=""))
            return
        self._step("control", lambda: call.run(_there_and_back(call, slots, dtype, caster)))

    def _step(self, stage: Stage, action: Callable[[], object], snippet: str = "") -> bool:
        """The journal names the stage first, so that a crash is charged to it."""
        self.session.record(ReplayStep(event="step", stage=stage, error=None, snippet=snippet))
        try:
            action()
        except BaseException as error:
            failure = describe_error(error)
            self.session.record(ReplayStep(event="step", stage=stage, error=failure, snippet=""))
            return False
        self.session.record(ReplayStep(event="step", stage="done", error=None, snippet=""))
        return True

    def _compare(self, result: Any, call: Call, rounded: dict[Slot, Any], caster: Caster) -> None:
        dtype, error, obstacle = self._work["dtype"], None, ""

        def in_float32() -> Any:  # by way of the dtype, so that each run gets copies
            return call.run(
                _cast(_cast(rounded, rounded, dtype, caster), rounded, "float32", caster)
            )

        try:
            if not all(fits(a, dtype) for slot in rounded for a in arrays_in(call.arguments[slot])):
                raise NotComparable(f"the example's values do not fit {dtype}")
            error = measure_error(result, in_float32, dtype, caster)
        except NotComparable as reason:
            obstacle = str(reason)
        except Exception as failure:
            obstacle = f"float32 raises {type(failure).__name__}"
        self.session.record(Compared(event="compared", error=repr(error or 0.0), obstacle=obstacle))

    def _snippet(self, call: Call, casts: dict[Slot, str], caster: Caster) -> str:
        example = self._work["example"]
        nodes: list[ast.stmt] = self.session.executed
        used = {n.id for node in nodes for n in ast.walk(node) if isinstance(n, ast.Name)}
        implicit = ", ".join(sorted(used.intersection(self.session.lent)))
        imports = [f"from {example['module']} import {implicit}"] if implicit else []
        if self._work["cast_with"]:
            imports.append(f"import {self._work['function'].partition('.')[0]}")
        return write_snippet(imports, nodes, call, casts, caster)


def _cast(
    arguments: dict[Slot, Any], slots: Iterable[Slot], dtype: str, caster: Caster
) -> dict[Slot, Any]:
    """An argument that names a dtype gets the new one, spelt as before."""
    slots = list(slots)
    cast = {s: caster.cast(arguments[s], dtype) for s in slots if arrays_in(arguments[s])}
    for slot in [slot for slot in slots if slot not in cast and named_dtype(arguments[slot])]:
        is_text = isinstance(arguments[slot], str)
        cast[slot] = dtype if is_text else arrays_in(next(iter(cast.values())))[0].dtype
    return {**{slot: arguments[slot] for slot in slots}, **cast}


def _there_and_back(call: Call, slots: list[Slot], dtype: str, caster: Caster) -> dict[Slot, Any]:
    def one(value: Any) -> Any:
        if type(value) in (list, tuple):
            return type(value)(map(one, value))
        return (
            caster.cast(caster.cast(value, dtype), dtype_of(value)) if arrays_in(value) else value
        )

    return {slot: one(call.arguments[slot]) for slot in slots}
