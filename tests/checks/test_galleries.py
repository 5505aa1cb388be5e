"""Gallery scripts, and the directives whose code a build runs."""

import tomllib

import pytest
from nbformat.v4 import new_output
from notebooks import RUNNING, code, notebook, statuses
from support import assert_marked_lines, dedent, files_of, function

LIBRARY = "def double(x):\n    return x * 2\n"
GALLERY = """
    extensions = ["sphinx_gallery.gen_gallery"]
    sphinx_gallery_conf = {"expected_failing_examples": ["../examples/plot_fails.py"]}
    """
SCRIPT = '''
    """
    Title
    =====

    Uses :func:`lib.doubel`.  # !
    """
    print(__doc__)
    import lib
    import matplotlib.pyplot as plt

    # %% [markdown]
    # Then ``lib.triple`` does it.  # !

    text = """
    # %%
    """
    plt.plot([lib.double(1)])
    plt.savefig("figure.png")
    plt.show()

    ##############################
    # More

    assert not plt.get_fignums()
    lib.double(None)  # !

    # %%
    plt.title("$^^$")  # !
    '''
IPYTHON = """
    .. ipython:: python

       import lib
       @savefig one.png
       x = np.array([1,
                     2])
       %time lib.double(x)

       def f():

           return 1

    .. ipython::

       In [1]: for i in range(f()):
          ...:     assert i  # !
          ...:

       @okexcept
       In [2]: lib.double()

       @verbatim
       In [3]: 1 / 0

       In [4]: lib.double(2)
       Out[4]: 5

       In [5]: lib.double(None)  # !

       @doctest
       In [6]: lib.double(2)
       Out[6]: 4

       @doctest
       In [7]: lib.double(2)  # !
       Out[7]: 5

    .. ipython:: python
       :okexcept:
       :okwarning:

       lib.double(size=1)
       y = np.float64(1) / 0

    .. ipython:: python

       assert y
       np.float64(1) / 0  # !
    """
PLOTS = """
    .. plot::

       alone = np.arange(2)
       plt.plot(alone)

    .. plot::

       alone  # !

    .. plot::
       :context:

       shared = plt.plot([1])

    .. plot::
       :context:

       >>> assert shared and plt.get_fignums()

    .. plot::
       :context: close-figs

       assert shared and not plt.get_fignums()

    .. plot::
       :context: reset

       shared  # !

    .. plot:: plots/figure.py draw

       A caption, and no code.

    .. plot:: plots/absent.py !
    """
JUPYTER = """
    .. jupyter-execute::

       x = 1

    .. jupyter-execute::
       :raises: KeyError

       {}[x]

    .. jupyter-execute::
       :raises: KeyError

       x / 0  # !

    .. jupyter-kernel:: python3

    .. jupyter-execute::

       x  # !
    """


@pytest.fixture
def site(site):
    site.library(LIBRARY)
    site.settings(RUNNING)
    site.write("pyproject.toml", "")
    return site


def test_a_gallery_script_runs_in_sections_and_its_prose_is_read(site):
    site.conf(GALLERY)
    site.write("examples/plot_one.py", SCRIPT)
    before = files_of(site.root)
    checked = site.check()
    lines = dedent(SCRIPT).split("\n")
    assert [f.line for f in checked.findings] == [n for n, t in enumerate(lines, 1) if "# !" in t]
    assert statuses(checked, "plot_one.py") == ["passed", "passed", "failed", "failed"]
    assert files_of(site.root) == before


def test_scripts_that_the_gallery_leaves_out_are_read(site):
    site.conf(GALLERY)
    for name in ("heavy", "plot_fails", "sub/plot_a", "listed/plot_b", "listed/deep/plot_c"):
        site.write(
            f"examples/{name}.py", "import lib\n1 / 0\n" + "lib.gone()\n" * (name == "heavy")
        )
    site.write("examples/listed/README.txt", "Listed")
    site.write("examples/venv/pyvenv.cfg", "")
    site.write("examples/venv/other.py", "import lib.gone")
    site.write("docs/auto_examples/plot_b.rst", ">>> 1 / 0")
    checked = site.check()
    found = [(f.path.rpartition("examples")[2][1:], f.rule) for f in checked.findings]
    assert found == [("heavy.py", "unknown-name"), ("listed/plot_b.py", "example-failed")]
    assert statuses(checked, "heavy.py") == ["read: scripts that filename_pattern leaves out"]
    assert statuses(checked, "plot_a.py") == ["read: scripts that the gallery leaves out"]
    assert statuses(checked, "plot_c.py") == ["read: scripts that no gallery runs"]


@pytest.mark.parametrize("path", [".", "examples", "examples/plot_a.py"])
def test_a_gallery_script_runs_whichever_path_names_it(site, path):
    site.conf(GALLERY)
    site.write("copyfrom.toml", f"path = ['src']\n{RUNNING}")
    (site.docs / "copyfrom.toml").unlink()
    site.write("examples/README.rst", "Gallery")
    for name in "ab":
        site.write(f"examples/plot_{name}.py", "1 / 0")
    report = site.json(path)
    assert len(report["findings"]) == len(report["blocks"]) == (1 if path.endswith("py") else 2)
    assert not report["warnings"]


