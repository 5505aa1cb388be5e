"""A copy of the docs folder, in which `setup(app)` and extensions may write."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from ..core.project_folder import project_folders
from ..projects.discovery import Project
from ..worker.guard import working_copy
from ..worker.guard.paths import lend


class DocsCopy:
    """The rest of the project is linked around it, so that paths such as `../README.rst` hold."""

    def __init__(self, project: Project, scratch: str, unsaved: Mapping[str, str]) -> None:
        self._top = Path(project_folders(project.root, project.conf.path)[0])
        self._copy = Path(working_copy.copy_of(str(self._top), scratch))
        self.root = Path(self.inside(str(project.root)))
        working_copy.refresh(str(project.root), str(self.root))
        for folder in (f for f in project.root.parents if f.is_relative_to(self._top)):
            for entry in folder.iterdir():
                if not os.path.lexists(link := self.inside(str(entry))):
                    lend(str(entry), link)
        for path, text in unsaved.items():
            # A link leads to the user's own file.
            if (file := Path(self.inside(path))).resolve().is_relative_to(self.root):
                with suppress(OSError):
                    file.write_text(text, project.conf.encoding, "replace")

    def inside(self, path: str) -> str:
        return moved(path, self._top, self._copy)

    def outside(self, path: str) -> str:
        return moved(path, self._copy, self._top)


def moved(path: str, old: Path, new: Path) -> str:
    """The same place below another folder. A path that is not below `old` stays."""
    return str(new / Path(path).relative_to(old)) if Path(path).is_relative_to(old) else path
