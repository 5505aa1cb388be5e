"""Choose the plain Python blocks that are whole, alone or with the blocks above them.

A block that is whole by itself runs by itself, as it would for a reader who pastes it. One that
needs names joins the blocks that gave them. Any other is a fragment, which is only read.
"""

import ast
import builtins
import re
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ...examples.scripts import Names, is_broken_python, names_of
from ...examples.uses import code_of
from ...sources.document import CodeBlock, PageBlock
from ..base import Context
from .kinds import is_marker, kind_of
from .pieces import Piece
from .skipping import skips_of
from .status import Where, is_plain_script, takes_part

_ALWAYS = {*vars(builtins), "__file__", "__annotations__", "__builtins__"}
_MAIN = -1  # the group of the blocks that the project's tool runs
_ANY = "*"  # stands for the unknown names of `from other import *`


class Fragment(NamedTuple):
    piece: Piece
    reason: str


@dataclass
class Plan:
    main: list[Piece] = field(default_factory=list)  # with the scripts that belong among them
    groups: list[list[Piece]] = field(default_factory=list)
    fragments: list[Fragment] = field(default_factory=list)


def plan_scripts(
    pieces: Iterable[tuple[Piece, Where]],
    context: Context,
    is_recorded: Callable[[Piece], bool],
    may_join: bool,
) -> Plan:
    """Unless `may_join`, no script runs among the other blocks, whose verdicts it could change."""
    pieces = list(pieces)
    if not any(is_plain_script(piece.block, where, context) for piece, where in pieces):
        return Plan([piece for piece, where in pieces if takes_part(piece.block, where, context)])
    planner, skip = _Planner(context, may_join), ""
    for piece, where in pieces:
        block = piece.block
        planner.enter(block)
        if is_plain_script(block, where, context):
            piece = replace(piece, is_plain=True)
            if skip:  # the marker is among the other blocks
                planner.place(piece, _MAIN)
            else:
                planner.add_script(piece, is_left_out=is_recorded(piece) or any(skips_of(block)))
        elif takes_part(block, where, context):
            planner.add_other(piece)
        if block.directive == "skip" and is_marker(block):
            skip = "" if block.argument.startswith("end") else block.argument
        elif kind_of(block) and skip.startswith("next"):
            skip = ""
    return planner.plan()


