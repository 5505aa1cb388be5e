"""SARIF 2.1.0."""

import json
import os
import re
from pathlib import Path
from typing import Any
from urllib.parse import quote

from .. import __version__
from ..checks.registry import RULES
from ..core.findings import Finding
from ..core.location import Location
from ..core.report import Report
from .as_text import explanation, printable
from .identity import web_path, with_fingerprints


def render_sarif(report: Report) -> str:
    rules = [
        {
            "id": name,
            "shortDescription": {"text": rule.summary},
            "help": {"text": f"Bad:\n{rule.bad}\n\nGood:\n{rule.good}"},
            "defaultConfiguration": {"level": rule.severity},
        }
        for name, rule in RULES.items()
    ]
    notices = [{"level": "warning", "message": _message(printable(w))} for w in report.warnings]
    run = {
        "tool": {"driver": {"name": "sphinx-copyfrom", "version": __version__, "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notices}],
        "results": [_result(*pair) for pair in with_fingerprints(report)],
    }
    return json.dumps({"version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _result(finding: Finding, fingerprint: str) -> dict[str, Any]:
    origin = finding.origin
    return {
        "ruleId": finding.rule,
        "ruleIndex": list(RULES).index(finding.rule),
        "level": finding.severity,
        "message": _message("\n".join([printable(finding.message), *explanation(finding)])),
        "locations": [_location(finding.location)],
        "relatedLocations": [{"id": 1, **_location(origin)}] if origin else [],
        "partialFingerprints": {"copyfrom/v1": fingerprint},
    }


def _message(text: str) -> dict[str, str]:
    """In SARIF, `[text](target)` is a link and `{0}` a placeholder."""
    text = re.sub(r"\[([^\[\]]*)\](?=\()", r"\\[\1\\]", text)
    return {"text": re.sub(r"\{(\d+)\}", r"{{\1}}", text)}


def _location(location: Location) -> dict[str, Any]:
    short = web_path(location.path)
    uri = Path(location.path).as_uri() if os.path.isabs(short) else quote(os.fsencode(short))
    region = {"startLine": max(location.line, 1)}
    if location.column:
        region |= {
            "startColumn": location.column,
            "endLine": location.end_line,
            "endColumn": location.end_column,
        }
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}
