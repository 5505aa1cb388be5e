"""Find the docstrings of an object and of all that it holds, its submodules included."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

from ..core.settings.schema import Settings
from .answers import DocstringInfo, ImportFailure, MemberList, Question, Unavailable
from .interpreter import locate
from .library import Library
from .source_outline import MAY_HOLD_EXAMPLES


class ModuleFiles:
    """Where a package's modules lie, and whether the settings leave them out. Imports nothing."""

    def __init__(self, settings: Settings, package: str) -> None:
        self._settings = settings
        self._folders = cache(lambda: locate(settings, [package]).get(package, []))

    def of(self, module: str) -> list[Path]:
        places = [Path(folder, *module.split(".")[1:]) for folder in self._folders()]
        return [
            f
            for p in places
            for f in (p.with_name(f"{p.name}.py"), *p.rglob("*.py"))
            if f.is_file()
        ]

    def is_skipped(self, module: str) -> bool:
        return any(fnmatchcase(module, pattern) for pattern in self._settings.skip)

    def is_excluded(self, module: str) -> bool:
        files = self.of(module) if self._settings.exclude else []
        return bool(files) and all(map(self._settings.excludes, files))


def walk_docstrings(
    question: Question, library: Library
) -> Iterator[tuple[str, DocstringInfo | Unavailable]]:
    """Each docstring once, though an object may have several names, and wrappers."""
    module_files = ModuleFiles(library.settings, question.path.partition(".")[0])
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
            if not (module_files.is_skipped(name) or module_files.is_excluded(name))
        ]
