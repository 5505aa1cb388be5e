"""Adopt real projects with `init`, and compare `check` with the tool that each one uses.

Usage: python -m ecosystem.adoption FOLDER [NAME...], where FOLDER holds the sdists of
`projects.txt` and `more_projects.txt`. No setting is written by hand.
"""

import ast
import importlib.util
import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import tomllib
from contextlib import contextmanager
from pathlib import Path

from support import files_of

from sphinx_copyfrom.projects.discovery import all_pages, open_project
from sphinx_copyfrom.projects.layout import find_docs

from .offline import require_no_network
from .planting import plant_all

SPHINX = ("sphinx", "-b", "doctest", "docs", "_doctest")
PYTEST = ("pytest", "-v", "-p", "no:cacheprovider", "--tb=long", "--color=no")
TOOLS = {
    "attrs": SPHINX,
    "click": (),
    "jinja2": (),
    "more_itertools": (*PYTEST, "--doctest-modules", "more_itertools"),
    "packaging": SPHINX,
    "structlog": SPHINX,
    "testfixtures": (*PYTEST, "docs"),
}
MORE_TOOLS = {
    "astropy": (*PYTEST, "docs"),
    "imbalanced_learn": (*PYTEST, "imblearn", "--ignore-glob=*/tests"),
    "marshmallow": (),
    "peewee": (),
    "pydantic_settings": (*PYTEST, "tests/test_docs.py"),
    "starlette": (),
    "svcs": (*PYTEST, "docs"),
}
CODE = re.compile(r"\s*(>>>( |$)|`{3,} *(python3?|py|pycon)\b)")


def run(root, *command):
    # The projects share an environment. Where warnings are errors, this plugin stops pytest.
    plugins = {} if root.name.startswith("svcs") else {"PYTEST_ADDOPTS": "-p no:asyncio"}
    how = {"capture_output": True, "text": True, "check": False, "env": os.environ | plugins}
    return subprocess.run([sys.executable, "-m", *command], cwd=root, **how)


def check(root):
    flags = ["--no-run-docstrings"] * root.name.startswith("astropy")
    report = json.loads(run(root, "sphinx_copyfrom", "check", "--format=json", *flags).stdout)
    return report, [f for f in report["findings"] if f["severity"] == "error"]


def line_at(root, path, number):
    return (root / path).read_text("utf-8").split("\n")[number - 1]


def against_sphinx(root, said, report, errors):
    """How many tests it ran, how many of those we did not run, and how many only we fail."""
    ran = int(re.search(r"(\d+) tests?\n *\d+ failures? in tests", said)[1])
    scripts = [b for b in report["blocks"] if b["language"] == "python" and b["status"] != "read"]
    plain = [b for b in scripts if "test" not in line_at(root, b["path"], b["line"])]
    in_docs = [entry for entry in report["references"] if entry["path"].startswith("docs/")]
    ours = sum(entry["statements_run"] or 0 for entry in in_docs)
    ours -= sum(b["status"] != "skipped" for b in plain if b["path"].startswith("docs/"))
    failures = [
        f for f in errors if f["rule"].startswith("example-") and f["path"].startswith("docs/")
    ]
    failures = [f for f in failures if not holding(plain, f["path"], f["line"])]
    # Sphinx quotes the statement that failed.
    sources = (f["subject"].removeprefix("<inline> ").removesuffix("...") for f in failures)
    return ran, max(ran - ours, 0), sum(source not in said for source in sources)


def against_pytest(root, said, report, errors):
    """The same, test by test."""
    tests = re.findall(r"(?m)^(\S+?)::(\S+) PASSED", said)
    assert tests, said
    statuses = [statuses_of(root, file, name, report) for file, name in tests]
    for test, own in zip(tests, statuses, strict=True):
        if own is not None and ("passed" not in own or "failed" in own):
            print(f"pytest passes {'::'.join(test)}, where we have {own}", file=sys.stderr)
    statuses = [own for own in statuses if own is not None]
    not_run = sum(own.isdisjoint(("passed", "failed")) for own in statuses)
    return len(statuses), not_run, sum("failed" in own for own in statuses)


def statuses_of(root, file, name, report):
    """Of the blocks that one test of pytest runs. None if it runs no example."""
    blocks = report["blocks"]
    if at := re.match(r"line:(\d+)", name):  # Sybil makes a test of each marker too
        line = int(at[1])
        own = holding(blocks, file, line) or holding(blocks, file, line + 1)
        # Sybil passes what a comment skips, and a block that is only captured as text.
        is_idle = re.search("skip:|python3", line_at(root, file, line))
        own = [block for block in own if block["reason"] != "a skip comment says so"]
        return {block["status"] for block in own} if own and not is_idle else None
    if at := re.search(r"\[(.+):(\d+)-\d+\]", name):  # pytest-examples passes what it skips
        path = os.path.relpath(root / at[1], root)
        is_skipped = 'test="skip"' in line_at(root, path, int(at[2]))
        return None if is_skipped else {b["status"] for b in holding(blocks, path, int(at[2]))}
    if file.endswith(".py") and "." not in name:  # an ordinary test
        return None
    if file.endswith(".py"):
        own = [e for e in report["references"] if e["target"].split(".")[-1] == name.split(".")[-1]]
        return {entry["verdict"] for entry in own if entry["path"] == file}
    return {b["status"] for b in blocks if b["path"] == file and b["language"] == "pycon"}


