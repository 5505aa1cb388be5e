"""Write the manual's reference pages from the code. `--check` only compares."""

import inspect
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import fields
from pathlib import Path
from typing import Any

import click

from sphinx_copyfrom import CheckedReference, Finding, Report
from sphinx_copyfrom.checks.registry import RULES, SNIPPET_LIBRARY
from sphinx_copyfrom.cli import main
from sphinx_copyfrom.cli.explain import details_of
from sphinx_copyfrom.compare.changes import ApiChange, ChangedValue, Comparison
from sphinx_copyfrom.core.report import Block, Count, NotRun, PromisedDtype
from sphinx_copyfrom.core.settings.schema import SETTINGS

# The keys and their types come from the classes, so one that is added here or there alone fails.
JSON: dict[str, tuple[Any, dict[str, str]]] = {
    "## The report of check and run": (
        Report,
        {
            "references": "See below.",
            "findings": "See below.",
            "warnings": "Messages about the run as a whole.",
            "claims_checked": "[Claims](checked.md) that were compared.",
            "claims_unverifiable": "Those with nothing to compare with.",
            "suppressed": "Findings that a comment turned off.",
            "baselined": "Findings that the baseline excused.",
            "not_run": "The Python blocks that nothing ran, by reason. See below.",
            "uses_checked": "[Names and calls](checked.md) that were compared.",
            "uses_unverifiable": "Those about which nothing is certain.",
            "dtypes": "Each [dtype that a description promises](dtypes.md). See below.",
            "counts": "What the summary counts, by kind. See below.",
            "blocks": "Each block of code, and what became of it. See below.",
            "limits": "What could not be looked at, such as git history. It fails nothing.",
        },
    ),
    "### A count": (
        Count,
        {
            "noun": "Such as `claim` or `name`.",
            "checked": "How many were compared with the library.",
            "unverifiable": "How many had nothing to compare with.",
        },
    ),
    "### A reference": (
        CheckedReference,
        {
            "path": "Its page.",
            "line": "Its line.",
            "target": "What it names.",
            "status": "`resolved`, or the rule that stopped it.",
            "code": "What the page shows.",
            "language": "The lexer for that.",
            "verdict": "The [verdict](rules.md#example-failed). `null` if running was off.",
            "reason": "Why it was skipped.",
            "cached": "Whether the verdict came from the [cache](settings.md#cache-dir).",
            "seconds": "How long the example ran.",
            "statements_run": "A count.",
            "statements_skipped": "A count.",
            "kind": "`reference`, or else the `page` or `docstring` in which it is written.",
        },
    ),
    "### A block": (
        Block,
        {
            "path": "The page, the included file, or the source file of the docstring.",
            "line": "Its first line, which may be a fence or a directive.",
            "end_line": "Its last line.",
            "language": "`python`, `pycon` if it has prompts, or the language that it names.",
            "status": "`passed`, `failed`, `skipped`, `read` or `unchecked`.",
            "reason": "Why it did not run, or why only part of it did.",
            "setting": "What would run it.",
        },
    ),
    "### Blocks that were not run": (
        NotRun,
        {
            "reason": "What kind of block they are, or why they were left.",
            "setting": "What would run them.",
            "count": "How many there are.",
        },
    ),
    "### A promised dtype": (
        PromisedDtype,
        {
            "path": "The page, or the file of the docstring.",
            "line": "Where the description starts.",
            "target": "The function.",
            "parameter": "Its parameter.",
            "dtype": "Such as `float16`.",
            "status": "`works`, `refused`, `imprecise`, `exempt` or `unverifiable`.",
            "reason": "The library's message, the error, or why it was not tried or not compared.",
            "exemption": "The key of `skip-dtypes` that matched it.",
        },
    ),
    "### A finding": (
        Finding,
        {
            "rule": "See [rules](rules.md).",
            "severity": "`error`, `warning` or `note`.",
            "path": "The page.",
            "line": "Its line.",
            "column": "Where it starts in that line, in characters from 1. 0 if not known.",
            "end_line": "The line on which it ends. 0 if not known.",
            "end_column": "The column just past its last character. 0 if not known.",
            "message": "What is wrong.",
            "suggestion": "The target, marker, name or signature that was probably meant.",
            "help": "What to do.",
            "origin": "`path` and `line` of the cause in the library.",
            "detail": "A diff, a traceback, or the last words of a process that died.",
            "subject": "What it is about. A baseline knows it by this.",
            "cell": "Only in a notebook: the number of its cell, from 1.",
            "cell_line": "Only in a notebook: its line in that cell, from 1.",
            "cell_column": "Only in a notebook, if known: its column in that line, from 1.",
        },
    ),
    "## The report of compare": (
        Comparison,
        {
            "old": "The old library.",
            "new": "The new one.",
            "changes": "See below. They are ranked.",
            "unstable": "The targets of which some output was set aside.",
            "warnings": "Messages about the run as a whole.",
            "objects": "How many were compared.",
            "examples": "How many were compared.",
            "not_compared": "Examples that were skipped on both sides.",
        },
    ),
    "### A change": (
        ApiChange,
        {
            "kind": "See [Comparing versions](comparing.md).",
            "target": "The object or example.",
            "message": "What changed.",
            "places": "`path` and `line` of each page that documents it.",
            "values": "See below.",
            "error": "The largest of its values' errors.",
        },
    ),
    "### A value": (
        ChangedValue,
        {
            "name": "A statement, a variable or the signature.",
            "old": "As it was.",
            "new": "As it is.",
            "error": "The largest relative error, if only numbers differ.",
        },
    ),
}
KINDS = {
    "list": "list",
    "tuple": "list",
    "int": "integer",
    "float": "number",
    "bool": "boolean",
    "Location": "object",
}


