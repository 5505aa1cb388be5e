"""Fill the cache from another process, while Sphinx keeps one core busy with reading."""

from dataclasses import replace
from functools import partial

from ..core.processes import ChildCall
from ..core.settings.schema import Settings
from ..projects.discovery import Project
from .engine import Engine


def start_warming(project: Project, settings: Settings) -> ChildCall[None]:
    """It runs no example and reports nothing, so if it fails the check only takes longer."""
    return ChildCall(partial(_warm, project, replace(settings, jobs=1)))


def _warm(project: Project, settings: Settings) -> list[None]:
    with Engine(project, settings) as engine:
        engine.read(preload=True)
        engine.ask(engine.tasks(engine.documents))
    return []
