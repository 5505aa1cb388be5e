"""Render a comparison as text, JSON, Markdown or HTML."""

import json
from collections import Counter
from dataclasses import asdict
from itertools import groupby

from ..core.findings import Finding, Severity
from ..core.location import display_path
from ..core.report import Report
from ..core.wording import count, printable
from ..reports.as_html import render_html
from ..reports.as_markdown import code_span
from .changes import KINDS, ApiChange, ChangedValue, Comparison, Kind

VERSION = 1
_MAX_VALUES, _MAX_ROWS = 10, 100
_EXCERPT, _LEAD = 240, 90
_SEVERITIES: dict[Kind, Severity] = {
    "gone": "error",
    "moved": "error",
    "verdict": "error",
    "new": "note",
}


def render(comparison: Comparison, form: str) -> str:
    forms = {"text": _text, "json": _json, "markdown": _markdown, "html": _html}
    return forms[form](comparison)


def _summary(comparison: Comparison) -> str:
    kinds = Counter(change.kind for change in comparison.changes)
    tally = ", ".join(f"{kinds[kind]:,} {kind}" for kind in KINDS if kinds[kind])
    return (
        f"{count(comparison.objects, 'object')} and {count(comparison.examples, 'example')} "
        f"compared ({comparison.not_compared:,} skipped, {len(comparison.unstable):,} unstable): "
        + (f"{count(len(comparison.changes), 'change')} ({tally})" if tally else "no change")
    )


def _headline(change: ApiChange) -> str:
    error = "" if change.error is None else f" (relative error {change.error:.2g})"
    return f"{change.target}: {change.message}{error}"


def _excerpts(value: ChangedValue) -> list[str]:
    """The old and the new value, each on one line and cut around the first difference."""
    sides = [" ".join(text.split()) for text in (value.old, value.new)]
    is_long = max(map(len, sides)) > _EXCERPT
    diff_at = next(
        (n for n, pair in enumerate(zip(*sides, strict=False)) if len(set(pair)) > 1), None
    )
    start = max((diff_at or min(map(len, sides))) - _LEAD, 0) if is_long and diff_at != 0 else 0
    return [
        "…" * bool(start) + text[start : start + _EXCERPT] + "…" * (len(text) > start + _EXCERPT)
        or "(nothing)"
        for text in sides
    ]


def _detail(change: ApiChange) -> list[str]:
    lines = []
    for value in change.values[:_MAX_VALUES]:
        old, new = _excerpts(value)
        lines += [*([f"{value.name}:"] if change.values[1:] else []), f"- {old}", f"+ {new}"]
    if rest := len(change.values[_MAX_VALUES:]):
        lines.append(f"[{count(rest, 'other value')}, which the JSON report lists]")
    return lines


def _text(comparison: Comparison) -> str:
    lines = [f"old: {comparison.old}", f"new: {comparison.new}"]
    for change in comparison.changes:
        lines.append(f"{change.places[0]}: {_headline(change)} [{change.kind}]")
        lines += [f"   | {line}" for line in _detail(change)]
        lines += [f"   = also at {place}" for place in change.places[1:]]
    lines += [f"warning: {warning}" for warning in _warnings(comparison)]
    return "".join(f"{printable(line)}\n" for line in [*lines, _summary(comparison)])


def _warnings(comparison: Comparison) -> list[str]:
    if not comparison.unstable:
        return comparison.warnings
    names = ", ".join(comparison.unstable[:10]) + ", …" * (len(comparison.unstable) > 10)
    hint = "seed their generators in the setup setting"
    return [*comparison.warnings, f"output that varies was set aside in {names}; {hint}"]


def _json(comparison: Comparison) -> str:
    changes = [
        asdict(change)
        | {"places": [{"path": display_path(p.path), "line": p.line} for p in change.places]}
        for change in comparison.changes
    ]
    return json.dumps({"version": VERSION, **vars(comparison), "changes": changes}, indent=2) + "\n"


def _markdown(comparison: Comparison) -> str:
    sides = f"{code_span(comparison.old)} to {code_span(comparison.new)}"
    lines = [f"## copyfrom: {sides}", "", _summary(comparison), ""]
    lines += [f"Warning: {code_span(warning)}\n" for warning in _warnings(comparison)]
    for kind, group in groupby(comparison.changes, lambda change: change.kind):
        changes = list(group)
        lines += [f"### {KINDS[kind]}", "", "| Where | Change | Old | New |", "| --- " * 4 + "|"]
        for change in changes[:_MAX_ROWS]:
            old, new = _excerpts(change.values[0]) if change.values else ("", "")
            where = "<br>".join(code_span(str(place)) for place in change.places)
            cells = where, *map(code_span, (_headline(change), old, new))
            lines.append(f"| {' | '.join(cells)} |")
        more = len(changes) - _MAX_ROWS
        lines += ["", f"And {more:,} more, which the other reports list.", ""] if more > 0 else [""]
    return "\n".join(lines)


def _html(comparison: Comparison) -> str:
    findings = tuple(
        Finding(
            rule=change.kind,
            severity=_SEVERITIES.get(change.kind, "warning"),
            path=place.path,
            line=place.line,
            message=_headline(change),
            subject=change.target,
            detail="\n".join(_detail(change)),
            cause=str(number),  # which gathers the places of one change
        )
        for number, change in enumerate(comparison.changes)
        for place in change.places
    )
    report = Report(findings=findings, warnings=tuple(_warnings(comparison)))
    # A side's label may be a long path, which is no heading.
    outline = printable(f"From {comparison.old} to {comparison.new}. {_summary(comparison)}")
    if len(findings) > len(comparison.changes):  # the charts count these
        outline += f", at {count(len(findings), 'place')}"
    return render_html(report, title="what the upgrade changes", outline=outline, rule_noun="kind")
