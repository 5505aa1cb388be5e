"""The tools that a project's tests call from Python. pytest cannot tell what such a call does."""

import ast
import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ..core.settings.values import DOCTEST_FLAGS
from ..examples.uses import syntax_tree
from .commands import texts_of
from .tool import Tool

_TEST_FILES = (
    "conftest.py",
    "*/conftest.py",
    "*/*/conftest.py",
    "test*.py",
    "test*/**/*.py",
    "*/test*/*doc*.py",
)
_FOR_DOCSTRINGS, _FOR_PAGES = ("DocTestSuite", "testmod"), ("DocFileSuite", "testfile")
_MKTESTDOCS = ("check_md_file", "check_docstring")
_CALLED = re.compile(
    rf"\b({'|'.join(['Sybil', 'find_examples', *_FOR_DOCSTRINGS, *_FOR_PAGES, *_MKTESTDOCS])})\("
)
_USE_SETUP = "see the setup, cleanup and working-copy settings"
_SYBIL_NAMES = re.compile(r"(?i).*(doctest|codeblock|skip|capture|clearnamespace).*")


class Call(NamedTuple):
    name: str
    node: ast.Call
    file: str
    module: ast.Module

    @property
    def keywords(self) -> dict[str | None, ast.expr]:
        return {keyword.arg: keyword.value for keyword in self.node.keywords}


def find_calls(root: Path) -> list[Call]:
    texts = dict(texts_of(root, _TEST_FILES))
    trees = ((file, syntax_tree(text)) for file, text in texts.items() if _CALLED.search(text))
    return [
        Call(name, node, file, tree)
        for file, tree in trees
        for node in ast.walk(tree)
        if isinstance(node, ast.Call)
        and _CALLED.fullmatch(f"{(name := ast.unparse(node.func).rpartition('.')[2])}(")
    ]


def called_tool(
    calls: Sequence[Call], root: Path, packages: Sequence[str], in_pytest: bool
) -> Tool:
    """`in_pytest` says that pytest loads here, and so gives Sybil's fixtures and setup itself."""

    def named(*names: str) -> list[Call]:
        return [call for call in calls if call.name in names]

    if own := named("Sybil"):
        return _sybil(own, in_pytest and own[0].file.endswith("conftest.py"))
    if own := named("find_examples"):
        return _pytest_examples(own, root, packages)
    if own := named(*_MKTESTDOCS):
        tool = Tool("markdown", f"{own[0].file} calls mktestdocs", pages=["*.md"])
        tool.folders = [path for call in own for path in _paths(call, root)]
        tool.runs_docstrings = bool(named("check_docstring"))
        if any(ast.unparse(call.keywords.get("memory", call.node)) == "True" for call in own):
            tool.settings["share-names"] = "page"
        return tool
    return _doctest(calls, root) if calls else Tool()


def _doctest(calls: Sequence[Call], root: Path) -> Tool:
    tool = Tool("doctest", f"{calls[0].file} calls doctest")
    tool.runs_docstrings = any(call.name in _FOR_DOCSTRINGS for call in calls)
    for call in calls:
        tool.pages += _paths(call, root) if call.name in _FOR_PAGES else []
        tool.not_carried += [
            f"the {name} that {call.file} gives to {call.name}; {_USE_SETUP}"
            for name in ("globs", "extraglobs", "setUp", "tearDown", "checker")
            if name in call.keywords
        ]
    if flags := _flags(calls):
        tool.settings["doctest-flags"] = flags
    return tool


def _pytest_examples(calls: Sequence[Call], root: Path, packages: Sequence[str]) -> Tool:
    tool = Tool("pytest-examples", f"{calls[0].file} calls find_examples", pages=["*.md"])
    tool.test_files = list(dict.fromkeys(call.file for call in calls))
    tool.folders = [path for call in calls for path in _paths(call, root)]
    tool.runs_docs = not tool.folders
    tool.runs_docstrings = any(
        Path(path).parts[:1] in [(n,) for n in ("src", *packages)] for path in tool.folders
    )
    used = {name for call in calls for name in _names(call.module)}
    if used.isdisjoint(("run_print_check", "run_print_update", "insert_print_statements")):
        tool.settings["output-comments"] = False
    if used & {"lint", "lint_black", "lint_ruff"}:
        tool.not_carried.append("the linting of examples; keep pytest-examples for that")
    return tool


