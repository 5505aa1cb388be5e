"""Parse a MyST page without Sphinx."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from docutils import nodes
from docutils.parsers.rst.states import MarkupError
from myst_parser.config.main import (
    MdParserConfig,
    TopmatterReadError,
    merge_file_level,
    read_topmatter,
)
from myst_parser.mdit_to_docutils.base import DocutilsRenderer
from myst_parser.parsers.directives import parse_directive_text
from myst_parser.parsers.mdit import create_md_parser

from ..core.errors import CheckError
from ..core.location import Location, display_path
from ..projects.discovery import Project
from .included_lines import IncludeWithTrueLines, Inclusion, inclusions_of
from .includes import include_log
from .standins import included_path

# The others change only inline text, or need packages that may be absent.
_BLOCK_EXTENSIONS = {
    "amsmath",
    "attrs_block",
    "colon_fence",
    "deflist",
    "dollarmath",
    "fieldlist",
    "html_admonition",
    "tasklist",
}


class PlainRenderer(DocutilsRenderer):
    def create_highlighted_code_block(
        self, text: str, lexer_name: str | None, *_: Any, **options: Any
    ) -> Any:
        block = nodes.literal_block(text, text, language=lexer_name or "")
        block.source, block.line = options.get("source"), options.get("line")
        return block


def parse_markdown(text: str, document: nodes.document, project: Project, page: Path) -> None:
    class Renderer(PlainRenderer):
        including: Inclusion | None = None  # whose text is about to be rendered

        def run_directive(
            self,
            name: str,
            first_line: str,
            content: str,
            position: int,
            *rest: Any,
            **options: Any,
        ) -> Any:
            if name != "include":
                return super().run_directive(name, first_line, content, position, *rest, **options)
            written, log = first_line.strip(), include_log(document)
            place = Location(os.path.abspath(document["source"]), position)
            path = included_path(written, project.root, page, document)
            if not log.admits(place, written, path):
                return []
            self.including = _note_inclusion(path, content, document)
            encoding = self.including.encoding if self.including else project.conf.encoding
            try:
                result = super().run_directive(name, path, content, position, *rest, **options)
            finally:
                self.including = None
            for node in result:
                if isinstance(node, nodes.system_message):
                    log.note_error(place, written, node["level"], node[0].astext(), path, encoding)
            return result

        def nested_render_text(self, text: str, lineno: int, *rest: Any, **options: Any) -> None:
            if self.including:  # older versions of MyST miscount the lines that it skips
                lineno, self.including = self.including.lines_before(), None
            super().nested_render_text(text, lineno, *rest, **options)

    parser = create_md_parser(_config(text, project), Renderer)
    parser.options["document"] = document
    parser.render(text)


def _note_inclusion(path: str, content: str, document: nodes.document) -> Inclusion | None:
    with suppress(MarkupError):  # MyST reports it
        options = parse_directive_text(IncludeWithTrueLines, path, content).options
        inclusion = Inclusion.of(path, options, document.settings.input_encoding, "markdown")
        inclusions_of(document).append(inclusion)
        return inclusion
    return None


def _config(text: str, project: Project) -> MdParserConfig:
    conf = project.conf
    try:
        config = MdParserConfig(
            commonmark_only=bool(conf.names.get("myst_commonmark_only")),
            gfm_only=bool(conf.names.get("myst_gfm_only")),
            disable_syntax=conf.strings("myst_disable_syntax"),
            enable_extensions=_BLOCK_EXTENSIONS.intersection(
                conf.strings("myst_enable_extensions")
            ),
            fence_as_directive=set(conf.strings("myst_fence_as_directive")),
        )
    except (TypeError, ValueError) as error:
        raise CheckError(f"{display_path(project.root / 'conf.py')}: {error}") from None
    try:
        topmatter = read_topmatter(text)
    except TopmatterReadError:
        return config
    return merge_file_level(config, topmatter, lambda *_: None) if topmatter else config
