"""Make one preview, from the refs to the finished folder."""

import os
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from ...core.errors import CheckError
from ...core.settings.schema import Settings
from ...library.cache.store import digest
from ...projects.settings_files import Layer
from .building import Built, build
from .checkouts import Checkout
from .composing import compose
from .environments import Paired, install, without_credentials
from .pairing import paired_requirement
from .repository import Repository
from .storage import replacing, require_replaceable


@dataclass(frozen=True, kw_only=True)
class PreviewRequest:
    docs: Path
    name: str
    sites: Path
    base: str
    ref: str | None
    url: str
    python: str | None
    library: str | None
    pr_body: Path | None
    config: Path | None
    flags: Layer


def make_preview(request: PreviewRequest, say: Callable[[str], object]) -> dict[str, Any]:
    """Returns the preview's record. After a failure, the previous preview is as it was."""
    require_replaceable(request.sites, request.name)
    repository = Repository.around(request.docs)
    head = repository.commit("--ref", request.ref or "HEAD")
    base = repository.fork_point(repository.commit("--base", request.base), head)
    if request.ref is None and repository.has_uncommitted_changes():
        say("The preview shows HEAD. Changes that are not committed are left out.")
    docs = request.docs.relative_to(repository.top)
    with (
        tempfile.TemporaryDirectory(prefix="copyfrom-") as scratch,
        replacing(request.sites, request.name) as site,
    ):
        work = Path(scratch).resolve()
        # Both have the repository's name, which a conf.py may show or rely on.
        old, new = (
            Checkout(repository, commit, work / side / repository.top.name, docs, request.config)
            for side, commit in (("base", base), ("head", head))
        )
        for checkout in (old, new):
            repository.check_out(checkout.commit, checkout.folder)
        try:
            before, after, problem = _build_both(request, old, new, work, say)
        except CheckError as error:
            raise CheckError(old.tidy(new.tidy(str(error)))) from None
        facts = {
            "name": request.name,
            "built": datetime.now(UTC).isoformat(timespec="seconds"),
            "base": {"ref": request.base, "commit": base},
            "head": {"ref": request.ref or "HEAD", "commit": head},
            "base_problem": problem,
        }
        return compose(site, before, after, facts, request.url)


def _build_both(
    request: PreviewRequest, old: Checkout, new: Checkout, work: Path, say: Callable[[str], object]
) -> tuple[Built | None, Built, str | None]:
    given = request.flags.values.get("cache_dir")
    cache = work / "cache" if given is False else Path(given or _user_cache()).resolve()
    results = cache / "results" / digest(new.repository.top, new.docs)
    values = {**request.flags.values, "cache_dir": given is not False and str(results)}
    flags = replace(request.flags, values=values)
    trusted = old.trusted_settings()
    with_python = replace(flags, values={**values, "python": request.python})
    settings = new.settings(trusted, with_python if request.python else flags)
    library = new.library(settings, _pairing(request, trusted, settings, cache, say))
    say(f"Building {new.commit[:10]}; library: {library.description}")
    try:
        after = build(new, library, work / "after")
    except CheckError as error:
        raise CheckError(f"the build of {new.commit[:10]} stopped: {error}") from None
    say(f"Building the base, {old.commit[:10]}")
    try:
        return build(old, old.library(old.settings(trusted, flags)), work / "before"), after, None
    except CheckError as error:  # the pull request may be its repair
        problem = old.tidy(str(error))
        say(f"The base could not be built, so every page counts as added: {problem}")
        return None, after, problem


def _pairing(
    request: PreviewRequest,
    trusted: Settings,
    settings: Settings,
    cache: Path,
    say: Callable[[str], object],
) -> Paired | None:
    requirement = request.library
    if request.pr_body:
        requirement = paired_requirement(request.pr_body, trusted)
        if requirement is None:
            say("The pull request's text names no library change.")
    if requirement is not None:
        say(f"Getting {without_credentials(requirement)}")
        return install(requirement, settings, cache / "libraries")
    return Paired(settings.python, settings.python) if request.python else None


def _user_cache() -> Path:
    """Not the project's cache, which lies in the work tree."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "sphinx-copyfrom")
