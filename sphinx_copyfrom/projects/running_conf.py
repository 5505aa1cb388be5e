"""Run a `conf.py` as far as it will run, in a child process."""

import codecs
import os
import sys
from collections.abc import Collection, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ..core.errors import CheckError
from ..core.location import display_path
from ..core.processes import ChildCall, environment_changes
from ..core.wording import how_it_ended
from .conf import CONF_NAMES, Conf, plain_names
from .conf_statements import OURS, ConfRun
from .conf_syntax import extensions_of_setup
from .library_imports import LibraryFinder

_SECONDS = 300


def run_conf(folder: Path, tags: Collection[str], library: LibraryFinder) -> Conf:
    place = display_path(folder / "conf.py")
    with TemporaryDirectory(prefix="copyfrom-", ignore_cleanup_errors=True) as scratch:
        call = partial(_run, folder, place, tags, library, os.path.realpath(scratch))
        child = ChildCall(call, cwd=folder)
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


def _run(
    folder: Path, place: str, tags: Collection[str], library: LibraryFinder, scratch: str
) -> Iterator[Conf | CheckError]:
    file, path, environment = folder / "conf.py", list(sys.path), dict(os.environ)
    changes: dict[str, str | None] = {}

    def added_path() -> tuple[str, ...]:
        return tuple(os.path.abspath(folder / entry) for entry in sys.path if entry not in path)

    def on_failure() -> None:
        """Sphinx would have stopped here, so what follows must not be able to do harm."""
        from .protecting import protect

        changes.update(environment_changes(environment))
        protect(folder, (*library.path, *added_path()), scratch)
        environment.clear()
        environment.update(os.environ)

    sys.meta_path.append(library)
    run = ConfRun(file, place, _Tags(tags), on_failure)
    try:
        run.run()
    except CheckError as error:
        yield error
        return
    names = run.names
    if more := extensions_of_setup(file):
        names["extensions"] = [*Conf(names).strings("extensions"), *more]
    kept = {name: value for name, value in names.items() if name in CONF_NAMES or OURS.match(name)}
    yield Conf(
        plain_names(kept | ({"setup": True} if "setup" in names else {})),
        added_path(),
        changes | environment_changes(environment),
        tuple(tags),
        run.problem,
        tuple(sorted(run.lost.keys() & {*CONF_NAMES, "setup"})),
    )
