"""The questions that can be asked of the library, and their answers."""

from dataclasses import dataclass
from typing import Literal

from ..worker.protocol import (
    CallSpec,
    CollectedFile,
    CommandSpec,
    Deprecation,
    Ending,
    Error,
    ParameterSpec,
    QuestionKind,
    Value,
)


@dataclass(frozen=True, order=True)
class Question:
    """`symbols` are names that a page gives as defaults. A signature's answer has their values."""

    kind: QuestionKind
    path: str
    symbols: tuple[str, ...] = ()


@dataclass(frozen=True)
class Definition:
    """A file that may define an object, with the line or the name to look for."""

    path: str
    line: int | None
    name: str
    inner_line: int | None = None  # of a class, the line of one of its methods


@dataclass(frozen=True)
class DocstringInfo:
    text: str | None
    module: str
    definitions: tuple[Definition, ...]  # the likeliest first
    value_type: str | None = None  # for a plain value, which has no docstring of its own

    @property
    def is_module(self) -> bool:
        return any((place.line, place.name) == (1, "") for place in self.definitions[:1])


@dataclass(frozen=True)
class MemberList:
    """The docstrings of an object and of all that it holds, and the names of its submodules."""

    objects: dict[str, DocstringInfo]
    modules: tuple[str, ...]
    exported: tuple[str, ...] | None  # a module's `__all__`


@dataclass(frozen=True)
class Export:
    """A function or a class, as one module holds it."""

    is_class: bool
    own_name: str  # its `__name__`
    is_defined_here: bool
    has_docstring: bool
    names: tuple[str, ...]  # its paths in all the modules that were loaded, private ones too


@dataclass(frozen=True)
class Exports:
    """What a module holds of the documented packages, by its own names for them."""

    objects: dict[str, Export]
    listed: tuple[str, ...] | None  # its `__all__`
    is_package: bool
    submodules: tuple[str, ...]
    modules: dict[str, str]  # the real name of each module that it holds
    foreign: tuple[str, ...]  # its functions and classes from other packages
    broken: dict[str, str]  # names that it offers but cannot give, with the error's type


@dataclass(frozen=True)
class SignatureInfo:
    """What an object is, and how it is called."""

    kind: str  # "module", "class", "enum", "function", "property" or "value"
    has_receiver: bool  # whether its first parameter is `self`
    is_async: bool
    constant: Value | None
    signatures: list[list[ParameterSpec]]  # the real one, then its overloads
    supplied: list[str]  # parameters for which a decorator may give a value
    added: list[str]  # those that only a decorator takes
    docstring_signatures: list[str]  # compiled code may have no others
    members: list[str]
    bases: list[str]  # the names of all the classes that a class derives from
    symbols: dict[str, Value | None]
    definitions: tuple[Definition, ...]

    @property
    def is_decorated(self) -> bool:
        """If so, its wrapper may take or supply arguments that the signature does not show."""
        return self.kind == "function" and len(self.definitions) > 1


@dataclass(frozen=True)
class Missing:
    """Only the first `depth` parts of the path exist. `definitions` are those of the last one."""

    depth: int
    similar: str | None = None
    definitions: tuple[Definition, ...] = ()
    on_instances: bool = False  # the class's code sets it, or the holder is a property or None
    dynamic: bool = False  # the class has `__getattr__`


@dataclass(frozen=True)
class UseInfo:
    """Whether code could use a path. Its first `depth` parts exist."""

    outcome: Literal["found", "missing", "unknown"]
    depth: int
    similar: str | None  # the nearest name to the part that is missing
    is_slip: bool  # the missing part is all but a real name, and so is no placeholder
    is_key: bool  # the library has the missing path as a string, such as an entry point's name
    calls: list[CallSpec]  # a call must fit each of these
    has_receiver: bool  # a method taken from its class, so its first parameter is `self`
    # For each part that was reached, its holder's class and that class's bases, or `A_MODULE`.
    holders: list[list[str]]
    inferred_class: str  # the last holder's, if an annotation gave it and the path does not name it
    deprecations: list[Deprecation]


@dataclass(frozen=True)
class CommandInfo:
    command: CommandSpec | None  # None if its parser cannot be had without doing its work


@dataclass(frozen=True)
class Collected:
    """What the project's pytest does with examples. Paths start at the folder that it runs in."""

    files: dict[str, CollectedFile]
    ignored: tuple[str, ...]  # files and folders
    flags: tuple[str, ...]  # `doctest_optionflags`
    ignores_import_errors: bool


@dataclass(frozen=True)
class ImportFailure:
    """Importing `subject` raised an error, or ended the process."""

    subject: str
    error: Error | None = None
    ending: Ending | None = None


Unavailable = Missing | ImportFailure
Answer = (
    DocstringInfo
    | MemberList
    | Exports
    | SignatureInfo
    | UseInfo
    | CommandInfo
    | Collected
    | Unavailable
)
