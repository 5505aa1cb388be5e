"""Make one preview, from the refs to the finished folder."""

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
from .. import user_cache
from .building import BuiltSite, build
from .checkouts import Checkout
from .composing import compose
from .environments import PairedLibrary, install, without_credentials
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


def make_preview(request: PreviewRequest, log: Callable[[str], object]) -> dict[str, Any]:
    """Build the preview and return its record. A failure keeps the previous preview."""
    require_replaceable(request.sites, request.name)
    repository = Repository.around(request.docs)
    head = repository.commit("--ref", request.ref or "HEAD")
    base = repository.fork_point(repository.commit("--base", request.base), head)
    branch = repository.branch(request.ref or "HEAD")
    if request.ref is None and repository.has_uncommitted_changes():
        log(
            f"The preview shows {branch or head[:10]}. Changes that are not committed are left out."
        )
    docs = request.docs.relative_to(repository.top)
    with (
        tempfile.TemporaryDirectory(prefix="copyfrom-") as scratch,
        replacing(request.sites, request.name) as site,
    ):
        work = Path(scratch).resolve()
        # Both checkouts keep the repository's folder name, since a conf.py may use it.
        old, new = (
            Checkout(repository, commit, work / side / repository.top.name, docs, request.config)
            for side, commit in (("base", base), ("head", head))
        )
        for checkout in (old, new):
            repository.check_out(checkout.commit, checkout.folder)
        try:
            before, after, problem = _build_both(request, old, new, work, log)
        except CheckError as error:
            raise CheckError(old.strip_folder(new.strip_folder(str(error)))) from None
        metadata = {
            "name": request.name,
            "built": datetime.now(UTC).isoformat(timespec="seconds"),
            "base": {
                "ref": request.base,
                "commit": base,
                "branch": repository.branch(request.base),
            },
            "head": {"ref": request.ref or "HEAD", "commit": head, "branch": branch},
            "base_problem": problem,
        }
        return compose(site, before, after, repository.renames(base, head), metadata, request.url)


def _build_both(
    request: PreviewRequest, old: Checkout, new: Checkout, work: Path, log: Callable[[str], object]
) -> tuple[BuiltSite | None, BuiltSite, str | None]:
    given = request.flags.values.get("cache_dir")
    cache = work / "cache" if given is False else Path(given or user_cache()).resolve()
    results = cache / "results" / digest(new.repository.top, new.docs)
    values = {**request.flags.values, "cache_dir": given is not False and str(results)}
    flags = replace(request.flags, values=values)
    trusted = old.trusted_settings()
    with_python = replace(flags, values={**values, "python": request.python})
    settings = new.settings(trusted, with_python if request.python else flags)
    library = new.library(settings, _paired_library(request, trusted, settings, cache, log))
    log(f"Building {new.commit[:10]}; library: {library.description}")
    try:
        after = build(new, library, work / "after")
    except CheckError as error:
        raise CheckError(f"the build of {new.commit[:10]} stopped: {error}") from None
    log(f"Building the base, {old.commit[:10]}")
    try:
        return build(old, old.library(old.settings(trusted, flags)), work / "before"), after, None
    except CheckError as error:  # not fatal: the pull request may fix the base
        problem = old.strip_folder(str(error))
        log(f"The base could not be built, so every page counts as added: {problem}")
        return None, after, problem


def _paired_library(
    request: PreviewRequest,
    trusted: Settings,
    settings: Settings,
    cache: Path,
    log: Callable[[str], object],
) -> PairedLibrary | None:
    requirement = request.library
    if request.pr_body:
        requirement = paired_requirement(request.pr_body, trusted)
        if requirement is None:
            log("The pull request's text names no library change.")
    if requirement is not None:
        log(f"Getting {without_credentials(requirement)}")
        return install(requirement, settings, cache / "libraries")
    return PairedLibrary(settings.python, settings.python) if request.python else None
