"""A conf.py that cannot run here still gives all that it can, and never a false pass."""

import subprocess
import sys

import pytest
from support import files_of

from sphinx_copyfrom.projects.discovery import open_project

BROKEN = """
    import absent_theme, os
    from importlib.metadata import version
    release = version("absent")
    html_title = f"Docs {release}"
    extensions = ["myst_parser", absent_theme.NAME]
    if os.sep:
        raise SystemExit("install the docs extra")
        exclude_patterns = ["draft.md"]
    os.remove("page.md")
    os.environ["LATE"] = "yes"
    doctest_global_setup = "n = 2"
    copyfrom_like = "sphinx-doctest"
"""


def test_the_statements_that_run_count_and_change_no_file(site):
    site.write("docs/conf.py", BROKEN)
    for name in ("page.md", "draft.md"):
        site.write(f"docs/{name}", "```{doctest}\n>>> n\n3\n```\n")
    before, checked = files_of(site.root), site.check()
    assert [(f.path[-7:], f.rule) for f in checked.findings] == [("page.md", "example-mismatch")]
    (warning,) = checked.report.warnings
    assert "conf.py:1: ModuleNotFoundError: No module named 'absent_theme'; " in warning
    assert "its values of extensions may be missed" in warning
    assert open_project(site.docs).conf.env == {"LATE": "yes"}
    assert "copyfrom.partial-conf" in site.cli("update", "docs").stdout
    assert files_of(site.root) == before


@pytest.mark.parametrize(
    "text",
    [
        "copyfrom_timeout = 1 / 0",
        "n = 1\nn = 1 / 0\ncopyfrom_timeout = n",
        "copyfrom_skip = []\nsame = copyfrom_skip\nsame.append(1 / 0)",
        "def on():\n    global copyfrom_run\n    copyfrom_run = 1 / 0\non()",
        "if 1 / 0:\n    copyfrom_run = True",
        "ci = False\nci = 1 / 0\nif ci:\n    copyfrom_run = True",
        "exec(open('absent.py').read())",
        "from absent import *",
        "from absent import copyfrom_run",
    ],
)
def test_a_setting_that_may_be_lost_is_an_error(site, text):
    site.conf(text)
    with pytest.raises(ValueError, match=r"conf.py:\d: \w+Error: .* cannot be known"):
        open_project(site.docs)


def test_a_failed_import_of_all_names(site):
    site.write("docs/conf.py", "import sys\nsys.path.append('.')\nfrom base import *\nextensions += ['a']")  # fmt: skip
    site.write("docs/base.py", "import absent")
    conf = open_project(site.docs).conf
    assert (conf.strings("extensions"), conf.lost) == (["a"], ("extensions",))
    site.write("docs/base.py", "import absent\ncopyfrom_run_inline = True")
    with pytest.raises(ValueError, match="cannot be known"):
        open_project(site.docs)


@pytest.mark.skipif(sys.platform == "win32", reason="the layout of an environment differs")
def test_conf_and_autodoc_see_the_library_as_the_settings_do(site):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", site.root / "env"], check=True)
    (packages,) = site.root.glob("env/lib/*/site-packages")
    site.write(packages / "kiln-1.dist-info/METADATA", "Name: kiln\nVersion: 1\n")
    site.write(packages / "kiln.py", "#: >>> 1\n#: 2\nHEAT = 1\n")
    site.conf(
        "import importlib.metadata, kiln, lib\n"
        "copyfrom_timeout = 20 * int(importlib.metadata.version('kiln'))\n"
        "extensions.append('sphinx.ext.autodoc')"
    )
    site.write("docs/page.rst", ".. automodule:: kiln\n   :members:\n")
    checked = site.check(python=site.root / "env/bin/python", like="sphinx-doctest")
    assert (checked.rules, checked.report.warnings) == (["example-mismatch"], ())


def test_missing_extensions_that_only_lay_pages_out_are_not_mentioned(site):
    site.conf(
        "extensions += ['sphinx_design', 'absent_theme']\n"
        "def setup(app):\n    app.connect('source-read', lambda a, b, s: s.append(s.pop() + 'Text.'))"
    )
    site.write("docs/page.rst", ".. card:: Title\n\n   COPY-FROM: lib.gone\n\n")
    checked = site.check()
    assert (checked.rules, checked.report.warnings) == (["missing-target"], ())
