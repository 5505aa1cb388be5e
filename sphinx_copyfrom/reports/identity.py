"""What CI services need in order to follow a finding from one run to the next."""

import os
from collections import Counter
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

from ..core.findings import Finding
from ..core.location import display_path
from ..core.report import Report


def web_path(path: str) -> str:
    return Path(display_path(path)).as_posix()


def committed_path(path: str) -> str:
    """GitHub shows nothing on a symbolic link, so this names the file that it leads to."""
    target = web_path(os.path.realpath(path)) if os.path.isabs(path) else path
    return web_path(path) if os.path.isabs(target) else target


def with_fingerprints(report: Report) -> Iterator[tuple[Finding, str]]:
    """A fingerprint is unique in the report, and stays the same when lines move."""
    seen: Counter[tuple[str, str, str]] = Counter()
    for finding in report.findings:
        key = web_path(finding.path), finding.rule, finding.subject
        seen[key] += 1
        yield finding, sha256(ascii((key, seen[key])).encode()).hexdigest()
