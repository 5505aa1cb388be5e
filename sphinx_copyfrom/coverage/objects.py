"""Find the public functions and classes of some packages, each once."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

from ..checks.targets import MISSING_TARGET, unavailable
from ..core.errors import CheckError
from ..core.findings import Finding
from ..core.location import Location
from ..core.wording import count
from ..library.answers import Export, Exports, ImportFailure, Missing, Question
from ..library.library import Library
from ..library.walking import ModuleFiles

_TESTS = ("tests", "test_*", "conftest")
_NAMES_IN_A_WARNING = 5


@dataclass(frozen=True)
class PublicObject:
    names: tuple[str, ...]  # its public ones, the one to show first
    is_class: bool

    @property
    def name(self) -> str:
        return self.names[0]


@dataclass(frozen=True)
class _Offer:
    """One public name of an object."""

    name: str
    export: Export
    is_listed: bool

    @property
    def rank(self) -> tuple[bool, int, bool, str]:
        is_renamed = not self.name.endswith(f".{self.export.own_name}")
        return not self.is_listed, self.name.count("."), is_renamed, self.name


class PublicApi:
    """The public objects, and which of them a dotted name stands for."""

    def __init__(
        self, library: Library, packages: Collection[str], omit: Sequence[str], only_all: bool
    ) -> None:
        self.errors: list[Finding] = []
        self.warnings: list[str] = []
        self.modules: dict[str, Exports] = {}  # those that were walked, by their real names
        self._library, self._packages = library, tuple(sorted(packages))
        self._omit, self._used_globs, self._only_all = omit, set[str](), only_all
        self._real_modules: dict[str, str] = {}  # by another name that a module has
        self._foreign: list[str] = []
        self._skipped: list[str] = []
        self._by_name: dict[str, PublicObject] = {}
        self.objects = self._merge([o for name in self._packages for o in self._walk(name)])
        self._warn()

    def question(self, module: str) -> Question:
        return Question("exports", self.real_module(module), self._packages)

    def real_module(self, name: str) -> str:
        path = ""
        for part in name.split("."):
            path = f"{path}.{part}" if path else part
            path = self._real_modules.get(path, path)
        return path

    def find(self, name: str) -> PublicObject | None:
        module, _, last = name.rpartition(".")
        return self._by_name.get(name) or self._by_name.get(f"{self.real_module(module)}.{last}")

    def owner_of(self, name: str) -> PublicObject | None:
        """The object itself, or the class that it is a member of."""
        if found := self.find(name):
            return found
        while "." in name:
            name = name.rpartition(".")[0]
            if (found := self.find(name)) and found.is_class:
                return found
        return None

    def _walk(self, package: str) -> Iterator[_Offer]:
        files = ModuleFiles(self._library, package)
        level = {package: package}  # each module's public name, by its real one
        seen = set(level)
        while level:
            self._library.ask(Question("exports", real, self._packages) for real in level)
            below: dict[str, str] = {}
            for real, public in level.items():
                if exports := self._read(real, package):
                    yield from self._offers(public, exports)
                    below |= dict(self._modules_in(real, public, exports))
            level = {
                real: public
                for real, public in below.items()
                if real not in seen and self._is_wanted(real, public, files)
            }
            seen.update(level)

    def _read(self, module: str, package: str) -> Exports | None:
        answer = self._library.answer(Question("exports", module, self._packages))
        if isinstance(answer, Exports):
            self.modules[module] = answer
            self._real_modules |= {f"{module}.{n}": real for n, real in answer.modules.items()}
            return answer
        assert isinstance(answer, Missing | ImportFailure)
        finding = unavailable(Location(module, 0), module, answer, self._library)
        if module == package:
            raise CheckError(f"{finding.message}; {finding.help}")
        hint = f"make it import, or leave it out with --omit {module}"
        self.errors.append(replace(finding, help=hint))
        return None

    def _offers(self, module: str, exports: Exports) -> Iterator[_Offer]:
        if self._only_all and exports.listed is None:
            return
        is_public = _public_test(exports)
        for name, export in exports.objects.items():
            if is_public(name, export.is_defined_here):
                yield _Offer(f"{module}.{name}", export, exports.listed is not None)
        self._foreign += [f"{module}.{n}" for n in exports.foreign if n in (exports.listed or ())]
        for name, error in exports.broken.items():
            if not self._is_omitted(path := f"{module}.{name}"):
                message = f"{module} offers {name!r}, but getting it raised {error}"
                hint = f"define it, take it out of __all__, or leave it out with --omit {path}"
                at = Location(module, 0)
                self.errors.append(MISSING_TARGET.at(at, message, help=hint, subject=path))

    def _modules_in(self, real: str, public: str, exports: Exports) -> Iterator[tuple[str, str]]:
        is_public = _public_test(exports)
        for name, other in exports.modules.items():  # as after `from . import _ops as ops`
            if is_public(name, False) and any(part[0] == "_" for part in other.split(".")):
                yield other, f"{public}.{name}"
        for name in exports.submodules:
            is_internal = name[0] == "_" or any(fnmatchcase(name, glob) for glob in _TESTS)
            if not is_internal or name in (exports.listed or ()):
                yield f"{real}.{name}", f"{public}.{name}"

    def _is_wanted(self, real: str, public: str, files: ModuleFiles) -> bool:
        if self._is_omitted(public) or self._is_omitted(f"{public}.") or files.is_excluded(real):
            return False
        self._skipped += [real] if files.is_skipped(real) else []
        return not files.is_skipped(real)

    def _is_omitted(self, name: str) -> bool:
        globs = {glob for glob in self._omit if fnmatchcase(name, glob)}
        self._used_globs |= globs
        return bool(globs)

    def _merge(self, offers: Sequence[_Offer]) -> list[PublicObject]:
        """Offers that share a name are one object.

        Each knows only the names in the modules that were loaded with it, so none may know all.
        """
        leaders: dict[str, str] = {}

        def leader(name: str) -> str:
            while leaders.setdefault(name, name) != name:
                name = leaders[name]
            return name

        for offer in offers:
            for name in offer.export.names:
                leaders[leader(name)] = leader(offer.export.names[0])
        groups = defaultdict(list)
        for offer in sorted(offers, key=lambda offer: offer.rank):
            groups[leader(offer.export.names[0])].append(offer)
        objects = []
        for group in groups.values():
            own = PublicObject(tuple(offer.name for offer in group), group[0].export.is_class)
            if not self._is_omitted(own.name):
                objects.append(own)
                self._by_name |= {n: own for o in group for n in (o.name, *o.export.names)}
        return objects

    def _warn(self) -> None:
        if self._foreign:
            self.warnings.append(
                f"left out {count(len(self._foreign), 'name')} in __all__ that other packages "
                f"define: {_some(self._foreign)}; if such a package is yours, add it to packages"
            )
        if self._skipped:
            self.warnings.append(
                f"left out {count(len(self._skipped), 'module')} that the skip setting keeps "
                f"from being imported: {_some(self._skipped)}"
            )
        self.warnings += [
            f"--omit {glob!r} matches no module or object; correct or remove it"
            for glob in self._omit
            if glob not in self._used_globs
        ]


def _public_test(exports: Exports) -> Callable[[str, bool], bool]:
    """Tells whether a name of this module is public, given whether the module defines it."""
    if exports.listed is not None:
        listed = set(exports.listed)
        return lambda name, _: name in listed
    # A package, or a module with no code of its own, imports names in order to offer them.
    gathers = exports.is_package or not any(
        own.is_defined_here and not name.startswith("__") for name, own in exports.objects.items()
    )
    return lambda name, is_defined_here: name[0] != "_" and (gathers or is_defined_here)


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:_NAMES_IN_A_WARNING]) + ", …" * (len(names) > _NAMES_IN_A_WARNING)
