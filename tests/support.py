"""Build a small library and its docs in a temporary folder, and check them for real."""

import html
import json
import os
import re
import shutil
import subprocess
import textwrap
import time
from functools import cache
from pathlib import Path

import pytest
import warm

import sphinx_copyfrom
from sphinx_copyfrom.checks.registry import RULES

CONF = 'extensions = ["sphinx_copyfrom", "myst_parser"]\nhtml_sidebars = {"**": []}\n'
SPHINX_FINDING = re.compile(r"^(.+?):(\d+): (ERROR|WARNING|note): (.*) \[([a-z-]+)\]$", re.M)
PYTEST_FINDING = re.compile(
    r"^ *(\S+?):(\d+): (?:error|note|CopyFromWarning): (.*) \[([a-z-]+)\]$", re.M
)


def dedent(text):
    return textwrap.dedent(text).lstrip("\n")


def function(name, docstring, body="pass"):
    """The source of a function, with its docstring as people write one."""
    text = textwrap.indent(dedent(docstring).rstrip(), "    ")
    return f'def {name}(*args):\n    r"""Summary.\n\n{text}\n    """\n    {body}\n\n\n'


def with_example(name, code, body="pass"):
    block = textwrap.indent(dedent(code), " " * 8)
    return function(name, f"Examples:\n    .. code-block:: python\n\n{block}", body)


class Site:
    """`src/` holds the library, whose package is `lib`, and `docs/` the pages."""

    def __init__(self, root):
        self.root = Path(root).resolve()
        self.docs = self.root / "docs"
        self.write("src/lib/__init__.py", "")
        self.settings("")

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else dedent(content).encode())
        return path

    def library(self, *sources):
        return self.write("src/lib/__init__.py", "".join(dedent(text) for text in sources))

    def settings(self, text):
        python = f"python = {json.dumps(library_python())}\n" if library_python() else ""
        self.write("docs/copyfrom.toml", f'path = ["../src"]\n{python}{dedent(text)}')

    def conf(self, text=""):
        self.write("docs/conf.py", CONF + dedent(text))
        if not (self.docs / "index.rst").exists():
            self.write("docs/index.rst", "Home\n====\n\n.. toctree::\n   :glob:\n\n   **\n")

    def page(self, *targets, name="page.rst"):
        lines = "".join(f"COPY-FROM: {target}\n\n" for target in targets)
        return self.write(f"docs/{name}", f"Title\n=====\n\n{lines}")

    def examples(self, prelude="", **codes):
        """A function for each example, and a page that copies them all."""
        self.library(prelude, *(with_example(name, code) for name, code in codes.items()))
        self.page(*(f"lib.{name}" for name in codes))

    def commit(self):
        """Returns the commit's short name."""
        git(self.root, "init", "-q")
        git(self.root, "add", "-A")
        git(self.root, "commit", "-qm", "Work", "--allow-empty")
        return git(self.root, "rev-parse", "HEAD")[:7]

    def read(self, name):
        return (self.root / name).read_text(encoding="utf-8")

    def line_of(self, text, name="src/lib/__init__.py"):
        lines = (self.root / name).read_text(encoding="utf-8").split("\n")
        (number,) = [number for number, line in enumerate(lines, 1) if text in line]
        return number

    def check(self, **settings):
        return Checked(sphinx_copyfrom.check(self.docs, **settings))

    def run(self, module, *arguments, env=None, cwd=None):
        env = {**os.environ, "NO_COLOR": "1", **(env or {})}
        if os.name == "nt" and module != "sphinx_copyfrom":  # Sphinx and pytest would write cp1252
            env.setdefault("PYTHONIOENCODING", "utf-8")
        return warm.run(module, list(map(str, arguments)), cwd or self.root, env)

    def cli(self, *arguments, **how):
        return self.run("sphinx_copyfrom", *arguments, **how)

    def json(self, *arguments, **how):
        return json.loads(self.cli("check", "--format", "json", *arguments, **how).stdout)

    def build(self, builder="html", *flags):
        out = f"out/{builder}"
        return self.run("sphinx", "-b", builder, "-d", "out/doctrees", *flags, "docs", out)

    def output(self, name):
        return (self.root / "out" / name).read_text(encoding="utf-8")

    def code_blocks(self, page):
        blocks = re.findall(r"<pre>(.*?)</pre>", self.output(f"html/{page}.html"), re.S)
        return [html.unescape(re.sub(r"<[^>]+>", "", block)).strip() for block in blocks]


