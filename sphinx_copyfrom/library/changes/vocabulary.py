"""The names in the library's code as it is now, and those of the standard library."""

import builtins
import re
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path

import msgspec

from ...sources.source import Source
from ..cache.results import Cache
from ..cache.store import digest
from .definitions import is_string, read_definitions, statements

_STANDARD_DEFINITION = re.compile(r"^ *(?:async )?(?:def|class) (\w+)(\([^)]*)?", re.MULTILINE)
_COMPILED = "array cmath datetime errno gc io itertools math os select signal socket sqlite3 time"
_NOT_IN_USE = {"ensurepip", "idlelib", "lib2to3", "pydoc_data", "test", "tests", "turtledemo"}


@dataclass
class Vocabulary:
    # Those that it defines, imports, reads as attributes or passes as keywords. No local variables.
    names: set[str] = field(default_factory=set)
    strings: set[str] = field(default_factory=set)  # those that could be names
    # By qualified name, such as `Client.send.timeout`, the modules that define it.
    defined: dict[str, list[str]] = field(default_factory=dict)
    imported_packages: set[str] = field(default_factory=set)
    modules: set[str] = field(default_factory=set)  # each part of their dotted names
    version: str = ""  # changes with the text of any file

    def has(self, name: str) -> bool:
        return name in self.names or name in self.strings

    def add(self, other: "Vocabulary") -> None:
        self.names |= other.names
        self.strings |= other.strings
        self.modules |= other.modules
        self.imported_packages |= other.imported_packages
        for name, modules in other.defined.items():
            self.defined.setdefault(name, []).extend(modules)
        self.version = digest(self.version, other.version)


def read_vocabulary(files: Sequence[tuple[str, str]], cache: Cache) -> Vocabulary:
    """Each file comes with the name of its module."""
    key = "vocabulary", [(cache.anchors.shorten(file), module) for file, module in files]
    if kept := cache.from_files(key):
        return msgspec.convert(kept, Vocabulary)
    whole = _of_file(*files[0]) if len(files) == 1 else Vocabulary()
    for one in files if len(files) > 1 else ():
        whole.add(read_vocabulary([one], cache))
    cache.keep_from_files(key, msgspec.to_builtins(whole), [file for file, _ in files])
    return whole


def _of_file(file: str, module: str) -> Vocabulary:
    code = Source.module(file).text
    found = Vocabulary(
        set(module.split(".")), modules=set(module.split(".")), version=digest(module, code)
    )
    for name, definition in read_definitions(code).walk():
        found.names.add(definition.name)
        if definition.kind != "import":
            found.defined[name] = [module]
    for _, tokens in statements(code):
        if tokens[0] in ("from", "import"):
            found.names.update(tokens)
            found.imported_packages.update(tokens[1:2])
        for before, token, after in zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False):
            if before in (".", "def", "class") or (after == "=" and before in ("(", ",")):
                found.names.add(token)
            elif is_string(token) and len(tokens) > 1:
                found.strings.update(_names_in_string(token))
    return found


def _names_in_string(token: str) -> list[str]:
    """One name, a list of them as for `namedtuple`, or the attributes in an f-string."""
    text = token.lstrip("bfrtuBFRTU").strip("\"'")
    if re.fullmatch(r"[\w.:]+|\w+(,? [a-z_]+)+", text) and ("_" in text or " " not in text):
        return re.findall(r"\w+", text)
    return re.findall(r"\.(\w+)(?=[^{}]*\})", text) if token[0] in "fF" else []


def standard_names(cache: Cache) -> set[str]:
    """The standard library's modules, and all that they define, members and parameters too."""
    if (kept := cache.from_key(key := ("standard names", sys.version))) is None:
        cache.keep_for_key(key, kept := sorted(set(_standard_names())))
    return set(kept)


def _standard_names() -> Iterator[str]:
    yield from sys.stdlib_module_names
    for module in (builtins, sys, *map(import_module, _COMPILED.split())):
        for name, value in vars(module).items():
            yield from (name, *(dir(value) if isinstance(value, type) else ()))
    folder = Path(sysconfig.get_path("stdlib"))
    for name in sys.stdlib_module_names - _NOT_IN_USE:
        for file in (*folder.glob(f"{name}.py"), *folder.glob(f"{name}/**/*.py")):
            if _NOT_IN_USE.isdisjoint(file.relative_to(folder).parts):
                for own, listed in _STANDARD_DEFINITION.findall(file.read_text("latin-1")):
                    yield from (own, *re.findall(r"[(,]\s*(\w+)", listed))
