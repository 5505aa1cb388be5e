"""Where conf.py changes a page, the command and a build see what Sphinx's own doctest builder sees."""

from pathlib import Path

import pytest
from support import files_of, function, sphinx_findings

LIBRARY = function("good", ">>> 1\n1") + function("bad", ">>> 1 + 1\n@TWO@")
REPLACE = "lambda *a: a[-1].__setitem__(slice(None), [s.replace({!r}, {!r}) for s in a[-1]])"
SETUP = "def setup(app):\n    app.connect({!r}, {})\n"
DIRECTIVE = """
from docutils import nodes
from docutils.parsers.rst import Directive
class Sum(Directive):
    def run(self):
        return [nodes.doctest_block(">>> 1 + 1\\n3", ">>> 1 + 1\\n3")]
def setup(app):
    app.add_directive("sum", Sum)
"""


def replacing(event, old, new):
    return SETUP.format(event, REPLACE.format(old, new))


CASES = {
    "an added example": (replacing("source-read", "@MORE@", ">>> 2\n3"), "@MORE@", 1),
    "a removed example": (replacing("source-read", ">>> 2\n3", "Text."), ">>> 2\n3", 0),
    "a completed example": (replacing("source-read", "@", "2"), ">>> 1 + 1\n@", 0),
    "a spoilt example": (replacing("source-read", "+", "-"), ">>> 1 + 1\n2", 1),
    "a directive's example": (DIRECTIVE, ".. sum::", 1),
    "a prolog": ("rst_prolog = '.. testsetup:: *\\n\\n   n = 2'", ">>> n\n2", 0),
    "a hidden member": (
        SETUP.format("autodoc-skip-member", "lambda *a: a[2] == 'bad' or None"),
        ".. automodule:: lib\n   :members:",
        0,
    ),
    "a completed docstring": (
        replacing("autodoc-process-docstring", "@TWO@", "2"),
        ".. autofunction:: lib.bad",
        0,
    ),
    "a spoilt docstring": (
        replacing("autodoc-process-docstring", ">>> 1", ">>> 7"),
        ".. autofunction:: lib.good",
        1,
    ),
}


def prepare(site, conf, page):
    site.library(LIBRARY)
    site.settings("like = 'sphinx-doctest'\npackages = ['lib']")
    site.conf(
        "import os, sys\nsys.path.insert(0, os.path.abspath('../src'))\n"
        f"extensions += ['sphinx.ext.autodoc', 'sphinx.ext.doctest']\n{conf}"
    )
    site.write("docs/page.rst", f"Title\n=====\n\n>>> 0\n0\n\n{page}\n")


@pytest.mark.parametrize("name", CASES)
def test_all_agree(site, name):
    conf, page, failures = CASES[name]
    prepare(site, conf, page)
    assert site.build("doctest", "-Dcopyfrom_run=0").returncode == failures
    checked = site.check()
    assert [f.rule for f in checked.findings] == ["example-mismatch"] * failures
    assert checked.report.warnings == ()
    built = site.build("text")
    assert (built.returncode, built.stderr.count("[example-mismatch]")) == (failures, failures)


def test_a_reading_is_kept_until_a_file_that_a_hook_may_read_changes(site, log):
    hook = f"(open({str(log)!r}, 'a').write('x'), open('../answer.txt').read())[1]"
    conf = SETUP.format("source-read", f"lambda a, b, s: s.append(s.pop().replace('@', {hook}))")
    prepare(site, conf, ">>> 1 + 1\n@")
    site.write("answer.txt", "2")
    assert site.check().findings == ()
    calls = log.read_text()
    assert (site.check().findings, log.read_text()) == ((), calls)
    site.write("answer.txt", "3")
    assert [f.rule for f in site.check().findings] == ["example-mismatch"]


def test_a_conf_that_writes_a_file_is_read_once(site, log):
    hook = f"lambda *_: open({str(log)!r}, 'a').write('x')"
    conf = "with open('part.txt', 'w') as part:\n    part.write('Text.')\n"
    prepare(site, conf + SETUP.format("include-read", hook), ".. include:: part.txt")
    assert site.check().report.warnings == ()
    assert (site.check().report.warnings, log.read_text()) == ((), "x")


def test_a_value_that_conf_gets_by_writing_reaches_its_hook(site):
    conf = "n = 7\nn = open('part.txt', 'w').write('ab')\n"
    hook = "lambda a, b, s: s.append(s.pop().replace('@', str(n)))"
    prepare(site, conf + SETUP.format("source-read", hook), ">>> 1 + 1\n@")
    checked = site.check()
    assert (checked.findings, checked.report.warnings) == ((), ())


def test_a_reading_follows_the_variables_that_a_hook_reads(site, monkeypatch):
    hook = "lambda a, b, s: s.append(s.pop().replace('@', os.environ['ANSWER']))"
    prepare(site, SETUP.format("source-read", hook), ">>> 1 + 1\n@")
    for answer, rules in (("2", []), ("3", ["example-mismatch"])):
        monkeypatch.setenv("ANSWER", answer)
        assert site.check().rules == rules


