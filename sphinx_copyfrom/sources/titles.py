"""Which object a title names, where it is nothing but a name such as `Cart` or `add(item)`."""

import re
from functools import cached_property

from docutils import nodes

from .names import NAME, plain_text

_TITLE = re.compile(
    rf"(?:\*?(?:class|def|function|method|exception)\*?\s+)?\.?({NAME})\s*([(（].*)?",
    re.DOTALL | re.ASCII,
)
_DOTTED = re.compile(r"(?<![\w./])[A-Za-z_]\w*+(?:\.[A-Za-z_]\w*+)++", re.ASCII)
_FROM_IMPORT = re.compile(rf"\bfrom ({NAME}) import (\([^()]*+\)|[\w, ]++)", re.ASCII)


class TitleReader:
    """Follows a page from top to bottom, since a short title depends on what stands above it."""

    def __init__(self, page_text: str) -> None:
        self.module = ""  # as `currentmodule` sets it
        self.owner: tuple[str, ...] = ()  # the names of the latest class
        self._page_text = page_text

    def note_object(self, names: tuple[str, ...]) -> None:
        if names and names[0].rpartition(".")[2][:1].isupper():
            self.owner = names

    def names_of(self, title: nodes.TextElement) -> tuple[str, ...]:
        """The paths that it may stand for, the likeliest first. Only the library can choose."""
        match = _TITLE.fullmatch(plain_text(title.rawsource or title.astext()))
        if not match:
            return ()
        name, (first, dot, rest) = match[1], match[1].partition(".")
        names = []
        if dot:
            names += [f"{o}.{rest}" for o in self.owner if o.endswith(f".{first}")]
        elif not name[0].isupper():
            names += [f"{owner}.{name}" for owner in self.owner]
        names += [f"{self.module}.{name}"] if self.module else []
        names += [name] if dot else []
        names += [full + dot + rest for full in self._spelled_out.get(first, ())]
        self.note_object(tuple(names))
        return tuple(dict.fromkeys(names))

    @cached_property
    def _spelled_out(self) -> dict[str, dict[str, None]]:
        """By last part, the dotted names that the page writes anywhere."""
        names = _DOTTED.findall(self._page_text)
        for module, imported in _FROM_IMPORT.findall(self._page_text):
            names += [f"{module}.{name}" for name in re.findall(r"(\w+)(?: as \w+)?", imported)]
        found: dict[str, dict[str, None]] = {}
        for name in names:
            found.setdefault(name.rpartition(".")[2], {})[name] = None
        return found
