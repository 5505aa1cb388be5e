"""Does a notebook's time follow its number of cells?"""

import json

from .timing import check, row, table

SETTINGS = 'packages = ["lib"]\npath = ["."]\nrun-inline = true\nrun-blocks = ["cells"]\n'


def seconds(root, count, image=""):
    root.mkdir()
    (root / "lib.py").write_text("def double(x):\n    return x * 2\n")
    (root / "copyfrom.toml").write_text(SETTINGS)
    codes = ["import lib", *(f"x{n} = lib.double({n})" for n in range(count))]
    cells = [{"cell_type": "code", "source": [code], "outputs": []} for code in codes]
    cells[0]["outputs"] = [{"output_type": "display_data", "data": {"image/png": image}}]
    (root / "tour.ipynb").write_text(json.dumps({"cells": cells, "nbformat": 4}, indent=1))
    run, (entry,) = check("--no-cache", cwd=root)
    assert (entry["verdict"], entry["statements_run"]) == ("passed", count + 1), run.output
    return run.seconds


def measure(scratch):
    table("One notebook, with no cache")
    small, large = seconds(scratch / "small.nb", 1_000), seconds(scratch / "large.nb", 10_000)
    row("1,000 cells", small)
    row("10,000 cells", large, f"{large / small:.1f}× the time")
    row("10 cells and 50 MB of images", seconds(scratch / "images.nb", 10, "A" * 50_000_000))
