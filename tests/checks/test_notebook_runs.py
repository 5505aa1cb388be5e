"""Notebooks run as they would in Jupyter, but guarded and cached."""

import json
import random
import subprocess
import sys

import nbclient
import nbformat
import pytest
from notebooks import RUNNING, code, notebook, statuses, text
from support import files_of

LIBRARY = "def double(x):\n    return x * 2\n\n\ndef halve(x):\n    return x / 2\n"
CELLS = [
    "x{n} = {n}",
    "\n\nimport math\nmath.sqrt(-{n})",
    "%time y = 1 / 0",
    "%time y = {n}",
    "%%time\nz = {n}\nint('x')",
    "%%capture out\nprint({n})",
    "%%capture\nint('x')",
    "%no_such_magic",
    "def f(:",
    "import asyncio\nawait asyncio.sleep(0)",
    "class Shy:\n    def _repr_html_(self): raise KeyError({n})\nShy()",
    "class Shy:\n    def _repr_html_(self): raise KeyError({n})\nShy();",
    "class Shy:\n    def __repr__(self): raise KeyError({n})\ndisplay(Shy())",
    "assert get_ipython() and __name__ == '__main__'",
    "def g():\n    k = {n}\n    %time assert k == {n}\ng()",
    "for i in range(2):\n    i",
    ">>> assert {n} < 0",
    "import pickle\nclass P: pass\npickle.loads(pickle.dumps(P()))",
]


@pytest.fixture
def site(site):
    site.library(LIBRARY)
    site.settings(RUNNING)
    return site


def test_the_cells_that_fail_are_those_that_fail_in_jupyter(site):
    chance = random.Random(1)
    sources = [cell.format(n=n) for n, cell in enumerate(chance.sample(CELLS * 2, 36), 1)]
    file = site.write("docs/tour.ipynb", notebook(*sources))
    theirs = nbclient.execute(nbformat.read(file, 4), allow_errors=True, cwd=site.root)
    failed = {
        number
        for number, cell in enumerate(theirs.cells, 1)
        if any(o.output_type == "error" or "UsageError" in o.get("text", "") for o in cell.outputs)
    }
    failed |= {n for n, source in enumerate(sources, 1) if source == "%%capture\nint('x')"}
    assert {f.cell for f in site.check(usage=False).findings} == failed
    assert 10 < len(failed) < 26


def test_a_failure_names_its_cell_and_line_and_takes_in_its_followers(site):
    cells = (text("# Tour"), "import lib", "\na = 1\nb = lib.double(None)", "b + 1", "3", "_ + a")
    site.write("docs/tour.ipynb", notebook(*cells))
    before = files_of(site.root)
    (finding,) = (checked := site.check()).findings
    assert finding.message.startswith("cell 3, line 3: this example raised TypeError")
    assert finding.message.endswith("1 later statement failed for want of its names")
    assert "raises-exception" in finding.help
    assert "double(None)" in site.read("docs/tour.ipynb").split("\n")[finding.line - 1]
    assert [s.partition(":")[0] for s in statuses(checked, ".ipynb")] == [
        *("passed", "failed", "skipped", "passed", "passed")
    ]
    assert files_of(site.root) == before


def test_tags_and_shell_escapes_give_a_status_and_no_finding(site):
    site.write(
        "docs/tour.ipynb",
        notebook(
            "import lib",
            code("lib.double(size=2)", "raises-exception"),
            code("1 / 0", "skip-execution"),
            "# NBVAL_SKIP\n1 / 0",
            f"!touch {site.root.parent}/ran",
            "%pip install nothing\nx = lib.double(1)",
            f"%%bash\ntouch {site.root.parent}/ran",
            "import nothing",
            "names = !ls\nnames[0]",
            "assert x == 2",
        ),
    )
    escape = "shell escapes are not run"
    assert statuses(checked := site.check(), ".ipynb") == [
        "passed",
        "passed: in part skipped: it is allowed to fail, and raised TypeError",
        "skipped: it is tagged skip-execution",
        "skipped: it is tagged NBVAL_SKIP",
        f"skipped: {escape}",
        f"passed: in part skipped: {escape}",
        f"skipped: {escape}",
        "skipped: it raised ModuleNotFoundError, after a shell escape",
        f"skipped: {escape}",
        "passed",
    ]
    assert not checked.findings
    assert not (site.root.parent / "ran").exists()


