"""Read an edited docstring from its saved file, long before the library is imported again.

The writer waits for this, so the file is parsed: that is quicker than reading its `Outline`, and
a file that does not parse changes no page.
"""

import ast
import inspect
import os
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ...library.answers import DocstringInfo
from ...library.source_outline import docstring_key

_DEFINITIONS = (ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)


class SavedDocstrings:
    """Follows the docstrings that equal their source text, which need no import to be read."""

    def __init__(self) -> None:
        self._sources: dict[str, bytes] = {}
        self._by_file: dict[str, dict[str, DocstringInfo]] = {}  # and then by the object's path

    def remember(self, path: str, docstring: DocstringInfo) -> None:
        if docstring.text and docstring.definitions:
            file = os.path.realpath(docstring.definitions[0].path)
            with suppress(OSError):
                if file not in self._sources:
                    self._sources[file] = Path(file).read_bytes()
                self._by_file.setdefault(file, {})[path] = docstring

    def edited(self, files: Iterable[str]) -> Iterator[tuple[str, DocstringInfo]]:
        """Each object whose docstring has changed, with what it will probably show."""
        for file in self._by_file.keys() & files:
            old, new = {}, {}
            with suppress(OSError, SyntaxError, ValueError, RecursionError):
                old, new = _literals(self._sources[file]), _literals(Path(file).read_bytes())
            changed = {
                (name.rpartition(".")[2], docstring_key(inspect.cleandoc(text))): new[name]
                for name, text in old.items()
                if new.get(name, text) != text
            }
            for path, docstring in self._by_file[file].items():
                name = docstring.definitions[0].name.rpartition(".")[2]
                if text := changed.get((name, docstring_key((docstring.text or "").strip()))):
                    yield path, replace(docstring, text=inspect.cleandoc(text))


def _literals(source: bytes) -> dict[str, str]:
    with warnings.catch_warnings(action="ignore"):
        return dict(_docstrings(ast.parse(source), ""))


def _docstrings(node: ast.Module | ast.ClassDef, prefix: str) -> Iterator[tuple[str, str]]:
    for child in node.body:
        if isinstance(child, _DEFINITIONS) and (text := ast.get_docstring(child, clean=False)):
            yield prefix + child.name, text
        if isinstance(child, ast.ClassDef):
            yield from _docstrings(child, f"{prefix}{child.name}.")
