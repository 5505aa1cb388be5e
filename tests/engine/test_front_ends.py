"""The command, a Sphinx build, pytest and the editor server report the same findings."""

import json
from dataclasses import dataclass, field

import pytest
from support import command_findings, pytest_findings, sphinx_findings, with_example

LIBRARY = (
    with_example("good", ">>> 1\n1"),
    with_example("bad", ">>> 1\n2"),
    with_example("idle", ">>> 1  # doctest: +SKIP(later)"),
    with_example("unset", ">>> import os; os.environ.get('COPYFROM_TEST_VARIABLE')\n'set'"),
    "def scale(x, factor=2): pass\n",
    "class Jar(Exception):\n    def __init__(self, size): pass\n    def seal(self, tight): pass\n",
)
BAD, WRONG = "COPY-FROM: lib.bad", ".. py:function:: lib.scale(x, factor=3)"
BAD_OPTION = "```{{copy-from}} lib.bad\n{}\n```\n\n"
MISMATCH, SIGNATURE = "example-mismatch", "signature-mismatch"
# Each page, and the rules that it breaks once every check is on.
FORMS = {
    "plain.rst": (f"COPY-FROM: lib.good\n\n{BAD}\n\nCOPY-FROM: lib.gone", [MISMATCH, "missing-target"]),
    "fence.md": (f"{BAD}\n\n```{{copy-from}} lib.good:nameless\n```", [MISMATCH, "missing-name"]),
    "options.md": ("".join(map(BAD_OPTION.format, [":scrpit:", ":lineno-start: x", ':caption: "a'])), ["stray-marker", MISMATCH] * 3),
    "stray.rst": (f"See {BAD}\n\n.. copyfrom: ignore[missing-target]", ["stray-marker", "bad-suppression"]),
    "suppressed.md": (f"<!-- copyfrom: ignore[example-mismatch] known -->\n\n{BAD}", []),
    "unused.rst": (".. copyfrom: ignore[example-mismatch] mended\n\nCOPY-FROM: lib.good", ["unused-suppression"]),
    "field.rst": (f".. py:function:: f(a)\n\n   :param a: A thing.\n\n      {BAD}", [MISMATCH]),
    "short_field.rst": (f".. py:function:: g(a)\n\n   :param a: {BAD}\n   :returns: See {BAD}", [MISMATCH, "stray-marker"]),
    "field_directive.rst": (".. py:function:: h(a)\n\n   :param a: A thing.\n\n      .. copy-from:: lib.bad", [MISMATCH]),
    "myst_field.md": (f"```{{py:function}} k(a)\n\n:param a: {BAD}\n```", [MISMATCH]),
    "version.rst": (f".. versionadded:: 1.0\n\n   {BAD}\n\n.. deprecated:: 2.0\n   {BAD}", [MISMATCH, MISMATCH]),
    "figure.rst": (f".. figure:: a.png\n\n   {BAD}\n\n   {BAD}", ["stray-marker", MISMATCH]),
    "highlight.rst": (f".. highlight:: python\n\n   {BAD}", ["stray-marker"]),
    "only.rst": (f".. only:: internal\n\n   {BAD}", [MISMATCH]),
    "parser.rst": (".. include:: ../part.md\n   :parser: myst_parser.sphinx_", []),
    "../part.md": (f"*Markdown*\n\n{BAD}\n\n```{{py:function}} lib.scale(y)\n```", [MISMATCH, SIGNATURE]),
    "cell.rst": (f".. list-table::\n\n   * - {WRONG}\n\n       {BAD}", [SIGNATURE, MISMATCH]),
    "incomplete.rst": (".. py:class:: lib.Jar(size)\n\n   :param width: Its size.", ["parameter-list"]),
    "own.md": ("```pycon\n>>> 1 + 1\n3\n```", [MISMATCH]),
    "copy.rst": ("lib.good\n========\n\n>>> 1\n1", ["inline-copy"]),
    "usage.md": ("See `lib.gone`.\n\n```python\nlib.scale(1，by=2)\n```", ["unknown-name", "bad-call", "bad-code"]),
    "book.ipynb": ('{"cells": [{"cell_type": "code", "source": "lib.scale()"}]}', ["bad-call"]),
    "latin.rst": (b"caf\xe9", ["unreadable-page"]),
}  # fmt: skip
FENCE = f"```{{note}}\n{BAD}\n```"
PARSER_THAT_NEEDS_A_BUILD = """
    import docutils.parsers
    class Parser(docutils.parsers.Parser):
        def parse(self, text, document):
            document.settings.env
"""
CLAIMS = "claims = true\npackages = ['lib']\n"


