"""A GitLab code quality report."""

import json

from ..core.report import Report
from ..core.wording import printable
from .identity import web_path, with_fingerprints

_SEVERITIES = {"error": "major", "warning": "minor", "note": "info"}


def render_gitlab(report: Report) -> str:
    issues = [
        {
            "description": printable(finding.message),
            "check_name": finding.rule,
            "fingerprint": fingerprint,
            "severity": _SEVERITIES[finding.severity],
            "location": {"path": web_path(finding.path), "lines": {"begin": max(finding.line, 1)}},
        }
        for finding, fingerprint in with_fingerprints(report)
    ]
    return json.dumps(issues, indent=2) + "\n"
