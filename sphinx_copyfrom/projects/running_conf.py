"""Run a `conf.py` as Sphinx does, in a child process."""

import codecs
import os
import re
import sys
import traceback
from collections.abc import Collection, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from ..core.errors import CheckError
from ..core.location import display_path
from ..core.processes import ChildCall, environment_changes
from ..core.wording import first_line, how_it_ended
from .conf import CONF_NAMES, Conf, plain_names
from .conf_syntax import extensions_of_setup

_SECONDS = 300
_OURS = re.compile(r"(sphinx_)?copy_?from_", re.IGNORECASE)  # misspelt names are reported later


def run_conf(folder: Path, tags: Collection[str] = ()) -> Conf:
    place = display_path(folder / "conf.py")
    child = ChildCall(partial(_run, folder, place, tags), cwd=folder)
    try:
        conf = child.first(_SECONDS)
    except TimeoutError as error:
        raise CheckError(f"{place} {error}") from None
    if conf is None:
        ending = how_it_ended(child.process.returncode)
        raise CheckError(f"{place} could not be run: its process {ending}")
    if isinstance(conf, CheckError):
        raise conf
    try:
        codecs.lookup(conf.encoding)
    except LookupError:
        raise CheckError(f"{place}: source_encoding {conf.encoding!r} is unknown") from None
    return conf


class _Tags(set[str]):
    """Sphinx's `tags`. Sphinx is slow to import, so only the rarer methods are left to it."""

    has = set.__contains__
    remove = set.discard

    def __getattr__(self, name: str) -> Any:
        from sphinx.util.tags import Tags

        return getattr(Tags(self), name)


def _run(folder: Path, place: str, tags: Collection[str]) -> Iterator[Conf | CheckError]:
    file, path, environment = str(folder / "conf.py"), list(sys.path), dict(os.environ)
    names: dict[str, Any] = {"__file__": file, "tags": _Tags(tags)}
    try:
        source = Path(file).read_bytes()
        if b"\0" in source:
            yield CheckError(f"{place}:1: it holds NUL bytes, as UTF-16 does; save it as UTF-8")
            return
        exec(compile(source, file, "exec"), names)
    except BaseException as error:
        lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == file]
        line = lines[-1] if lines else getattr(error, "lineno", None)
        said = first_line(f"{type(error).__name__}: {error}")
        if isinstance(error, ModuleNotFoundError):
            said += (
                "; install it beside sphinx-copyfrom, since conf.py does not see the path setting"
            )
        yield CheckError(f"{place}:{line or 1}: {said}")
        return
    if more := extensions_of_setup(Path(file)):
        names["extensions"] = [*Conf(names).strings("extensions"), *more]
    kept = {name: value for name, value in names.items() if name in CONF_NAMES or _OURS.match(name)}
    yield Conf(
        plain_names(kept | ({"setup": True} if "setup" in names else {})),
        tuple(os.path.abspath(folder / entry) for entry in sys.path if entry not in path),
        environment_changes(environment),
    )
