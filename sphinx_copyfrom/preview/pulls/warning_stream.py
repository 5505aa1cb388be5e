"""Keep what Sphinx warns of during a build, so that it can be listed with our findings."""

import re
import sys
from pathlib import Path

from ...core.findings import Finding
from ...core.location import relative_path
from ..sphinx_messages import RULE, read_messages

_LEVEL = re.compile(r"Sphinx: (?:(WARNING|ERROR|SEVERE|CRITICAL): )?")


class WarningStream:
    """Sphinx writes each message in one call. They go on to the build's log."""

    def __init__(self) -> None:
        self._texts: list[str] = []

    def write(self, text: str) -> None:
        self._texts.append(text)
        sys.stderr.write(text)

    def flush(self) -> None:
        sys.stderr.flush()

    def findings(self, root: Path) -> list[Finding]:
        """A message that names no file is given to `root`, the folder of the docs."""
        findings, others = read_messages(self._texts)
        return findings + [_about(relative_path(root, Path.cwd()), text) for text in others]


def _about(path: str, text: str) -> Finding:
    start = _LEVEL.match(text)
    first, _, rest = text[start.end() if start else 0 :].partition("\n")
    is_error = start and start[1] not in (None, "WARNING")
    return Finding(
        rule=RULE,
        severity="error" if is_error else "warning",
        path=path,
        line=0,
        message=first,
        subject="",
        detail=rest.strip("\n") or None,
    )
