"""Which tools run a project's examples, and how. pytest is asked wherever it can be."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from ..library.answers import Collected
from ..projects.conf import DOCTEST_NAMES
from ..projects.discovery import Project, all_pages
from ..sources.source import Source
from .calls import called_tool, changing_flags, find_calls
from .commands import arguments_of, command_lines, pytest_options
from .tool import Tool

# Given pytest's arguments, what it collects, or else why it does not start.
AskPytest = Callable[[list[str]], Collected | str]
_CHOOSES_EXAMPLES = re.compile(
    r"--(doctest-(modules|glob=.+|plus|rst|ufunc|ignore-import-errors)|xdoc(test)?(-modules)?"
    r"|markdown-docs(-syntax=.+)?|codeblocks)"
)
_FOR_SPHINX = re.compile(
    r"(?m)^ *(?:\.\. +|[`:]{3,}\{)(doctest|testcode|testsetup|testoutput)(?:::|\})"
)


def find_tool(root: Path, docs: Project, packages: Sequence[str], ask: AskPytest) -> Tool:
    lines, options, calls = command_lines(root), pytest_options(root), find_calls(root)
    commanded = _commanded_tool(lines, options)
    tool = called_tool(calls, root, packages, in_pytest=False)
    answer: Collected | str = ""
    arguments = [*_pytest_arguments(root, lines, options, packages, tool.test_files)]
    if commanded.name or tool.name or (root / "conftest.py").exists():
        answer = ask(arguments)
    collected = answer if isinstance(answer, Collected) and answer.files else None
    if collected:
        tool = called_tool(calls, root, packages, in_pytest=True)
    # If pytest's default paths leave out the docs, then a command names them.
    usual = options.get("testpaths", [])
    if tool.name == "sybil" and any(docs.root.is_relative_to(root / path) for path in usual):
        tool.folders = usual
    if tool.name in (None, "doctest"):
        sphinx = _sphinx(docs, lines, commanded.name or tool.name)
        tool = _together(sphinx or (commanded if commanded.name else tool), [commanded, tool])
        if sphinx and not collected and tool.runs_docstrings:
            tool.not_carried.append("the flags of the docstrings' own tool; Sphinx's are used")
    if collected:
        _follow_pytest(tool, collected, root, packages)
        tool.settings["pytest"] = _without_idle_paths(arguments, collected, packages)
    elif (
        isinstance(answer, str)
        and answer
        and (commanded.name or tool.name in ("sybil", "pytest-examples"))
    ):
        tool.not_carried.append(
            f"conftest.py, fixtures and filterwarnings, since pytest did not start: {answer}. "
            "Install it and its plugins beside the library, delete copyfrom.toml, "
            "and run init again"
        )
    if tool.name != "sphinx-doctest" or collected:
        tool.path += [name for name in options.get("pythonpath", ()) if (root / name).is_dir()]
    if "--codeblocks" in arguments:
        tool.not_carried.append("running shell blocks; keep pytest-codeblocks for those")
    return tool


def _commanded_tool(lines: Sequence[list[str]], options: Mapping[str, list[str]]) -> Tool:
    """The tool that the commands choose, as far as their words tell."""
    words = {word for line in (*lines, options.get("addopts", [])) for word in line}
    plain = list(arguments_of(lines, "-m", "doctest"))
    given = [word for own in (*plain, *arguments_of(lines, "pytest")) for word in own]
    tool = Tool(evidence="the test commands run it")
    tool.pages = [word.partition("=")[2] for word in words if word.startswith("--doctest-glob=")]
    tool.pages += [word for word in given if word.endswith((".rst", ".txt")) and word[0] != "-"]
    tool.pages += [word for own in plain for word in own if word.endswith(".md")]
    tool.pages += ["*.rst"] * bool("--doctest-rst" in words or options.get("doctest_rst"))
    is_plus = bool(words & {"--doctest-plus", "--doctest-rst"} or options.get("doctest_plus"))
    is_xdoctest = bool(words & {"--xdoc", "--xdoctest", "--xdoctest-modules"}) or any(
        True for _ in arguments_of(lines, "-m", "xdoctest")
    )
    tool.runs_docstrings = is_plus or is_xdoctest or "--doctest-modules" in words
    tool.runs_docstrings |= any(word.endswith(".py") for own in plain for word in own)
    tool.runs_only_public = "--doctest-collect=api" in words
    if words & {"--markdown-docs", "--codeblocks"}:
        tool.name, tool.pages = "markdown", ["*.md"]
        tool.runs_docstrings = "--markdown-docs" in words
    elif tool.runs_docstrings or tool.pages:
        is_scipy = any(re.match(r"scipy[-_]doctest|--doctest-collect", word) for word in words)
        tool.name = "doctestplus" if is_plus else "scipy-doctest" if is_scipy else "doctest"
        default = ["ELLIPSIS"] * (tool.name == "doctest" and not plain and not is_xdoctest)
        names = {*options.get("doctest_optionflags", default), *(w for own in plain for w in own)}
        if tool.name != "scipy-doctest" and (flags := changing_flags(names)):
            tool.settings["doctest-flags"] = flags
        if is_xdoctest:
            tool.settings["strict-prompts"] = False
    return tool


def _sphinx(docs: Project, lines: Sequence[list[str]], other: str | None) -> Tool | None:
    """Many a `conf.py` loads the extension, though nothing ever runs it."""
    if "sphinx.ext.doctest" not in docs.conf.strings("extensions"):
        return None
    builds = (("-b", "doctest"), ("-M", "doctest"), ("--builder", "doctest"))
    is_run = any(True for command in builds for _ in arguments_of(lines, *command))
    is_run |= any("doctest" in own for own in arguments_of(lines, "make"))
    if is_run:
        return Tool(
            "sphinx-doctest", "the test commands run Sphinx's doctest builder", runs_docs=True
        )
    # pytest-doctestplus has directives of the same names, and any tool runs a `doctest` directive.
    texts = (Source.for_display(str(page)).text for page in all_pages(docs))
    used = {name for text in texts for name in _FOR_SPHINX.findall(text)}
    used |= docs.conf.names.keys() & DOCTEST_NAMES
    if other == "doctestplus" or not (used - {"doctest"} if other else used):
        return None
    return Tool("sphinx-doctest", "the docs are written for sphinx.ext.doctest", runs_docs=True)


def _together(main: Tool, others: Sequence[Tool]) -> Tool:
    for other in (other for other in others if other is not main):
        main.pages += other.pages
        main.runs_docstrings |= other.runs_docstrings
        main.runs_only_public |= other.runs_only_public
        main.not_carried += other.not_carried
        if main.name != "sphinx-doctest":
            main.settings = other.settings | main.settings
    return main


def _pytest_arguments(
    root: Path,
    lines: Sequence[list[str]],
    options: Mapping[str, list[str]],
    packages: Sequence[str],
    test_files: Sequence[str],
) -> Iterator[str]:
    """One command that collects the examples of all the project's commands."""
    words = (word for line in (options.get("addopts", []), *lines) for word in line)
    yield from dict.fromkeys(filter(_CHOOSES_EXAMPLES.fullmatch, words))
    paths, has_bare = list(test_files), False
    for arguments in arguments_of(lines, "pytest"):
        if "--pyargs" in arguments:
            named = [word for word in arguments if word in packages]
            paths += ["--pyargs", *named] if named else []
            continue
        is_value = [
            False,
            *(re.fullmatch(r"--(cov|ignore|rootdir|deselect)|-[ckmp]", w) for w in arguments),
        ]
        named = [
            w
            for w, skip in zip(arguments, is_value, strict=False)
            if not skip and _is_path(root, w)
        ]
        paths, has_bare = paths + named, has_bare or not named
    if paths and (has_bare or paths == list(test_files)):
        usual = [path for path in options.get("testpaths", ()) if (root / path).exists()]
        paths += usual or ["."]
    yield from dict.fromkeys(paths)


