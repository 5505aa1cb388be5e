import zipfile

import pytest
from sphinx.application import Sphinx
from sphinx.errors import ConfigError
from sphinx.util.docutils import docutils_namespace
from support import command_findings, function, sphinx_findings, with_example


def named_block(name, code):
    return function(name, f".. code-block:: python\n   :name: example\n\n   {code}")


def test_a_clean_build_shows_the_code_once_per_reference_and_runs_it_once(site, log):
    code = f">>> n = open({str(log)!r}, 'a').write('x')"
    site.library(named_block("f", code), named_block("g", code))
    site.conf()
    site.page("lib.f:example", "lib.f:example", "lib.g:example")
    site.write("docs/other.md", "# Other\n\nCOPY-FROM: lib.f:example\n")
    build = site.build("html", "-W")
    assert (build.returncode, build.stderr) == (0, "")
    assert site.code_blocks("page") == [code] * 3
    assert "highlight-pycon" in site.output("html/other.html")
    assert 'id="example"' not in site.output("html/page.html")
    assert log.read_text() == "x"


def test_every_problem_is_reported_and_marked_and_fails_again(site):
    site.examples(good=">>> 1\n1", bad=">>> raise KeyError('<script>x</script>')")
    site.conf()
    site.page("lib.good", "lib.bad", "lib.goood")
    expected = command_findings(site)
    assert [finding[2] for finding in expected] == ["example-failed", "missing-target"]
    for flags in ([], [], ["-W"], ["-W", "-E"]):
        build = site.build("html", *flags)
        assert (build.returncode, sphinx_findings(build)) == (1, expected)
    page = site.output("html/page.html")
    assert page.count("copyfrom-error") == 2
    assert "Did you mean lib.good?" in page
    assert "<script>x" not in page


def test_directive_options(site):
    site.library(with_example("f", ">>> 1 + 1\n2"), with_example("broken", ">>> 1 / 0"))
    site.conf("numfig = True")
    site.write(
        "docs/page.rst",
        """
        Title
        =====

        See :numref:`sum`.

        .. copy-from:: lib.f
           :caption: A *sum*
           :name: sum
           :class: special
           :lineno-start: 7
           :emphasize-lines: 2
           :script:

        .. copy-from:: lib.broken
           :no-run:
        """,
    )
    build = site.build("html", "-W")
    assert (build.returncode, build.stderr) == (0, "")
    assert site.code_blocks("page") == ["71 + 1\n8# 2", ">>> 1 / 0"]
    page = site.output("html/page.html")
    for text in ("A <em>sum</em>", 'href="#sum"', "Listing 1", "special", '<span class="hll">'):
        assert text in page
    assert site.check().verdicts == ["passed", None]


@pytest.mark.parametrize("lines", ["3", "x"])
def test_emphasis_that_the_example_lacks(site, lines):
    site.library(with_example("f", ">>> 1 + 1\n2"))
    site.conf()
    site.write("docs/page.rst", f"T\n=\n\n.. copy-from:: lib.f\n   :emphasize-lines: {lines}\n")
    assert "does not fit an example of 2 lines" in site.build().stderr
    assert site.code_blocks("page") == [">>> 1 + 1\n2"]


def test_a_docstring_change_rewrites_exactly_the_pages_that_copy_it(site):
    site.conf()
    site.page("lib.f", name="a.rst")
    site.page("lib.g", name="b.rst")
    site.page("lib.h", name="c.rst")

    def rewritten(*sources):
        site.library(*sources)
        pages = [site.root / f"out/html/{name}.html" for name in "abc"]
        before = [page.exists() and page.stat().st_mtime_ns for page in pages]
        status = site.build().returncode
        return status, [
            p.stem for p, t in zip(pages, before, strict=True) if p.stat().st_mtime_ns != t
        ]

    f, g, h = (with_example(name, ">>> 1") for name in "fgh")
    assert rewritten(f, g) == (1, ["a", "b", "c"])
    assert rewritten(f, g, h) == (0, ["c"])
    assert rewritten("\n\n# moved\n", f, g, h) == (0, [])
    assert rewritten(with_example("f", ">>> 2"), g, h) == (0, ["a"])
    assert site.code_blocks("a") == [">>> 2"]
    assert "copyfrom-error" not in site.output("html/c.html")


