"""`copyfrom expand`. Sphinx is the judge: with or without the extension, a page looks the same."""

import json
import re

import pytest
from support import with_example

CODE = ">>> print('```')  # doctest: +ELLIPSIS\n```\n\n>>> for x in [1]:\n...     x\n1"
M = "COPY-FROM: lib.f"
PAGES = {
    "plain.rst": f"Text\n{M}\n{M}\nmore text.\n\n{M}\n\n   A quotation.\n\nCOPY-FROM: lib.odd\n\n::\n\n   {M}\n",
    "nested.rst": f"- {M}\n- Item\n  {M}\n\nTerm\n    {M}\n\n.. note:: {M}\n\n   More.\n\n.. tip::\n   {M}\n\n:Field: {M}\n\n-\t{M}\n\n[1]_\n\n.. [1] {M}\n",
    "table.rst": f".. list-table::\n\n   * - {M}\n     - Cell\n",
    "directive.rst": ".. copy-from:: lib.f\n   :script:\n   :caption: Two\n      lines\n   :no-run:\n   :emphasize-lines: 1\n\nText.\n",
    "including.rst": ".. include:: part.txt\n",
    "markdown.md": f"Text\n{M}\nmore.\n\n1. {M}\n\n> {M}\n\n```{{note}}\nCOPY-FROM: lib.g\n```\n\n```{{eval-rst}}\nCOPY-FROM: lib.g\n```\n\nCOPY-FROM: lib.odd\n",
    "myst.md": "```{copy-from} lib.f\n:linenos:\n:script:\n```\n\n```{copy-from} lib.g\n---\ncaption: Yaml\n---\n```\n",
}  # fmt: skip


def body(file):
    text = file.read_text().partition('role="main">')[2].partition('class="sphinxsidebar"')[0]
    return re.sub(r"\s*(<(?!/?span)[^>]*>)\s*", r"\1", text.replace("Two\nlines", "Two lines"))


@pytest.fixture
def project(site):
    site.examples(f=CODE, g=">>> 1\n1", odd="x = $1")
    site.conf("suppress_warnings = ['toc']\nextensions.append('sphinx_copyfrom')")
    return site


def test_the_expanded_site_shows_the_same(project):
    project.write("docs/part.txt", f"{M}\n")
    for name, text in PAGES.items():
        project.write(f"docs/{name}", f"Title\n=====\n\n{text}")
    result = project.cli("expand", "docs", "--out", "plain")
    assert result.returncode == 0, result.stdout + result.stderr
    assert all(project.read(f"docs/{name}").endswith(text) for name, text in PAGES.items())
    assert "sphinx_copyfrom" not in project.read("plain/conf.py")
    assert project.build("html", "-W", "-D", "copyfrom_run=0").returncode == 0
    build = project.run("sphinx", "-W", "plain", "out/plain")
    assert build.returncode == 0, build.stderr
    for name in PAGES:
        ours, plain = (
            project.root / "out" / kind / f"{name.split('.')[0]}.html" for kind in ("html", "plain")
        )
        assert "<pre>" in body(ours)
        assert body(plain) == body(ours), name

    assert project.cli("expand", "--in-place").returncode == 0
    assert all(project.read(f"docs/{name}") == project.read(f"plain/{name}") for name in PAGES)
    assert project.cli("expand", "--diff").stdout == ""


def test_what_cannot_be_expanded_fails_and_costs_nothing_else(project):
    table = f"====  {'=' * len(M)}\nCell  {M}\n====  {'=' * len(M)}\n"
    border = f"=  {'=' * 30}  ====\n"
    table += f"\n{border}a\n   {'COPY-FROM: lib.g':30}  Kept\n{border}"
    project.write("docs/page.rst", f"COPY-FROM: lib.gone\n\n{table}\nCOPY-FROM: lib.g\n")
    result = project.cli("expand", "--in-place")
    assert (result.returncode, "[missing-target]" in result.stdout, "table" in result.stdout) == (
        1,
        True,
        True,
    )
    assert (
        project.read("docs/page.rst")
        == f"COPY-FROM: lib.gone\n\n{table}\n.. code-block:: pycon\n\n   >>> 1\n   1\n"
    )


def test_the_output_folder(project):
    project.write("docs/old.rst", "Old")
    assert project.cli("expand", "docs", "--out", "docs/plain").returncode == 0
    (project.docs / "old.rst").unlink()
    project.write("docs/plain/mine.txt", "mine")
    assert project.cli("expand", "docs", "--out", "docs/plain").returncode == 0
    names = {path.name for path in (project.docs / "plain").glob("[a-z]*")}
    assert names == {"conf.py", "copyfrom.toml", "index.rst", "page.rst", "mine.txt"}
    for flags in (["--out", "src"], ["--out", "."], [], ["--out", "new", "--in-place"]):
        assert project.cli("expand", "docs", *flags).returncode == 2


def test_api_info_stands_in_for_the_library(site):
    site.write("docs/copyfrom.toml", "python = 'no/such/python'")
    docstring = with_example("f", ">>> 6 * 7\n42").split('"""')[1]
    site.write(
        "api.json",
        json.dumps(
            {"1": {"all_names": ["far.a.step", "far.step"], "docstring": docstring}, "2": {}}
        ),
    )
    site.page("far.step", "far.stpe")
    result = site.cli("expand", "--api-info", "api.json", "docs", "--in-place")
    assert (result.returncode, "did you mean far.step?" in result.stdout) == (1, True)
    assert ".. code-block:: pycon\n\n   >>> 6 * 7\n   42\n" in site.read("docs/page.rst")
    for text in ("[]", "{", '{"1": {"all_names": "far"}}'):
        site.write("api.json", text)
        result = site.cli("expand", "--api-info", "api.json", "docs", "--in-place")
        assert (result.returncode, '"all_names", a list' in result.stderr) == (2, True)
