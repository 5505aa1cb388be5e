"""One build's check: made when the pages are read, reported when they are written."""

import logging as std_logging
from collections.abc import Collection
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

import sphinx
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment
from sphinx.util import logging

from ..core.findings import Finding
from ..core.location import Location
from ..core.processes import ChildCall
from ..core.report import Report
from ..core.settings.schema import Settings
from ..core.wording import printable
from ..engine.engine import Engine
from ..engine.selection import Selection
from ..engine.tasks import Result
from ..engine.warming import start_warming
from ..engine.warnings import NOTHING_CHECKED, ProjectWarning, nothing_proved, shadowed_settings
from ..library.cache.store import digest
from ..reports.as_text import explanation
from ..reports.summary import block_lines, summary
from ..sources.document import Reference
from .config import build_settings
from .documents import documents_of, project_of
from .errors import stopping_plainly
from .reading import stored_documents
from .writing import BlockContent
from .written import WrittenPages

logger = logging.getLogger(__name__)
_PAGES_WORTH_WARMING = 50
_LEVELS = {"error": std_logging.ERROR, "warning": std_logging.WARNING, "note": std_logging.INFO}


class Build:
    def __init__(self) -> None:
        self.settings = Settings()
        self.report = Report()
        self._warnings: list[ProjectWarning] = []
        self._contents: dict[Reference, BlockContent] = {}
        self._fingerprints: dict[str, str] = {}
        self._written: dict[str, str] = {}
        self._output: WrittenPages | None = None
        self._warming: ChildCall[None] | None = None

    def load_settings(self, app: Sphinx, config: Config) -> None:
        with stopping_plainly(app):
            self.settings = build_settings(app, config)

    def begin(self, app: Sphinx, env: BuildEnvironment, docnames: list[str]) -> None:
        if self.settings.cache_dir and len(docnames) >= _PAGES_WORTH_WARMING:
            pages = (Path(env.doc2path(docname)) for docname in docnames)
            self._warming = start_warming(project_of(app, pages), self.settings)

    def _end_warming(self, *, wait: bool) -> None:
        if self._warming:
            if wait:
                self._warming.process.wait()
            self._warming.close()
        self._warming = None

    def check(self, app: Sphinx, env: BuildEnvironment) -> list[str]:
        """Returns the pages whose output is out of date."""
        logger.info("copyfrom: checking references...")
        self._end_warming(wait=True)
        pages = stored_documents(env)
        settings = replace(self.settings, run=self.settings.run and app.builder.name != "gettext")
        with stopping_plainly(app), Engine(project_of(app), settings) as engine:
            built = (str(f) for f in (app.outdir, app.doctreedir) if f not in app.srcdir.parents)
            engine.library.cache.project.note_outputs(built)
            engine.adopt(documents_of(app, env.found_docs | pages.keys()))
            report = engine.check(Selection(with_warnings=False))
            self._warnings = [*shadowed_settings(engine.project), *engine.warnings()]
            # The report's only warning can be that every example was skipped.
            self._warnings += [ProjectWarning(NOTHING_CHECKED, text) for text in report.warnings]
            if settings.run == self.settings.run and engine.proves_nothing():
                self._warnings.append(nothing_proved(settings))
            self.report = replace(report, warnings=tuple(w.text for w in self._warnings))
            results = engine.run(engine.tasks(engine.documents))  # these are known by now
        errors = {(f.location, f.rule) for f in self.report.findings if f.severity == "error"}
        self._contents = {
            part: block_content(result, errors)
            for part, result in results.items()
            if isinstance(part, Reference)
        }
        self._fingerprints = {
            docname: digest([self._contents[reference] for reference in page.references])
            for docname, page in pages.items()
            if page.references
        }
        self._written, self._output = {}, WrittenPages(app)
        return self._output.forget_changed(self._fingerprints)

    def fill(self, docname: str, reference: Reference) -> BlockContent | None:
        if docname in self._fingerprints:
            self._written[docname] = self._fingerprints[docname]
        return self._contents.get(reference)

    def finish(self, app: Sphinx, exception: Exception | None) -> None:
        self._end_warming(wait=False)
        if exception or self._output is None:
            return
        self._output.note(self._written)
        report, warned_before = self.report, app._warncount
        # Before Sphinx 8.1, -W would stop at the first problem.
        stops_early = sphinx.version_info < (8, 1)
        with logging.skip_warningiserror() if stops_early else nullcontext():  # type: ignore[attr-defined,unused-ignore]
            for finding in report.findings:
                _log(finding)
            for name, text in self._warnings:
                logger.warning("%s", printable(text), type="copyfrom", subtype=name)
        logger.info("copyfrom: %s", "\n".join([summary(report), *block_lines(report.blocks)]))
        strict = stops_early and app.warningiserror and app._warncount > warned_before
        if strict or not report.ok:
            app.statuscode = 1  # raising would make Sphinx discard its environment


def block_content(result: Result, errors: Collection[tuple[Location, str]] = ()) -> BlockContent:
    entry = result.entry
    assert entry
    return BlockContent(entry.code, entry.language, result.problems(errors))


def _log(finding: Finding) -> None:
    is_note = finding.severity == "note"
    text = "\n".join([printable(f"{finding.message} [{finding.rule}]"), *explanation(finding)])
    logger.log(
        _LEVELS[finding.severity],
        "%s",
        f"note: {text}" if is_note else text,
        location=f"{finding.path}:{finding.line}",
    )
