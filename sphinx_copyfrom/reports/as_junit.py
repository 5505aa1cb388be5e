"""JUnit XML: a suite for each page, and a case for each reference and each other finding."""

from collections import Counter, defaultdict
from io import BytesIO

from junitparser import Failure, JUnitXml, Skipped, TestCase, TestSuite

from ..core.findings import Finding
from ..core.report import Report
from ..core.wording import printable
from .as_text import render_finding
from .identity import web_path


def render_junit(report: Report) -> str:
    starts: dict[str, dict[int, bool]] = defaultdict(dict)
    for entry in report.references:
        if entry.kind == "reference" or entry.verdict not in ("passed", "skipped"):
            starts[entry.path][entry.line] = entry.kind != "reference"
    by_place: dict[tuple[str, int], list[Finding]] = defaultdict(list)
    for finding in report.findings:
        by_place[finding.path, _line_of_its_case(finding, starts)].append(finding)
    cases: dict[str, list[TestCase]] = defaultdict(list)
    seen: Counter[tuple[str, str]] = Counter()

    def add(
        path: str, name: str, findings: list[Finding], skip: str | None, seconds: float
    ) -> None:
        page = printable(web_path(path))
        seen[page, name] += 1
        name += f"[{seen[page, name]}]" if seen[page, name] > 1 else ""
        case = TestCase(printable(name), page, seconds)
        text = "\n".join(map(render_finding, findings))
        if error := next((finding for finding in findings if finding.severity == "error"), None):
            failure = Failure(printable(error.message), error.rule)
            failure.text = text
            case.result = [failure]
        elif skip:
            case.result = [Skipped(printable(skip))]
        if text and not error:
            case.system_out = text
        cases[page].append(case)

    for reference in report.references:
        findings = by_place.pop((reference.path, reference.line), [])
        failed = reference.status != "resolved" or reference.verdict not in ("passed", None)
        skip = reference.reason or ("its failure is excused" if failed else None)
        add(reference.path, reference.target, findings, skip, reference.seconds or 0)
    for finding in (finding for findings in by_place.values() for finding in findings):
        add(finding.path, finding.rule, [finding], None, 0)

    document = JUnitXml("copyfrom")
    for page in sorted(cases):
        suite = TestSuite(page)
        suite.add_testcases(cases[page])
        document.append(suite)
    document.update_statistics()
    output = BytesIO()
    document.write(output)
    return output.getvalue().decode() + "\n"


def _line_of_its_case(finding: Finding, starts: dict[str, dict[int, bool]]) -> int:
    """The blocks of a page are one case, which starts above the statement that failed.

    `starts` says of each case, by path and line, whether it is of that kind.
    """
    own = starts[finding.path]
    if finding.line in own or not finding.rule.startswith("example-"):
        return finding.line
    return max(
        (n for n, is_page in own.items() if is_page and n < finding.line), default=finding.line
    )
