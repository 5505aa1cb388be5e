"""A patch does just what the edit would do."""

import subprocess

import pytest
from support import program

from sphinx_copyfrom.edits.patches import patch_folder, patch_lines
from sphinx_copyfrom.sources.source import Source

FILES = {
    "latin.rst": ("à\nold\n", "latin-1"),
    "gbk.rst": ("中\r\nold\r\n文\r\n", "gbk"),
    "marked.rst": ("\ufeffold\r\nend", "utf-8"),
    "wide.rst": ("\ufeff上\r\nold\r\n", "utf-16-le"),
    "open end.rst": ("a\r\nb\nold", "utf-8"),
    "returns.rst": ("a\rold\rb\r", "utf-8"),
    "页.rst": ("\f\nold\n", "utf-8"),
}


@pytest.mark.parametrize("tool", [["git", "apply"], ["patch", "-p1", "--binary"], ["patch", "-p1"]])
def test_each_tool_writes_the_same_bytes(tmp_path, monkeypatch, tool):
    root, results = tmp_path.resolve(), {}
    (root / "docs").mkdir()
    for name, (text, encoding) in FILES.items():
        (root / name).write_bytes(text.encode(encoding))
        file = Source(root / name, text.encode(encoding), encoding)
        results[file] = text.replace("old", "é").encode(encoding)
    monkeypatch.chdir(root / "docs")
    assert patch_folder(results) == root
    patch = b"".join(patch_lines(results))
    subprocess.run([program(tool[0]), *tool[1:]], input=patch, cwd=root, check=True)
    assert {file: file.path.read_bytes() for file in results} == results
