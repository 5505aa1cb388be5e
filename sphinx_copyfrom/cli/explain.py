"""`copyfrom explain`."""

import textwrap

import click

from ..core.errors import CheckError
from ..core.wording import did_you_mean


@click.command(short_help="Say what a rule means.")
@click.argument("rule", required=False)
def explain(rule: str | None) -> None:
    """Say what RULE means, with a bad and a good snippet. Without RULE, list the rules."""
    from ..checks.registry import RULES, SNIPPET_LIBRARY

    if rule is None:
        for name, entry in RULES.items():
            click.echo(f"{name:22}{entry.severity:9}{entry.summary}")
        return
    name = rule.strip("[]").lower()
    if name not in RULES:
        raise CheckError(f"there is no rule {rule!r}; {did_you_mean(name, RULES)}")
    entry = RULES[name]
    click.secho(f"{name} ({entry.severity})", bold=True)
    click.echo(textwrap.fill(entry.summary, 100))
    parts = list(entry.snippets.items())
    if entry.file == "page":
        parts.insert(0, ("Given this module, lib:", SNIPPET_LIBRARY.rstrip()))
    for caption, snippet in parts:
        click.echo(f"\n{caption}\n\n{textwrap.indent(snippet, '    ')}")