def test_a_change_of_behaviour_alone_fails_the_next_build(site):
    site.conf()
    site.page("lib.f")
    for result, status in ((1, 0), (2, 1)):
        site.library(with_example("f", ">>> import lib\n>>> lib.f()\n1", f"return {result}"))
        assert site.build().returncode == status


def test_a_removed_page_takes_its_findings_along(site):
    site.conf()
    site.page(name="other.rst")
    page = site.page("lib.gone")
    assert site.build().returncode == 1
    page.unlink()
    assert site.build().returncode == 0


def test_builders_that_share_doctrees_stay_current(site):
    site.conf()
    site.examples(f=">>> 'old'")
    site.build("html")
    site.examples(f=">>> 'new'")
    site.build("text")
    site.build("html")
    assert ">>> 'new'" in site.output("text/page.txt")
    assert site.code_blocks("page") == [">>> 'new'"]


def test_a_parallel_build(site):
    site.examples(f=">>> 1\n1", g=">>> 1\n2")
    site.conf()
    for number in range(12):
        site.page("lib.f", "lib.g", f"lib.gone{number}", name=f"p{number}.rst")
    build = site.build("html", "-j", "2")
    assert (build.returncode, sphinx_findings(build)) == (1, command_findings(site))
    assert len(sphinx_findings(build)) == 25
    assert "serial" not in build.stderr
    assert site.code_blocks("p11")[0] == ">>> 1\n1"


@pytest.mark.parametrize("builder", ["latex", "epub", "text", "singlehtml", "man"])
def test_builders(site, builder):
    site.examples(f=">>> print('shown' + 'code')")
    site.conf("project = 'p'\nversion = '1'\ncopyright = 'p'")
    site.page("lib.f", "lib.gone")
    build = site.build(builder)
    assert (build.returncode, [f[2] for f in sphinx_findings(build)]) == (1, ["missing-target"])
    if builder == "epub":
        with zipfile.ZipFile(site.root / "out/epub/p.epub") as book:
            text = book.read("page.xhtml").decode()
    else:
        file = {"latex": "p.tex", "text": "page.txt", "singlehtml": "index.html", "man": "p.1"}
        text = site.output(f"{builder}/{file[builder]}")
    assert "shown" in text
    assert "has no attribute" in text


def test_gettext_runs_nothing_and_translations_work(site):
    site.examples(f=">>> 1 / 0")
    site.conf()
    site.write("docs/page.rst", "Title\n=====\n\nAbove.\nCOPY-FROM: lib.f\n")
    assert site.build("gettext").returncode == 0
    catalog = site.output("gettext/page.pot")
    assert 'msgid "Above."' in catalog
    assert "COPY-FROM" not in catalog
    site.write("docs/locales/de/LC_MESSAGES/page.po", 'msgid "Above."\nmsgstr "Oben."\n')
    assert site.build("html", "-E", "-D", "language=de").returncode == 1
    assert "Oben." in site.output("html/page.html")
    assert site.code_blocks("page") == [">>> 1 / 0"]


def test_beside_autodoc_napoleon_and_copybutton(site):
    site.library(
        with_example("f", ">>> 1\n1"),
        function(
            "g", "Args:\n    a: A value.\n\nExample:\n    COPY-FROM: lib.f\n\nCOPY-FROM: lib.gone"
        ),
    )
    (site.docs / "copyfrom.toml").unlink()
    site.conf("""
        import os, sys
        sys.path.insert(0, os.path.abspath("../src"))
        extensions += ["sphinx.ext.autodoc", "sphinx.ext.napoleon", "sphinx_copybutton"]
    """)
    site.write("docs/page.rst", "Title\n=====\n\n.. autofunction:: lib.g\n")
    (finding,) = sphinx_findings(site.build())
    source = str(site.root / "src/lib/__init__.py")
    assert finding[:3] == (source, site.line_of("lib.gone"), "missing-target")
    assert site.code_blocks("page")[0] == ">>> 1\n1"
    assert "copybutton.js" in site.output("html/page.html")


