"""Which doctest tool a project uses, and how. Its files are read as text, and never run."""

import ast
import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..core.settings.values import DOCTEST_FLAGS
from ..projects.discovery import Project
from ..sources.source import Source

_COMMAND_FILES = (
    "pyproject.toml",
    "pytest.ini",
    ".pytest.ini",
    "pytest.toml",
    ".pytest.toml",
    "tox.toml",
    "hatch.toml",
    "setup.cfg",
    "tox.ini",
    "noxfile.py",
    "Makefile",
    "[Jj]ustfile",
    "tasks.py",
    ".github/workflows/*.y*ml",
    ".gitlab-ci.yml",
)
_TEST_FILES = ("conftest.py", "*/conftest.py", "*/*/conftest.py", "test*.py", "test*/**/*.py")
_USE_SETUP = "see the setup, cleanup and working-copy settings"
_SYBIL_NAMES = re.compile(r"(?i).*(doctest|codeblock|skip|capture|clearnamespace).*")


@dataclass
class Tool:
    """What the tool runs is checked strictly. Anything else is turned on only if it passes."""

    name: str | None = None
    evidence: str = ""
    runs_docs: bool = False  # the whole docs folder, with all that its pages include
    pages: list[str] = field(default_factory=list)  # globs of the names of other pages that it runs
    folders: list[str] = field(default_factory=list)  # where it looks for them, if not everywhere
    runs_docstrings: bool = False
    settings: dict[str, Any] = field(default_factory=dict)
    setup: list[str] = field(default_factory=list)
    path: list[str] = field(default_factory=list)
    out_of_reach: list[str] = field(default_factory=list)

    def runs(self, page: Path) -> bool:
        """`page` is relative to the project's root."""
        is_inside = not self.folders or any(map(page.is_relative_to, self.folders))
        return is_inside and any(map(page.match, self.pages))


def find_tool(root: Path, docs: Project, packages: Sequence[str]) -> Tool:
    commands = "\n".join(text for _, text in _texts(root, _COMMAND_FILES))
    commands = re.sub(r"(?m)^\s*#.*", "", commands)
    tests = dict(_texts(root, _TEST_FILES))
    tool = Tool()
    if file := _first(tests, r"\bSybil\(", "conftest.py"):
        tool = _sybil(file, tests[file])
        folders = _paths("testpaths", commands)
        # If pytest's default paths leave out the docs, then a command names them.
        tool.folders = folders if any(docs.root.is_relative_to(root / f) for f in folders) else []
    elif file := _first(tests, r"\bfind_examples\("):
        places = " ".join(re.findall(r"find_examples\((.*)", tests[file]))
        in_source = re.search("|".join(["src", "(?i:source)", *packages]), places)
        tool = Tool("pytest-examples", f"{file} calls find_examples", runs_docs=True)
        tool.pages, tool.runs_docstrings = re.findall(r"README\.md", tests[file]), bool(in_source)
        if not re.search(r"run_print_(check|update)|insert_print", tests[file]):
            tool.settings["output-comments"] = False
    elif _loads_sphinx_doctest(docs):
        tool = Tool("sphinx-doctest", "conf.py loads sphinx.ext.doctest", runs_docs=True)

    globs = _text_globs(commands)
    has_modules = bool(
        re.search(
            r"--x?doctest(-modules|-plus)?\b(?!-)|--xdoc\b|-m doctest\b.*\.py|-m xdoctest", commands
        )
    )
    in_tests = _first(tests, r"\b(DocTestSuite|testmod)\(")
    if globs or has_modules or in_tests:
        tool.name = tool.name or "doctest"
        tool.evidence = tool.evidence or (
            f"{in_tests} runs doctest" if in_tests else "the test commands run doctest"
        )
        tool.pages += [*globs, "test*.txt"]  # the last is pytest's default
        tool.runs_docstrings |= has_modules or bool(in_tests)
        given = _option("doctest_optionflags", commands)
        if given is None and re.search(r"--doctest-|\bpytest[ \"'].*\.rst", commands):
            given = "ELLIPSIS"  # pytest's default
        options = re.findall(r"(?m)-m[ \"',]+doctest\b.*", commands)
        flags = _flags(" ".join([given or "", *options, tests.get(in_tests or "", "")]))
        if flags and tool.name == "doctest":
            tool.settings["doctest-flags"] = flags
        if tool.name == "doctest" and re.search(r"--xdoc|-m[ \"',]+xdoctest", commands):
            tool.settings["strict-prompts"] = False
        for name, text in tests.items():
            if "doctest_namespace" in text:
                _namespace(name, text, tool)
    if tool.name not in (None, "sphinx-doctest"):
        tool.path += [name for name in _paths("pythonpath", commands) if (root / name).is_dir()]
    return tool


def _loads_sphinx_doctest(docs: Project) -> bool:
    if docs.conf.names:
        return "sphinx.ext.doctest" in docs.conf.strings("extensions")
    # conf.py did not run, perhaps for want of a theme.
    return "sphinx.ext.doctest" in _strings(
        _tree(dict(_texts(docs.root, ["conf.py"])).get("conf.py", ""))
    )