@pytest.mark.parametrize(
    ("escape", "fault"),
    [
        ("!pip install lib", "lib.halve(str(x))"),
        ("%pip install lib", "open('absent.csv')"),
        ("!echo hi", "import absent"),
        ("!ls", "open('absent.csv')"),
    ],
)
def test_a_shell_escape_excuses_only_what_it_could_have_brought(site, escape, fault):
    site.write("docs/a.ipynb", notebook(f"{escape}\nimport lib\nx = 1", fault))
    assert [(f.rule, f.cell) for f in site.check().findings] == [("example-failed", 2)]


def test_a_notebook_is_checked_beside_a_page_of_its_name_and_its_magics_are_read(site):
    site.write("docs/a.rst", "Another text.")
    site.write("docs/a.ipynb", notebook("import lib\n%timeit -n1 -r 1 lib.twice(1)"))
    site.cli("fix", "docs", "--rename", "lib.twice=lib.double")
    assert "-r 1 lib.double(1)" in site.read("docs/a.ipynb")


def test_running_hides_nothing_that_reading_finds(site):
    cells = ("import lib", "%time 1\ndef f():\n    lib.gone()", "1 / 0\nlib.absent()")
    site.write("docs/a.ipynb", notebook(*cells, execution={"allow_errors": True}))
    assert [f.subject for f in site.check().findings] == ["lib.gone", "lib.absent"]


def test_notebooks_that_the_build_leaves_out_are_not_run(site):
    site.conf('nb_execution_excludepatterns = ["slow_*"]')
    site.write(
        "docs/r.ipynb",
        notebook("x <- 1", kernelspec={"name": "ir", "display_name": "R", "language": "R"}),
    )
    site.write("docs/never.ipynb", notebook("1 / 0", nbsphinx={"execute": "never"}))
    site.write("docs/slow_one.ipynb", notebook("1 / 0"))
    site.write("docs/errors.ipynb", notebook("1 / 0", execution={"allow_errors": True}))
    checked = site.check()
    assert not checked.findings
    assert statuses(checked, "/r.ipynb") == ["unchecked: cells for another kernel"]
    assert statuses(checked, "never.ipynb") == ["read: notebooks whose metadata turns running off"]
    assert "nb_execution_excludepatterns" in statuses(checked, "slow_one.ipynb")[0]
    assert "allowed to fail" in statuses(checked, "errors.ipynb")[0]


def test_without_ipython_a_notebook_is_skipped_with_that_reason(site, tmp_path_factory):
    bare = tmp_path_factory.mktemp("bare")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", bare], check=True)
    site.write("docs/a.ipynb", notebook("1 / 0"))
    checked = site.check(python=str(next(bare.glob("*/python.exe"), bare / "bin/python")))
    assert statuses(checked, ".ipynb") == ["skipped: IPython is not installed beside the library"]


def test_it_starts_in_a_copy_of_its_folder_and_depends_on_what_it_reads(site):
    site.write("docs/index.rst", "Home")
    site.write("data/far.txt", "far")
    site.write("notebooks/near.txt", "near")
    site.write("notebooks/helper.py", "VALUE = 1")
    cells = (
        "import helper\nassert helper.VALUE == 1",
        "assert open('near.txt').read() + open('../data/far.txt').read() == 'nearfar'",
        "%%writefile near.txt\nchanged",
    )
    site.write("notebooks/a.ipynb", notebook(*cells))
    before = files_of(site.root)
    assert statuses(site.check(), ".ipynb") == ["passed"] * 3
    assert files_of(site.root) == before
    site.write("notebooks/helper.py", "VALUE = 2")
    assert [f.cell for f in site.check().findings] == [1]


def test_a_change_runs_only_the_notebooks_that_call_the_function(site):
    for name in "abc":
        site.write(f"docs/{name}.ipynb", notebook("import lib", f"{name} = lib.double(1)"))
    site.write("docs/d.ipynb", notebook("import lib", "%time lib.halve(1)"))
    assert site.check().verdicts == ["passed"] * 4
    site.library(LIBRARY.replace("x / 2", "x / 0"))
    ran = [(r.verdict, r.cached) for r in site.check().report.references]
    assert ran == [("passed", True)] * 3 + [("failed", False)]


def test_the_setup_setting_lends_a_notebook_no_names(site):
    site.write("docs/a.ipynb", notebook("import os\nassert os.environ['MODE']", "lib.double(1)"))
    (finding,) = site.check(setup="import lib, os\nos.environ['MODE'] = 'docs'").findings
    assert (finding.cell, finding.error["name"]) == (2, "lib")