def holding(blocks, path, line):
    return [b for b in blocks if b["path"] == path and b["line"] <= line <= b["end_line"]]


def unlisted(root, report, settings):
    """The prompts and Python fences, in pages and docstrings, that lie in no entry of `blocks`."""
    os.chdir(root)
    files = [*all_pages(open_project(find_docs(root))), *root.glob("README.*")]
    for folder, package in ((f, p) for f in settings["path"] for p in settings["packages"]):
        files += [*root.glob(f"{folder}/{package}.py"), *root.glob(f"{folder}/{package}/**/*.py")]
    os.chdir(root.parent)
    for file in files:
        path = file.relative_to(root).as_posix()
        own = [block for block in report["blocks"] if block["path"] == path]
        for number in code_lines(file):
            if not holding(own, path, number):
                yield f"{path}:{number}"


def code_lines(file):
    text = file.read_text("utf-8")
    numbers = [n for n, line in enumerate(text.split("\n"), 1) if CODE.match(line)]
    if file.suffix != ".py" or not numbers:
        return numbers
    strings = [
        n
        for n in ast.walk(ast.parse(text))
        if isinstance(n, ast.Expr) and isinstance(n.value, ast.Constant)
    ]
    return [n for n in numbers if any(s.lineno <= n <= s.end_lineno for s in strings)]


@contextmanager
def unpacked(folder, name):
    (sdist,) = folder.glob(f"{name}-*.tar.gz")
    with tempfile.TemporaryDirectory() as scratch, tarfile.open(sdist) as archive:
        archive.extractall(scratch, filter="data")
        (root,) = Path(scratch).resolve().iterdir()
        if name == "astropy":
            prepare_astropy(root)
        yield root


def prepare_astropy(root):
    """Two chapters of its docs, and the compiled files that a build in place would add."""
    (installed,) = importlib.util.find_spec("astropy").submodule_search_locations
    shutil.copytree(installed, root / "astropy", dirs_exist_ok=True)
    for path in (root / "docs").iterdir():
        if path.name not in ("conf.py", "conftest.py", "stats", "units"):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    (root / "CHANGES.rst").unlink()


def adopt(root, name):
    done = run(root, "sphinx_copyfrom", "init", *["--no-run"] * (name == "astropy"))
    assert done.returncode == 0, done.stderr
    return tomllib.loads((root / "copyfrom.toml").read_text("utf-8"))


def measure(root, name, command):
    said = run(root, *command).stdout if command else ""
    before = files_of(root)
    settings = adopt(root, name)
    report, errors = check(root)
    changed = {file for file, _ in before.items() ^ files_of(root).items()} - {"copyfrom.toml"}
    changed = {file for file in changed if "_build" not in Path(file).parts}  # conf.py may write it
    assert not changed, f"{name}: init or check changed {sorted(changed)}"
    for finding in errors:
        print("error: {path}:{line}: {message}".format(**finding), file=sys.stderr)
    compare = against_sphinx if command == SPHINX else against_pytest
    ran, not_run, false = compare(root, said, report, errors) if command else (0, 0, 0)
    for place in (missing := list(unlisted(root, report, settings))):
        print(f"in no block: {place}", file=sys.stderr)
    planted = plant_all(
        root, report, name if name in settings["packages"] else settings["packages"][0]
    )
    new = [finding for finding in check(root)[0]["findings"] if finding not in report["findings"]]
    missed = [
        kind
        for kind, (file, words) in planted.items()
        if not any(root / f["path"] == file and words in f["message"] + f["rule"] for f in new)
    ]
    row = (
        ran,
        not_run,
        false,
        len(report["blocks"]),
        len(missing),
        len(settings.get("skip", ())),
        len(errors),
    )
    return (*row, ", ".join(missed) or "none"), not (not_run or false or missing or missed)


def main(folder, *names):
    require_no_network()
    titles = "Its tool passes", "We do not run", "Only we fail", "Blocks", "Lines in no block"
    print(f"| Project | {' | '.join(titles)} | Recorded | Errors | Planted and missed |")
    print("| --- |" + " --: |" * 7 + " --- |")
    results = []
    for name, command in (TOOLS | MORE_TOOLS).items():
        if name in names or not names:
            with unpacked(folder, name) as root:
                row, holds = measure(root, name, command)
            print(f"| {' | '.join([root.name, *map(str, row)])} |", flush=True)
            results.append(holds)
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), *sys.argv[2:]))
