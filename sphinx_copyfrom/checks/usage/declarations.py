"""What a page's own annotations and class statements declare."""

import ast
import re
from collections.abc import Iterable, Sequence

from ...examples.uses import parsed

_MEMBER = re.compile(
    r"\bdef (\w+)|\.(\w+)\s*(?::[^=\n]+)?=(?!=)|^[ \t.]+(\w+)(?:: | = )", re.MULTILINE
)
_MAKES_NAMES = re.compile(
    r"\b(__getattr(ibute)?__|setattr|__dict__)\b|#.*(\.\.\.|…)|^\s*(\.\.\.|…)\s*$", re.MULTILINE
)


def members_in(texts: Iterable[str]) -> set[str]:
    """The names that this code may give to a class or an instance, in whichever block."""
    return {"".join(names) for text in texts for names in _MEMBER.findall(text)}


def annotated_class(node: ast.expr | None) -> ast.expr | None:
    """The `Oven` of `Oven | None`, `"Oven"` or `Oven[int]`."""
    match node:
        case ast.Constant(str(text)):
            first = next(iter((parsed(text.strip()) or ast.Module([], [])).body), None)
            return annotated_class(first.value) if isinstance(first, ast.Expr) else None
        case ast.BinOp(one, ast.BitOr(), ast.Constant(None)):
            return annotated_class(one)
        case ast.Subscript(ast.Name("Optional") | ast.Attribute(_, "Optional"), inner):
            return annotated_class(inner)
        case ast.Subscript(
            ast.Name("Annotated") | ast.Attribute(_, "Annotated"), ast.Tuple([one, *_])
        ):
            return annotated_class(one)
        case ast.Subscript(generic):
            return annotated_class(generic)
    return node if isinstance(node, ast.Name | ast.Attribute) else None


def only_base(node: ast.ClassDef) -> ast.expr | None:
    """With several, any of them may have a name."""
    bases = [annotated_class(base) or base for base in node.bases]
    bases = [base for base in bases if not ast.unparse(base).endswith(("Generic", "object"))]
    return bases[0] if len(bases) == 1 else None


def shows_all_its_members(node: ast.ClassDef, lines: Sequence[str]) -> bool:
    """A decorator or a metaclass may add some, and `...` stands for those that are left out."""
    text = "\n".join(lines[node.lineno - 1 : (node.end_lineno or 0) + 2])
    is_elided = any(isinstance(own, ast.Expr) and ast.unparse(own) == "..." for own in node.body)
    return not (node.decorator_list or node.keywords or is_elided or _MAKES_NAMES.search(text))
