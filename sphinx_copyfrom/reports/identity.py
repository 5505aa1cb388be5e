"""What CI services need in order to follow a finding from one run to the next."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

from ..model import Finding, Report, display_path


def web_path(path: str) -> str:
    return Path(display_path(path)).as_posix()


def with_fingerprints(report: Report) -> Iterator[tuple[Finding, str]]:
    """Each is unique, and survives moved lines."""
    seen: Counter[tuple[str, str, str]] = Counter()
    for finding in report.findings:
        key = web_path(finding.path), finding.rule, finding.subject or finding.message
        seen[key] += 1
        yield finding, sha256(ascii((key, seen[key])).encode()).hexdigest()