def baseline(*entries):
    findings = [{"path": path, "rule": MISMATCH, "subject": subject} for path, subject in entries]
    return json.dumps({"format": "copyfrom-baseline", "version": 1, "findings": findings})


@dataclass
class Case:
    files: dict
    status: int = 1
    settings: str = ""
    conf: str = ""
    warnings: tuple = ()
    only_outside_a_build: str = ""
    tags: list = field(default_factory=list)


QUICK = {
    "every form": Case(
        FORMS,
        settings=f"{CLAIMS}run-inline = true\nusage = true",
        conf="myst_enable_extensions = ['fieldlist']",
    ),
    "one entry excuses one finding": Case(
        {
            "a.rst": (f"{BAD}\n\n{BAD}\n\n{BAD}", [MISMATCH, MISMATCH]),
            "b.rst": ("COPY-FROM: lib.good", []),
            "known.json": (baseline(("a.rst", "lib.bad"), ("b.rst", "lib.good"), ("gone.rst", "lib.bad")), ["stale-baseline"] * 2),
        },
        settings="baseline = 'known.json'",
    ),
    "what conf.py does": Case(
        {
            "twin.md": (BAD, [MISMATCH]),
            "twin.rst": ("COPY-FROM: lib.gone", []),
            "variable.rst": ("COPY-FROM: lib.unset", [MISMATCH]),
            "fence.md": (FENCE, []),
            "public.rst": (BAD, []),
        },
        conf="""
            import os
            del os.environ["COPYFROM_TEST_VARIABLE"]
            myst_commonmark_only = True
            tags.add("draft")
            if tags.eval_condition("internal and draft"):
                exclude_patterns = ["public.rst"]
        """,
        tags=["internal"],
    ),
}  # fmt: skip
SLOW = {
    "only what is on": Case(
        {name: (text, [r for r in rules if r == "missing-target"]) for name, (text, rules) in FORMS.items() if name in ("plain.rst", "cell.rst", "own.md")},
        settings="run = false\nclaims = false\nusage = false",
    ),
    "a stale entry as an error": Case(
        {"a.rst": ("COPY-FROM: lib.good", []), "known.json": (baseline(("a.rst", "lib.good")), ["stale-baseline"])},
        settings="baseline = 'known.json'\nseverity.stale-baseline = 'error'",
    ),
    "lowered severities and suppressed warnings": Case(
        {
            "a.rst": (f"{BAD}\n\n{WRONG}\n\nCOPY-FROM: lib.gone", [MISMATCH, SIGNATURE]),
            "b.md": (BAD_OPTION.format(":scrpit:"), [MISMATCH]),
        },
        status=0,
        settings=f"{CLAIMS}severity = {{{MISMATCH} = 'warning', {SIGNATURE} = 'note'}}",
        conf="suppress_warnings = ['copyfrom.missing-target', 'myst.directive_option']",
    ),
    "the old tool's examples": Case(
        {
            "a.rst": (".. testcode::\n\n   print(1)\n\n.. testoutput::\n\n   2\n\n.. code-block:: python\n\n   1 / 0\n\n.. own::", [MISMATCH]),
            "old.rst": (">>> 1 / 0", []),
            "../README.md": ("```pycon\n>>> 1\n2\n```", [MISMATCH]),
        },
        settings="like = 'sphinx-doctest'\nexclude = ['old.rst']\nextra-pages = ['../README.md']",
        conf="""
            extensions += ["sphinx.ext.doctest"]
            from sphinx.util.docutils import SphinxDirective
            class Own(SphinxDirective):
                def run(self): return [] if self.env else None
            def setup(app): app.add_directive("own", Own)
        """,
    ),
    "the package's docstrings": Case(
        {"../src/lib/__init__.py": (with_example("bad", ">>> 1\n2"), [MISMATCH])},
        settings="like = 'doctest'\npackages = ['lib']",
    ),
    "warnings, which fail nothing": Case(
        {
            "a.rst": ("COPY-FROM: lib.idle\n\nCOPY-FROM: lib.idle\n\n.. include:: gone.txt", []),
            "../pyproject.toml": ("[tool.copyfrom]\nclaims = true", []),
        },
        status=0,
        settings="claims = true\npackages = ['lib', 'libb']\nskip.'lib.god' = 'slow'",
        warnings=("the settings in pyproject.toml are ignored", "skip names 'lib.god'", "gone.txt", "every example was skipped", "packages names 'libb'"),
        only_outside_a_build="nothing in it was checked",
    ),
    "pages that cannot be read": Case(
        {
            "own.rst": (f"{WRONG}\n\n.. include:: ../own.py\n   :parser: own", ["unreadable-page"]),
            "../own.py": (PARSER_THAT_NEEDS_A_BUILD, []),
            "a.rst": (".. include:: large.txt", []),
            "large.txt": ("word\n\n" * 1_700_000, ["unreadable-page"]),
            "b.md": ("```{include} many.txt\n```", []),
            "many.txt": (f"{BAD}\n\n" * 10_001, ["unreadable-page"]),
        },
        settings=CLAIMS,
    ),
    "nothing to check": Case({"a.rst": (f">>> 1\n2\n\n{WRONG}", [])}, 0, "claims = true", warnings=("nothing was checked", "no claim was checked")),
    "GitHub's Markdown": Case({"a.md": (f"{FENCE}\n\n{BAD}", [MISMATCH])}, conf="myst_gfm_only = True"),
}  # fmt: skip


