"""The JSON report. Keys may be added within a version; none is removed or changes meaning."""

from __future__ import annotations

import json
from dataclasses import asdict
from typing import Any

from ..model import CheckedReference, Finding, Location, Report, display_path

VERSION = 1


def render_json(report: Report) -> str:
    data = {"version": VERSION, **asdict(report, dict_factory=_with_short_paths)}
    return json.dumps(data, indent=2) + "\n"


def finding_from(data: dict[str, Any]) -> Finding:
    return Finding(**{**data, "origin": data["origin"] and Location(**data["origin"])})


def report_from(data: dict[str, Any]) -> Report:
    """The reverse of `asdict`."""
    parts: dict[str, Any] = {
        "references": tuple(CheckedReference(**entry) for entry in data["references"]),
        "findings": tuple(map(finding_from, data["findings"])),
        "warnings": tuple(data["warnings"]),
    }
    return Report(**{**data, **parts})


def _with_short_paths(items: list[tuple[str, Any]]) -> dict[str, Any]:
    return {key: display_path(value) if key == "path" else value for key, value in items}
