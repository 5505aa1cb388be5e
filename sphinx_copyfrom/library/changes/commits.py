"""What one commit did to the definitions of one name."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from .definitions import Definition, Kind, read_definitions
from .pairing import losses
from .repository import Repository, Version

_SAME_FILE = 0.6  # the share of lines that a moved file keeps
_definitions = lru_cache(maxsize=48)(read_definitions)


@dataclass(frozen=True)
class Change:
    """A name that the library has renamed or removed."""

    kind: Kind
    module: str  # the one that held it
    owner: str  # the qualified name of its class or function; empty in a module
    name: str
    new: str  # empty if it was removed
    commit: str | None  # None if the user has stated it, and empty if it is not committed yet
    new_holder: str = ""  # the dotted path of what holds it now, if the user says that it moved
    is_recent: bool = True

    @property
    def old(self) -> str:
        return f"{self.owner or self.module}.{self.name}"

    @property
    def is_public(self) -> bool:
        parts = f"{self.owner}.{self.name}".split(".")
        return not any(part.startswith("_") and not part.endswith("__") for part in parts)

    def __str__(self) -> str:
        what = f"`{self.old}`" if self.owner or self.kind == "module" else f"`{self.name}`"
        if self.kind == "parameter":
            what = f"the parameter `{self.name}` of `{self.owner.removesuffix('.__init__')}`"
        new = f"{self.new_holder}.{self.new}".lstrip(".")
        when = {None: "", "": " in the working tree"}.get(self.commit, f" in {self.commit!s:.7}")
        return f"{what} was {f'renamed to `{new}`' if new else 'removed'}{when}"


def changes_in(commit: str, name: str, repository: Repository) -> Iterator[Change]:
    lost, is_moved = [], False
    for version in repository.versions(commit, name):
        now = version if version.after else _successor(version, commit, repository)
        before = _definitions(repository.text(version.before))
        after = _definitions(repository.text(now.after) if now else "")
        lost += [((now or version).module, loss) for loss in losses(name, before, after)]
        is_moved |= bool(_classes_with(name, after) - _classes_with(name, before))
    proved = {loss.new for _, loss in lost}
    for module, loss in lost:
        # An override or an attribute follows the rename that another definition proves.
        new = loss.new or "".join(sorted(proved & loss.gained)[:1])
        # A member that went to another class, such as a new base, is still there.
        if new or not (loss.may_be_taken or (is_moved and loss.owner and loss.kind != "parameter")):
            yield Change(loss.kind, module, loss.owner, name, new, commit)


def _classes_with(name: str, module: Definition) -> set[str]:
    return {path for path, own in module.walk() if own.kind == "class" and name in own.children}


def module_changes_in(commit: str, name: str, repository: Repository) -> Iterator[Change]:
    """A package is renamed if one of its files moved to a sibling of another name."""
    deleted = [
        v for v in repository.versions(commit) if not v.after and f".{name}." in f"{v.module}."
    ]
    for holder in dict.fromkeys(f"{v.module}.".partition(f".{name}.")[0] for v in deleted):
        own = [v for v in deleted if f"{v.module}.".startswith(f"{holder}.{name}.")]
        if all(version.module != f"{holder}.{name}" for version in own):
            continue  # only some files of the package are gone
        depth, names = holder.count(".") + 1, set[str]()
        for version in own:
            moved = _successor(version, commit, repository)
            was, now = version.module.split("."), moved.module.split(".") if moved else []
            if now[depth:] and was[:depth] + was[depth + 1 :] == now[:depth] + now[depth + 1 :]:
                names.add(now[depth])
        if name not in names:
            yield Change("module", holder, "", name, names.pop() if len(names) == 1 else "", commit)


def _successor(deleted: Version, commit: str, repository: Repository) -> Version | None:
    """The file that the same commit added in its place."""
    added = [version for version in repository.versions(commit) if not version.before]
    if same := [version for version in added if version.module == deleted.module]:
        return same[0]
    was = _lines(repository.text(deleted.before))
    last = deleted.module.rpartition(".")[2]
    for version in (
        sorted(added, key=lambda own: not own.module.endswith(f".{last}")) if was else ()
    ):
        now = _lines(repository.text(version.after))
        if len(was & now) >= _SAME_FILE * max(len(was), len(now)):
            return version
    return None


def _lines(text: str) -> set[str]:
    return set(map(str.strip, text.split("\n"))) - {""}
