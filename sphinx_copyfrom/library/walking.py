"""Find the docstrings of an object and of all that it holds, its submodules included."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

from .answers import DocstringInfo, ImportFailure, MemberList, Question, Unavailable
from .interpreter import locate
from .library import Library
from .source_outline import MAY_HOLD_EXAMPLES


def walk_docstrings(
    question: Question, library: Library
) -> Iterator[tuple[str, DocstringInfo | Unavailable]]:
    """Each docstring once, though an object may have several names, and wrappers."""
    settings, package = library.settings, question.path.partition(".")[0]
    folders = cache(lambda: locate(settings, [package]).get(package, []))

    def files_of(module: str) -> list[Path]:
        places = [Path(folder, *module.split(".")[1:]) for folder in folders()]
        return [
            f
            for p in places
            for f in (p.with_name(f"{p.name}.py"), *p.rglob("*.py"))
            if f.is_file()
        ]

    def is_wanted(module: str) -> bool:
        if any(fnmatchcase(module, pattern) for pattern in settings.skip):
            return False
        files = files_of(module) if settings.exclude else []
        return not (files and all(settings.excludes(file) for file in files))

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
                files = files_of(asked.path)
                texts = (file.read_text("utf-8", "replace") for file in files)
                if not files or any(map(MAY_HOLD_EXAMPLES.search, texts)):
                    yield asked.path, answer
            elif isinstance(answer, Unavailable):
                yield asked.path, answer
        questions = [Question("module", name) for name in modules if is_wanted(name)]
