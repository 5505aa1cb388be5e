"""Read the settings of a site that MkDocs, ProperDocs or Zensical builds. None of them is run."""

import os
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ..core.errors import CheckError
from ..core.location import display_path
from ..core.wording import first_line
from .conf import WITHOUT_SPHINX, Conf, Site

BUILDERS = {  # a folder's first file counts
    "zensical.toml": "Zensical",
    "properdocs.yml": "ProperDocs",
    "properdocs.yaml": "ProperDocs",
    "mkdocs.yml": "MkDocs",
    "mkdocs.yaml": "MkDocs",
}
_SUFFIXES = (".rst", ".md", ".markdown", ".mdown", ".mkdn", ".mkd")
_LEFT_OUT = ".*\n/templates/\n"  # MkDocs' own list
_MOST_PARENTS = 20


def site_file(folder: Path) -> Path | None:
    return next((file for name in BUILDERS if (file := folder / name).is_file()), None)


def docs_dir(file: Path) -> Path:
    return _docs_dir(file, _read(file))


def sites_around(path: Path) -> Iterator[Path]:
    """The settings of each site whose pages lie at or above this path, in its repository."""
    for folder in (path, *path.parents):
        if (file := site_file(folder)) and path.is_relative_to(docs_dir(file)):
            yield file
        if (folder / ".git").exists():
            return


def site_conf(file: Path) -> Conf:
    values = _read(file)
    docs = _docs_dir(file, values)
    extensions = _by_name(values.get("markdown_extensions"))
    handlers = _by_name(values.get("plugins")).get("mkdocstrings", {}).get("handlers")
    watched = [*_list(values.get("watch"))]
    watched += [p for p in _list(_table(_table(handlers).get("python")).get("paths")) if p != "."]

    def from_docs(paths: list[str]) -> tuple[str, ...]:
        folders = (p.replace("$config_dir", ".").replace("$docs_dir", str(docs)) for p in paths)
        return tuple(os.path.relpath(file.parent / path, docs) for path in folders)

    def bases(*names: str) -> tuple[str, ...]:
        options = [extensions[name] for name in names if name in extensions]
        return from_docs([p for own in options for p in _list(own.get("base_path", "."))])

    site = Site(
        file=os.path.relpath(file, docs),
        builder=BUILDERS[file.name],
        output=from_docs([str(values.get("site_dir") or "site")])[0],
        extensions=tuple(extensions),
        left_out=_LEFT_OUT
        + "\n".join(str(values.get(k) or "") for k in ("exclude_docs", "draft_docs")),
        snippet_bases=bases("pymdownx.snippets"),
        include_bases=bases("mdx_include", "markdown_include.include"),
        watched=from_docs(watched),
    )
    suffixes = {
        suffix: "restructuredtext" if suffix == ".rst" else "markdown" for suffix in _SUFFIXES
    }
    return Conf({**WITHOUT_SPHINX.names, "source_suffix": suffixes}, site=site)


def _docs_dir(file: Path, values: Mapping[str, Any]) -> Path:
    return Path(os.path.abspath(file.parent / str(values.get("docs_dir") or "docs")))


def _read(file: Path, depth: int = 0) -> dict[str, Any]:
    try:
        text = file.read_text(encoding="utf-8-sig")
        values = tomllib.loads(text) if file.suffix == ".toml" else _yaml(text)
    except OSError as error:
        raise CheckError(f"{display_path(file)} cannot be read: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise CheckError(f"{display_path(file)} is not valid: {first_line(str(error))}") from None
    values = _table(values)
    if isinstance(parent := values.get("INHERIT"), str):
        if depth == _MOST_PARENTS:
            raise CheckError(f"{display_path(file)} inherits from itself; correct INHERIT")
        values = _merged(_read(file.parent / parent, depth + 1), values)
    return _table(values.get("project", values)) if file.suffix == ".toml" else values


def _yaml(text: str) -> object:
    import yaml  # slow, and only such a site needs it

    class Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
        pass

    def of_tag(loader: Any, tag: str, node: Any) -> object:
        """A tag that would run Python, such as `!!python/name`, gives nothing."""
        if tag not in ("!ENV", "!relative"):
            return None
        if isinstance(node, yaml.ScalarNode):
            return os.environ.get(node.value) if tag == "!ENV" else node.value or "$page_dir"
        *names, last = loader.construct_sequence(node) or [None]
        return next((os.environ[n] for n in map(str, names or [last]) if n in os.environ), last)

    Loader.add_multi_constructor("", of_tag)
    try:
        return yaml.load(text, Loader)
    except yaml.YAMLError as error:
        raise ValueError(" ".join(str(error).split())) from None


def _merged(parent: dict[str, Any], child: dict[str, Any]) -> dict[str, Any]:
    both = [key for key in child if isinstance(child[key], dict) and _table(parent.get(key))]
    return parent | child | {key: _merged(parent[key], child[key]) for key in both}


def _by_name(listed: object) -> dict[str, dict[str, Any]]:
    """Extensions and plugins may be a list or a table. TOML splits a dotted name into tables."""
    found: dict[str, dict[str, Any]] = {}
    for item in listed if isinstance(listed, list) else [listed]:
        for name, options in ({item: None} if isinstance(item, str) else _table(item)).items():
            if name in ("pymdownx", "markdown_include"):
                found |= {f"{name}.{own}": _table(v) for own, v in _table(options).items()}
            else:
                found[str(name)] = _table(options)
    return found


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _list(value: object) -> list[str]:
    return [
        item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)
    ]
