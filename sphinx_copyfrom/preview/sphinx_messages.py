"""Sphinx's own warnings and errors, as findings."""

import os
import re
from collections.abc import Iterable

from ..core.findings import Finding

RULE = "sphinx"  # no rule of ours, so no setting or comment turns it off
_MESSAGE = re.compile(
    r"(?:(?P<path>[^\n]+?)(?::docstring of (?P<name>[^\s:]+))?(?::(?P<line>\d*))?: )??"
    r"(?P<level>WARNING|ERROR|SEVERE|CRITICAL): (?P<text>.*)",
    re.DOTALL,
)


def read_messages(texts: Iterable[str]) -> tuple[list[Finding], list[str]]:
    """Each text is what Sphinx wrote for one message. Those that name no file stay text."""
    findings, others = [], []
    for text in dict.fromkeys(text.strip() for text in texts):
        match = _MESSAGE.fullmatch(text)
        if not (match and match["path"] and os.path.isfile(match["path"])):
            others += [f"Sphinx: {text}"] if text else []
            continue
        first, _, rest = match["text"].partition("\n")
        name, line = match["name"], int(match["line"] or 0)
        findings.append(
            Finding(
                rule=RULE,
                severity="warning" if match["level"] == "WARNING" else "error",
                path=os.path.abspath(match["path"]),
                line=0 if name else line,  # Sphinx counts from the start of the docstring
                message=f"in the docstring of {name}: {first}" if name else first,
                detail=rest.strip("\n") or None,
                subject=name,
            )
        )
    return findings, others
