"""Pages and settings as people save them give the clean result, or a message with the cause."""

from pathlib import Path

import pytest

PAGE = "标题\n====\n\nCOPY-FROM: lib.f\n\n.. copy-from:: lib.gone\n"
CLEAN = {
    "crlf": PAGE.replace("\n", "\r\n").encode(),
    "cr": PAGE.replace("\n", "\r").encode(),
    "mark": PAGE.encode("utf-8-sig"),
    "unended": PAGE.rstrip().encode(),
    "trailing": PAGE.replace("\n", " \t\n").encode(),
    "case": PAGE.replace("COPY-FROM", "Copy-From").replace("copy-from::", "COPY-FROM::").encode(),
    "spacing": PAGE.replace("FROM: ", "FROM\t:\u00a0\u3000").encode(),
}
NAMED = {"utf-16": "UTF-16", "utf-16-le": "not valid utf-8|NUL bytes", "gbk": "not valid utf-8"}


def test_pages(site):
    site.examples(f=">>> 1\n1")
    for name, data in (CLEAN | {encoding: PAGE.encode(encoding) for encoding in NAMED}).items():
        site.write(f"docs/{name}.rst", data)
    site.write("docs/LOUD.RST", PAGE)
    report = site.check().report
    for name in CLEAN:
        own = [(r.line, r.status) for r in report.references if Path(r.path).name == f"{name}.rst"]
        assert own == [(4, "resolved"), (6, "missing-target")], name
    for name, causes in NAMED.items():
        (finding,) = [f for f in report.findings if Path(f.path).name == f"{name}.rst"]
        assert any(cause in finding.message for cause in causes.split("|"))
    assert "LOUD.RST is no page to Sphinx" in report.warnings[0]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("copyfrom.toml", "\ufeff path\t= '../src' \r\nisolation = 'SPAWN'".encode(), None),
        ("copyfrom.toml", "path = '../src'".encode("utf-16"), "is not UTF-8"),
        ("copyfrom.toml", b"Path = '../src'", "did you mean 'path'"),
        ("copyfrom.toml", "path = “../src”".encode(), "line 1"),
        ("CopyFrom.toml", b"path = '../src'", "name it copyfrom.toml"),
        ("pyproject.toml", b"[tool.sphinx-copyfrom]\npath = '../src'", r"write \[tool.copyfrom\]"),
        ("pyproject.toml", b"[Tools.copyfrom]\npath = '../src'", r"write \[tool.copyfrom\]"),
        ("pyproject.toml", b"[copyfrom]\npath = '../src'", r"write \[tool.copyfrom\]"),
        (".copyfrom.toml", b"path = '../src'", "name it copyfrom.toml"),
        ("copyfrom.toml", b"[skip]\n'a' = 'b'\nsetup = 'x'", "setup stands in the table skip"),
        ("pyproject.toml", b"[tool.copyfrom.env]\npath = '../src'", "move it above"),
        ("copyfrom.toml", b"[ skip ]  # slow\nrun-inline = 'x'", "run-inline stands in the"),
        ("copyfrom.toml", b"['env']\nA = '''\n[b]'''\nsetup = 'x'", "setup stands in the"),
        ("pyproject.toml", b"[tool.a.env]\n[tool.copyfrom.env]\npath = 'x'", "move it above"),
        (
            "pyproject.toml",
            b"[tool.a.env]\npath = 'x'\n[tool.copyfrom]\npath = '../src'\nenv.path = 'meant'",
            None,
        ),
        ("copyfrom.toml", b"path = '../src'\n[env]\nA = '''\nsetup = 1'''", None),
        ("copyfrom.toml", b"path = '../src'\n[env]\n'path' = 'meant'", None),
        ("copyfrom.toml", b"env.path = 'meant'\npath = '../src'", None),
        ("conf.py", b"extensions = []\nCOPYFROM_RUN_INLINE = True", "write copyfrom_run_inline"),
        ("conf.py", b"extensions = []\ncopy_from_claims = True", "write copyfrom_claims"),
        ("conf.py", b"copy_from_path = COPYFROM_PATH = '../src'\ncopyfrom_path = '../src'", None),
    ],
)
def test_settings(site, name, data, cause):
    site.examples(f=">>> 1\n1")
    (site.docs / "copyfrom.toml").unlink()
    site.write(f"docs/{name}", data)
    if cause is None:
        assert site.check().verdicts == ["passed"]
    else:
        with pytest.raises(ValueError, match=cause):
            site.check()


def test_other_files_name_their_encoding(site):
    site.conf("source_encoding = 'latin-1'")
    site.write("docs/page.rst", "COPY-FROM: lib.f".encode("utf-8-sig"))
    assert "marked as UTF-8" in site.check().findings[0].message
    with pytest.raises(ValueError, match="is not UTF-8"):
        site.check(baseline=site.write("known.json", "{}".encode("utf-16")))
    site.write("docs/conf.py", "extensions = []".encode("utf-16"))
    with pytest.raises(ValueError, match="save it as UTF-8"):
        site.check()


def test_a_suppression_in_other_letters(site):
    comments = ".. Copyfrom： ignore[missing-target] soon\n.. COPYFROM: ignore[missing-name] too\n"
    site.write("docs/page.rst", f"{comments}\nCOPY-FROM: lib.gone\n")
    assert (site.check().rules, site.check().report.suppressed) == ([], 1)