class _Planner:
    def __init__(self, context: Context, may_join: bool) -> None:
        self._context, self._may_join = context, may_join
        self._placed: list[tuple[Piece, int]] = []  # each with its group
        self._givers: dict[str, int] = {}  # by name, the group that bound it last
        # By name, the import of a block that does not run.
        self._loans: dict[str, tuple[Piece, ast.stmt]] = {}
        self._fragments: list[Fragment] = []
        self._modules = set(
            context.packages
        )  # of the library, which a block may have meant to import
        self._object = ""  # the one in whose description the last block stood
        self._in_object: set[str] = set()  # the names that were bound there
        self._variables: set[str] = set()  # the names that no import binds
        self._from_imports: set[str] = set()  # the names that the tool's blocks got with `from`
        self._unsure: set[str] = set()  # those of them that a block which does not run has used
        setup = f"{context.settings.setup}\n{context.conf.names.get('doctest_global_setup') or ''}"
        self._given = _ALWAYS | self._bound(names_of(setup) or Names())

    def enter(self, block: CodeBlock) -> None:
        """In an API reference, the examples of one object say nothing of the next one's."""
        owner = block.owner if isinstance(block, PageBlock) else ""
        if block.lines and not (self._object and f"{owner}.".startswith(f"{self._object}.")):
            self._givers = {
                n: group for n, group in self._givers.items() if n not in self._in_object
            }
            self._object, self._in_object = owner, set()

    def _run(self, piece: Piece, names: Names, group: int) -> None:
        is_unsure = not self._unsure.isdisjoint(names.needed)
        self.place(replace(piece, follows_a_fragment=is_unsure), group)
        variables = names.bound - names.imports.keys()
        self._variables = (self._variables - names.bound) | variables
        self._unsure = (self._unsure | variables) if is_unsure else (self._unsure - names.bound)
        self._in_object |= variables if self._object else set()

    def place(self, piece: Piece, group: int) -> None:
        self._placed.append((piece, group))

    def add_other(self, piece: Piece) -> None:
        names = names_of(code_of(piece.block.dedented)) or Names()
        if self._may_join:
            self._merge({self._givers[name] for name in names.needed & self._givers.keys()}, _MAIN)
            self._givers |= dict.fromkeys(self._bound(names), _MAIN)
            self._from_imports -= names.bound
            self._from_imports |= _imported_by(ast.ImportFrom, names)
            self._run(piece, names, _MAIN)
        else:
            self._lend(piece, names)
            self.place(piece, _MAIN)

    def add_script(self, piece: Piece, is_left_out: bool) -> None:
        code, group = "\n".join(piece.block.dedented), len(self._placed)
        names = names_of(code)
        if is_left_out or (names is None and not piece.is_old and is_broken_python(code)):
            self.place(piece, group)  # so that it is reported as skipped, or as not compiling
            why = ""
        elif why := "about old versions" if piece.is_old else self._why_not_whole(names, code):
            self._fragments.append(Fragment(piece, why))
        if names is None:
            self._unsure |= self._variables.intersection(re.findall(r"\w+", code))
            return
        sources = (getattr(statement, "module", None) or "" for statement in names.imports.values())
        self._modules.update(m for m in sources if m.partition(".")[0] in self._context.packages)
        if is_left_out or why:
            self._lend(piece, names)
            return
        needed = names.needed & self._givers.keys()
        if names.needed - needed - self._given:
            needed |= {_ANY} & self._givers.keys()
        groups = {self._givers[name] for name in needed}
        self._merge(groups, group := min(groups, default=group))
        for name in sorted((names.needed - needed - self._given) & self._loans.keys()):
            self.place(_only_the_import(*self._loans[name]), group)
        self._run(piece, names, group)
        # After `from glob import glob`, a script's `import glob` is not meant for later prompts.
        own = self._from_imports & _imported_by(ast.Import, names)
        self._givers |= dict.fromkeys(self._bound(names) - own, group)

    def _why_not_whole(self, names: Names | None, code: str) -> str:
        """A block that lacks only an import runs too, and so shows that the import is lost."""
        if names is None:
            return "fragments: it is not all Python"
        if names.is_sketch:
            return "fragments: it leaves something out, or is only data"
        known = self._given | self._givers.keys() | self._bound(names, only_starred=True)
        lacking = names.needed - known - self._loans.keys() - set(self._context.packages)
        lacking -= {
            n for n in lacking & sys.stdlib_module_names if names.imports and f"{n}." in code
        }
        for module in sorted(self._modules) if lacking and _ANY not in known else ():
            lacking -= self._context.library.exported_by(module)
        if not lacking or _ANY in known:
            return ""
        return f"fragments: it needs {', '.join(sorted(lacking))}, which no block above it defines"

    def _lend(self, piece: Piece, names: Names) -> None:
        """Of a block that does not run here, only the imports can serve later ones."""
        self._unsure |= names.bound | (names.needed & self._variables)
        self._unsure -= names.imports.keys()
        for name in names.bound - names.imports.keys():
            self._givers.pop(name, None)
            self._loans.pop(name, None)
        self._loans |= {name: (piece, statement) for name, statement in names.imports.items()}

    def _bound(self, names: Names, only_starred: bool = False) -> set[str]:
        bound = set() if only_starred else set(names.bound)
        for module in names.starred:
            is_own = module.partition(".")[0] in self._context.packages
            bound |= (
                self._context.library.exported_by(module, with_imports=True) if is_own else {_ANY}
            )
        return bound

    def _merge(self, groups: set[int], into: int) -> None:
        self._placed = [(piece, into if own in groups else own) for piece, own in self._placed]
        self._givers = {name: into if own in groups else own for name, own in self._givers.items()}

    def plan(self) -> Plan:
        groups: dict[int, list[Piece]] = {_MAIN: []}
        for piece, group in self._placed:
            groups.setdefault(group, []).append(piece)
        return Plan(groups.pop(_MAIN), list(groups.values()), self._fragments)


def _imported_by(kind: type[ast.stmt], names: Names) -> set[str]:
    return {name for name, statement in names.imports.items() if isinstance(statement, kind)}


def _only_the_import(piece: Piece, statement: ast.stmt) -> Piece:
    """The other lines are blank, so a failure is still reported where the import is written."""
    lines = [""] * len(piece.block.lines)
    lines[statement.lineno - 1] = ast.unparse(statement)
    return replace(
        piece,
        block=replace(
            piece.block, lines=tuple(lines), language="python", directive="", origin="fence"
        ),
        is_plain=True,
        is_loan=True,
    )
