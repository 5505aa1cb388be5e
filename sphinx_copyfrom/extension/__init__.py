"""The Sphinx extension.

Reading leaves an empty code block for each reference. Once all pages are read, one check
resolves and runs them all, and the blocks are filled as pages are written. So `-j` needs no
worker of its own, and a docstring's change costs no page a second parse.
"""

from functools import partial

from sphinx.application import Sphinx
from sphinx.util.typing import ExtensionMetadata

from .. import __version__
from . import included_lines, reading, writing
from .autodoc import watch_autodoc
from .build import Build, block_content
from .config import add_config_values, build_settings
from .directive import CopyFromDirective
from .documents import documents_of, objects_by_page, project_of
from .hooks import watch_hooks
from .hosting import HostedSphinx
from .includes import guard_includes
from .reading import stored_documents
from .translating import translated
from .writing import BlockContent

# For the preview, which runs Sphinx itself.
__all__ = [
    "BlockContent",
    "Build",
    "HostedSphinx",
    "block_content",
    "build_settings",
    "documents_of",
    "objects_by_page",
    "project_of",
    "setup",
    "stored_documents",
]


def setup(app: Sphinx) -> ExtensionMetadata:
    add_config_values(app)
    app.add_directive("copy-from", CopyFromDirective)

    app.connect("builder-inited", included_lines.count_true_lines)
    app.add_transform(reading.FindReferences)
    app.connect("env-before-read-docs", reading.set_aside_unreadable_pages, priority=900)
    app.connect("builder-inited", guard_includes, priority=900)
    app.connect("builder-inited", watch_hooks, priority=900)
    app.connect("builder-inited", watch_autodoc, priority=900)
    app.connect("env-purge-doc", reading.forget_page)
    app.connect("env-merge-info", reading.merge_pages)

    build = app.copyfrom_build if isinstance(app, HostedSphinx) else Build()
    app.connect("config-inited", build.load_settings)
    app.connect("env-before-read-docs", build.begin, priority=950)
    app.connect("env-updated", build.check)
    app.connect("build-finished", build.finish)
    app.add_post_transform(writing.filler(build.fill, partial(translated, app)))

    return {
        "version": __version__,
        "env_version": 7,
        "parallel_read_safe": True,
        "parallel_write_safe": True,
    }