def test_generated_code_is_named_and_never_edited(site):
    prepare(site, DIRECTIVE, ".. sum::")
    page = site.read("docs/page.rst")
    (finding,) = site.check().findings
    assert finding.message.startswith("the code that conf.py or an extension puts in this page")
    assert ">>> 1 + 1" in finding.detail
    assert "edit what makes it" in site.cli("update", "docs").stdout
    assert site.read("docs/page.rst") == page


def test_a_hook_that_only_adds_a_comment_leaves_the_lines_known(site):
    hook = "lambda *a: a[-1].extend(['', '..', '    processed'])"
    prepare(site, SETUP.format("autodoc-process-docstring", hook), ".. autofunction:: lib.bad")
    (finding,) = site.check(run_docstrings=True).findings
    assert finding.origin.line == site.line_of(">>> 1 + 1")


def test_update_keeps_output_that_a_missing_extension_may_fill_in(site):
    missing = "extensions.append('absent_extension')\n"
    prepare(site, missing, ">>> 1 + 1\n@TWO@")
    done = site.cli("update", "docs")
    assert (done.returncode, "may fill in this output" in done.stdout) == (1, True)
    assert "@TWO@" in site.read("docs/page.rst")
    prepare(site, f"{missing}suppress_warnings = ['copyfrom.unseen-changes']", ">>> 1 + 1\n3")
    assert site.cli("update", "docs").returncode == 0
    assert site.read("docs/page.rst").endswith(">>> 1 + 1\n2\n")


@pytest.mark.parametrize(
    ("conf", "words"),
    [
        ("extensions.append('absent_extension')", "absent_extension"),
        (replacing("autodoc-process-docstring", "@TWO@", "2"), "a hook changes this docstring"),
    ],
)
def test_update_of_a_target_keeps_a_placeholder(site, conf, words):
    prepare(site, conf, ".. autofunction:: lib.bad")
    done = site.cli("update", "lib.bad")
    assert (done.returncode, words in done.stdout) == (1, True)
    assert "@TWO@" in site.read("src/lib/__init__.py")


def test_what_setup_writes_is_read_and_changes_no_file(site):
    conf = """
def setup(app):
    (app.srcdir / "made").mkdir()
    (app.srcdir / "made/part.txt").write_text(">>> 1 + 1\\n3\\n")
    page = app.srcdir / "other.rst"
    page.write_text(page.read_text().replace("@", "2"))
"""
    prepare(site, conf, ".. include:: made/part.txt\n\n.. include:: ../README.rst")
    site.write("README.rst", "Text.\n\n>>> 5\n6\n")
    site.write("docs/other.rst", ">>> 1 + 1\n@\n")
    before, checked = files_of(site.root), site.check()
    assert [(f.path, f.line) for f in checked.findings] == [
        (str(site.root / "README.rst"), 3),
        (str(site.docs / "page.rst"), 7),
    ]
    assert (checked.report.warnings, files_of(site.root)) == ((), before)


CLAIMS = """\
Title
=====

{% for n in range(3) %}
Text.
{% endfor %}

{% if false %}
.. py:function:: lib.removed(x)

See ``lib.removed``.
{% endif %}

.. py:function:: lib.scale(x, factor={{ 1 + 2 }})

See ``lib.{{ "scal" }}``, in this line.

And ``lib.scael``, in that one.

.. include:: part.txt
   :start-after: cut
"""


def test_claims_and_prose_are_read_as_hooks_leave_them(site):
    site.library("def scale(x, factor=2): pass")
    site.settings("packages = ['lib']\nclaims = true\nusage = true")
    site.conf(
        f"""
        def render(app, docname, source):
            if app.builder.format == "html":
                source[0] = app.builder.templates.render_string(source[0], {{}})
        def setup(app):
            app.connect("source-read", render)
            app.connect("include-read", {REPLACE.format("lib.OLD", "lib.scale and lib.gone")})
        """
    )
    site.write("docs/page.rst", CLAIMS)
    site.write("docs/part.txt", "lib.before\n\ncut\n\nUse\tlib.OLD. \n")
    expected = [("page.rst", 14, False), ("page.rst", 16, False), ("page.rst", 18, True)]
    for _ in ("read", "cached"):
        findings = site.check().findings
        found = [(Path(f.path).name, f.line, bool(f.fixes)) for f in findings]
        assert found == [*expected, ("part.txt", 5, False)]
    assert "lib.gone" in findings[-1].subject
    assert sphinx_findings(site.build()) == [(f.path, f.line, f.rule, f.message) for f in findings]
    site.cli("fix", "--unsafe", "docs")
    assert site.read("docs/page.rst") == CLAIMS.replace("scael", "scale")


def test_a_hook_changes_no_file_and_what_was_not_seen_is_said(site):
    notes = site.write("notes.txt", "mine")
    conf = SETUP.format("source-read", f"lambda *_: open({str(notes)!r}, 'w')")
    prepare(site, f"extensions.insert(0, 'absent_extension')\n{conf}", ">>> 1\n2")
    checked = site.check()
    assert [f.rule for f in checked.findings] == ["example-mismatch"]
    (warning,) = checked.report.warnings
    assert "absent_extension" in warning
    assert notes.read_text() == "mine"