class Checked:
    """A report, looked up by the target's last part."""

    def __init__(self, report):
        self.report = report
        self.findings = report.findings
        self.rules = [finding.rule for finding in report.findings]
        self.verdicts = [reference.verdict for reference in report.references]

    def reference(self, name):
        (found,) = [r for r in self.report.references if r.target in (name, f"lib.{name}")]
        return found

    def about(self, name):
        reference = self.reference(name)
        return [f for f in self.findings if (f.path, f.line) == (reference.path, reference.line)]

    def finding(self, name):
        (found,) = self.about(name)
        return found


def fences(code, language="python"):
    """A Markdown page with a block for each part of the code. Lines of `---` part them."""
    blocks = re.split(r"(?m)^ *---\n", dedent(code))
    return "".join(f"```{language}\n{block}```\n\n" for block in blocks)


def assert_marked_lines(findings, name, text):
    """The page's findings stand on just those of its lines that end in an exclamation mark."""
    lines = text.split("\n")
    found = sorted({finding.line for finding in findings if finding.path.endswith(os.sep + name)})
    marked = [n for n, line in enumerate(lines, 1) if re.search(r" !( -->)?$", line)]
    wrong = [(n, lines[n - 1]) for n in sorted(set(found) ^ set(marked))]
    assert not wrong, f"in {name}, a finding or a mark is too much: {wrong}"


def sphinx_findings(build, rules=RULES):
    matches = SPHINX_FINDING.findall(build.stdout + build.stderr)
    return sorted(
        (path, int(line), rule, message)
        for path, line, _, message, rule in matches
        if rule in rules
    )


def command_findings(site, report=None):
    return sorted(
        (str(site.root / f["path"]), f["line"], f["rule"], f["message"])
        for f in (report or site.json("docs"))["findings"]
    )


def pytest_findings(site, done):
    """Notes are shown only with -rP. The summary is left out: under CI it repeats each failure."""
    reports = done.stdout.partition("short test summary info")[0]
    return sorted(
        (str(site.root / path), int(line), rule, message)
        for path, line, message, rule in PYTEST_FINDING.findall(reports)
    )


def files_of(root):
    """The content, mode and time of each file, without those of the caches."""
    return {
        str(path.relative_to(root)): (
            path.read_bytes(),
            path.stat().st_mode,
            path.stat().st_mtime_ns,
        )
        for path in root.rglob("*")
        if path.is_file() and not {".copyfrom_cache", "__pycache__"}.intersection(path.parts)
    }


def program(name):
    found = shutil.which(name)
    if not found and os.environ.get("COPYFROM_NO_SKIPS"):
        pytest.fail(f"{name} is not installed")
    return found or pytest.skip(f"no {name}")


def git(folder, *arguments):
    options = ["user.name=test", "user.email=test@example.invalid", "protocol.file.allow=always"]
    command = ["git", *(word for option in options for word in ("-c", option)), *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
    return done.stdout.strip()


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)


def processes_with(variable):
    """The live processes whose environment holds this text. Linux only."""
    found = []
    for entry in Path("/proc").glob("[0-9]*"):
        try:
            if variable.encode() in (entry / "environ").read_bytes():
                found.append(int(entry.name))
        except OSError:
            continue
    return found


def find_python(version):
    """An interpreter such as "3.9", from PATH or pyenv."""
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    name = "python.exe" if os.name == "nt" else "bin/python"
    candidates = [*pyenv.glob(f"versions/{version}.*/{name}"), shutil.which(f"python{version}")]
    for candidate in filter(None, candidates):
        if subprocess.run([candidate, "-V"], capture_output=True, check=False).returncode == 0:
            return str(candidate)
    return None


@cache
def library_python():
    """The interpreter that COPYFROM_LIBRARY_PYTHON names for every site, by version or by path."""
    wanted = os.environ.get("COPYFROM_LIBRARY_PYTHON")
    if not wanted:
        return None
    found = shutil.which(wanted) or find_python(wanted)
    return os.path.abspath(found) if found else pytest.fail(f"there is no Python {wanted}")
