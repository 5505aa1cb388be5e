"""Write a plan's results into a copy of the docs folder, and leave the folder itself alone."""

from __future__ import annotations

import ast
import json
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ..model import CheckError, Location, display_path
from .files import Edit, Refusal, SourceFile
from .plan import Plan, Remark

_RECORD = ".copyfrom-expanded"  # the files that we wrote, and so may replace or remove
_SKIPPED = {"__pycache__", "_build", "node_modules"}


def require_ours(out: Path, root: Path) -> None:
    if root.resolve().is_relative_to(out.resolve()):
        raise CheckError(f"--out {display_path(out)} holds the pages themselves; use --in-place")
    if out.exists() and not (out.is_dir() and ((out / _RECORD).is_file() or not os.listdir(out))):
        raise CheckError(f"--out {display_path(out)} holds other files; name a new or empty folder")


def write_copy(plan: Plan, root: Path, out: Path) -> None:
    results = {file.path: (file, data) for file, data in plan.results().items()}
    with suppress(Refusal, SyntaxError, ValueError):
        conf = plan.file(root / "conf.py", "utf-8")
        results[conf.path] = conf, conf.data_after(_without_us(conf))
    sources = {path.relative_to(root).as_posix(): path.resolve() for path in _files(root, out)}
    earlier: set[str] = set()
    with suppress(OSError, ValueError, KeyError, TypeError):
        earlier = set(json.loads((out / _RECORD).read_bytes())["files"])
    try:
        out.mkdir(parents=True, exist_ok=True)
        _record(out, earlier | sources.keys())
        for name, source in sources.items():
            (out / name).parent.mkdir(parents=True, exist_ok=True)
            if source in results:
                file, data = results[source]
                file.save(data, out / name)
            else:
                (out / name).unlink(missing_ok=True)
                shutil.copy2(source, out / name)
        for name in earlier - sources.keys():
            if (out / name).parent.resolve().is_relative_to(out.resolve()):
                (out / name).unlink(missing_ok=True)
        _record(out, set(sources))
    except (OSError, Refusal) as error:
        raise CheckError(f"cannot write in {display_path(out)}: {error}") from None
    outside = results.keys() - set(sources.values())
    for path in sorted(outside):
        text = "this included file is outside the docs folder, so its references stay"
        plan.remarks.append(Remark(Location(display_path(path), 0), text, "help: use --in-place"))
    plan.changes = [c for c in plan.changes if outside.isdisjoint(f.path for f in c.edits)]


def _record(out: Path, names: set[str]) -> None:
    (out / _RECORD).write_text(json.dumps({"version": 1, "files": sorted(names)}), encoding="utf-8")


def _files(root: Path, out: Path) -> Iterator[Path]:
    for folder, children, names in os.walk(root, followlinks=True):
        here = Path(folder)
        children[:] = [name for name in children if _is_source(here / name, out)]
        yield from (here / name for name in names if (here / name).is_file())


def _is_source(folder: Path, out: Path) -> bool:
    is_loop = any(parent.resolve().is_relative_to(folder.resolve()) for parent in folder.parents)
    is_made = any((folder / name).exists() for name in ("pyvenv.cfg", _RECORD))
    is_skipped = folder.name in _SKIPPED or folder.name.startswith(".")
    return not (is_loop or is_made or is_skipped or folder.resolve() == out.resolve())


def _without_us(conf: SourceFile) -> Iterator[Edit]:
    """Take this extension out of the lists in a `conf.py`."""
    lists = (node for node in ast.walk(ast.parse(conf.text)) if isinstance(node, ast.List))
    for item in (item for node in lists for item in node.elts):
        if isinstance(item, ast.Constant) and item.value == "sphinx_copyfrom":
            column = len(conf.line(item.lineno).encode()[: item.col_offset].decode())
            pattern = re.compile(r"""(['"])sphinx_copyfrom\1(?: *, *|(?=\s*\]))""")
            if match := pattern.match(conf.text, conf.offset(item.lineno) + column):
                yield Edit(*match.span(), "")
