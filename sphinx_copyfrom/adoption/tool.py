"""What is known of the tools that run a project's examples today."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass
class Tool:
    """An example that the tool runs is checked strictly, and never put under `skip`."""

    name: str | None = None  # a value of `like`
    evidence: str = ""
    runs_docs: bool = False  # the whole docs folder, with all that its pages include
    pages: list[str] = field(default_factory=list)  # globs of the names of other pages that it runs
    folders: list[str] = field(default_factory=list)  # where it looks for them, if not everywhere
    runs_docstrings: bool = False
    runs_only_public: bool = False  # of the docstrings
    collected: list[str] = field(default_factory=list)  # the pages that pytest says it runs
    test_files: list[str] = field(default_factory=list)  # whose tests are given the examples
    settings: dict[str, Any] = field(default_factory=dict)
    setup: list[str] = field(default_factory=list)
    path: list[str] = field(default_factory=list)
    not_carried: list[str] = field(default_factory=list)  # for the screen

    def runs(self, page: Path) -> bool:
        """`page` is relative to the project's root."""
        is_inside = not self.folders or any(map(page.is_relative_to, self.folders))
        return is_inside and any(map(page.match, self.pages))
