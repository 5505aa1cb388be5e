"""Which names a piece of code binds."""

import ast
from collections.abc import Iterable


class Bindings:
    """Remembers its answer for each statement, since statements nest."""

    def __init__(self) -> None:
        self._known: dict[ast.AST, list[str]] = {}

    def within(self, nodes: Iterable[ast.AST]) -> list[str]:
        """Each binding of a name, at any depth."""
        names: list[str] = []
        waiting = list(nodes)
        while waiting:
            node = waiting.pop()
            if isinstance(node, ast.stmt):
                if node not in self._known:
                    self._known[node] = own_names(node) + self.within(ast.iter_child_nodes(node))
                names += self._known[node]
            elif isinstance(node, ast.Name):
                names += own_names(node)
            elif isinstance(node, ast.Attribute):
                waiting.append(node.value)
            elif not isinstance(node, ast.Constant):
                names += own_names(node)
                waiting += ast.iter_child_nodes(node)
        return names


def own_names(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Name):
        return [] if isinstance(node.ctx, ast.Load) else [node.id]
    if isinstance(node, ast.arg):
        return [node.arg]
    if isinstance(node, ast.alias):
        return [node.asname or node.name.partition(".")[0]]
    name = getattr(node, "name", None) or getattr(node, "rest", None)
    return [name] if isinstance(name, str) else []
