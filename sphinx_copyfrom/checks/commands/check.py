"""Does the project have the subcommands, the flags and the extras that a page shows?"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from ...core.findings import Finding, Fix
from ...core.location import Location
from ...core.report import Block, Tally
from ...library.answers import CommandInfo, Question
from ...library.library import Library
from ...projects.layout import project_root
from ...projects.metadata import Metadata, read_metadata
from ...sources.document import Document, PageBlock
from ...sources.source import Edit, Source
from ..base import Check, Context
from ..fixes.making import fix_of, only_a_guess, with_fixes
from ..history import is_in_history_file, is_in_old_block
from ..sessions.extents import entry_of
from ..sessions.pieces import Piece
from ..usage.pages import is_left_out
from ..usage.placed import in_its_line
from ..usage.prose import spans_of
from ..usage.uses import Fault, Word
from .arguments import UNKNOWN_OPTION, argument_faults
from .extras import extra_fault, extras_asked
from .shell import SHELL_LANGUAGE, commands_in, unquoted

CHECKED, UNVERIFIABLE = Tally("command"), Tally("command", checked=False)
_NO_LANGUAGE = ("", "default", "none", "text", "txt")
_RUNNER = re.compile(
    r"(\w+=\S* |sudo |time |exec |uvx |(uv|poetry|pdm|hatch|pipenv|pipx|pixi|rye) run )*"
)
_PYTHON = re.compile(r"(python[\d.]*|py) -m ([\w.]+) ")


@dataclass(frozen=True)
class CommandLine:
    location: Location
    arguments: tuple[Word, ...] = ()
    name: str = ""  # of the project's script; empty if the arguments are extras
    entry: str = ""  # its `module:function`
    lines: Sequence[tuple[str, Location]] = field(default=(), compare=False)
    block: PageBlock | None = field(default=None, compare=False)


@dataclass(frozen=True)
class _MetadataOf:
    root: Path

    def __call__(self, library: Library) -> Metadata:
        return read_metadata(project_root(self.root), library.search_path)


def metadata_of(context: Context) -> Metadata:
    return context.library.helper(_MetadataOf(context.root))


def _parts(document: Document, context: Context) -> Iterator[CommandLine]:
    if not document.path or is_left_out(Location(document.path, 0), context):
        return
    project = metadata_of(context)
    mentions = re.compile(
        "|".join([r"\w\\?\[|\.\[| -m ", *(re.escape(name) for name, _ in project.scripts)])
    )
    for block in document.code_blocks:
        is_shell = SHELL_LANGUAGE.fullmatch(block.language.lower()) or block.directive == "prompt"
        may_be_shell = (
            block.language in _NO_LANGUAGE and block.origin != "comment" and ">>>" not in block.text
        )
        if (is_shell or may_be_shell) and mentions.search(block.text):
            start = block.location
            lines = [
                (line, Location(start.path, start.line + n)) for n, line in enumerate(block.lines)
            ]
            if not is_in_old_block(start, document, context):
                yield from (
                    replace(own, block=block) for own in _read(lines, bool(is_shell), context)
                )
    for span in context.once_for(spans_of, document):
        is_command = " " in span.text and mentions.search(span.text) and not span.is_old
        if is_command and not is_in_history_file(span.location, document, context):
            yield from _read([(span.text, span.location)], False, context)


def _read(
    lines: list[tuple[str, Location]], is_shell: bool, context: Context
) -> Iterator[CommandLine]:
    project, texts = metadata_of(context), [text for text, _ in lines]
    for words, is_meant_to_fail in commands_in(texts):
        place = lines[words[0].line][1]
        if project.extras is not None and (extras := tuple(extras_asked(words, project))):
            yield CommandLine(place, extras, lines=lines)
        elif not is_meant_to_fail and (found := _script(words, project, context)):
            name, entry, arguments = found
            # In a block of no language, `kettle is ready` may be output or prose.
            has_prompt = texts[words[0].line][: words[0].column].strip()
            if is_shell or has_prompt or any(word.text.startswith("-") for word in arguments):
                yield CommandLine(place, tuple(arguments), name, entry, lines)


def _script(
    words: list[Word], project: Metadata, context: Context
) -> tuple[str, str, list[Word]] | None:
    """The project's script that these words start, with its entry point and its arguments."""
    line, scripts = (
        " ".join(unquoted(word).replace(" ", "_") for word in words) + " ",
        dict(project.scripts),
    )
    runner = _RUNNER.match(line)
    first = runner[0].count(" ") if runner else 0
    if python := _PYTHON.match(line, runner.end() if runner else 0):
        entry = _entry_of_module(python[2], list(scripts.values()), context)
        return (python[0].strip(), entry, words[first + 3 :]) if entry else None
    name = unquoted(words[first]).removesuffix(".exe") if first < len(words) else ""
    return (name, scripts[name], words[first + 1 :]) if name in scripts else None


def _entry_of_module(module: str, entries: list[str], context: Context) -> str:
    """`python -m` runs a script's function if that is all that `__main__.py` calls."""
    if (package := module.partition(".")[0]) not in context.packages:
        return ""
    if own := [
        entry for entry in entries if entry.partition(":")[0] in (module, f"{module}.__main__")
    ]:
        return own[0]
    places = context.library.places(package)
    files = (Path(place, *module.split(".")[1:], "__main__.py") for place in places)
    text = "".join(Source.module(str(file)).text for file in files)
    called = set(re.findall(r"(\w+)\(", text)) - {"exit", "SystemExit"}
    own = [
        e
        for e in entries
        if called == {e.partition(":")[2]} and e.partition(":")[0].rpartition(".")[2] in text
    ]
    return own[0] if len(own) == 1 else ""


def _questions(command: CommandLine, context: Context) -> list[Question]:
    module, _, function = command.entry.partition(":")
    return (
        [Question("command", module.strip(), (function.partition("[")[0].strip(),))]
        if module
        else []
    )


def _run(command: CommandLine, context: Context) -> Iterator[Finding | Tally | Block]:
    faults = [
        extra_fault(extra, metadata_of(context)) for extra in command.arguments if not command.name
    ]
    is_sure = True
    for question in _questions(command, context):
        answer = context.library.answer(question)
        if not (isinstance(answer, CommandInfo) and answer.command):
            yield UNVERIFIABLE
            return
        faults += argument_faults(command.name, command.arguments, answer.command)
        is_sure = None not in faults
    yield CHECKED if is_sure else UNVERIFIABLE
    if command.block:
        yield entry_of(Piece(command.block), "read", "shell blocks")
    for fault in filter(None, faults):
        text, place = command.lines[fault.word.line]
        at = in_its_line(fault.word, text, place, context)
        finding = fault.at(at or place)
        make = partial(_guess, fault, at or place, command.block is not None)
        yield with_fixes(finding, context, make) if at and fault.replacement else finding


def _guess(fault: Fault, at: Location, in_code: bool, file: Source) -> Iterator[Fix]:
    old, new, start = fault.word.text, fault.replacement or "", file.offset(at.line) + at.column - 1
    edit = Edit(start, start + len(old), new)
    yield fix_of(file, [edit], f"{old} is now {new}", doubt=only_a_guess(new), in_code=in_code)


CHECK = Check[CommandLine](
    name="usage",
    rules=(UNKNOWN_OPTION,),
    switches=("usage",),
    parts=_parts,
    questions=_questions,
    run=_run,
    needs_packages=True,
)
