"""What a converter tells of the build that it serves. Each builder keeps that somewhere else."""

import logging
import sys
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from markdown import Markdown

from ..projects.discovery import default_folder


@dataclass(frozen=True)
class Page:
    docs: Path
    file: Path
    build: object  # the same object for all pages of one build
    logger: logging.Logger
    failure: Callable[[str], BaseException]  # makes the exception that stops the builder
    watched: list[str]  # a folder that is added here makes `serve` rebuild

    @property
    def is_served(self) -> bool:
        """A server that stopped at an error would go on showing the old pages."""
        return "serve" in sys.argv[1:]


def current_page(md: Markdown) -> Page:
    if "relpath" in md.treeprocessors:
        links: Any = md.treeprocessors["relpath"]
        builder, docs = type(links).__module__.partition(".")[0], Path(links.config["docs_dir"])
        return Page(
            docs,
            Path(links.file.abs_src_path or docs / links.file.src_path),
            links.files,
            logging.getLogger(f"{builder}.plugins.copyfrom"),
            import_module(f"{builder}.exceptions").Abort,
            links.config["watch"],
        )
    logger = logging.getLogger("copyfrom")
    if "rendering_context" in md.preprocessors:  # Zensical
        context: Any = md.preprocessors["rendering_context"]
        docs = Path(context.config["root_dir"], context.config["docs_dir"]).absolute()
        return Page(docs, docs / context.page.path, context.config, logger, RuntimeError, [])
    docs = default_folder()
    return Page(docs, docs, md, logger, RuntimeError, [])
