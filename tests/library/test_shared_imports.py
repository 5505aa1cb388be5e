"""Examples that begin with the same imports share them, and keep the verdicts that they had."""

import sys

import pytest
from support import files_of

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only forks share imports")
PAGES = 8
SETTINGS = 'like = "doctest"\npackages = ["lib"]\nusage = false\nrun-docstrings = false\njobs = 1\n'


def pages(site, example):
    site.settings(SETTINGS)
    for number in range(PAGES):
        site.write(f"docs/p{number}.rst", f"{example}\n>>> {number}\n{number}\n")


@pytest.mark.parametrize(
    ("setup", "example"),
    [
        ("", ">>> import lib.heavy"),
        ("", ">>> import json\n>>> from lib import heavy"),
        ("from lib.heavy import *", ">>> import lib"),
    ],
)
def test_a_module_is_imported_twice_and_not_for_each_example(
    site, tmp_path_factory, setup, example
):
    tally = tmp_path_factory.mktemp("outside") / "tally"
    site.write("src/lib/heavy.py", f"with open({str(tally)!r}, 'a') as file: file.write('.')")
    pages(site, example)
    assert site.check(setup=setup).verdicts == ["passed"] * PAGES
    assert tally.read_text() == ".."


# A module, and what follows its import in an example.
MODULES = {
    "prints": ("print('hello')", ""),
    "keeps stdout": ("import sys\nOUT = sys.stdout", ">>> _ = heavy.OUT.write('x')"),
    "keeps its folder": (
        "import os\nHERE = os.getcwd()",
        ">>> open(heavy.HERE + '/f', 'x').close()\n>>> open('f').close()",
    ),
    "leaves a file": ("open('f', 'w').close()", ">>> open('f').close()"),
    "writes the project": ("open(__file__ + '.log', 'w')", ""),
    "is deprecated": ("import warnings\nwarnings.warn('old', DeprecationWarning, 2)", ""),
    "starts a thread": (
        "import queue, threading\nQ = queue.Queue()\n"
        "threading.Thread(target=lambda: (Q.get(), Q.task_done()), daemon=True).start()",
        ">>> heavy.Q.put(1); heavy.Q.join()",
    ),
    "holds state": ("SEEN = []", ">>> heavy.SEEN.append(1); heavy.SEEN\n[1]"),
    "raises": ("1 / 0", ""),
    "crashes": ("import os\nos._exit(3)", ""),
}


@pytest.mark.parametrize("kind", MODULES)
def test_a_verdict_does_not_depend_on_the_other_examples(site, kind):
    module, rest = MODULES[kind]
    site.write("src/lib/heavy.py", module)
    pages(site, f">>> import lib.heavy as heavy\n{rest}".rstrip())
    before = files_of(site.root)
    report = site.check().report
    results = [
        (r.verdict, [f.rule for f in report.findings if f.path == r.path])
        for r in report.references
    ]
    assert results == [results[0]] * PAGES  # the first made its imports itself
    assert files_of(site.root) == before


def test_code_above_an_import_still_runs_first(site):
    site.write("src/lib/heavy.py", "import lib\nMODE = getattr(lib, 'mode', 'plain')")
    pages(
        site,
        ">>> import lib\n>>> lib.mode = 'fancy'\n>>> import lib.heavy\n>>> lib.heavy.MODE\n'plain'",
    )
    assert site.check().verdicts == ["failed"] * PAGES


def test_a_result_depends_on_what_the_shared_import_ran(site):
    site.write("src/lib/heavy.py", "def make():\n    return 1\n\n\nVALUE = make()\n")
    pages(site, ">>> from lib.heavy import VALUE\n>>> VALUE\n1")
    site.check()
    assert all(reference.cached for reference in site.check().report.references)
    site.write("src/lib/heavy.py", "def make():\n    return 2\n\n\nVALUE = make()\n")
    assert site.check().verdicts == ["failed"] * PAGES