def table(header: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    lines = (header, ("---",) * len(header), *rows)
    return "".join("| " + " | ".join(c.replace("|", "\\|") for c in row) + " |\n" for row in lines)


def json_sections() -> Iterator[str]:
    for heading, (kind, meanings) in JSON.items():
        types = {
            field.name: inspect.formatannotation(field.type)
            for field in fields(kind)
            if field.compare
        }
        assert list(types) == list(meanings), heading
        rows = [("`version`", "integer", "1")] if heading.startswith("## ") else []
        for name, written in types.items():
            first = re.search(r"(\w+)(\[| |$)", written.removeprefix("Optional["))[1]
            own = KINDS.get(first, "text")
            is_optional = "None" in written or written.startswith("Optional")
            rows.append((f"`{name}`", own + " or null" * is_optional, meanings[name]))
        yield f"{heading}\n\n{table(('Key', 'Type', 'Value'), rows)}"


def command_sections() -> Iterator[str]:
    def prose(text: str) -> str:
        return re.sub(r"(?<![\w-])(--[a-z][\w-]*|__\w+__|>>>|\*)", r"`\1`", text)

    for name, command in main.commands.items():
        context = click.Context(command)
        usage = " ".join(["copyfrom", name, *command.collect_usage_pieces(context)])
        options = (own for own in command.params if isinstance(own, click.Option))
        records = filter(None, (option.get_help_record(context) for option in options))
        rows = [(f"`{flag}`", prose(meaning)) for flag, meaning in records]
        text = prose(inspect.cleandoc(command.help or ""))
        flags = f"\n{table(('Flag', 'Meaning'), rows)}" if rows else ""
        yield f"## {name}\n\n`{usage}`\n\n{text}\n{flags}"
        yield from filter(None, [details_of("commands", name)])


def rule_sections() -> Iterator[str]:
    yield f"The pages below are about this module, `lib`:\n\n````python\n{SNIPPET_LIBRARY}````\n"
    languages = {"module": "python", "conf.py": "python", "baseline": "text"}
    for name, rule in RULES.items():
        yield f"## {name}\n\n{rule.severity.capitalize()}. {rule.summary}\n"
        for caption, snippet in rule.snippets.items():
            yield f"{caption}\n\n```{languages.get(rule.file, 'rst')}\n{snippet}\n```\n"
        yield from filter(None, [details_of("rules", name)])


def setting_sections() -> Iterator[str]:
    settings = {key.name.replace("_", "-"): key.metadata for key in SETTINGS}
    details = {name: text for name in settings if (text := details_of("settings", name))}
    rows = (
        (f"[`{name}`](#{name})" if name in details else f"`{name}`", own["default"], own["meaning"])
        for name, own in settings.items()
    )
    yield table(("Key", "Default", "Meaning"), rows)
    for name, text in details.items():
        yield f"## {name}\n\n{settings[name]['meaning']}\n\n{text}"


PAGES = {
    "commands": "\n".join(command_sections()),
    "json": "\n".join(json_sections()),
    "rules": "\n".join(rule_sections()),
    "settings": "\n".join(setting_sections()),
}

for name, text in PAGES.items():
    page = Path(__file__).with_name(f"{name}.md")
    old = page.read_text(encoding="utf-8")
    before, after = re.split(rf"(?<=<!-- {name} -->\n).*?(?=<!-- end -->)", old, flags=re.DOTALL)
    new = f"{before}\n{text}\n{after}"
    if "--check" not in sys.argv:
        page.write_text(new, encoding="utf-8")
    elif new != old:
        sys.exit(f"{page} is out of date; run nox -s tables")
