"""The names in the library's code as it is now, and those of the standard library."""

import builtins
import re
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from pathlib import Path

import msgspec

from ...sources.source import Source
from ..cache.results import Cache
from ..cache.store import digest
from .definitions import is_string, read_definitions, statements

_STANDARD_DEFINITION = re.compile(r"^ *(?:async )?(?:def|class) (\w+)(\([^)]*)?", re.MULTILINE)
_COMPILED = "array cmath datetime errno gc io itertools math os select signal socket sqlite3 time"
_MAKES_NAMES = {"Enum", "IntEnum", "Flag", "namedtuple", "split"}
_NOT_IN_USE = {"ensurepip", "idlelib", "lib2to3", "pydoc_data", "test", "tests", "turtledemo"}


@dataclass
class Vocabulary:
    # Those that it defines, imports, reads as attributes or passes as keywords. No local variables.
    names: set[str] = field(default_factory=set)
    strings: set[str] = field(default_factory=set)  # those that could be names
    # By qualified name, such as `Client.send.timeout`, the modules that define it.
    defined: dict[str, list[str]] = field(default_factory=dict)
    bases: dict[str, list[str]] = field(default_factory=dict)  # of each class, by last names
    attributes: set[str] = field(default_factory=set)  # those that it writes after a dot
    imported: set[str] = field(default_factory=set)
    imported_packages: set[str] = field(default_factory=set)
    modules: set[str] = field(default_factory=set)  # each part of their dotted names
    # Those that may have names which their source does not show, as through `import *`.
    open_modules: set[str] = field(default_factory=set)
    prefixes: set[str] = field(default_factory=set)  # such as "on_", from which it may build names
    version: str = ""  # changes with the text of any file

    def has(self, name: str) -> bool:
        return name in self.names or name in self.strings

    @cached_property
    def own_names(self) -> set[str]:
        """Those that it defines. Any other attribute or keyword may be another library's."""
        return self.modules | {name.rpartition(".")[2] for name in self.defined} | self.imported

    def family(self, name: str) -> set[str]:
        """A class, and those of the library that it derives from or that derive from it."""
        above, below = {name}, {name}
        while (
            new := {b for own in above for b in self.bases.get(own, ()) if b in self.bases} - above
        ):
            above |= new
        while (
            new := {own for own, bases in self.bases.items() if below.intersection(bases)} - below
        ):
            below |= new
        return above | below

    def holders_of(self, name: str) -> list[str]:
        """The qualified names of the classes and functions that define it, or "" for a module."""
        parted = (own.rpartition(".") for own in self.defined if own.endswith(name))
        return [holder for holder, _, last in parted if last == name]

    def add(self, other: "Vocabulary") -> None:
        self.names |= other.names
        self.strings |= other.strings
        self.modules |= other.modules
        self.open_modules |= other.open_modules
        self.prefixes |= other.prefixes
        self.imported |= other.imported
        self.attributes |= other.attributes
        for name, bases in other.bases.items():
            self.bases.setdefault(name, []).extend(bases)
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
    code, package = Source.module(file).text, module.partition(".")[0]
    found = Vocabulary(
        set(module.split(".")), modules=set(module.split(".")), version=digest(module, code)
    )
    for name, definition in read_definitions(code).walk():
        found.names.add(definition.name)
        if definition.kind == "class":
            found.bases[definition.name] = [t for t in definition.head if t[0].isupper()]
        if definition.kind != "import":
            found.defined[name] = [module]
        else:
            found.imported.add(definition.name)
    if re.search(r"import \*|^def __getattr__|globals\(\)|sys\.modules\[", code, re.MULTILINE):
        found.open_modules.add(module)
    found.prefixes.update(re.findall(r"""["']([a-z]+_)(?:["'] *\+|%s|\{)""", code))
    for _, tokens in statements(code):
        may_list_names = not _MAKES_NAMES.isdisjoint(tokens) and "raise" not in tokens
        if tokens[0] in ("from", "import"):
            found.names.update(tokens)
            found.imported_packages.update(tokens[1:2])
        for before, token, after in zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False):
            if before in (".", "def", "class") or (after == "=" and before in ("(", ",")):
                found.names.add(token)
                found.attributes.update([token] if before == "." else [])
            elif is_string(token) and len(tokens) > 1:
                found.strings.update(_names_in_string(token, package, may_list_names))
    return found


def _names_in_string(token: str, package: str, may_be_a_list: bool) -> list[str]:
    """One name, or a list of them as for `namedtuple`."""
    text = token.lstrip("bfrtuBFRTU").strip("\"'")
    if re.fullmatch(r"[\w.:]+", text):  # a dotted one may name a module to import, or be a key
        is_import = text.startswith((".", f"{package}.")) or ":" in text
        return [text, *(re.findall(r"\w+", text) if is_import else ())]
    return re.findall(r"\w+", text) if may_be_a_list else []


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
