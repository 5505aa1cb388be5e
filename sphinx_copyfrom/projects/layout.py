"""Where a project keeps its packages, its docs and its README."""

import os
import re
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..core.project_folder import project_folders
from .discovery import (
    Project,
    default_folder,
    notebooks_of,
    sphinx_beside,
    sphinx_root,
    sphinx_roots_in,
)
from .scripts import example_files, gallery_of

GENERATED = ("build", "dist", "env", "htmlcov", "node_modules", "site", "venv")
_BUILD_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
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


def project_root(docs: Path) -> Path:
    """The nearest folder that builds a package. A repository may hold several."""
    top = Path(project_folders(docs, ())[0])
    inside = [folder for folder in (docs, *docs.parents) if folder.is_relative_to(top)]
    return next(filter(builds_a_package, inside), top)


def programs_of(project: Project) -> set[Path]:
    """Its notebooks. For a whole project, also its gallery and its folders of examples."""
    files = set(notebooks_of(project))
    gallery = gallery_of(project.root, project.conf)
    is_own = project.is_whole and (project.conf.is_sphinx or not sphinx_beside(project.root))
    outside = example_files(project_root(project.root), gallery) if is_own else ()
    return files.union(outside)


def builds_a_package(folder: Path) -> bool:
    return any((folder / name).is_file() for name in _BUILD_FILES)


def find_packages(root: Path) -> tuple[list[str], str]:
    """Their names, and the folder that holds them."""
    metadata = pyproject(root)
    project = re.sub(r"[-.]", "_", str(metadata.get("project", {}).get("name", root.name))).lower()
    declared = metadata.get("tool", {}).get("setuptools", {}).get("py-modules", [])
    for folder in ("src", "lib", "python", "."):
        if folder != "." and (root / folder / "__init__.py").exists():
            continue
        names = {file.parent.name for file in (root / folder).glob("*/__init__.py")}
        # Modules and namespace packages. Beside the build files, most are scripts and data.
        others = {path.name.removesuffix(".py") for path in (root / folder).glob("*.py")}
        others |= {file.parent.name for file in (root / folder).glob("*/*.py")}
        names |= {n for n in others if folder == "src" or n.lower() == project or n in declared}
        if found := sorted(n for n in names - _NO_PACKAGES if n.isidentifier() and n != "__main__"):
            return found, folder
    for folder in ("src", "."):  # a namespace package, such as `company.tool`
        files = (root / folder).glob("*/*/__init__.py")
        outer = [
            f.parts[-3] for f in files if folder == "src" or "_".join(f.parts[-3:-1]) == project
        ]
        if found := sorted(filter(str.isidentifier, set(outer))):
            return found, folder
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
