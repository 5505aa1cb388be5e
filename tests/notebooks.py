"""Notebooks as Jupyter saves them."""

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

KERNEL = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
RUNNING = 'packages = ["lib"]\nrun-inline = true\nrun-blocks = ["doctest", "cells", "files"]\n'


def code(source, *tags):
    return new_code_cell(source, metadata={"tags": list(tags)})


def text(source):
    return new_markdown_cell(source)


def notebook(*cells, **metadata):
    cells = [code(cell) if isinstance(cell, str) else cell for cell in cells]
    return nbformat.writes(new_notebook(cells=cells, metadata=KERNEL | metadata)).encode()


def statuses(checked, name):
    """Of the file's blocks, each with its reason."""
    own = sorted((b for b in checked.report.blocks if b.path.endswith(name)), key=lambda b: b.line)
    return [f"{b.status}: {b.reason}" if b.reason else b.status for b in own]
