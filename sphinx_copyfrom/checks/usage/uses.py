"""A use of one of the library's names, and what can be wrong with one."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from ...core.findings import Finding, Rule
from ...core.location import Location
from ...library.changes.commits import Change
from ...worker.protocol import STEPS
from ..changes import REMOVED_NAME

UNKNOWN_NAME = Rule(
    name="unknown-name",
    summary="Prose or code names something that the library lacks.",
    bad="Call ``lib.rescale`` first.",
    good="Call ``lib.scale`` first.",
)
BAD_CALL = Rule(
    name="bad-call",
    summary="A call has an unknown keyword, too many arguments or too few.",
    bad=".. code-block:: python\n\n   y = lib.scale(3, by=10)",
    good=".. code-block:: python\n\n   y = lib.scale(3, factor=10)",
)
BAD_CODE = Rule(
    name="bad-code",
    summary="Code has full-width punctuation or curly quotation marks.",
    bad=".. code-block:: python\n\n   y = lib.scale(3，10)",
    good=".. code-block:: python\n\n   y = lib.scale(3, 10)",
)


class Word(NamedTuple):
    """Some text in a block. Its line and column count from 0."""

    text: str
    line: int
    column: int


@dataclass(frozen=True)
class Call:
    positional: tuple[str, ...]  # each argument's text if it is a plain name, and else ""
    keywords: tuple[Word, ...]
    has_more_positional: bool  # `*args` or `...`
    has_more_keywords: bool
    stands_alone: bool  # nothing is done with its result, so it may be a signature
    first: tuple[str, ...] = ()  # what its first argument stands for, which may get its keywords

    def with_only_keywords(self) -> "Call":
        """For a call that may leave arguments out, as one in a sentence does."""
        return replace(
            self,
            positional=(),
            has_more_positional=True,
            has_more_keywords=True,
            stands_alone=False,
        )


@dataclass(frozen=True)
class Use:
    """`opt.step(x)` has the root `opt`, one attribute, and a call."""

    word: Word  # the root
    meanings: tuple[str, ...]  # the dotted paths that the root may stand for, the latest first
    attributes: tuple[Word, ...] = ()
    call: Call | None = None
    is_mention: bool = False  # a name alone, which may also be a file's or a web site's
    is_import: bool = False  # later lines use its last attribute as a plain name
    may_fail: bool = False  # the page expects or guards against its failure, or tells of the past
    registered: tuple[str, ...] = ()  # its attributes that the page made, as by `define("inch")`
    defined: tuple[str, ...] = ()  # those of its attributes that the page gives to some class
    is_bound: bool = False  # its root is a name that `from lib import` gave
    is_guess: bool = False  # its root may also mean something that is not the library's
    is_override: bool = False  # a subclass defines its attribute, which the base need not have

    @cached_property
    def paths(self) -> list[str]:
        names = [word.text.replace("\\", "") for word in self.attributes]
        return [".".join([meaning, *names]) for meaning in self.meanings]

    @property
    def package(self) -> str:
        return self.meanings[0].partition(".")[0]


@dataclass(frozen=True)
class Fault:
    """A finding that has no place in a file yet."""

    rule: Rule
    word: Word
    message: str
    help: str
    subject: str
    suggestion: str | None = None
    replacement: str | None = None  # for `word`
    change: Change | None = None  # what the library's history says of `word`

    def at(self, location: Location, origin: Location | None = None) -> Finding:
        return self.rule.at(
            location,
            self.message,
            help=self.help,
            suggestion=self.suggestion,
            origin=origin,
            subject=self.subject,
            cause=None if self.rule is BAD_CODE else self.subject,
        )


def removed(word: Word, change: Change) -> Fault:
    return Fault(REMOVED_NAME, word, str(change), "", change.old, change=change)


def plain_path(path: str) -> str:
    """Without calls and other steps."""
    return ".".join(part for part in path.split(".") if part not in STEPS)


def word_at(use: Use, path: str, depth: int) -> Word | None:
    """None for a part that an earlier line wrote, and which is judged there."""
    index = depth - path.count(".") - 1 + len(use.attributes)
    if index == -1 and use.is_bound:
        return use.word
    return use.attributes[index] if 0 <= index < len(use.attributes) else None
