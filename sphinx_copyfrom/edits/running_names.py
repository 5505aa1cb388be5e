"""Keep `fix` from renaming a word on a line that a check finds to run well."""

from dataclasses import replace

from ..checks.changes import REMOVED_NAME, history_of
from ..core.findings import Finding
from ..engine.engine import Engine
from ..engine.selection import Selection
from .pages import Pages


def without_those_that_run(findings: list[Finding], pages: Pages) -> list[Finding]:
    """An old name on a line that runs well is another object's, and a check does not report it."""
    settings = pages.configured
    doubtful = [
        f for f in findings if f.rule == REMOVED_NAME.name and any(x.in_code for x in f.fixes)
    ]
    doubtful = [
        f for f in doubtful if not history_of(pages.context).stated(f.subject.rpartition(".")[2])
    ]
    if not (doubtful and settings.run and (settings.run_inline or settings.run_docstrings)):
        return findings
    with Engine(pages.project, replace(settings, baseline=None), pages.engine.progress) as engine:
        engine.read()
        paths = {finding.path for finding in doubtful}
        holding = [page for page in engine.documents if paths & engine.files_of([page])]
        in_library = any(path.endswith(".py") for path in paths)
        report = engine.check(
            Selection(pages=holding, with_library=in_library, with_warnings=False)
        )
    passed = [block for block in report.blocks if block.status == "passed"]
    right = {
        finding
        for finding in set(doubtful).difference(report.findings)
        if any(b.path == finding.path and b.line <= finding.line <= b.end_line for b in passed)
    }
    return [finding for finding in findings if finding not in right]
