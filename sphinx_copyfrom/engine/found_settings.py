"""The settings that a project's layout suggests, for `init` and for a check that has none."""

import glob
import re
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

from ..core.settings.schema import Settings
from ..library.answers import DocstringInfo
from ..library.cache.files import is_native
from ..library.interpreter import locate
from ..library.library import Library
from ..projects.discovery import NOTEBOOK, Project, all_pages
from ..projects.layout import GENERATED, find_interpreter, find_packages, find_readme
from ..projects.scripts import code_files, example_files, gallery_of
from ..sources.source import Source


def found_settings(
    root: Path, docs: Project, load: Callable[[dict[str, Any]], Settings]
) -> dict[str, Any]:
    """Paths start at `root`. `load` makes settings of such values."""
    packages, source = find_packages(root)
    pages = all_pages(docs)
    # Where the root stands in for a docs folder, some of its folders hold no docs.
    folders = {page.relative_to(root).parts[0] for page in pages} if docs.root == root else set()
    found: dict[str, Any] = {
        "python": find_interpreter(root),
        "packages": packages,
        "path": [source] * bool(packages),
        "extra-pages": _readme(root, pages)
        + _translated_readmes(root, pages)
        + _notebooks(root, docs),
        "exclude": sorted(folders & {*GENERATED, "test", "tests"}),
    }
    found = {key: value for key, value in found.items() if value}
    # A checkout may lack compiled or generated files that the installed copy has.
    installed = {key: value for key, value in found.items() if key != "path"}
    if packages:
        in_checkout, elsewhere = load(found), load(installed)
        needed = [*packages, *_with_unbuilt_modules(root / source, packages, elsewhere)]
        if not _imports(needed, in_checkout, docs) and _imports(needed, elsewhere, docs):
            return installed
    # Other projects install modules in a namespace package too.
    if namespaces := [name for name in packages if _is_namespace(root / source / name)]:
        found["exclude"] = [
            *found.get("exclude", ()),
            *(f"/**/site-packages/{n}" for n in namespaces),
        ]
    return found


def _readme(root: Path, pages: list[Path]) -> list[str]:
    """A page that includes the README checks it already, with that page's setup."""
    if not (readme := find_readme(root)) or readme in pages:
        return []
    include = re.compile(
        rf"include(::|\}}) *(\.\./)+{re.escape(readme.name)}\s*$(?!\s*:(start|end)-)", re.MULTILINE
    )
    is_included = any(include.search(Source.for_display(str(page)).text) for page in pages)
    return [] if is_included else [glob.escape(readme.name)]


def _translated_readmes(root: Path, pages: list[Path]) -> list[str]:
    """Such as `README.de.md` or `README_cn.md`."""
    patterns = (f"README[._-]*{suffix}" for suffix in (".md", ".rst"))
    return [own for own in patterns if set(root.glob(own)).difference(pages)]


def _notebooks(root: Path, docs: Project) -> list[str]:
    """A glob for each folder at the root whose notebooks would not be found otherwise."""
    found = {file for file in code_files(root) if file.suffix == NOTEBOOK}
    found = {file for file in found if not file.is_relative_to(docs.root)}
    found -= set(example_files(root, gallery_of(docs.root, docs.conf)) if found else ())
    folders = {file.relative_to(root).parts[:-1][:1] for file in found}
    kept = (own for own in folders if not set(own).intersection(GENERATED))
    return sorted(f"{glob.escape(own[0])}/**/*.ipynb" if own else "*.ipynb" for own in kept)


def _with_unbuilt_modules(source: Path, packages: list[str], settings: Settings) -> set[str]:
    """The subpackages in which the installed copy has a compiled module that the checkout lacks."""
    found = set()
    for folder in (Path(own) for every in locate(settings, packages).values() for own in every):
        for file in filter(lambda path: is_native(str(path)), folder.rglob("*.*")):
            place = file.parent.relative_to(folder.parent)
            twins = (source / place).glob(f"{file.name.partition('.')[0]}.*")
            if not any(twin.suffix == ".py" or is_native(str(twin)) for twin in twins):
                found.add(".".join(place.parts[:2]))
    return found


def _imports(modules: list[str], settings: Settings, docs: Project) -> bool:
    with closing(Library(settings, docs.root)) as library:
        return all(isinstance(library.docstring(name), DocstringInfo) for name in modules)


def _is_namespace(folder: Path) -> bool:
    return folder.is_dir() and not (folder / "__init__.py").exists()
