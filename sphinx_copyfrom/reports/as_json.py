"""The JSON report. Keys may be added within a version; none is removed or changes meaning."""

import json
from dataclasses import asdict
from typing import Any

from ..core.findings import Finding
from ..core.location import display_path
from ..core.report import Report

VERSION = 1
_INTERNAL = ("column", "end_line", "end_column", "cause", "repair")  # no part of this format
_IN_NOTEBOOKS = ("cell", "cell_line")


def render_json(report: Report) -> str:
    data = {"version": VERSION, **asdict(report, dict_factory=_as_object)}
    return json.dumps(data, indent=2) + "\n"


def finding_json(finding: Finding) -> dict[str, Any]:
    return asdict(finding, dict_factory=_as_object)


def _as_object(items: list[tuple[str, Any]]) -> dict[str, Any]:
    return {
        key: display_path(value) if key == "path" else value
        for key, value in items
        if key not in _INTERNAL and not (key in _IN_NOTEBOOKS and value is None)
    }
