"""The JSON report. Keys may be added within a version; none is removed or changes meaning."""

import json
from dataclasses import asdict
from typing import Any

from ..core.findings import Finding
from ..core.location import NOWHERE, display_path
from ..core.report import Report

VERSION = 1
_INTERNAL = (
    "cause",
    "repair",
    "fixes",
    "why_no_fix",
    "statement",
    "failure",
    "error",
    "is_python",
)  # no part of this format
_IN_NOTEBOOKS = ("cell", "cell_line", "cell_column")


def render_json(report: Report) -> str:
    data = {"version": VERSION, **asdict(report, dict_factory=_as_object)}
    return json.dumps(data, indent=2) + "\n"


def finding_json(finding: Finding) -> dict[str, Any]:
    return asdict(finding, dict_factory=_as_object)


def _as_object(items: list[tuple[str, Any]]) -> dict[str, Any]:
    if [key for key, _ in items] == list(vars(NOWHERE)):  # an origin, which has no columns
        items = items[:2]
    return {
        key: display_path(value) if key == "path" else value
        for key, value in items
        if key not in _INTERNAL and not (key in _IN_NOTEBOOKS and value is None)
    }
