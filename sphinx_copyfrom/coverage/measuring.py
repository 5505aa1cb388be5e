"""Measure the coverage of one project."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..checks.pages import page_finding
from ..core.errors import CheckError
from ..core.progress import Progress
from ..core.settings.schema import Settings
from ..engine.engine import Engine
from ..engine.warnings import failed_includes, settings_warnings, unsuppressed
from ..projects.discovery import Project
from .examples import example_states
from .objects import PublicApi
from .pages import PageFinder
from .results import Coverage, CoveredObject

# These write pages while Sphinx builds, and we read only the files.
_GENERATORS = (
    "autoapi.extension",
    "autodoc2",
    "sphinx.ext.apidoc",
    "sphinx_automodapi.automodapi",
    "sphinxcontrib.apidoc",
)


def measure(
    project: Project,
    settings: Settings,
    progress: Progress,
    *,
    omit: Sequence[str] = (),
    only_all: bool = False,
) -> Coverage:
    # A folder of pages, such as one language's, is measured against the whole library.
    extra_pages = settings.extra_pages if project.is_whole else ()
    project = replace(project, parts=(project.root,))
    settings = replace(settings, claims=True, extra_pages=extra_pages)  # claims reads whole pages
    with Engine(project, settings, progress) as engine:
        engine.read()
        packages = tuple(sorted(engine.context.packages))
        if not packages:
            raise CheckError("no reference names a package; set packages to the library's")
        api = PublicApi(engine.library, packages, omit, only_all)
        if not api.objects:
            causes = [*(error.message for error in api.errors), *api.warnings]
            hint = "see the packages and exclude settings, --omit and --only-all"
            problem = f"found no public function or class in {', '.join(packages)}; {hint}"
            raise CheckError("\n".join([problem, *causes]))
        finder = PageFinder(engine, api)
        pages = finder.find()
        states = example_states(engine, api) if settings.run else {}
        unread = (failure for page in engine.documents.values() for failure in page.failures)
        errors = [*api.errors, *map(page_finding, unread)]
        warnings = [*api.warnings, *finder.warnings, *_project_warnings(engine)]
    objects = [
        CoveredObject(
            name=own.name,
            module=own.name.rpartition(".")[0],
            kind="class" if own.is_class else "function",
            aliases=own.names[1:],
            pages=tuple(map(str, pages.get(own, ()))),
            example=states.get(own),
        )
        for own in api.objects
    ]
    objects.sort(key=lambda own: (own.module, own.name))
    return Coverage(packages, tuple(objects), tuple(errors), tuple(dict.fromkeys(warnings)))


def _project_warnings(engine: Engine) -> Iterator[str]:
    found = [*failed_includes(engine.documents.values()), *settings_warnings(engine.settings)]
    yield from (warning.text for warning in unsuppressed(engine.project, found))
    for name in engine.project.conf.strings("extensions"):
        if name in _GENERATORS:
            yield f"{name} documents objects during a build; only pages that are files count here"
