"""Would the project's own parser know these subcommands and flags?"""

import re
from collections.abc import Iterator, Sequence

from ...core.findings import Rule
from ...worker.inspection.spelling import likely_meant
from ...worker.protocol import CommandSpec
from ..usage.uses import Fault, Word
from .shell import unquoted

UNKNOWN_OPTION = Rule(
    name="unknown-option",
    summary="A shell block gives the project's own command a subcommand or a flag that it lacks, "
    "or names an extra that the project lacks. Here the project `lib` has the extra `plots`.",
    bad=".. code-block:: console\n\n   $ pip install 'lib[charts]'",
    good=".. code-block:: console\n\n   $ pip install 'lib[plots]'",
)
_FLAG = re.compile(r"--?[A-Za-z][\w.-]*")
# `[OPTIONS]`, `<command>`, `COMMAND`, `$VARIABLE` and `...` stand for anything.
_PLACEHOLDER = re.compile(r"[\[<{$`*]|\.\.\.|…|^[A-Z_]+$|^(sub-?)?(command|cmd)$")
_MOST_LISTED = 12


def argument_faults(
    name: str, words: Sequence[Word], command: CommandSpec
) -> Iterator[Fault | None]:
    """None stands for an unknown word that the command may take all the same.

    Reading stops where it is not certain what the next word is.
    """
    waiting = list(reversed(words))
    while waiting:
        word = waiting.pop()
        text = unquoted(word)
        if text == "--":
            return
        if (flag := _FLAG.fullmatch(text.partition("=")[0])) and word.text[0] == "-":
            values = _values_of(flag[0], command)
            if values is None:
                fault = _unknown(
                    name, word._replace(text=flag[0]), "option", list(command["options"])
                )
                yield None if command["takes_any_option"] else fault
            if values is None or values < 0:
                if command["commands"] or command["passes_on_the_rest"]:
                    return
            elif "=" not in text:
                del waiting[len(waiting) - min(values, len(waiting)) :]
        elif text in command["commands"]:
            name, command = f"{name} {text}", command["commands"][text]
        elif command["commands"] or command["passes_on_the_rest"]:
            is_a_name = re.fullmatch(r"[a-z][\w-]*", text) and not _PLACEHOLDER.search(text)
            if is_a_name and command["commands"]:
                fault = _unknown(name, word, "subcommand", list(command["commands"]))
                yield None if command["takes_any_command"] else fault
            return


def _values_of(flag: str, command: CommandSpec) -> int | None:
    """How many of the following words it takes. None if there is no such flag."""
    options = command["options"]
    if flag in options:
        return options[flag]
    if command["takes_prefixes"] and (longer := [own for own in options if own.startswith(flag)]):
        return options[longer[0]]
    for at, letter in enumerate(flag[1:] if flag[1] != "-" else "", 2):  # as in `-vvn3`
        if (values := options.get(f"-{letter}")) is None:
            return None
        if values or at == len(flag):
            return values if at == len(flag) else max(values - 1, 0)
    return None


def _unknown(name: str, word: Word, noun: str, known: list[str]) -> Fault:
    similar = likely_meant(word.text, known)
    listed = ", ".join(known[:_MOST_LISTED]) + ", ..." * (len(known) > _MOST_LISTED)
    hint = f"did you mean {similar}?" if similar else f"it has {listed or 'none'}"
    message = f"{name} has no {noun} {word.text!r}"
    return Fault(UNKNOWN_OPTION, word, message, hint, f"{name} {word.text}", similar, similar)
