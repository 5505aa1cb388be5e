"""IPython itself, for the cells of a notebook. It starts no program, and opens no window."""

from __future__ import annotations

import re
import sys
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.text import SList
from traitlets.config import Config

_ESCAPE = "shell escapes are not run"
_LINE_ESCAPES = ("conda", "mamba", "micromamba", "pip", "uv", "sc", "sx", "system")
_CELL_ESCAPES = ("!", "bash", "cmd", "perl", "pypy", "ruby", "script", "sh", "sx", "system")
_INSTALLS = re.compile(r"\b(install|clone)\b|\.py\b")
_WRITES_NO_DATA = re.compile(r"(cat|echo|head|ls|pwd|tail|.*\binstall)\b[^>&;|]*")
_INTERACTIVE = ("debug", "edit", "pdb")


class Shell(InteractiveShell):  # type: ignore[misc]
    """Some magics only print an exception, so each one that is shown is kept for `take_error`."""

    left_out = ""  # why a part of the current cell did not run
    has_made_up_a_value = False  # in place of a program's output
    sequels: tuple[type[Exception], ...] = ()  # what later cells may raise for want of the escapes
    _shown_error: BaseException | None = None

    def take_error(self) -> BaseException | None:
        error, self._shown_error = self._shown_error, None
        return error

    def showtraceback(self, exc_tuple: Any = None, *_: Any, **__: Any) -> None:
        self._shown_error = self._shown_error or (exc_tuple or sys.exc_info())[1]

    def showsyntaxerror(self, *_: Any, **__: Any) -> None:
        self.showtraceback()

    def showindentationerror(self) -> None:
        self.showtraceback()

    def system(self, cmd: str) -> None:
        self.left_out = _ESCAPE
        if _INSTALLS.search(cmd):
            self.sequels += (ModuleNotFoundError,)
        if not _WRITES_NO_DATA.fullmatch(cmd.strip()):
            self.sequels += (FileNotFoundError,)

    def getoutput(self, cmd: str, *_: Any, **__: Any) -> SList:
        self.system(cmd)
        self.has_made_up_a_value = True
        return SList()

    def run_line_magic(self, magic_name: str, line: str, _stack_depth: int = 1) -> Any:
        if magic_name in _LINE_ESCAPES:
            return self.getoutput(line) if magic_name in ("sx", "system") else self.system(line)
        if magic_name in _INTERACTIVE:
            self.left_out = f"%{magic_name} waits for a person"
            return None
        return super().run_line_magic(magic_name, line, _stack_depth + 1)

    def run_cell_magic(self, magic_name: str, line: str, cell: str) -> Any:
        if magic_name in _CELL_ESCAPES or magic_name.startswith("python"):
            return self.system(cell)
        return super().run_cell_magic(magic_name, line, cell)

    def enable_gui(self, gui: Any = None) -> None:
        pass

    def enable_matplotlib(self, gui: Any = None) -> tuple[None, str]:
        return None, "agg"

    def init_virtualenv(self) -> None:
        """The `python` setting chooses the environment, and not the variable VIRTUAL_ENV."""


def start(folder: str) -> Shell:
    """Its names are those of `__main__`. Its profile lies in `folder`, so it reads no user's."""
    main, config = sys.modules["__main__"], Config()
    config.HistoryManager.enabled = False
    shell: Shell = Shell.instance(
        config=config, ipython_dir=folder, user_module=main, user_ns=vars(main)
    )
    shell.displayhook.write_output_prompt = lambda: None  # no page shows our numbers
    sys.displayhook = shell.displayhook
    return shell
