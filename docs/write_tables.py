"""Write the tables of settings and rules from the code. `--check` only compares."""

import re
import sys
from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path

from sphinx_copyfrom.reports.rulebook import rules_as_markdown
from sphinx_copyfrom.settings import Settings


def table(header: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, ("---",) * len(header), *rows))


TABLES = {
    "settings": table(
        ("Key", "Default", "Meaning"),
        (
            (f"`{key.name.replace('_', '-')}`", key.metadata["default"], key.metadata["meaning"])
            for key in fields(Settings)
        ),
    ),
    "rules": rules_as_markdown(),
}

for name, text in TABLES.items():
    page = Path(__file__).with_name(f"{name}.md")
    old = page.read_text(encoding="utf-8")
    before, after = re.split(rf"(?<=<!-- {name} -->\n).*?(?=<!-- end -->)", old, flags=re.DOTALL)
    new = f"{before}\n{text}\n{after}"
    if "--check" not in sys.argv:
        page.write_text(new, encoding="utf-8")
    elif new != old:
        sys.exit(f"{page} is out of date; run nox -s tables")
