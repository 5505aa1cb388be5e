"""Install a paired library into an environment that also sees the usual interpreter's packages."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import tempfile
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...core.errors import CheckError
from ...core.git import GitError, git, git_environment
from ...core.settings.schema import Settings
from ...library.cache.store import digest
from ...library.interpreter import probe
from ...worker.tracing.traces import is_installed

_GIT = re.compile(r"(?:[\w.\[\],-]+ *@ *)?git\+(\w+://[^/]*/[^@#]*)(?:@([^#]+))?(?:#.*)?")
_PINNED = re.compile(r"[\w.\[\],-]+ *===? *[\w.+!-]+")
_CREDENTIALS = re.compile(r"(?<=://)[^/@\s]+@")
_NOT_SOURCE = shutil.ignore_patterns(".venv", ".nox", ".tox", "__pycache__", ".copyfrom_cache")
# What pip says of any failed build, around the line that gives the cause.
_NO_CAUSE = re.compile(r"error: [a-z]+(-[a-z]+)+$|ERROR: (Exception:$|Failed (to build|building))")
_RECORD = "copyfrom-library.json"
_MAX_ENVIRONMENTS = 10


@dataclass(frozen=True)
class PairedLibrary:
    python: str
    description: str
    folder: Path | None = None  # the virtual environment, if we created one


def without_credentials(text: str) -> str:
    return _CREDENTIALS.sub("", text)


def install(requirement: str, usual: Settings, home: Path) -> PairedLibrary:
    """Install the library or raise. Falling back to another version would mislead reviewers."""
    try:
        return _install(requirement, usual, home)
    except (CheckError, OSError) as error:
        message = f"the paired library {requirement} cannot be had, so nothing was built: {error}"
        raise CheckError(without_credentials(message)) from None


def _install(requirement: str, usual: Settings, home: Path) -> PairedLibrary:
    info = probe(usual)
    if info is None:
        raise CheckError(f"{usual.python} does not run")
    shared = [entry for entry in info["path"] if is_installed(entry) and os.path.isdir(entry)]

    def folder_for(identity: str) -> Path:
        return home / digest(usual.python, info["version"], shared, requirement, identity)

    identity = _identity(requirement)
    folder = folder_for(identity or "")
    if not (identity and (folder / _RECORD).is_file()):
        home.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".new-", dir=home) as scratch:
            record = _create(requirement, usual.python, shared, Path(scratch))
            # Use the installed commit: the branch may have moved since `ls-remote`.
            folder = folder_for(record["commit"] or identity or scratch)
            with suppress(OSError):  # another run has made the same one
                Path(scratch, "env").rename(folder)
    os.utime(folder)
    kept = sorted(home.glob("[0-9a-f]*"), key=os.path.getmtime, reverse=True)
    for old in kept[_MAX_ENVIRONMENTS:]:
        shutil.rmtree(old, ignore_errors=True)
    record = json.loads((folder / _RECORD).read_bytes())
    at = f" at {record['commit'][:10]}" if record["commit"] else ""
    description = f"{record['name']} {record['version']} from {requirement}{at}"
    return PairedLibrary(_interpreter(folder), without_credentials(description), folder)


def _identity(requirement: str) -> str | None:
    """A commit, hash or pinned version that identifies the library's code; None if unknown."""
    if found := _GIT.fullmatch(requirement):
        return _remote_commit(found[1], found[2] or "HEAD")
    if os.path.isdir(requirement):
        _require_project(Path(requirement))
    if os.path.exists(requirement):
        return _hash_tree(Path(requirement))
    if "://" not in requirement and (os.sep in requirement or requirement.endswith(".whl")):
        raise CheckError("there is no such file or folder")
    return requirement if _PINNED.fullmatch(requirement) else None


def _require_project(folder: Path) -> None:
    """pip would speak of our copy of the folder, or end in a traceback."""
    if (file := folder / "pyproject.toml").is_file():
        try:
            tomllib.loads(file.read_text(encoding="utf-8"))
        except ValueError as error:
            raise CheckError(f"its pyproject.toml is not valid: {error}") from None
    elif not (folder / "setup.py").is_file():
        raise CheckError("it has no pyproject.toml or setup.py; name the folder that holds one")


