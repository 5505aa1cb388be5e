"""Where a project keeps its packages, its docs and its README."""

import os
import re
import sys
import tomllib
from pathlib import Path
from typing import Any

from ..projects.discovery import default_folder, sphinx_root, sphinx_roots_in

_NO_PACKAGES = {
    "benchmarks",
    "build",
    "conftest",
    "doc",
    "docs",
    "examples",
    "noxfile",
    "scripts",
    "setup",
    "tasks",
    "test",
    "testing",
    "tests",
    "tools",
}


def find_packages(root: Path) -> tuple[list[str], str]:
    """Their names, and the folder that holds them."""
    project = re.sub(
        r"[-.]", "_", str(pyproject(root).get("project", {}).get("name", root.name))
    ).lower()
    for folder in ("src", "lib", "python", "."):
        packages = [file.parent.name for file in (root / folder).glob("*/__init__.py")]
        modules = [file.stem for file in (root / folder).glob("*.py")]
        if folder != "." and (root / folder / "__init__.py").exists():
            continue
        modules = (
            modules if folder == "src" else [name for name in modules if name.lower() == project]
        )
        names = [
            name for name in packages or modules if name.isidentifier() and name not in _NO_PACKAGES
        ]
        if names:
            return sorted(names), folder
    namespaces = {file.parts[-3] for file in root.glob("src/*/*/__init__.py")}
    if names := sorted(filter(str.isidentifier, namespaces)):
        return names, "src"
    return [], "."


def find_docs(root: Path) -> Path:
    usual = default_folder()
    return usual if sphinx_root(usual) else next(sphinx_roots_in(root), usual)


def find_readme(root: Path) -> Path | None:
    return next(
        (file for name in ("README.md", "README.rst") if (file := root / name).is_file()), None
    )


def find_interpreter(root: Path) -> str | None:
    """The project's virtual environment, if that is not where we are running."""
    for name in (".venv", "venv"):
        python = Path(name, "Scripts/python.exe" if os.name == "nt" else "bin/python")
        if (root / python).exists() and (root / name).resolve() != Path(sys.prefix).resolve():
            return python.as_posix()
    return None


def pyproject(root: Path) -> dict[str, Any]:
    try:
        return tomllib.loads((root / "pyproject.toml").read_text(encoding="utf-8-sig"))
    except (OSError, ValueError):
        return {}
