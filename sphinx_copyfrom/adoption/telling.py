"""What `init` found, for the screen."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence

from ..core.findings import Finding, worst_first
from ..core.wording import count
from .proposing import FILE, Proposal

_MOST_PAGES = 4
_MOST_PLACES = 3
_MOST_FINDINGS = 5  # of each rule


def found_lines(proposal: Proposal) -> Iterator[str]:
    tool, settings = proposal.tool, proposal.settings
    packages = ", ".join(settings.get("packages", ()))
    if packages and proposal.uses_installed_copy:
        packages += " (the installed copy, since the checkout does not import)"
    yield f"Packages: {packages or 'none found; set packages, path and run-docstrings'}"
    pages = [os.path.relpath(proposal.docs), *settings["extra-pages"]]
    more = f" and {len(pages) - _MOST_PAGES} more" if pages[_MOST_PAGES:] else ""
    yield f"Pages: {', '.join(pages[:_MOST_PAGES])}{more}"
    yield f"Tool: {tool.name} ({tool.evidence})" if tool.name else "Tool: none"
    yield from (f"Not carried over: {thing}" for thing in dict.fromkeys(tool.not_carried))
    yield from (
        f"Examples assume '{line}', so the setup setting runs it" for line in proposal.assumed
    )
    if proposal.recorded:
        yield ""
        number = count(len(proposal.recorded), "example")
        yield f"{number} cannot run here. Each is listed under [skip] in {FILE}, and is still read:"
        yield from _by_cause(proposal.recorded)
        yield "Read their reasons there. If one is a real fault, mend it and remove its line."
    if proposal.report:
        findings = [finding for finding in proposal.report.findings if finding.severity != "note"]
        if findings or proposal.report.warnings:
            yield ""
        yield from _by_rule(findings)
        yield from (f"warning: {warning}" for warning in proposal.report.warnings)


def _by_cause(recorded: Sequence[tuple[str, Finding]]) -> Iterator[str]:
    places = defaultdict(list)
    for cause, finding in recorded:
        places[cause].append(str(finding.location))
    for cause, own in sorted(places.items(), key=lambda item: -len(item[1])):
        more = ", ..." if own[_MOST_PLACES:] else ""
        yield f"{len(own):>6,}  that {cause} ({', '.join(own[:_MOST_PLACES])}{more})"


def _by_rule(findings: Sequence[Finding]) -> Iterator[str]:
    rules = defaultdict(list)
    for finding in worst_first(findings):
        rules[finding.rule].append(finding)
    for rule, own in rules.items():
        yield f"{count(len(own), own[0].severity)} of the rule {rule}:"
        yield from (
            f"    {finding.location}: {finding.message}" for finding in own[:_MOST_FINDINGS]
        )
        if rest := own[_MOST_FINDINGS:]:
            yield f"    and {len(rest):,} more"
