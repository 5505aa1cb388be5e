"""The subcommands and flags of a script, from its real argparse, Click or Typer parser."""

from __future__ import annotations

import argparse
import sys
from typing import Any

from ..protocol import CommandAnswer, CommandSpec, NeedsModule
from .docstrings import probe
from .parsers import NotFollowed, parser_of
from .results import NotImported

_DEEPEST = 8


def describe_command(module: str, function: str) -> CommandAnswer | NeedsModule:
    if module not in sys.modules:
        return NeedsModule(status="needs", module=module)
    entry: Any = sys.modules[module]
    for name in function.split("."):
        entry = getattr(entry, name)
    try:
        parser, takes_any_option = parser_of(entry)
    except NotImported as absent:
        return NeedsModule(status="needs", module=str(absent))
    except NotFollowed:
        return CommandAnswer(status="command", command=None)
    if isinstance(parser, argparse.ArgumentParser):
        return CommandAnswer(status="command", command=_of_argparse(parser, takes_any_option, 0))
    return CommandAnswer(status="command", command=_of_click(parser, None, 0))


def _of_argparse(
    parser: argparse.ArgumentParser, takes_any_option: bool, depth: int
) -> CommandSpec:
    options: dict[str, int] = {}
    commands: dict[str, CommandSpec] = {}
    has_positional = passes_on = False
    for action in parser._actions:
        if action.option_strings:
            values = (
                action.nargs if isinstance(action.nargs, int) else 1 if action.nargs is None else -1
            )
            options.update(dict.fromkeys(action.option_strings, values))
            takes_any_option |= action.nargs == argparse.REMAINDER
        elif isinstance(action, argparse._SubParsersAction) and depth < _DEEPEST:
            commands = {
                n: _of_argparse(p, takes_any_option, depth + 1) for n, p in action.choices.items()
            }
        else:
            has_positional |= not commands
            passes_on |= action.nargs in (argparse.REMAINDER, argparse.PARSER)
    parses_itself = any(
        getattr(type(parser), name) is not getattr(argparse.ArgumentParser, name)
        for name in ("parse_args", "parse_known_args", "_parse_known_args", "_parse_optional")
    )
    return CommandSpec(
        options=options,
        commands=commands,
        takes_any_option=takes_any_option or parses_itself,
        takes_any_command=has_positional or parses_itself or not commands,
        takes_prefixes=parser.allow_abbrev,
        passes_on_the_rest=passes_on,
    )


def _of_click(command: Any, parent: Any, depth: int) -> CommandSpec:
    """Typer's commands are Click's, or those of its own copy of Click."""
    context = command.context_class(command, parent=parent, **command.context_settings)
    options: dict[str, int] = {}
    has_argument = False
    for parameter in command.get_params(context):
        if parameter.param_type_name != "option":
            has_argument = True
            continue
        values = 0 if parameter.is_flag or parameter.count else parameter.nargs
        values = -1 if probe(parameter, "_flag_needs_value") else values
        options.update(dict.fromkeys([*parameter.opts, *parameter.secondary_opts], values))
    names = command.list_commands(context) if hasattr(command, "list_commands") else ()
    found = ((name, command.get_command(context, name)) for name in names if depth < _DEEPEST)
    commands = {name: _of_click(own, context, depth + 1) for name, own in found if own}
    parses_itself = _overrides(command, "parse_args", "make_parser", "main") or bool(
        context.token_normalize_func
    )
    finds_commands = _overrides(command, "get_command", "resolve_command")
    if probe(command, "chain"):  # each subcommand may be followed by another
        commands = {name: {**own, "passes_on_the_rest": True} for name, own in commands.items()}
    return CommandSpec(
        options=options,
        commands=commands,
        takes_any_option=context.ignore_unknown_options or parses_itself,
        takes_any_command=has_argument or parses_itself or finds_commands or not commands,
        takes_prefixes=False,
        passes_on_the_rest=not (commands or context.allow_interspersed_args),
    )


def _overrides(command: Any, *names: str) -> bool:
    """Whether a class of the project has its own way, as for aliases or a default command."""
    frameworks = ("click", "typer", "rich_click")
    own = (c for c in type(command).__mro__ if c.__module__.partition(".")[0] not in frameworks)
    return any(name in vars(kind) for kind in own for name in names)
