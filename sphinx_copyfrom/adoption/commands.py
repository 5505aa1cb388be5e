"""The test commands that a project's CI, task runners and pytest's settings hold."""

import configparser
import re
import shlex
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from ..sources.source import Source

_COMMAND_FILES = (
    *("pyproject.toml", "tox.toml", "hatch.toml", "pixi.toml", "setup.cfg", "tox.ini"),
    *("noxfile.py", "tasks.py", "Makefile", "[Jj]ustfile", "scripts/test*", "build_tools/**/*.sh"),
    *(".github/workflows/*.y*ml", ".gitlab-ci.yml", ".circleci/config.yml", ".readthedocs.y*ml"),
)
_PYTEST_TABLES = (
    ("pytest.toml", "pytest"),
    (".pytest.toml", "pytest"),
    ("pytest.ini", "pytest"),
    (".pytest.ini", "pytest"),
    ("pyproject.toml", "tool.pytest.ini_options"),
    ("pyproject.toml", "tool.pytest"),
    ("tox.ini", "pytest"),
    ("setup.cfg", "tool:pytest"),
)
_WORD = re.compile(r"""(?:[^\s"',\[\]()=]|=["']?)+""")


def texts_of(root: Path, patterns: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each file with its path from the root. A wildcard matches no hidden folder."""
    for pattern in patterns:
        for file in sorted(root.glob(pattern)):
            name = file.relative_to(root).as_posix()
            if file.is_file() and (name[0] != "." or pattern[0] == "."):
                yield name, Source.for_display(str(file)).text


def command_lines(root: Path) -> list[list[str]]:
    """The words of each line that may be a command, without comments and quotes."""
    text = "\n".join(text for _, text in texts_of(root, _COMMAND_FILES))
    text = re.sub(r"(?m)(^|\s)#.*", "", text)
    # A command goes on after a backslash, and so does a list of arguments after a comma.
    lines = re.sub(r"""\\\n|(?<=["'],)\n""", " ", text).split("\n")
    words = ([re.sub("[\"']", "", word) for word in _WORD.findall(line)] for line in lines)
    return [line for line in words if line]


def arguments_of(lines: Iterable[list[str]], *command: str) -> Iterator[list[str]]:
    """What follows these words, in each line that runs them. One that installs them does not."""
    for line in lines:
        for at in range(len(line)):
            is_call = [word.rpartition("/")[2] for word in line[at : at + len(command)]] == [
                *command
            ]
            if is_call and "install" not in line[:at]:
                yield line[at + len(command) :]
                break


def pytest_options(root: Path) -> dict[str, list[str]]:
    """The words of each of pytest's settings, for where pytest itself cannot be asked."""
    for name, table in _PYTEST_TABLES:
        with suppress(OSError, ValueError, KeyError, configparser.Error):
            text = (root / name).read_text(encoding="utf-8-sig")
            if name.endswith(".toml"):
                values = tomllib.loads(text)
                for key in table.split("."):
                    values = values[key]
            else:
                parser = configparser.ConfigParser(interpolation=None, strict=False)
                parser.read_string(text)
                values = dict(parser[table])
            return {key: _words(value) for key, value in values.items()}
    return {}


def _words(value: object) -> list[str]:
    if isinstance(value, list):
        return list(map(str, value))
    with suppress(ValueError):
        return shlex.split(str(value))
    return str(value).split()
