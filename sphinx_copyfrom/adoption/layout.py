"""Where a project keeps its packages, its docs and its README."""

import glob
import os
import re
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..projects.discovery import default_folder, sphinx_root, sphinx_roots_in

GENERATED = ("build", "dist", "env", "htmlcov", "node_modules", "site", "venv")
_HISTORY = re.compile(
    r"changelog\w*|(api)?change(log|s)?(d|entries)?|history|news(fragments)?"
    r"|rel(ease)?(s|notes?|log|history)|release"
    r"|whatsnew|(migrat(ion|ing|e)|upgrad(e|ing))(guides?|notes)?(to|from)?v?|deprecations"
)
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
    for folder in ("src", "."):  # a namespace package, such as `company.tool`
        files = (root / folder).glob("*/*/__init__.py")
        names = [
            f.parts[-3] for f in files if folder == "src" or "_".join(f.parts[-3:-1]) == project
        ]
        if names := sorted(filter(str.isidentifier, set(names))):
            return names, folder
    return [], "."


def find_docs(root: Path) -> Path:
    usual = default_folder()
    return usual if sphinx_root(usual) else next(sphinx_roots_in(root), usual)


def find_readme(root: Path) -> Path | None:
    return next(
        (file for name in ("README.md", "README.rst") if (file := root / name).is_file()), None
    )


def find_text_files(root: Path) -> Iterator[Path]:
    """Relative to the root, and without what a tool generated or installed."""
    for folder, children, files in os.walk(root):
        children[:] = sorted(c for c in children if c[0] != "." and c not in (*GENERATED, "_build"))
        if "pyvenv.cfg" in files:
            children.clear()
        names = (name for name in sorted(files) if not name.endswith((".py", ".pyc")))
        yield from (Path(folder, name).relative_to(root) for name in names)


def find_histories(root: Path) -> list[str]:
    """Globs of the changelogs and upgrade guides, or of the folders that hold them."""
    found = set()
    for file in find_text_files(root):
        names = (*file.parent.parts, file.stem)
        words = (re.sub(r"[^a-z]", "", name.lower()) for name in names)
        depth = next((n for n, word in enumerate(words, 1) if _HISTORY.fullmatch(word)), 0)
        if depth and file.suffix.lower() in ("", ".ipynb", ".md", ".rst", ".txt"):
            found.add(glob.escape("/".join(file.parts[:depth])))
    return sorted(found)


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