def _sybil(calls: Sequence[Call], in_pytest: bool) -> Tool:
    tool = Tool("sybil", f"{calls[0].file} sets up Sybil")
    for call in calls:
        given = call.keywords
        tool.pages += [
            s
            for key in ("pattern", "patterns", "filenames")
            if key in given
            for s in _strings(given[key])
        ]
        for parser in getattr(given.get("parsers"), "elts", ()):
            if not _SYBIL_NAMES.fullmatch(name := ast.unparse(getattr(parser, "func", parser))):
                tool.not_carried.append(
                    f"the parser {name}; keep Sybil for the blocks that need it"
                )
        for node in ast.walk(call.node):
            if isinstance(node, ast.keyword) and node.arg == "future_imports":
                tool.setup[:0] = [f"from __future__ import {name}" for name in _strings(node)]
        if not in_pytest:
            _imitate_sybil(call, tool)
    tool.runs_docstrings = any(pattern.endswith(".py") for pattern in tool.pages)
    if not any("codeblock" in name.lower() for call in calls for name in _names(call.module)):
        tool.settings["run-blocks"] = ["doctest", "prompts", "text"]
    if flags := _flags(calls):
        tool.settings["doctest-flags"] = flags
    return tool


def _imitate_sybil(call: Call, tool: Tool) -> None:
    folder, file = posixpath.split(call.file)
    for name, value in call.keywords.items():
        if name in ("setup", "teardown") and isinstance(value, ast.Name):
            code = f"__import__({file.removesuffix('.py')!r}).{value.id}(globals())"
            tool.path = [folder or "."]
            if name == "setup":
                tool.setup.append(code)
            else:
                tool.settings["cleanup"] = code
        elif name == "fixtures":
            if "tmp_path" in _strings(value):  # each example starts in an empty folder
                tool.setup.append("tmp_path = __import__('pathlib').Path.cwd()")
            tool.not_carried += [
                f"the fixture {n}; {_USE_SETUP}" for n in _strings(value) if n != "tmp_path"
            ]


def _paths(call: Call, root: Path) -> Iterator[str]:
    """The files and folders that its arguments name, themselves or through the module's names."""
    values = {
        ast.unparse(node.targets[0]): node.value
        for node in call.module.body
        if isinstance(node, ast.Assign)
    }
    decorators = [
        d
        for n in call.module.body
        if call.node in ast.walk(n)
        for d in getattr(n, "decorator_list", ())
    ]
    arguments = [
        *call.node.args,
        *(v for k, v in call.keywords.items() if k in ("fpath", "filename")),
    ]
    if call.name in _MKTESTDOCS:  # its path is usually a parameter of the test
        arguments += decorators
    for argument in arguments:
        parts = [argument, *(values[name] for name in _names(argument) if name in values)]
        strings = [text for part in parts for text in _strings(part)]
        for text in dict.fromkeys(["/".join(strings), *strings] if strings else []):
            for base in (".", posixpath.dirname(call.file)):
                path = posixpath.normpath(posixpath.join(base, text))
                if not path.startswith(("..", "/")) and os.path.exists(root / path):
                    yield path


def _flags(calls: Sequence[Call]) -> list[str]:
    return changing_flags({name for call in calls for name in _names(call.module)})


def changing_flags(names: set[str]) -> list[str]:
    """Those of these names that are flags, and change what passes."""
    return [f for f in DOCTEST_FLAGS if f in names and not f.startswith(("REPORT_", "FAIL_"))]


def _names(tree: ast.AST) -> set[str]:
    nodes = [node for node in ast.walk(tree) if isinstance(node, ast.Name | ast.Attribute)]
    return {node.id if isinstance(node, ast.Name) else node.attr for node in nodes}


def _strings(node: ast.AST) -> list[str]:
    constants = (n for n in ast.walk(node) if isinstance(n, ast.Constant))
    ordered = sorted(constants, key=lambda n: (n.lineno, n.col_offset))
    return [n.value for n in ordered if isinstance(n.value, str)]