def _without_idle_paths(
    arguments: list[str], collected: Collected, packages: Sequence[str]
) -> list[str]:
    """Keep, for each page and each module of the packages, the nearest path that holds it."""
    by_name = packages if "--pyargs" in arguments else ()
    paths = [word for word in arguments if word[0] != "-" and word not in by_name]
    files = [
        found["test_file"] or file
        for file, found in collected.files.items()
        if not (_is_outside(file, packages) or (by_name and file.endswith(".py")))
    ]
    holders = ([path for path in paths if Path(file).is_relative_to(path)] for file in files)
    needed = {max(own, key=lambda path: len(Path(path).parts)) for own in holders if own}
    return [word for word in arguments if word not in paths or word in needed]


def _is_outside(file: str, packages: Sequence[str]) -> bool:
    return file.endswith(".py") and set(packages).isdisjoint(Path(file).with_suffix("").parts)


def _is_path(root: Path, word: str) -> bool:
    is_plain = re.fullmatch(r"\w[\w./-]*|\.", word) and ".." not in word
    return bool(is_plain) and (
        (root / word).is_dir()
        or (word.endswith((".py", ".md", ".rst", ".txt")) and (root / word).is_file())
    )


def _follow_pytest(tool: Tool, collected: Collected, root: Path, packages: Sequence[str]) -> None:
    """What pytest says replaces what was guessed from the commands."""
    tools = Counter(found["tool"] for found in collected.files.values())
    name = tools.most_common(1)[0][0]
    if tool.name in (None, "doctest") and name != "xdoctest":
        tool.name = name
    ours = "pytest runs it"
    tool.evidence = ours if tool.name == name else f"{tool.evidence}; pytest runs {name}"
    tool.collected = [file for file in collected.files if not file.endswith(".py")]
    tool.runs_docstrings |= len(tool.collected) < len(collected.files)
    outside = [
        file
        for file in collected.files
        if _is_outside(file, packages)
        and re.search(r"(?m)^\s*>>> ", Source.for_display(str(root / file)).text)
    ]
    if outside:
        more = f" and {len(outside) - 3} more" if outside[3:] else ""
        tool.not_carried.append(
            f"the docstrings of {', '.join(outside[:3])}{more}, which lie in no package; "
            "keep pytest for those, or add them to packages and path"
        )
