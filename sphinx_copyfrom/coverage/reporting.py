"""Render coverage as text, JSON or HTML."""

import json
from dataclasses import asdict
from pathlib import Path

from ..core.location import display_path
from ..core.wording import count, printable
from ..reports.as_html import finding_row, html_template
from ..reports.as_json import finding_json
from ..reports.as_text import explanation
from .results import Coverage, CoveredObject, Totals

VERSION = 1
_EXAMPLES = {
    "failed": "its example fails",
    "skipped": "its example is skipped",
    "not-run": "nothing runs its example",
    "none": "no example",
}


def render(coverage: Coverage, form: str) -> str:
    return {"text": _text, "json": _json, "html": _html}[form](coverage)


def percent(part: int, whole: int) -> str:
    """Rounded down, so that 100% means all."""
    return f"{1000 * part // whole / 10:g}%"


def _summary(coverage: Coverage) -> str:
    totals = coverage.totals
    text = f"{count(totals.objects, 'public object')} in {', '.join(coverage.packages)}: "
    text += f"{totals.with_page:,} with a page ({percent(totals.with_page, totals.objects)})"
    if totals.with_example is None:
        text += "; examples were not run"
    else:
        share = percent(totals.with_example, totals.objects)
        text += f", {totals.with_example:,} with an example that runs ({share})"
    if coverage.errors:
        text += f"; {count(len(coverage.errors), 'error')}, so the figures are incomplete"
    return text


def _warnings(coverage: Coverage) -> list[str]:
    idle = sum(own.example == "not-run" for own in coverage.objects)
    hint = "copy it into a page without :no-run:, or see run-docstrings and run-blocks"
    about_idle = (
        f"for {count(idle, 'object')}, a docstring has an example that nothing runs; {hint}"
    )
    return [*coverage.warnings, *([about_idle] if idle else [])]


def _gaps(own: CoveredObject) -> list[str]:
    return list(filter(None, [None if own.pages else "no page", _EXAMPLES.get(own.example or "")]))


def _text(coverage: Coverage) -> str:
    lines = [f"{own.name}: {'; '.join(gaps)}" for own in coverage.objects if (gaps := _gaps(own))]
    lines += [*([""] if lines else []), *_table(coverage), ""]
    for error in coverage.errors:
        lines += [f"{error.location}: error: {error.message} [{error.rule}]", *explanation(error)]
    lines += [f"warning: {warning}" for warning in _warnings(coverage)]
    return "".join(f"{printable(line)}\n" for line in [*lines, _summary(coverage)])


def _table(coverage: Coverage) -> list[str]:
    def cell(part: int | None, whole: int) -> str:
        return "-" if part is None else f"{part:,} {percent(part, whole):>6}"

    rows = [("Module", "Objects", "With a page", "With an example")]
    for module, objects in coverage.modules.items():
        own = Totals.of(objects)
        shares = (cell(part, own.objects) for part in (own.with_page, own.with_example))
        rows.append((module, f"{own.objects:,}", next(shares), next(shares)))
    width = max(len(row[0]) for row in rows)
    return [f"{row[0]:<{width}}  {row[1]:>7}  {row[2]:>13}  {row[3]:>15}" for row in rows]


def _json(coverage: Coverage) -> str:
    modules = coverage.modules.items()
    data = {
        "version": VERSION,
        "packages": coverage.packages,
        "totals": asdict(coverage.totals),
        "modules": {name: asdict(Totals.of(objects)) for name, objects in modules},
        "objects": [
            asdict(own) | {"pages": list(map(display_path, own.pages))} for own in coverage.objects
        ],
        "errors": list(map(finding_json, coverage.errors)),
        "warnings": _warnings(coverage),
    }
    return json.dumps(data, indent=2) + "\n"


def _html(coverage: Coverage) -> str:
    modules = [(name, Totals.of(objects), objects) for name, objects in coverage.modules.items()]
    return html_template(Path(__file__).with_name("coverage.html.jinja")).render(
        packages=", ".join(coverage.packages),
        summary=_summary(coverage),
        totals=coverage.totals,
        modules=modules,
        errors=list(map(finding_row, coverage.errors)),
        warnings=list(map(printable, _warnings(coverage))),
        example_gaps=_EXAMPLES,
        percent=percent,
        page_name=lambda path: printable(display_path(path)),
    )
