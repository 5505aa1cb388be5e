"""Turn a job's traces into dependencies, and later check whether those are unchanged."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import TypedDict

from ...worker.protocol import Trace
from ...worker.tracing.traces import is_installed
from .anchors import Anchors
from .facts import Facts
from .files import Files
from .fingerprints import MODULE_LINE
from .project_files import DATA, EVERYTHING
from .sources import Sources
from .store import Store, digest

Fact = tuple[str, str, str]  # kind, subject, value


class Group(TypedDict):
    """The dependencies of one trace."""

    facts: list[Fact]
    code: list[tuple[str, str, list[int]]]  # source file, hash, first lines of functions used
    line_numbers: bool  # whether it matters where that code stands
    is_import: bool


class Needs(TypedDict):
    """The keys of a result's groups. The import's group is shared by many results."""

    groups: list[str]
    docstrings: bool


class Dependencies:
    """If `strict`, every result depends on all the files of the library."""

    def __init__(
        self, store: Store, files: Files, facts: Facts, anchors: Anchors, strict: bool
    ) -> None:
        self._strict = strict
        self._store, self._files, self._facts, self._anchors = store, files, facts, anchors
        self._sources = Sources(store, files)
        self._group_holds = cache(self._check_group)
        self._imports: dict[tuple[int, bool], tuple[Trace, str | None]] = {}
        self._created_folders: set[str] = set()
        self._package_of = cache(_package_of)

    def hold(self, needs: Needs) -> bool:
        return all(self._group_holds(key, needs["docstrings"]) for key in needs["groups"])

    def _check_group(self, key: str, docstrings: bool) -> bool:
        group: Group | None = self._store.get(key)
        if group is None:
            return False
        return self.facts_hold(group["facts"]) and self._code_holds(group, docstrings)

    def facts_hold(self, facts: Iterable[Fact]) -> bool:
        return all(self._facts.holds(*fact) for fact in facts)

    def _code_holds(self, group: Group, docstrings: bool) -> bool:
        with_new_examples: set[str] = set()
        for subject, old_hash, lines in group["code"]:
            if self._facts.value("content", subject) == old_hash:
                continue
            change = self._sources.change(self._anchors.expand(subject), old_hash)
            if change is None or (docstrings and change.with_new_examples):
                return False
            edited = change.functions + (change.moved if group["line_numbers"] else [])
            if any(first <= line <= last for first, last in edited for line in lines):
                return False
            with_new_examples |= change.with_new_examples
        # Whatever the import hands a function to may keep its docstring, as click does.
        return not (group["is_import"] and with_new_examples) or not any(
            self._sources.hands_on(
                self._anchors.expand(subject), old_hash, lines, with_new_examples
            )
            for subject, old_hash, lines in group["code"]
        )

    def of(self, traces: Sequence[Trace | None], *, by_function: bool) -> Needs | None:
        """Combine the import's trace and the job's. None if the result must not be reused.

        Without `by_function`, any edit to a loaded file invalidates the result.
        """
        if len(traces) != 2 or not traces[0] or not traces[1]:
            return None
        imported, own = traces[0], traces[1]
        by_function &= not self._strict
        library = tuple(imported["roots"])
        memo = (id(imported), by_function)
        if memo not in self._imports:
            if len(self._imports) > 64:  # each fresh interpreter adds an entry
                self._imports.clear()
            self._imports[memo] = (imported, self._keep(imported, library, by_function, True))
        if not own["whole"]:  # the import's group has these already
            own = own.copy()
            own["roots"] = [root for root in own["roots"] if root not in imported["roots"]]
            own["path"] = [entry for entry in own["path"] if entry not in imported["path"]]
        first, second = self._imports[memo][1], self._keep(own, library, by_function, False)
        if first is None or second is None:
            return None
        return Needs(groups=[first, second], docstrings=imported["docstrings"] or own["docstrings"])

    def observe(self, wanted: Iterable[tuple[str, str]]) -> list[Fact] | None:
        """The present value of each kind and path; None if one changed during this check."""
        subjects = sorted({(kind, self._anchors.shorten(path)) for kind, path in wanted})
        facts = [(kind, subject, self._facts.value(kind, subject)) for kind, subject in subjects]
        return facts if all(self._facts.predates_check(*subject) for subject in subjects) else None

    def _keep(
        self, trace: Trace, library: tuple[str, ...], by_function: bool, is_import: bool
    ) -> str | None:
        self._facts.project.note_outputs(trace["written"])
        if trace["volatile"]:
            return None
        shorten = self._anchors.shorten
        touched = {*trace["loaded"], *trace["lines"]}
        sources = {path for path in touched if path.endswith(".py") and self._is_file(path)}
        # The rest came from an archive, or was compiled with a made-up file name.
        others = {_existing_part(path) for path in touched - sources}
        wanted = [("content", path) for path in (*trace["read"], *others, *sources)]
        facts = self.observe([*wanted, *self._untraced(trace, sources)])
        if facts is None:
            return None
        code, loaded = [], set(trace["loaded"])
        if by_function:
            # Installed dependencies are seldom edited, so they are compared only as whole files.
            editable = {p for p in sources if p.startswith(library) or not is_installed(p)}
            as_code = {shorten(path): path for path in sorted(editable.difference(trace["read"]))}
            facts = [fact for fact in facts if fact[0] != "content" or fact[1] not in as_code]
            for subject, path in as_code.items():
                lines = [MODULE_LINE] * (path in loaded) + trace["lines"].get(path, [])
                code.append((subject, self._sources.keep(path), lines))
        # Whether a folder exists does not matter if the library makes it when it does not.
        self._created_folders.update(trace["ensured"])
        looked_at = sorted(trace["seen"].keys() - self._created_folders - sources)
        facts += [("presence", shorten(path), trace["seen"][path]) for path in looked_at]
        facts += [
            ("listing", shorten(path), seen) for path, seen in sorted(trace["listed"].items())
        ]
        facts += [(*about, self._facts.value(*about)) for about in _surroundings(trace, is_import)]
        group = Group(
            facts=facts, code=code, line_numbers=trace["line_numbers"], is_import=is_import
        )
        key = digest(group)
        self._store.put(key, group)
        return key

    def _is_file(self, path: str) -> bool:
        return self._files.hash(path) != "no file"

    def _untraced(self, trace: Trace, sources: set[str]) -> Iterator[tuple[str, str]]:
        """Dependencies that tracing misses: modules added later, and files that C code loads."""
        local = {self._package_of(os.path.dirname(p)) for p in sources if not is_installed(p)}
        for root in {*trace["roots"], *filter(None, local)}:
            yield "module names", root
            yield "native code", root
            yield "data files", root  # there are too many ways to look at one to trace them all
            if trace["whole"] or self._strict:
                yield "all files", root
        for root in trace["roots"]:
            # auditwheel and delocate put a wheel's shared libraries here.
            for bundle in (f"{root}.libs", f"{root}/.libs", f"{root}/.dylibs"):
                yield "native code", bundle
        for entry in trace["path"]:
            if not is_installed(entry):
                yield "importable names", entry
                if trace["whole"] or self._strict:
                    yield "all modules", entry


def _surroundings(trace: Trace, is_import: bool) -> Iterator[tuple[str, str]]:
    """What C code or another program may have read. Every result shares the import's facts."""
    yield from (("variable", name) for name in trace["variables"])
    yield from (("snapshot", name) for name in trace["generated"])
    if trace["environment"]:
        yield "environment", ""
    if is_import:
        yield "snapshot", DATA
    elif trace["process"]:
        yield "snapshot", EVERYTHING
    if trace["process"]:
        yield "repository", "tags"
    if trace["repository"]:
        yield "repository", "commit"


def _package_of(folder: str) -> str | None:
    """The folder of the top-level package that holds this folder, if any does."""
    if not os.path.exists(os.path.join(folder, "__init__.py")):
        return None
    parent = os.path.dirname(folder)
    return (parent != folder and _package_of(parent)) or folder


def _existing_part(path: str) -> str:
    """The archive that holds this path, or else the path."""
    part = path
    while not os.path.exists(part) and part != os.path.dirname(part):
        part = os.path.dirname(part)
    return part if os.path.isfile(part) else path
