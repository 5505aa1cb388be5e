"""Write a plan's results to a copy of the docs folder, without changing the original."""

import ast
import json
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ..core.errors import CheckError
from ..core.location import Location, display_path
from ..sources.source import Edit, Source
from .files import Refusal, encoded, save
from .plan import Plan, Remark

_RECORD = ".copyfrom-expanded"  # the files that we wrote, and so may replace or remove
_EXTENSION = "sphinx_copyfrom"
_ITEM = re.compile(rf"""(['"]){_EXTENSION}\1(?: *, *|(?=\s*[\])]))""")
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
        edits = list(_remove_extension(conf))
        results[conf.path] = conf, encoded(conf, edits)
        if re.search(rf"(?m)^[^#\n]*{_EXTENSION}", conf.text_after(edits)):
            place = Location(display_path(out / "conf.py"), 0)
            plan.remarks.append(Remark(place, f"take {_EXTENSION} out of it by hand", fails=False))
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
                save(file, data, out / name)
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
    is_generated = any((folder / name).exists() for name in ("pyvenv.cfg", _RECORD))
    is_skipped = folder.name in _SKIPPED or folder.name.startswith(".")
    return not (is_loop or is_generated or is_skipped or folder.resolve() == out.resolve())


def _remove_extension(conf: Source) -> Iterator[Edit]:
    """Take this extension out of a `conf.py`, where it is in a list or added by a statement."""

    def is_extension(node: ast.AST) -> bool:
        return isinstance(node, ast.Constant) and node.value == _EXTENSION

    def at(line: int | None, byte: int | None) -> int:
        return conf.offset(line or 0) + len(conf.line(line or 0).encode()[:byte].decode())

    for node in ast.walk(ast.parse(conf.text)):
        if isinstance(node, ast.Expr) and any(map(is_extension, getattr(node.value, "args", ()))):
            start, end = at(node.lineno, node.col_offset), at(node.end_lineno, node.end_col_offset)
            yield Edit(start, end, "pass")
        elif isinstance(node, ast.List | ast.Tuple):
            # Keep the first item of a 2-tuple: `(b)` would no longer be a tuple.
            items = node.elts[isinstance(node, ast.Tuple) and len(node.elts) == 2 :]
            for item in filter(is_extension, items):
                if match := _ITEM.match(conf.text, at(item.lineno, item.col_offset)):
                    yield Edit(*match.span(), "")
