"""`copyfrom explain`. The reference pages of the manual show the same texts."""

import re
import textwrap
from pathlib import Path
from typing import Literal

import click

from ..core.errors import CheckError
from ..core.wording import did_you_mean

Kind = Literal["rules", "settings", "commands"]
_DETAILS = Path(__file__).with_name("details")
_TABLE = re.compile(r"(?:^\|.*\n)+", re.MULTILINE)
_LINK = re.compile(r"\[([^\]]+)\]\((?:(?:rules|settings|commands)\.md#([\w-]+)|[\w.#-]+)\)")


def details_of(kind: Kind, name: str) -> str:
    """The fine print of a rule, a setting or a command, as Markdown. Not all have any."""
    file = _DETAILS / kind / f"{name}.md"
    return file.read_text(encoding="utf-8") if file.exists() else ""


@click.command(short_help="Say what a rule, a setting or a command means.")
@click.argument("name", required=False)
@click.pass_context
def explain(context: click.Context, name: str | None) -> None:
    """Say what the rule, setting or command NAME means. Without NAME, list the rules.

    A rule comes with a bad and a good snippet.
    """
    from ..checks.registry import RULES
    from ..core.settings.schema import SETTINGS

    if name is None:
        for rule in RULES.values():
            click.echo(f"{rule.name:22}{rule.severity:9}{rule.summary}")
        return
    settings = {key.name.replace("_", "-"): key.metadata for key in SETTINGS}
    commands = getattr(context.find_root().command, "commands", {})
    own = name.strip("[]").lower().replace("_", "-")
    if own not in (known := [*RULES, *settings, *commands]):
        hint = did_you_mean(own, known)
        raise CheckError(f"there is no rule, setting or command {name!r}; {hint}")
    if own in RULES:
        _explain_rule(own)
    if about := settings.get(own):
        click.secho(f"{own} (setting)", bold=True)
        _show(f"{about['meaning']} Default: {about['default']}.\n\n{details_of('settings', own)}")
    if command := commands.get(own):
        click.secho(f"{own} (command)", bold=True)
        _show(f"{command.get_short_help_str(100)} `copyfrom {own} --help` lists its flags.")
        _show(details_of("commands", own))


def _explain_rule(name: str) -> None:
    from ..checks.registry import RULES, SNIPPET_LIBRARY

    rule = RULES[name]
    click.secho(f"{name} ({rule.severity})", bold=True)
    click.echo(textwrap.fill(rule.summary, 100))
    parts = list(rule.snippets.items())
    if rule.file == "page":
        first, *others = SNIPPET_LIBRARY.strip().split("\n\n\n")
        used = (own for own in others if re.split(r"[ (]", own)[1] in rule.bad + rule.good)
        parts.insert(0, ("Given this module, lib:", "\n\n".join([first, *used])))
    for caption, snippet in parts:
        click.echo(f"\n{caption}\n\n{textwrap.indent(snippet, '    ')}")
    _show(details_of("rules", name))


def _as_list(table: re.Match[str]) -> str:
    """A terminal is too narrow for tables, and would cut their words short."""
    header, _, *rows = (list(map(str.strip, row.split("|")[1:-1])) for row in table[0].splitlines())
    items = (
        "\\\n  ".join(f"**{key}:** {cell}" for key, cell in zip(header, row, strict=True) if cell)
        for row in rows
    )
    return "".join(f"- {item}\n" for item in items)


def _show(markdown: str) -> None:
    from rich.console import Console
    from rich.markdown import Markdown

    def without_link(link: re.Match[str]) -> str:
        text, name = link.groups()
        return f"{text} (see `copyfrom explain {name}`)" if name else text

    if markdown:
        console = Console(width=min(Console().width, 100))
        with console.capture() as shown:
            console.print(Markdown(_TABLE.sub(_as_list, _LINK.sub(without_link, markdown))))
        click.echo("\n" + "\n".join(map(str.rstrip, shown.get().splitlines())))
