"""Directives that write the tables of settings and rules from the code."""

from collections.abc import Iterable
from dataclasses import fields

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective
from sphinx.util.typing import ExtensionMetadata

from sphinx_copyfrom.rules import RULES
from sphinx_copyfrom.settings import Settings


def markdown_table(header: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ("-",) * len(header), *rows))


class SettingsTable(SphinxDirective):
    def run(self) -> list[nodes.Node]:
        rows = [
            (
                f"`{field.name.replace('_', '-')}`",
                field.metadata["default"],
                field.metadata["meaning"],
            )
            for field in fields(Settings)
        ]
        return self.parse_text_to_nodes(markdown_table(("Key", "Default", "Meaning"), rows))


class RulesTable(SphinxDirective):
    def run(self) -> list[nodes.Node]:
        rows = [(f"`{name}`", rule.severity, rule.summary) for name, rule in RULES.items()]
        return self.parse_text_to_nodes(markdown_table(("Rule", "Severity", "Meaning"), rows))


def setup(app: Sphinx) -> ExtensionMetadata:
    app.add_directive("settings-table", SettingsTable)
    app.add_directive("rules-table", RulesTable)
    return {"parallel_read_safe": True}
