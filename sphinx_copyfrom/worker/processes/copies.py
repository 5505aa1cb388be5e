"""Import edited copies in place of some source files, to try an edit before it is saved."""

from __future__ import annotations

import json
import linecache
import os
from importlib.machinery import SourceFileLoader
from importlib.util import decode_source
from types import CodeType

VARIABLE = "COPYFROM_EDITED_COPIES"  # names a JSON file: the copy of each file, by its real path


def import_edited_copies() -> None:
    """A module keeps its own `__file__`, so it still finds its data and its neighbours."""
    if VARIABLE not in os.environ:
        return
    with open(os.environ.pop(VARIABLE), encoding="utf-8") as table:
        copies = json.load(table)
    load = SourceFileLoader.get_code

    def get_code(self: SourceFileLoader, fullname: str) -> CodeType | None:
        path = self.path
        if os.path.realpath(path) not in copies:
            return load(self, fullname)
        with open(copies[os.path.realpath(path)], "rb") as file:
            data = file.read()
        # `inspect.getsource` must see the text whose line numbers the code has.
        lines = [f"{line}\n" for line in decode_source(data).split("\n")]
        linecache.cache[path] = (len(data), None, lines, path)
        return compile(data, path, "exec", dont_inherit=True)

    SourceFileLoader.get_code = get_code  # type: ignore[method-assign,assignment]
