"""The names that a page's code makes for itself, or takes from other libraries."""

import ast
import builtins
import sys
from collections.abc import Collection, Iterable, Iterator

from ...examples.uses import own_names
from ..usage.declarations import annotated_class
from .spellings import LITERAL

_PLAIN_DECORATORS = ("classmethod", "override", "property", "staticmethod")
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_LITERALS = (
    ast.Constant,
    ast.Dict,
    ast.JoinedStr,
    ast.List,
    ast.Set,
    ast.Tuple,
    ast.ListComp,
    ast.DictComp,
)


class PageNames:
    """The order of the blocks plays no part, so a name counts wherever it is bound."""

    def __init__(
        self, statements: Iterable[ast.stmt], packages: Collection[str], modules: Collection[str]
    ) -> None:
        """`modules` has the last names of the library's modules."""
        nodes = [node for statement in statements for node in ast.walk(statement)]
        self.imported: set[str] = set()  # from the packages
        self.foreign = {LITERAL}  # all that stands for something of another library
        for node in nodes:
            for name, source in _imports(node):
                is_ours = source in packages
                (self.imported if is_ours else self.foreign).add(name)
                self.foreign.update([] if is_ours else [source])
        self.bound = {name for node in nodes for name in own_names(node)} - self.imported
        self.functions = {node.name for node in nodes if isinstance(node, _FUNCTIONS)}
        self.parameters = {node.arg for node in nodes if isinstance(node, ast.arg)}
        self.foreign |= {*dir(builtins), *sys.stdlib_module_names} - self.bound - self.imported
        # In `requests.Session()`, the name that nothing binds is a package.
        classes = (n for n in nodes if isinstance(n, ast.Attribute) and n.attr.istitle())
        roots = {
            n.value.id for n in classes if isinstance(n.value, ast.Name) and n.value.id.islower()
        }
        self.foreign |= roots.difference(self.bound, self.imported, modules)
        self.foreign -= {"super", *packages}
        self._spread(nodes)
        self.members: set[str] = set()  # those that its own classes define or set
        self.overrides: set[str] = set()  # methods of classes that may derive from the library's
        for node in nodes:
            self._note_members(node)

    def _spread(self, nodes: list[ast.AST]) -> None:
        """What is made from something foreign is foreign too."""
        sources = [pair for node in nodes for pair in _sources(node)]
        while new := {name for name, roots in sources if self.foreign >= roots} - self.foreign:
            self.foreign |= new

    def _note_members(self, node: ast.AST) -> None:
        match node:
            case ast.ClassDef(name, body=body):
                for member in body:
                    if isinstance(member, _FUNCTIONS):
                        # A hook that a decorator registers may have any name.
                        is_hook = any(
                            ast.unparse(d) not in _PLAIN_DECORATORS for d in member.decorator_list
                        )
                        (self.members if is_hook or name in self.foreign else self.overrides).add(
                            member.name
                        )
                    else:
                        self.members.update(
                            n for inner in ast.walk(member) for n in own_names(inner)
                        )
            case ast.Attribute(ast.Name("self"), name, ast.Store()):
                self.members.add(name)


def _imports(node: ast.AST) -> Iterator[tuple[str, str]]:
    """Each name that it binds, with the package that gives it."""
    if isinstance(node, ast.Import):
        yield from ((own_names(alias)[0], alias.name.partition(".")[0]) for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        source = "." * node.level + (node.module or "").partition(".")[0]
        yield from ((own_names(alias)[0], source) for alias in node.names)


def _sources(node: ast.AST) -> Iterator[tuple[str, set[str]]]:
    """The name that it binds, with the names at the start of the expressions that make it."""
    match node:
        case ast.Assign([ast.Name(name)], value) | ast.withitem(value, ast.Name(name)):
            yield name, {_root(value)}
        case ast.AnnAssign(ast.Name(name), annotation) | ast.arg(name, ast.expr() as annotation):
            yield name, {_root(annotated_class(annotation))} - {"Any", "object"} or {""}
        case ast.ClassDef(name, bases):
            yield name, set(map(_root, bases))


def _root(node: ast.expr | None) -> str:
    while isinstance(node, ast.Attribute | ast.Await | ast.Call | ast.Subscript):
        node = node.func if isinstance(node, ast.Call) else node.value
    if isinstance(node, ast.Name):  # `next(items)` gives whatever the items are
        return "" if node.id in ("getattr", "iter", "max", "min", "next") else node.id
    is_none = isinstance(node, ast.Constant) and node.value in (None, ...)
    return LITERAL if isinstance(node, _LITERALS) and not is_none else ""