def _remote_commit(url: str, ref: str) -> str | None:
    if re.fullmatch("[0-9a-f]{40}", ref):
        return ref
    try:
        lines = git(Path.cwd(), "ls-remote", "--", url, ref, f"{ref}^{{}}").splitlines()
    except GitError as error:
        raise CheckError(f"git says {error}") from None
    commits = {name: commit for commit, name in map(str.split, lines)}
    for name in (f"refs/heads/{ref}", f"refs/tags/{ref}^{{}}", f"refs/tags/{ref}", ref):
        if name in commits:
            return commits[name]
    if not re.fullmatch("[0-9a-f]{7,39}", ref):
        raise CheckError(f"that repository has no branch, tag or ref {ref!r}")
    return None


def _hash_tree(path: Path) -> str:
    files = [path]
    for folder, children, names in os.walk(path):
        skipped = {".git", *_NOT_SOURCE(folder, children)}
        children[:] = sorted(set(children) - skipped)
        files += [Path(folder, name) for name in sorted(names)]
    hasher = hashlib.sha256()
    for file in filter(Path.is_file, files):
        with file.open("rb") as stream:
            hasher.update(bytes(file) + hashlib.file_digest(stream, "sha256").digest())
    return hasher.hexdigest()


def _interpreter(folder: Path) -> str:
    return str(folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))


def _create(requirement: str, usual: str, shared: list[str], scratch: Path) -> dict[str, Any]:
    folder, report = scratch / "env", scratch / "report.json"
    python = _interpreter(folder)
    _run(usual, "-m", "venv", "--without-pip", str(folder))
    own = _run(python, "-c", "import sysconfig; print(sysconfig.get_path('purelib'))")
    lines = [f"import site; site.addsitedir({entry!a})\n" for entry in shared]
    Path(own.splitlines()[-1], "copyfrom-usual.pth").write_text("".join(lines), encoding="ascii")
    if not any(os.path.isdir(os.path.join(entry, "pip")) for entry in shared):
        _run(python, "-m", "ensurepip")
    pip = (python, "-m", "pip", "install", "--quiet", "--no-input", "--disable-pip-version-check")
    with _clean_copy(requirement, scratch / "source") as source:
        _run(*pip, "--no-deps", "--ignore-installed", "--report", str(report), "--", source)
    (entry,) = json.loads(report.read_bytes())["install"]
    name, version = entry["metadata"]["name"], entry["metadata"]["version"]
    if entry["metadata"].get("requires_dist"):
        _run(*pip, "--", f"{name}[{','.join(entry.get('requested_extras', ()))}]=={version}")
    commit = entry["download_info"].get("vcs_info", {}).get("commit_id")
    record = {"name": name, "version": version, "commit": commit}
    (folder / _RECORD).write_text(json.dumps(record), encoding="utf-8")
    return record


@contextmanager
def _clean_copy(requirement: str, copy: Path) -> Iterator[str]:
    """pip writes into a source folder, so give it a copy. Errors still name the original."""
    if not os.path.isdir(requirement):
        yield requirement
        return
    try:
        shutil.copytree(requirement, copy, ignore=_NOT_SOURCE, ignore_dangling_symlinks=True)
    except shutil.Error as error:
        file, _, reason = error.args[0][0]
        raise CheckError(f"{file} cannot be copied: {reason}") from None
    try:
        yield str(copy)
    except CheckError as error:
        message = str(error).replace(copy.as_uri(), requirement).replace(str(copy), requirement)
        raise CheckError(message) from None


def _run(python: str, *arguments: str) -> str:
    done = subprocess.run(
        [python, *arguments],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        env={name: value for name, value in git_environment().items() if name != "PYTHONPATH"},
        text=True,
        errors="replace",
        check=False,
    )
    if done.returncode:
        said = (line.strip(" ×│╰─>") for line in (done.stdout + done.stderr).splitlines())
        lines = [line for line in said if line and not _NO_CAUSE.match(line)]
        causes = [line for line in lines if re.search(r"(?i)error\b.*:|^fatal:", line)]
        shown = (line.removeprefix("ERROR: ") for line in (causes or lines)[-3:])
        raise CheckError(f"{arguments[1]} says {' / '.join(dict.fromkeys(shown))}")
    return done.stdout
