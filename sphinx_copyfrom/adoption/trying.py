"""Try the settings, and add what the examples turn out to need."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from textwrap import shorten
from typing import Any

from ..core.findings import Finding
from ..core.location import relative_path
from ..core.report import Report
from .failures import VARIES, why_it_cannot_run
from .tool import Tool

_MOST_ROUNDS = 5  # a statement that is left out may make a later one fail
_MANY_LOST_IMPORTS = 3  # then they are the docs' convention, and no slips


@dataclass
class Trial:
    root: Path
    docs: Path
    tool: Tool
    settings: dict[str, Any]
    check: Callable[
        [dict[str, Any], Sequence[str]], Report
    ]  # with these settings, of these pages or all
    exports: dict[str, set[str]]  # by package
    recorded: list[tuple[str, Finding]] = field(default_factory=list)  # each with its cause
    assumed: list[str] = field(default_factory=list)  # the imports that were added to `setup`

    def run(self) -> Report:
        report = self.check(self.settings, ())
        while imports := [
            line for line in self._assumed_imports(report) if line not in self.assumed
        ]:
            self.assumed += imports
            self.settings["setup"] = "\n".join(filter(None, [self.settings.get("setup"), *imports]))
            report = self.check(self.settings, ())
        if self._needs_a_copy(report):
            self.settings["working-copy"] = "."
            report = self.check(self.settings, ())
        before = None
        for _ in range(_MOST_ROUNDS):
            is_recording = self._record(report, before)
            # A second look shows which outputs vary, since a failure always runs again.
            if not (is_recording or (before is None and any(map(self._is_new, _errors(report))))):
                break
            before, report = report, self.check(self.settings, ())
        return report

    def _assumed_imports(self, report: Report) -> Iterator[str]:
        failures = (finding.failure for finding in _errors(report) if finding.failure)
        lacking = Counter(
            failure.error["name"] for failure in failures if failure.error and not failure.is_cell
        )
        for package, names in self.exports.items():
            if package in lacking:
                yield f"import {package}"
            if sum(lacking.pop(name, 0) for name in names) >= _MANY_LOST_IMPORTS:
                yield f"from {package} import *"

    def _needs_a_copy(self, report: Report) -> bool:
        """Whether fewer examples fail in a copy of the project. Failing pages are tried alone."""
        files = {finding.path for finding in _errors(report) if self._may_need_files(finding)}
        if not files:
            return False
        are_pages = all(
            Path(f).is_relative_to(self.docs) and f.endswith((".md", ".rst")) for f in files
        )
        in_copy = self.check(
            {**self.settings, "working-copy": "."}, sorted(files) if are_pages else ()
        )
        after, before = (sum(f.path in files for f in _errors(own)) for own in (in_copy, report))
        return after < before

    def _may_need_files(self, finding: Finding) -> bool:
        if finding.failure and finding.failure.is_cell:  # it has a copy of its folder already
            return False
        if not (error := finding.failure and finding.failure.error):
            return finding.rule.startswith("example-") and not self._is_new(finding)
        if error["type"] == "ModuleNotFoundError":
            return any(self.root.glob(f"{error['owner'].partition('.')[0]}*"))
        return error["type"].endswith(("NotFoundError", "OSError")) or not self._is_new(finding)

    def _is_new(self, finding: Finding) -> bool:
        """Whether it is the failure of an example that no tool ran before."""
        failure, tool = finding.failure, self.tool
        if not failure:
            return False
        if failure.is_cell:
            return True
        if failure.is_under_pytest:
            return tool.runs_only_public and "._" in failure.skip_keys[0]
        page = Path(relative_path(finding.path, self.root))
        if failure.is_plain or ("pytest" in self.settings and tool.name != "sphinx-doctest"):
            return True
        if page.suffix in (".py", ".pyi"):
            return not tool.runs_docstrings or "pytest" in self.settings
        is_extra = page.as_posix() in self.settings.get("extra-pages", ())
        return not (tool.runs(page) or (tool.runs_docs and not is_extra))

    def _record(self, report: Report, before: Report | None) -> bool:
        """Put what cannot run here under `skip`. Returns whether there was any."""
        earlier = {(f.path, f.line): f.detail for f in before.findings} if before else {}
        skip, number = self.settings.setdefault("skip", {}), len(self.recorded)
        for finding in _errors(report):
            detail = earlier.get((finding.path, finding.line), finding.detail)
            cause = self._cause(finding, varies=detail != finding.detail)
            keys = finding.failure.skip_keys if finding.failure else (finding.path,)
            if cause and keys[0] not in skip:
                said = finding.message.removeprefix("this example ").partition("; ")[0]
                reason = (
                    "its output varies"
                    if cause == VARIES
                    else shorten(said, 90, placeholder=" ...")
                )
                skip |= dict.fromkeys(keys, reason)
                self.recorded.append((cause, finding))
        return len(self.recorded) > number

    def _cause(self, finding: Finding, varies: bool) -> str | None:
        if finding.rule == "import-error" and "." in finding.path and not finding.line:
            is_run = self.tool.runs_docstrings and "pytest" not in self.settings
            return None if is_run else "lie in a module that does not import"
        if not self._is_new(finding):
            return None
        if varies and finding.rule == "example-mismatch":
            return VARIES
        return why_it_cannot_run(finding, self.exports)


def _errors(report: Report) -> list[Finding]:
    return [finding for finding in report.findings if finding.severity == "error"]