MYST = """
    ---
    kernelspec: {name: python3}
    ---
    ```{code-cell} ipython3
    %matplotlib inline
    import lib
    ```

    ```{code-cell}
    ---
    mystnb:
      image: {width: 1}
    tags:
      - raises-exception
    ---
    lib.double()
    ```

    ```{code-cell} python
    :load: loaded.py
    ```

    ```{code-cell}
    lib.halve(word)  # !
    ```
    """
MARKDOWN = """
    ---
    jupyter:
      kernelspec: {name: python3, language: python, display_name: Python}
    ---

    ```python
    %time import lib
    ```

    <!-- #region -->
    ```python
    1 / 0
    ```
    <!-- #endregion -->

    ```python tags=["raises-exception"]
    lib.double()
    ```

    ```python
    lib.halve("a")  # !
    ```
    """
HEADER = "# ---\n# jupyter:\n#   jupytext:\n#     text_representation:\n#       extension: .py\n#       format_name: {}\n# ---\n\n"
PERCENT = """
# %% [markdown]
# Call `lib.doubel`.  # !

# %%
# %time import lib

# %% tags=["raises-exception"]
lib.double()

# %%
lib.halve("a")  # !
"""
LIGHT = '# Call `lib.doubel`.  # !\n\nimport lib\n\n# +\nx = "a"\n\nlib.halve(x)  # !\n# -\n'


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", MYST),
        ("a.md", MARKDOWN),
        ("a.py", HEADER.format("percent") + PERCENT),
        ("a.py", HEADER.format("light") + LIGHT),
    ],
    ids=["myst", "markdown", "percent", "light"],
)
def test_notebooks_that_are_saved_as_text(site, name, content):
    site.write("docs/loaded.py", "word = 'a'\n")
    lines = site.write(f"docs/{name}", content).read_text().split("\n")
    findings = site.check().findings
    assert [f.line for f in findings] == [n for n, line in enumerate(lines, 1) if "# !" in line]
    assert findings[-1].error["type"] == "TypeError"


@pytest.mark.parametrize("style", [{"indent": 1}, {"ensure_ascii": False, "indent": 2}, {}])
def test_fix_mends_a_name_and_keeps_every_other_byte(site, style):
    cells = (text("Use `lib.twice`."), 'import lib\nprint("é😀\\t", lib.twice(1))', "'lib.twice'")
    data = json.loads(notebook(*cells))
    data["cells"][2]["source"] = "'lib.twice'\nlib.twice(2)"  # one string, as some editors save
    data["cells"][1]["outputs"] = [{"output_type": "stream", "name": "stdout", "text": "lib.twice"}]
    before = json.dumps(data, **style).replace("\n", "\r\n").encode()
    file = site.write("docs/a.ipynb", before)
    done = site.cli("fix", "docs", "--rename", "lib.twice=lib.double")
    assert done.returncode == 0, done.stdout + done.stderr
    assert file.read_bytes() == before.replace(b"twice(", b"double(").replace(b"twice`", b"double`")


def test_durations_name_the_notebook(site):
    site.write("docs/a.ipynb", notebook("1"))
    assert "a.ipynb:" in site.cli("check", "docs", "--durations", "1").stdout.split("\n")[1]


def test_stored_images_do_not_count_towards_the_size_of_a_page(site):
    data = json.loads(notebook("import lib", "lib.halve('a')"))
    image = {"output_type": "display_data", "metadata": {}, "data": {"image/png": "A" * 50_000_000}}
    data["cells"][0]["outputs"] = [image]
    site.write("docs/a.ipynb", json.dumps(data, indent=1).encode())
    assert [(f.rule, f.cell) for f in site.check().findings] == [("example-failed", 2)]


def test_a_warning_that_may_follow_from_a_skipped_download_is_not_reported(site):
    fetch = "import sys\nsys.audit('socket.gethostbyname', 'data.invalid')"
    site.write("docs/a.ipynb", notebook("import numpy", fetch, "numpy.float64(1) / 0"))
    assert not site.check().findings
    site.write("docs/a.ipynb", notebook("import numpy", "numpy.float64(1) / 0", fetch))
    assert [(f.rule, f.cell) for f in site.check().findings] == [("example-warning", 2)]
