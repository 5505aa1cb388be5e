"""One build's check: made when the pages are read, reported when they are written."""

from __future__ import annotations

import logging as std_logging
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path

import sphinx
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment
from sphinx.errors import ConfigError
from sphinx.util import logging

from ..model import CheckError, Finding, Reference, Report
from ..pipeline import with_written_parts
from ..pipeline.checker import Checker, Result
from ..pipeline.sites import Extent, check_site
from ..pipeline.warming import Warming
from ..reports.as_text import explanation, printable, summary
from ..settings import Settings
from .config import build_settings
from .ledger import Ledger, fingerprint
from .reading import contents
from .sources import as_read, project_of
from .writing import Filling

logger = logging.getLogger(__name__)
_PAGES_WORTH_WARMING = 50
_LEVELS = {"error": std_logging.ERROR, "warning": std_logging.WARNING, "note": std_logging.INFO}


class Build:
    def __init__(self) -> None:
        self.settings = Settings()
        self.report = Report()
        self._fillings: dict[Reference, Filling] = {}
        self._fingerprints: dict[str, str] = {}
        self._written: dict[str, str] = {}
        self._ledger: Ledger | None = None
        self._warming: Warming | None = None

    def load_settings(self, app: Sphinx, config: Config) -> None:
        with _as_config_error():
            self.settings = build_settings(app, config)

    def begin(self, app: Sphinx, env: BuildEnvironment, docnames: list[str]) -> None:
        if self.settings.cache_dir and len(docnames) >= _PAGES_WORTH_WARMING:
            pages = (Path(env.doc2path(docname)) for docname in docnames)
            self._warming = Warming(project_of(app, pages), self.settings)

    def _end_warming(self, *, wait: bool) -> None:
        if self._warming:
            self._warming.end(wait=wait)
        self._warming = None

    def check(self, app: Sphinx, env: BuildEnvironment) -> list[str]:
        """Returns the pages whose output is out of date."""
        logger.info("copyfrom: checking references...")
        pages, root = contents(env), Path(app.srcdir)
        self._end_warming(wait=True)
        settings = replace(self.settings, run=self.settings.run and app.builder.name != "gettext")
        with _as_config_error(), Checker(settings, root) as checker:
            read = as_read(app, env.found_docs | pages.keys())
            by_path = with_written_parts(project_of(app, read), read, checker)
            self.report, results = check_site(checker, root, by_path, Extent(folders=[root]))
        errors = {f for f in self.report.findings if f.severity == "error"}
        self._fillings = {r: filling_of(result, errors) for r, result in results.items()}
        self._fingerprints = {
            docname: fingerprint([self._fillings[reference] for reference in page.references])
            for docname, page in pages.items()
            if page.references
        }
        self._written, self._ledger = {}, Ledger(app)
        return self._ledger.strike_out_changed(self._fingerprints)

    def fill(self, docname: str, reference: Reference) -> Filling | None:
        if docname in self._fingerprints:
            self._written[docname] = self._fingerprints[docname]
        return self._fillings.get(reference)

    def finish(self, app: Sphinx, exception: Exception | None) -> None:
        self._end_warming(wait=False)
        if exception or self._ledger is None:
            return
        self._ledger.enter(self._written)
        report, warned_before = self.report, app._warncount
        # Before Sphinx 8.1, -W would stop at the first problem.
        stops_early = sphinx.version_info < (8, 1)
        with logging.skip_warningiserror() if stops_early else nullcontext():  # type: ignore[attr-defined,unused-ignore]
            for finding in report.findings:
                _log(finding)
            for warning in report.warnings:
                logger.warning("%s", printable(warning), type="copyfrom", subtype="nothing-checked")
        logger.info("copyfrom: %s", summary(report))
        strict = stops_early and app.warningiserror and app._warncount > warned_before
        if strict or not report.ok:
            app.statuscode = 1  # raising would make Sphinx discard its environment


def filling_of(result: Result, errors: set[Finding]) -> Filling:
    checked = result.checked
    problems = tuple(
        printable(f"{finding.message} [{finding.rule}]")
        + (f" Did you mean {finding.suggestion}?" if finding.suggestion else "")
        for finding in result.findings
        if finding in errors or checked.code is None  # having nothing to show is always explained
    )
    return Filling(checked.code, checked.language, problems)


def _log(finding: Finding) -> None:
    is_note = finding.severity == "note"
    text = "\n".join([printable(f"{finding.message} [{finding.rule}]"), *explanation(finding)])
    logger.log(
        _LEVELS[finding.severity],
        "%s",
        f"note: {text}" if is_note else text,
        location=f"{finding.path}:{finding.line}",
    )


@contextmanager
def _as_config_error() -> Iterator[None]:
    try:
        yield
    except CheckError as error:
        raise ConfigError(f"copyfrom: {error}") from None
