"""Notebooks are pages when `usage` is on."""

import json


def notebook(*cells, language="python", **layout):
    own = [{"cell_type": kind, "source": text.splitlines(True)} for kind, text in cells]
    return json.dumps({"cells": own, "metadata": {"kernelspec": {"language": language}}}, **layout)


CELLS = [
    ("markdown", "Use `lib.gone`.\n\n```\nnever closed"),
    ("code", "import torch as nn\n%time x = 1"),
    ("code", "import lib as nn\ns = '```'"),
    ("raw", "lib.nothing"),
    ("code", "1 / 0\nnn.Conv()"),
    ("code", "%%bash\nlib.nothing()"),
    ("markdown", "<!-- copyfrom: ignore[unknown-name] it is planned -->"),
    ("code", "x = 1\nlib.planned()"),
]


def test_cells_are_read_and_not_run(site):
    site.settings("packages = ['lib']\nusage = true\nrun-inline = true\nrun-blocks = ['scripts']")
    site.write("docs/a.ipynb", notebook(*CELLS, indent=1))
    site.write("docs/b.ipynb", notebook(*CELLS))
    site.write("docs/c.ipynb", notebook(("code", "lib.nothing()"), language="julia"))
    site.write("docs/d.ipynb", '{"cells": [')
    site.write("docs/.ipynb_checkpoints/a.ipynb", notebook(*CELLS))
    report = site.json("docs")
    findings = report["findings"]
    found = [(f["path"][5], f["rule"], f.get("cell"), f.get("cell_line")) for f in findings]
    both = [(name, "unknown-name", *place) for name in "ab" for place in ((1, 1), (5, 2))]
    assert found == [*both, ("d", "unreadable-page", None, None)]
    assert findings[1]["line"] == site.line_of("nn.Conv", "docs/a.ipynb")
    assert findings[1]["message"].startswith("cell 5, line 2: lib has no")
    assert (report["references"], report["not_run"][0]["reason"]) == (
        [],
        "cells of notebooks and directives",
    )
    assert len(site.json("docs/a.ipynb")["findings"]) == 2
    assert "notebooks need the usage setting" in site.cli("check", "--no-usage").stderr