def test_update_keeps_the_prompts_of_an_ipython_directive(site):
    page = site.write("docs/a.rst", IPYTHON)
    site.cli("update", "docs")
    assert page.read_text() == dedent(IPYTHON)


def test_a_script_in_an_examples_folder_is_read_mended_and_never_run(site):
    site.write("docs/index.rst", "Home")
    kept = "# copyfrom: ignore[unknown-name] it is meant\nlib.absent()\n"
    before = f"# coding: latin-1\r\nimport lib  # é\r\nlib.twice(1 / 0)\r\n{kept}".encode("latin-1")
    script = site.write("examples/first.py", before)
    assert [(f.rule, f.line) for f in site.check().findings] == [("unknown-name", 3)]
    site.cli("fix", "docs", "--rename", "lib.twice=lib.double")
    assert script.read_bytes() == before.replace(b"twice", b"double")


@pytest.mark.parametrize("page", [IPYTHON, PLOTS, JUPYTER], ids=["ipython", "plot", "jupyter"])
def test_each_directive_follows_its_own_tool(site, page):
    site.write("docs/plots/data.txt", "1")
    site.write(
        "docs/plots/figure.py", "def draw():\n    plt.plot([int(open('data.txt').read())])\n"
    )
    site.write("docs/a.rst", page)
    checked = site.check()
    assert_marked_lines(checked.findings, "a.rst", dedent(page))
    assert all(finding.path.endswith("a.rst") for finding in checked.findings)
    assert statuses(checked, "figure.py") == ["passed"] * (page is PLOTS)


def test_a_plot_takes_its_folder_and_its_preamble_from_conf(site):
    site.conf("plot_basedir = 'plots'\nplot_pre_code = 'import lib'")
    site.write("docs/a.rst", "A\n=\n\n.. plot:: figure.py")
    site.write("docs/plots/figure.py", "lib.double(1)\n")
    assert not site.check().findings
    site.write("docs/plots/figure.py", "lib.double(1)\nnp\n")
    (finding,) = site.check().findings
    assert (finding.path.endswith("figure.py"), finding.line) == (True, 2)


def test_a_plot_in_a_docstring_runs(site):
    site.library(function("draw", ".. plot::\n\n   plt.plot(np.ones(2), colour='red')"))
    (finding,) = site.check(run_docstrings=True).findings
    assert (finding.rule, finding.line) == ("example-failed", site.line_of("colour"))


def test_sphinx_can_read_a_page_for_us_while_the_plot_directive_is_loaded(site):
    site.conf("""
        extensions += ["matplotlib.sphinxext.plot_directive"]
        def setup(app):
            app.connect("source-read", lambda _, name, text: text.append(text.pop() + "\\n\\n>>> 1\\n1"))
        """)
    report = site.check().report
    assert (report.warnings, [r.verdict for r in report.references]) == ((), ["passed"])


def test_a_build_runs_the_gallery_too(site):
    site.conf("extensions += ['matplotlib.sphinxext.plot_directive', 'own_gallery']")
    site.write("src/own_gallery.py", "def setup(app): pass")
    site.write("examples/one.py", "import lib\nlib.double(None)")
    site.write("docs/a.rst", "A\n=\n\n.. plot::\n   :include-source:\n\n   plt.plot([1])\n")
    built = site.run("sphinx", "docs", "out", env={"PYTHONPATH": str(site.root / "src")})
    assert "one.py:2: ERROR: this example raised TypeError" in built.stderr
    assert "a.rst" not in built.stderr


def test_init_turns_on_what_the_project_runs(site):
    (site.docs / "copyfrom.toml").unlink()
    site.conf(GALLERY)
    stored = code("1 / 0")
    stored.outputs = [new_output("stream", name="stdout", text="1")]
    site.write("docs/built.ipynb", notebook("import absent", "absent.go()", "int('x')"))
    site.write("docs/stored.ipynb", notebook(stored))
    site.write("talks/slides.ipynb", notebook("import lib\nlib.gone()"))
    site.write("examples/plot_a.py", "import lib\nlib.double(1)")
    assert site.cli("init").returncode == 0
    settings = tomllib.loads(site.read("copyfrom.toml"))
    assert settings["run-blocks"][-2:] == ["cells", "files"]
    assert [key for key in settings["skip"] if "#" not in key] == [
        "stored.ipynb",
        "talks/slides.ipynb",
    ]
    report = site.json()
    assert not report["warnings"]
    found = [(f["path"], f["rule"], f["cell"]) for f in report["findings"]]
    assert found == [
        ("docs/built.ipynb", "example-failed", 3),
        ("talks/slides.ipynb", "unknown-name", 1),
    ]


def test_init_leaves_notebooks_alone_if_nothing_runs_them(site):
    (site.docs / "copyfrom.toml").unlink()
    site.conf("nb_execution_mode = 'off'")
    site.write("docs/a.ipynb", notebook("1 / 0"))
    site.cli("init")
    assert "cells" not in site.read("copyfrom.toml")
    (site.root / "copyfrom.toml").unlink()
    site.write("tox.ini", "[testenv]\ncommands = pytest --nbval docs")
    site.cli("init")
    assert [f["rule"] for f in site.json()["findings"]] == ["example-failed"]
