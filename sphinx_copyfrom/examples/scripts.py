"""What a plain script needs and gives, and whether it is meant to run. Nothing is run."""

import ast
import keyword
import re
import symtable
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from .lexing import State, scan
from .tokens import STRING
from .uses import needed_names, parsed

# An elision, a placeholder, a template, or a line for a shell or IPython.
_SKETCHY = re.compile(r"\.\.\.|…|<[\w -]+>|\{[{%!*]|--8<--|(?m:^\s*([$%!]|In \[|Traceback))")
_CODE_LINE = re.compile(r"\s*(@?[A-Za-z_][\w.]*(\(|\[|\s*[-+|]?=[^=])|print ['\"\w]|[)\]}])")
_DOES_SOMETHING = (
    ast.Call,
    ast.Import,
    ast.ImportFrom,
    ast.Assign,
    ast.Assert,
    ast.FunctionDef,
    ast.AsyncFunctionDef,
    ast.ClassDef,
)
_OPENS_A_SCRIPT = re.compile(
    r"\s*(import \w|from [\w.]+ import |(async )?def |class |@|print\b"
    r"|(with|for|if) |[\w.]+( = |\())"
)


@dataclass
class Names:
    needed: set[str] = field(default_factory=set)  # globals that it reads, and has not bound
    bound: set[str] = field(default_factory=set)
    imports: dict[str, ast.stmt] = field(default_factory=dict)  # for a name, its import alone
    starred: list[str] = field(default_factory=list)  # the modules of `from module import *`
    is_sketch: bool = False  # it parses, but only shows a shape


def names_of(code: str) -> Names | None:
    """None if it does not parse."""
    if not (tree := parsed(code)):
        return None
    names = Names(imports=dict(_imports(tree)), is_sketch=_is_sketch(tree))
    stars = (n for n in tree.body if isinstance(n, ast.ImportFrom) and n.names[0].name == "*")
    names.starred = [node.module or "" for node in stars]
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(tree, "", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
            table = symtable.symtable(code, "", "exec")
    except (SyntaxError, ValueError, RecursionError):  # such as the body of a function
        names.is_sketch = True
        return names
    names.bound = {s.get_name() for s in table.get_symbols() if s.is_local() or s.is_imported()}
    read = set(_globals_read(table))
    # `x = f(x)` binds a name that it needs too.
    top = ast.Module(
        [n for n in tree.body if isinstance(n, ast.Assign | ast.AugAssign | ast.Expr)], []
    )
    early = {n for n in needed_names(top) & needed_names(tree) if n in read}
    names.needed = (read - names.bound) | early
    return names


def uses_unsure_variable(code: str, earlier: Iterable[tuple[str, bool]]) -> bool:
    """`earlier` has the code before it, each piece with whether it ran to its end."""
    variables: set[str] = set()
    unsure: set[str] = set()
    for source, has_run in earlier:
        names = _cached_names(source)
        own = names.bound - names.imports.keys()
        if has_run and unsure.isdisjoint(names.needed):
            unsure -= names.bound
        else:
            unsure |= own | (set() if has_run else names.needed & variables)
        variables |= own
    return not unsure.isdisjoint(_cached_names(code).needed)


@lru_cache(maxsize=4096)
def _cached_names(code: str) -> Names:
    """Each failure in a page looks at all the statements before it."""
    return names_of(code) or Names()


def _globals_read(table: symtable.SymbolTable) -> Iterator[str]:
    for symbol in table.get_symbols():
        if symbol.is_referenced() and symbol.is_global():
            yield symbol.get_name()
    for child in table.get_children():
        yield from _globals_read(child)


def _imports(tree: ast.Module) -> Iterator[tuple[str, ast.stmt]]:
    for node in tree.body:
        if isinstance(node, ast.Import) or (isinstance(node, ast.ImportFrom) and not node.level):
            for alias in (alias for alias in node.names if alias.name != "*"):
                alone = type(node)(**{**vars(node), "names": [alias]})
                yield alias.asname or alias.name.partition(".")[0], alone


def _is_sketch(tree: ast.Module) -> bool:
    """It leaves values out, belongs in a package, or is only data."""
    nodes = list(ast.walk(tree))
    values = [n.value for n in tree.body if isinstance(n, ast.Assign | ast.AnnAssign)]
    for node in nodes:
        if isinstance(node, ast.ImportFrom) and node.level:
            return True
        if isinstance(node, ast.Call):
            values += [*node.args, *(keyword.value for keyword in node.keywords)]
        elif isinstance(node, ast.List | ast.Set):
            values += node.elts
    is_elided = any(isinstance(value, ast.Constant) and value.value is ... for value in values)
    return is_elided or not any(isinstance(node, _DOES_SOMETHING) for node in nodes)


def is_broken_python(code: str) -> bool:
    """Whether code that does not parse was meant to, and is no sketch, signature or output."""
    lines = code.split("\n")
    bare = [STRING.sub("''", line).partition("#")[0].rstrip() for line in lines]
    filled = [line for line in bare if line]
    if not filled or _SKETCHY.search("\n".join(bare)) or not _OPENS_A_SCRIPT.match(filled[0]):
        return False
    if parsed(f"{code}\ndef _(): pass"):  # it ends in a decorator
        return False
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(code)
    except IndentationError:  # a body that is left out, or an excerpt
        return False
    except SyntaxError as error:
        return _is_code(bare, min((error.lineno or 1), len(bare)) - 1)
    except (ValueError, RecursionError, MemoryError):
        return False
    return False


def _is_code(lines: list[str], at: int) -> bool:
    """Whether the statement that holds this line is written as code."""
    state, start = State(), 0
    for number, line in enumerate(lines[: at + 1]):
        start = start if state.is_open else number
        state, _ = scan(line, state)
    first = lines[start].strip()
    is_compound = first.partition(" ")[0].rstrip(":") in keyword.kwlist
    if is_compound and first.startswith(("def ", "async def ", "class ")):
        return any(
            line.startswith(" ") for line in lines[start + 1 :] if line.strip()[:1] != ")"
        ) and start + 1 < len(lines)
    is_signature = re.search(
        r"\) *->|[(,] *(\w+ *:|[*/] *[,)])|\[,", "".join(lines[start : at + 1])
    )
    return is_compound or bool(_CODE_LINE.match(first) and not is_signature)
