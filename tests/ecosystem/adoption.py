"""Adopt real projects with `init`, and compare `check` with the tool that each one uses.

Usage: python -m ecosystem.adoption FOLDER, where FOLDER holds the sdists of `projects.txt`.
"""

import json
import re
import subprocess
import sys
import tarfile
import tempfile
from contextlib import contextmanager
from pathlib import Path

from support import files_of

from .offline import require_no_network

SPHINX = ("sphinx", "-b", "doctest", "docs", "_doctest")
PYTEST = ("pytest", "-v", "-p", "no:cacheprovider", "--tb=long")
TOOLS = {
    "attrs": SPHINX,
    "click": (),
    "jinja2": (),
    "more_itertools": (*PYTEST, "--doctest-modules", "more_itertools"),
    "packaging": SPHINX,
    "structlog": SPHINX,
    "testfixtures": (*PYTEST, "docs"),
}
BY_HAND = {  # a line of init's settings, and what a user turns it into
    # Its tests get these from the pytest-django plugin.
    "testfixtures": (
        'setup = "',
        'env.DJANGO_SETTINGS_MODULE = "tests.test_django.settings"\n'
        "setup = \"__import__('django').setup()\\n",
    ),
}
NEW_EXAMPLE = "\n\n```pycon\n>>> 1 + 1\n2\n```\n"
OUTPUT = re.compile(r"(?m)^ *>>> [^#\n]*\n *(?=[^\s.>`T])(?P<output>)|^ *#> (?P<comment>)")


def run(root, *command):
    how = {"capture_output": True, "text": True, "check": False}
    return subprocess.run([sys.executable, "-m", *command], cwd=root, **how)


def own_tool(root, command):
    """How many tests it ran, how many of them failed, and what it said of those."""
    if not command:
        return 0, 0, ""
    said = run(root, *command).stdout
    if command[0] == "sphinx":
        ran, failed = re.search(r"(\d+) tests?\n *(\d+) failures? in tests", said).groups()
        return int(ran), int(failed), said
    last = said.splitlines()[-1]
    passed, failed = (
        sum(map(int, re.findall(rf"(\d+) {word}", last))) for word in ("passed", "failed")
    )
    assert passed, said
    # Sybil makes a test of each skip comment too.
    places = re.findall(r"(\S+)::line:(\d+),\S+ PASSED", said)
    lines = ((root / file).read_text("utf-8").split("\n")[int(n) - 1] for file, n in places)
    return passed + failed - sum("skip:" in line for line in lines), failed, said


def check(root):
    """Only the examples, since the old tools check no names."""
    report = json.loads(run(root, "sphinx_copyfrom", "check", "--no-usage", "--format=json").stdout)
    return report, [f for f in report["findings"] if f["severity"] == "error"]


def is_shared(finding, said):
    """Each tool quotes the statement that failed."""
    source = re.sub(r"^<inline> |^<docstring> \S+ ", "", finding["subject"])
    return source.removesuffix("...") in said


def catches_a_wrong_output(root, report, errors):
    """Spoil the first output of a passing page. A project that has none is given one."""
    passing = [r for r in report["references"] if r["verdict"] == "passed" and r["kind"] == "page"]
    for entry in passing:
        page, code = root / entry["path"], entry["code"]
        text = page.read_text(encoding="utf-8")
        shown = (m for m in OUTPUT.finditer(text) if m[0].split("\n")[0].strip() in code)
        start = sum(map(len, text.splitlines(keepends=True)[: entry["line"] - 1]))
        if match := next((m for m in shown if m.start() >= start), None):
            break
    else:
        page = root / "README.md"
        text = page.read_text(encoding="utf-8") + NEW_EXAMPLE
        *_, match = OUTPUT.finditer(text)
    page.write_text(f"{text[: match.end()]}wrong {text[match.end() :]}", encoding="utf-8")
    new = [finding for finding in check(root)[1] if finding not in errors]
    return (page, "example-mismatch") in [(root / f["path"], f["rule"]) for f in new]


@contextmanager
def unpacked(folder, name):
    (sdist,) = folder.glob(f"{name}-*.tar.gz")
    with tempfile.TemporaryDirectory() as scratch, tarfile.open(sdist) as archive:
        archive.extractall(scratch, filter="data")
        (root,) = Path(scratch).resolve().iterdir()
        yield root


def adopt(root, name):
    done = run(root, "sphinx_copyfrom", "init")
    assert done.returncode == 0, done.stderr
    settings = root / "copyfrom.toml"
    settings.write_text(settings.read_text().replace(*BY_HAND.get(name, ("", "")), 1))


def measure(root, name):
    command = TOOLS[name]
    ran, failed, said = own_tool(root, command)
    before = files_of(root)
    adopt(root, name)
    report, errors = check(root)
    changed = {file for file, _ in before.items() ^ files_of(root).items()} - {"copyfrom.toml"}
    changed = {file for file in changed if "_build" not in Path(file).parts}  # conf.py may write it
    assert not changed, f"{name}: init or check changed {sorted(changed)}"
    ours = sum(entry["statements_run"] or 0 for entry in report["references"])
    if "--doctest-modules" in command:  # it counts docstrings, not statements
        ours = sum(entry["verdict"] != "skipped" for entry in report["references"])
    false = [finding for finding in errors if not is_shared(finding, said)]
    for finding in false:
        print("false failure: {path}:{line}: {message}".format(**finding), file=sys.stderr)
    caught = catches_a_wrong_output(root, report, errors)
    return ran, failed, ours, len(errors), len(false), caught


def main(folder):
    require_no_network()
    print("| Project | Its tool runs | It fails | We run | We fail | Only we fail | Wrong output |")
    print("| --- |" + " --: |" * 5 + " --- |")
    missed = False
    for name in TOOLS:
        with unpacked(folder, name) as root:
            *row, caught = measure(root, name)
        cells = [root.name, *map(str, row), "caught" if caught else "missed"]
        print(f"| {' | '.join(cells)} |", flush=True)
        missed |= row[2] < row[0] or row[4] > 0 or not caught
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