@pytest.mark.parametrize(
    ("conf", "flags", "status", "reported"),
    [
        ("suppress_warnings = ['copyfrom.example-mismatch']", ["-W"], 0, 0),
        ("suppress_warnings = ['copyfrom']", [], 0, 0),
        ("suppress_warnings = ['copyfrom.missing-name']", [], 1, 1),
        ("copyfrom_severity = {'example-mismatch': 'warning'}", [], 0, 1),
        ("copyfrom_severity = {'example-mismatch': 'warning'}", ["-W"], 1, 1),
        ("copyfrom_severity = {'example-mismatch': 'note'}", ["-W"], 0, 1),
        ("", ["-D", "copyfrom_run=0"], 0, 0),
    ],
)
def test_what_fails_a_build(site, conf, flags, status, reported):
    site.examples(f=">>> 1\n2")
    site.conf(conf)
    build = site.build("text", *flags)
    assert (build.returncode, len(sphinx_findings(build))) == (status, reported)
    if conf:
        assert sphinx_findings(build) == command_findings(site)


@pytest.mark.parametrize(
    ("conf", "message"),
    [
        ("copyfrom_timout = 5", "did you mean 'copyfrom_timeout'?"),
        ("copyfrom_baseline = 'absent.json'", "absent.json does not exist"),
    ],
)
def test_a_mistake_in_the_settings_stops_the_build_without_a_crash_report(site, conf, message):
    site.conf(conf)
    build = site.build("text")
    assert build.returncode == 2
    (line,) = (line for line in build.stderr.splitlines() if line and "WARNING" not in line)
    assert line.startswith("copyfrom: error: ")
    assert message in line


def test_a_program_that_runs_sphinx_gets_an_exception(site):
    site.conf("copyfrom_timout = 5")
    with docutils_namespace(), pytest.raises(ConfigError, match="copyfrom_timeout"):
        Sphinx(site.docs, site.docs, site.root / "out", site.root / "trees", "text", status=None)


@pytest.mark.parametrize("flags", [[], ["-j", "2"]])
@pytest.mark.slow
def test_a_large_build_asks_the_library_while_it_reads(site, flags):
    log = site.root / "log"
    site.examples(f"open({str(log)!r}, 'a').write('x')\n", f=">>> 1")
    site.settings("claims = true\nrun = false")
    site.conf(f"""
        def setup(app):
            note = lambda *_: open({str(log)!r}, "a").write("|") and None
            app.connect("env-updated", note, priority=1)
            wait = lambda *_: __import__("time").sleep(0 if __import__("os").path.exists({str(log)!r}) else 0.5)
            app.connect("source-read", wait)
    """)
    for number in range(50):
        site.write(
            f"docs/p{number}.rst", "T\n=\n\nCOPY-FROM: lib.f\n\n.. py:function:: lib.gone()\n"
        )
    found = sphinx_findings(site.build("text", *flags))
    assert log.read_text() == "x|"
    assert (len(found), found) == (50, command_findings(site))


@pytest.mark.slow
def test_a_copied_example_is_translated(site):
    site.examples(f=">>> 1  # one\n1", g=">>> 2  # two\n2")
    site.page("lib.f", "lib.g", name="guide/page.rst")
    site.conf("language = 'fr'\ngettext_additional_targets = ['literal-block']")
    header = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-8\\n"\n\n'
    entry = 'msgid ">>> 1  # one\\n1"\nmsgstr ">>> 1  # un é\\n1"\n'
    site.write("docs/locales/fr/LC_MESSAGES/guide.po", header + entry)
    assert site.build().returncode == 0
    assert site.code_blocks("guide/page") == [">>> 1  # un é\n1", ">>> 2  # two\n2"]
    assert site.code_blocks("page")[0] == ">>> 1  # one\n1"  # its catalog is another
    site.run("sphinx", "-b", "gettext", "docs", "out/gettext")
    assert "# one" in site.output("gettext/guide.pot")
    site.build("text", "-E", "-D", "gettext_additional_targets=index")
    assert "# one" in site.output("text/guide/page.txt")


@pytest.mark.slow
def test_the_limit_on_includes_leaves_other_directives_alone(site):
    site.conf(
        """
        from docutils.parsers.rst import Directive
        class Insert(Directive):
            def run(self):
                self.state_machine.insert_input(["One.", "", "Two.", ""], "inserted")
                return []
        def setup(app):
            app.add_directive("insert", Insert)
        """
    )
    site.write("docs/part.txt", "Part.")
    site.write("docs/a.md", "```{include} part.txt\n```")
    site.write("docs/b.rst", ".. include:: part.txt\n\n.. insert::")
    site.build("text")
    assert site.output("text/b.txt") == "Part.\n\nOne.\n\nTwo.\n"
