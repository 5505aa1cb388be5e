"""What one version of a source file defines.

Old versions may be Python 2 or half typed, so the text is split into tokens and never parsed.
"""

import keyword
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

Kind = Literal["module", "class", "function", "value", "parameter", "import"]

TOKEN = re.compile(
    r"#[^\n]*|\\\n|\n[ \t]*"
    r"""|[A-Za-z]{0,2}(?:"{3}(?:\\.|[^\\])*?"{3}|'{3}(?:\\.|[^\\])*?'{3}"""
    r"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')"""
    r"|\w+|[-+*/%&|^<>=!:]=|\*\*|->|\S",
    re.DOTALL,
)


@dataclass(eq=False)
class Definition:
    kind: Kind
    name: str
    head: list[str] = field(default_factory=list)  # a class's bases, or a default or a value
    body: list[str] = field(default_factory=list)  # without its docstring
    docstring: str = ""
    children: dict[str, "Definition"] = field(default_factory=dict)  # members, or parameters
    takes_any_keyword: bool = False

    def add(self, child: "Definition") -> "Definition":
        """An overload or a setter joins the first definition of its name."""
        return self.children.setdefault(child.name, child)

    def walk(self, above: str = "") -> Iterator[tuple[str, "Definition"]]:
        """All that it holds, each with its qualified name."""
        for name, child in self.children.items():
            yield above + name, child
            yield from child.walk(f"{above}{name}.")


def is_string(token: str) -> bool:
    return len(token) > 1 and token[-1] in "\"'"


def statements(code: str) -> Iterator[tuple[int, list[str]]]:
    """The indent and the tokens of each logical line."""
    indent, depth, tokens = 0, 0, list[str]()
    for token in TOKEN.findall(code.replace("\r\n", "\n").removeprefix("\ufeff") + "\n"):
        if token[0] == "\n" and depth <= 0:
            yield from [(indent, tokens)] if tokens else []
            indent, depth, tokens = len(token[1:].expandtabs()), 0, []
        elif token[0] not in "#\\\n":
            depth += (token in "([{") - (token in ")]}")
            tokens.append(token)


def read_definitions(code: str) -> Definition:
    module = Definition("module", "")
    scopes = [(-1, module)]
    for indent, tokens in statements(code):
        while scopes[-1][0] >= indent:
            scopes.pop()
        scope, tokens = scopes[-1][1], tokens[tokens[0] == "async" :]
        if tokens and all(map(is_string, tokens)):
            scope.docstring = scope.docstring or " ".join(" ".join(tokens).split())
            continue
        for _, outer in scopes:
            outer.body += tokens
        if scope.kind == "function":
            if len(scopes) > 2 and tokens[:2] == ["self", "."]:
                _add_value(scopes[-2][1], tokens[2:])
        elif tokens[1:] and tokens[0] in ("def", "class"):
            scopes.append((indent, _add_definition(scope, tokens)))
        elif tokens[1:] and tokens[0] in ("from", "import"):
            names = tokens[tokens.index("import") + 1 :] if "import" in tokens else []
            for name, following in zip(names, [*names[1:], ","], strict=False):
                if following in (",", ")"):
                    scope.add(Definition("import", name))
        else:
            _add_value(scope, tokens)
    return module


def _add_value(scope: Definition, tokens: list[str]) -> None:
    if (
        tokens[1:2] in (["="], [":"])
        and tokens[0].isidentifier()
        and not keyword.iskeyword(tokens[0])
    ):
        scope.add(Definition("value", tokens[0], _after("=", tokens) or tokens[1:]))


def _add_definition(scope: Definition, tokens: list[str]) -> Definition:
    own = scope.add(Definition("class" if tokens[0] == "class" else "function", tokens[1]))
    items, rest = _bracketed(tokens[2:])
    own.body += _after(":", rest)
    if own.kind == "class":
        own.head = [token for item in items for token in item]
    for item in items if own.kind == "function" else ():
        if item[0] == "**":
            own.takes_any_keyword = True
        elif item[0].isidentifier() and item[0] not in ("self", "cls"):
            own.add(Definition("parameter", item[0], _after("=", item)))
    return own


def _bracketed(tokens: list[str]) -> tuple[list[list[str]], list[str]]:
    """The items between the first round brackets, and the tokens after them."""
    if tokens[:1] == ["["] and "(" in tokens:  # type parameters
        tokens = tokens[tokens.index("(") :]
    items: list[list[str]] = [[]]
    depth = 0
    for at, token in enumerate(tokens if tokens[:1] == ["("] else ()):
        depth += (token in "([{") - (token in ")]}")
        if not depth:
            return list(filter(None, items)), tokens[at + 1 :]
        if token == "," and depth == 1:
            items.append([])
        elif at:
            items[-1].append(token)
    return [], tokens


def _after(mark: str, tokens: list[str]) -> list[str]:
    return tokens[tokens.index(mark) + 1 :] if mark in tokens else []