def assert_the_editor_agrees(client, site, case, findings):
    """Notebooks, undecodable pages and the baseline are not opened as text."""
    texts = {n: t for n, (t, _) in case.files.items() if isinstance(t, str) and len(t) < 10**5}
    paths = [(site.docs / n).resolve() for n in texts if n.endswith((".rst", ".md", "__init__.py"))]
    for path in paths:
        client.open(path)
    for path in paths:
        client.save(path)

    def marked():
        return sorted(
            (
                str(path),
                own["range"]["start"]["line"] + 1,
                own["code"],
                own["message"].split("\n")[0],
            )
            for path in paths
            for own in client.published.get(path.as_uri(), {}).get("diagnostics", ())
            if own["code"] != "missing-include"  # the command warns of it
        )

    expected = [own for own in findings if own[0] in map(str, paths)]
    client.wait(lambda: all(p.as_uri() in client.published for p in paths) and marked() == expected)


@pytest.mark.parametrize(
    "name", [*QUICK, *(pytest.param(name, marks=pytest.mark.slow) for name in SLOW)]
)
def test_they_agree(site, editor, name, monkeypatch):
    case = (QUICK | SLOW)[name]
    monkeypatch.setenv("COPYFROM_TEST_VARIABLE", "set")
    site.library(*LIBRARY)
    site.settings(case.settings)
    site.conf(case.conf)
    site.write("pytest.ini", "[pytest]\n")
    expected = []
    for file, (text, rules) in case.files.items():
        path = site.write(f"docs/{file}", text).resolve()
        expected += [(str(path), rule) for rule in rules]
    tags = [f"-t{tag}" for tag in case.tags]

    command = site.cli("check", "docs", "--format=json=report.json", *tags)
    findings = command_findings(site, json.loads(site.read("report.json")))
    assert sorted((path, rule) for path, _, rule, _ in findings) == sorted(expected)
    build = site.build("html", *tags)
    assert sphinx_findings(build) == findings
    # With a baseline, two processes show that no test depends on another.
    flags = [f"--copyfrom-tag={tag}" for tag in case.tags] + ["-n2"] * ("known.json" in case.files)
    tests = site.run("pytest", "--copyfrom", "docs", "-rP", *flags)
    assert pytest_findings(site, tests) == findings

    if not case.tags:  # an editor gives conf.py none
        client = editor(env={"PYTHONPATH": str(site.root)})  # as `python -m` gives the others
        assert_the_editor_agrees(client, site, case, findings)

    for done in (command, build, tests):
        assert done.returncode == case.status, done.stdout + done.stderr
        assert [text for text in case.warnings if text not in done.stdout + done.stderr] == []
        if case.only_outside_a_build:
            assert (case.only_outside_a_build in done.stdout + done.stderr) == (done is not build)
