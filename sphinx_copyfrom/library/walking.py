"""Find the docstrings of an object and of all that it holds, its submodules included."""

import os
from collections.abc import Callable, Iterable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from .answers import DocstringInfo, ImportFailure, MemberList, Question, Unavailable
from .library import Library
from .source_outline import MAY_HOLD_EXAMPLES


class ModuleFiles:
    """Where a package's modules lie, and whether the settings leave them out. Imports nothing."""

    def __init__(self, library: Library, package: str) -> None:
        self._library, self._settings, self._package = library, library.settings, package

    def of(self, module: str) -> list[Path]:
        places = [
            Path(folder, *module.split(".")[1:]) for folder in self._library.places(self._package)
        ]
        return [
            f
            for p in places
            for f in (p.with_name(f"{p.name}.py"), *p.rglob("*.py"))
            if f.is_file()
        ]

    def every(self) -> Iterator[tuple[str, str]]:
        return source_files(self._package, self._library.places(self._package))

    def is_skipped(self, module: str) -> bool:
        return bool(self.why_skipped(module))

    def why_skipped(self, module: str) -> str | None:
        reasons = (why for glob, why in self._settings.skip.items() if fnmatchcase(module, glob))
        return next(reasons, None)

    def is_excluded(self, module: str) -> bool:
        files = self.of(module) if self._settings.exclude else []
        return bool(files) and all(map(self._settings.excludes, files))


def source_files(package: str, places: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each source file and stub, with the name of its module."""
    for place in places:
        if os.path.isfile(place) and place.endswith(".py"):
            yield place, package
        for folder, children, files in os.walk(place):
            children[:] = sorted(filter(str.isidentifier, set(children) - {"__pycache__"}))
            holder = package + folder[len(place) :].replace(os.sep, ".")
            for name in sorted(name for name in files if name.endswith((".py", ".pyi"))):
                module = f"{holder}.{name.partition('.')[0]}".removesuffix(".__init__")
                yield os.path.join(folder, name), module


def walk_docstrings(
    question: Question, library: Library, is_left_out: Callable[[str], bool] = lambda _: False
) -> Iterator[tuple[str, DocstringInfo | Unavailable]]:
    """Each docstring once, though an object may have several names, and wrappers."""
    module_files = ModuleFiles(library, question.path.partition(".")[0])
    questions, seen = [question], set()
    while questions:
        library.ask(questions)
        modules: list[str] = []
        for asked in sorted(questions):
            answer = library.answer(asked)
            if isinstance(answer, MemberList):
                modules += answer.modules
                for path, found in answer.objects.items():
                    # An instance says nothing of where it was made, and modules may import it.
                    home = found.module if found.definitions else path.rpartition(".")[2]
                    if (key := (found.text, home, found.definitions[:1])) not in seen:
                        seen.add(key)
                        yield path, found
            elif isinstance(answer, ImportFailure) and asked != question:
                # A module for another system or an optional dependency need not import here.
                files = module_files.of(asked.path)
                texts = (file.read_text("utf-8", "replace") for file in files)
                if not files or any(map(MAY_HOLD_EXAMPLES.search, texts)):
                    yield asked.path, answer
            elif isinstance(answer, DocstringInfo | Unavailable):
                yield asked.path, answer
        questions = [
            Question("module", name)
            for name in modules
            if not (
                module_files.why_skipped(name)
                or module_files.is_excluded(name)
                or is_left_out(name)
            )
        ]
