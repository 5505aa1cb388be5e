"""The JSON report. Keys may be added within a version; none is removed or changes meaning."""

from __future__ import annotations

import json
from dataclasses import asdict
from typing import Any

from ..model import Report, display_path

VERSION = 1


def render_json(report: Report) -> str:
    data = {"version": VERSION, **asdict(report, dict_factory=_with_short_paths)}
    return json.dumps(data, indent=2) + "\n"


def _with_short_paths(items: list[tuple[str, Any]]) -> dict[str, Any]:
    return {key: display_path(value) if key == "path" else value for key, value in items}
