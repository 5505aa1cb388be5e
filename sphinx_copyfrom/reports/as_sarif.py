"""SARIF 2.1.0, with all that GitHub's code scanning requires."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

from .. import __version__
from ..checks.registry import RULES
from ..core import limits
from ..core.findings import Finding, Fix, Rule, worst_first
from ..core.location import Location
from ..core.report import Report
from ..core.wording import printable
from ..sources.source import Source
from .as_text import explanation
from .identity import committed_path, with_fingerprints
from .line_hashes import line_hashes

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_Read = Callable[[str], Source]


def render_sarif(report: Report) -> str:
    findings, warnings = list(report.findings), list(report.warnings)
    if (surplus := len(findings) - limits.SARIF_FINDINGS) > 0:
        findings = worst_first(findings)[: limits.SARIF_FINDINGS]
        warnings.append(
            f"GitHub takes {limits.SARIF_FINDINGS:,} results at most, so the least severe "
            f"{surplus:,} are left out; the text and JSON reports list them"
        )
    read = cache(_read)
    hashes = _hashes_by_file(findings, read)
    results = []
    for finding, own in with_fingerprints(Report(findings=tuple(findings))):
        githubs = hashes[finding.path].get(finding.line, f"{own[:16]}:1")
        fingerprints = {"primaryLocationLineHash": githubs, "copyfrom/v1": own}
        results.append({**_result(finding, read), "partialFingerprints": fingerprints})
    rules = list(map(_rule, RULES.values()))
    notices = [{"level": "warning", "message": _message(printable(w))} for w in warnings]
    run = {
        "tool": {"driver": {"name": "sphinx-copyfrom", "version": __version__, "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notices}],
        "results": results,
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _read(path: str) -> Source:
    """Empty if there is no such file, or if it is too large to have been checked."""
    if os.path.isfile(path) and os.path.getsize(path) <= limits.PAGE_BYTES:
        return Source.for_display(path)
    return Source(Path(path), b"", "utf-8")


def _hashes_by_file(findings: Iterable[Finding], read: _Read) -> dict[str, dict[int, str]]:
    lines = defaultdict(set)
    for finding in findings:
        lines[finding.path].add(finding.line)
    return {
        path: line_hashes(data, own) if (data := read(path).data) else {}
        for path, own in lines.items()
    }


def _rule(rule: Rule) -> dict[str, Any]:
    snippets = "\n\n".join(f"{caption}\n{text}" for caption, text in rule.snippets.items())
    return {
        "id": rule.name,
        "shortDescription": _message(rule.summary),
        "fullDescription": _message(f"{rule.summary} See 'copyfrom explain {rule.name}'."),
        "help": _message(snippets),
        "defaultConfiguration": {"level": rule.severity},
    }


def _result(finding: Finding, read: _Read) -> dict[str, Any]:
    origin = finding.origin
    return {
        "ruleId": finding.rule,
        "ruleIndex": list(RULES).index(finding.rule),
        "level": finding.severity,
        "message": _message("\n".join([printable(finding.message), *explanation(finding)])),
        "locations": [_location(finding.location, read)],
        "relatedLocations": [{"id": 1, **_location(origin, read)}] if origin else [],
        "fixes": [_fix(fix, read(fix.edits[0].location.path)) for fix in finding.fixes],
    }


def _fix(fix: Fix, file: Source) -> dict[str, Any]:
    path, line_end = str(file.path), "\r\n" if b"\r\n" in file.data else "\n"
    words = f"{'Fixes' if fix.is_certain else 'A guess'}: {fix.summary}"
    replacements = [
        {
            "deletedRegion": _region(edit.location),
            "insertedContent": {"text": edit.new.replace("\n", line_end)},
        }
        for edit in fix.edits
    ]
    return {
        "description": _message(printable(words)),
        "artifactChanges": [{"artifactLocation": _artifact(path), "replacements": replacements}],
        "properties": {"certain": fix.is_certain},
    }


def _message(text: str) -> dict[str, str]:
    """In SARIF, `[text](target)` is a link, and every brace that is no placeholder is doubled."""
    text = re.sub(r"\[([^\[\]]*)\](?=\()", r"\\[\1\\]", text)
    return {"text": text.replace("{", "{{").replace("}", "}}")}


def _location(location: Location, read: _Read) -> dict[str, Any]:
    artifact = _artifact(location.path)
    if not location.column:  # GitHub requires columns, so take the whole line
        location = read(location.path).span(max(location.line, 1))
    return {"physicalLocation": {"artifactLocation": artifact, "region": _region(location)}}


def _artifact(path: str) -> dict[str, str]:
    short = committed_path(path)
    return {"uri": Path(path).as_uri() if os.path.isabs(short) else quote(os.fsencode(short))}


def _region(location: Location) -> dict[str, int]:
    return {
        "startLine": max(location.line, 1),
        "startColumn": location.column,
        "endLine": max(location.end_line, location.line, 1),
        "endColumn": location.end_column or location.column,
    }