def _text_globs(commands: str) -> list[str]:
    """The pages that commands give to doctest. pytest also takes those that it is given by name."""
    globs = re.findall(r"--doctest-glob[= \"',]+([^\s\"',]+)", commands)
    globs += ["*.rst"] * bool(re.search(r"--doctest-rst|doctest_rst", commands))
    for command, endings in (r"-m[ \"',]+doctest", "rst|md|txt"), (r"\bpytest[ \"']", "rst"):
        for arguments in re.findall(rf"{command}(.*)", commands):
            globs += re.findall(rf"[\w*][\w./*-]*\.(?:{endings})\b", arguments)
    return globs


def _texts(root: Path, patterns: Iterable[str]) -> Iterator[tuple[str, str]]:
    for file in (file for pattern in patterns for file in sorted(root.glob(pattern))):
        name = file.relative_to(root)
        if file.is_file() and (name.parts[0] in (".github", name.name) or name.parts[0][0] != "."):
            yield name.as_posix(), Source.for_display(str(file)).text


def _first(texts: Mapping[str, str], pattern: str, ending: str = "") -> str | None:
    return next(
        (n for n, text in texts.items() if n.endswith(ending) and re.search(pattern, text)), None
    )


def _option(name: str, text: str) -> str | None:
    """The value of one of pytest's options, in TOML or INI."""
    match = re.search(rf"(?ms)^\s*{name}\s*=\s*(\[.*?\]|.*?(?=^\S|\Z))", text)
    return match[1] if match else None


def _paths(option: str, text: str) -> list[str]:
    return re.findall(r"[\w./-]+", _option(option, text) or "")


def _flags(text: str) -> list[str]:
    """Those that change what passes."""
    found = (flag for flag in DOCTEST_FLAGS if re.search(rf"\b{flag}\b", text))
    return [flag for flag in found if not flag.startswith(("REPORT_", "FAIL_"))]


def _tree(text: str) -> ast.Module:
    try:
        return ast.parse(text)
    except (SyntaxError, ValueError):
        return ast.Module([], [])


def _strings(node: ast.AST) -> list[str]:
    return [
        n.value for n in ast.walk(node) if isinstance(n, ast.Constant) and isinstance(n.value, str)
    ]


def _sybil(file: str, text: str) -> Tool:
    tool, folder = Tool("sybil", f"{file} sets up Sybil"), posixpath.dirname(file) or "."
    calls = (
        n
        for n in ast.walk(_tree(text))
        if isinstance(n, ast.Call) and ast.unparse(n.func).endswith("Sybil")
    )
    for name, value in (
        (keyword.arg, keyword.value) for call in calls for keyword in call.keywords
    ):
        if name in ("pattern", "patterns", "filenames"):
            tool.pages += _strings(value)
        elif name in ("exclude", "excludes"):
            globs = [posixpath.normpath(f"{folder}/**/{pattern}") for pattern in _strings(value)]
            tool.settings["exclude"] = [*tool.settings.get("exclude", ()), *globs]
        elif name in ("setup", "teardown") and isinstance(value, ast.Name):
            call = f"__import__('conftest').{value.id}(globals())"
            tool.path = [folder]
            if name == "setup":
                tool.setup.append(call)
            else:
                tool.settings["cleanup"] = call
        elif name == "fixtures":
            if "tmp_path" in _strings(value):  # each example starts in an empty folder
                tool.setup.append("tmp_path = __import__('pathlib').Path.cwd()")
            tool.out_of_reach += [
                f"the fixture {n}; {_USE_SETUP}" for n in _strings(value) if n != "tmp_path"
            ]
        elif name == "parsers":
            parsers = [
                ast.unparse(getattr(item, "func", item)) for item in getattr(value, "elts", ())
            ]
            tool.out_of_reach += [
                f"the parser {p}; keep Sybil for the blocks that need it"
                for p in parsers
                if not _SYBIL_NAMES.fullmatch(p)
            ]
    tool.runs_docstrings = any(pattern.endswith(".py") for pattern in tool.pages)
    if not re.search(r"(?i)codeblock", text):
        tool.settings["run-blocks"] = ["doctest", "prompts", "text"]
    elif not re.search(r"DocTest", text):
        tool.settings["run-blocks"] = ["scripts"]
    if flags := _flags(text):
        tool.settings["doctest-flags"] = flags
    return tool


def _namespace(file: str, text: str, tool: Tool) -> None:
    """Turn `doctest_namespace["np"] = numpy` into code for the setup setting."""
    tree, imports = _tree(text), {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import) or (isinstance(node, ast.ImportFrom) and not node.level):
            for alias in node.names:
                one = type(node)(**{**vars(node), "names": [alias]})
                imports[alias.asname or alias.name.partition(".")[0]] = ast.unparse(one)
    for node in ast.walk(tree):
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]).startswith(
            "doctest_namespace["
        ):
            name, value = "".join(_strings(node.targets[0])), ast.unparse(node.value)
            used = {part.id for part in ast.walk(node.value) if isinstance(part, ast.Name)}
            if name.isidentifier() and used <= imports.keys():
                tool.setup += [
                    *(imports[n] for n in sorted(used)),
                    *([f"{name} = {value}"] * (name != value)),
                ]
            else:
                tool.out_of_reach.append(f"the name {name or value} from {file}; {_USE_SETUP}")
