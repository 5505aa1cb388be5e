"""Find the names that an example uses without defining them, and where each can be had."""

from __future__ import annotations

import ast
import builtins
import dis
import importlib
import types
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from ..protocol import RunExample
from .script import Statement


class Usage:
    """The global names that some statements bind, and those they read before binding."""

    def __init__(self, statements: Iterable[Statement]) -> None:
        self.bound: set[str] = set()
        self.free: set[str] = set()
        self._read_later: set[str] = set()
        self._star_imports: list[str] = []
        for statement in statements:
            for node, code in statement.pieces:
                self._scan(code, top=True)
                if isinstance(node, ast.ImportFrom) and node.names[0].name == "*":
                    self._star_imports.append(node.module or "")
        self.free |= self._read_later - self.bound

    def _scan(self, code: types.CodeType, top: bool) -> None:
        local = self.bound if top else set()
        for instruction in dis.get_instructions(code):
            name, operation = instruction.argval, instruction.opname
            if operation == "STORE_NAME":
                local.add(name)
            elif operation == "STORE_GLOBAL":
                self.bound.add(name)
            elif operation in ("LOAD_NAME", "LOAD_GLOBAL") and name not in local:
                (self.free if top else self._read_later).add(name)
        for constant in code.co_consts:
            if isinstance(constant, types.CodeType):
                self._scan(constant, top=False)

    def starred(self) -> set[str]:
        """What its `from m import *` statements bring. This imports those modules."""
        names: dict[str, Any] = {}
        for module in self._star_imports:
            with suppress(Exception):
                exec(f"from {module} import *", names)
        return set(names)


class ImplicitNames:
    """What to take from earlier blocks and from the defining module."""

    def __init__(
        self,
        example: list[Statement],
        earlier: list[list[Statement]],
        work: RunExample,
        given: set[str],
    ) -> None:
        def lacking(names: set[str]) -> set[str]:
            # A builtin means the builtin, unless the documented object has that very name.
            absent = names - given - {"__annotations__"}
            return {n for n in absent if n not in vars(builtins) or n == work["shadowed_builtin"]}

        usage = Usage(example)
        wanted = lacking(usage.free)
        if wanted:
            wanted -= usage.starred()
        self.statements: list[Statement] = []
        bound: set[str] = set()
        needed = set(wanted)
        usages = [Usage(block) for block in earlier] if wanted else []
        supplies = [block.bound | block.starred() for block in usages]
        for position in reversed(range(len(usages))):
            defined_before = set().union(*supplies[:position])
            # A block that only uses one of the names may still change its value.
            if needed & (supplies[position] | (usages[position].free & defined_before)):
                self.statements[:0] = earlier[position]
                bound |= supplies[position]
                needed |= lacking(usages[position].free)
        offered = module_names(work["module"]) if needed else {}
        self.values = {name: offered[name] for name in needed if name in offered}
        self.from_blocks = sorted(wanted & bound)
        self.from_module = sorted((wanted - bound) & self.values.keys())


def module_names(module: str) -> dict[str, Any]:
    try:
        return vars(importlib.import_module(module))
    except Exception:
        return {}
