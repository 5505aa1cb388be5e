"""A value that the library computes may be a secret, and is never shown, stored or written."""

import json
import sqlite3
import zlib
from contextlib import closing

import pytest
from support import Site

from sphinx_copyfrom.reports import FORMATS

pytestmark = pytest.mark.slow
SECRET, PIN = "tok-DUMMY", "73519046"
ENV = {"API_TOKEN": SECRET, "API_PIN": PIN}
LIBRARY = """
    import collections, dataclasses, enum, functools, inspect, os, typing
    from . import settings
    from .settings import *
    from .settings import TOKEN as ALIAS

    def inline(key=os.environ.get("API_TOKEN")): pass
    def unset(key=os.environ.get("API_UNSET", "fallback")): pass
    def number(*, key=int(os.environ["API_PIN"])): pass
    def named(key=TOKEN): pass
    def aliased(key=ALIAS): pass
    def dotted(key=settings.TOKEN): pass
    def header(key={"Authorization": f"Bearer {TOKEN}"}): pass
    def filled(key=HEADERS): pass
    def rebound(key=MODE): pass
    def environment(key=os.environ): pass
    def plain(key=RETRIES): pass
    def base(key="none", other=1): pass
    anonymous = lambda key=TOKEN: 0
    partial = functools.partial(base, key=TOKEN)
    partial_plain = functools.partial(base, key="some")

    @functools.wraps(inline)
    def wrapped(*args, **kwargs): pass

    def signed(*args, **kwargs): pass
    signed.__signature__ = inspect.Signature([inspect.Parameter("key", 1, default=TOKEN)])

    def patched(key="none"): pass
    patched.__defaults__ = (TOKEN,)

    def make(token):
        def inner(key=token): pass
        return inner
    closure, closure_plain = make(TOKEN), make("open")

    exec(f"def sourceless(key={TOKEN!r}): pass")

    @dataclasses.dataclass
    class Data:
        key: str = os.environ["API_TOKEN"]

    @dataclasses.dataclass
    class Field:
        key: str = dataclasses.field(default=TOKEN)

    @dataclasses.dataclass
    class Simple:
        key: int = dataclasses.field(default=-5)

    class Row(typing.NamedTuple):
        key: str = TOKEN

    Pair = collections.namedtuple("Pair", "key", defaults=[TOKEN])
    CONFIG = Data()
    def holder(key=CONFIG): pass
    def built(key=Data()): pass
    def attribute(key=CONFIG.key): pass

    class Keys(enum.Enum):
        MAIN = TOKEN
    def member(key=Keys.MAIN): pass

    class Client:
        KEY = TOKEN
        def __init__(self, key=KEY): pass
        def send(self, key=None): pass
        post = functools.partialmethod(send, key=TOKEN)
"""
SETTINGS = """
    import os
    TOKEN, RETRIES = os.environ.get("API_TOKEN"), 3
    HEADERS = {}
    HEADERS["key"] = TOKEN
    MODE = "none"
    if TOKEN:
        MODE = TOKEN
"""
# What `fix` writes for a wrong default. None if it leaves the page alone.
WRITTEN = {
    **dict.fromkeys(["inline", "unset", "number", "header", "wrapped", "signed", "patched"]),
    **dict.fromkeys(["closure", "sourceless", "Data", "Pair"]),
    **dict.fromkeys(["named", "anonymous", "partial", "Field", "Row", "Client.post"], "TOKEN"),
    "aliased": "ALIAS",
    "dotted": "settings.TOKEN",
    "filled": "HEADERS",
    "rebound": "MODE",
    "attribute": "CONFIG.key",
    "member": "Keys.MAIN",
    "Client": "KEY",
    "plain": "3",
    "partial_plain": "'some'",
    "closure_plain": "'open'",
    "Simple": "-5",
}


def directive(name, default):
    role = "class" if name.rpartition(".")[2][0].isupper() else "function"
    return f".. py:{role}:: lib.{name}(key={default}, ...)\n"


def project(root):
    site = Site(root)
    site.library(LIBRARY)
    site.write("src/lib/settings.py", SETTINGS)
    site.settings("claims = true\npackages = ['lib']\ncache-dir = '../cache'")
    return site


@pytest.fixture(scope="module")
def fixed(tmp_path_factory):
    site = project(tmp_path_factory.mktemp("secrets"))
    for name in WRITTEN:
        site.write(f"docs/{name}.rst", directive(name, "0"))
    others = [f"function:: lib.{name}(extra)" for name in ("holder", "built", "environment")]
    others += ["data:: lib.TOKEN\n   :value: 'x'", "data:: lib.HEADERS", "data:: lib.Keys.MAIN"]
    others += ["function:: lib.base(key=TOKEN, other=CONFIG)"]
    site.write("docs/others.rst", "".join(f".. py:{claim}\n\n" for claim in others))
    site.page("lib.Data", "lib.CONFIG", "lib.TOKEN")
    formats = [f"--format={form}=report.{form}" for form in FORMATS]
    runs = [
        site.cli("check", *formats, env=ENV),
        site.cli("check", "--baseline=baseline.json", "--write-baseline", env=ENV),
        site.cli("fix", "--unsafe", env=ENV),
    ]
    assert [run.returncode for run in runs] == [1, 0, 1], [run.stderr for run in runs]
    site.write("printed", "".join(run.stdout + run.stderr for run in runs))
    return site


def test_no_file_and_no_output_holds_a_secret(fixed):
    files = {path: path.read_bytes() for path in fixed.root.rglob("*") if path.is_file()}
    (store,) = (fixed.root / "cache").glob("*.sqlite")
    with closing(sqlite3.connect(store)) as database:
        rows = database.execute("SELECT value FROM entries").fetchall()
    files[store] = b"".join(zlib.decompress(value) for (value,) in rows)
    assert b"os.environ.get('API_TOKEN')" in files[store]
    assert [p for p, data in files.items() if SECRET.encode() in data or PIN.encode() in data] == []


@pytest.mark.parametrize("name", WRITTEN)
def test_fix_writes_only_literals_and_names(fixed, name):
    page = f"docs/{name}.rst"
    assert page in fixed.read("baseline.json")
    assert fixed.read(page) == directive(name, WRITTEN[name] or "0")


def test_messages_show_the_source(fixed):
    printed = fixed.read("printed")
    assert "'key' defaults to os.environ.get('API_TOKEN'), not 0" in printed
    assert "'key' defaults to <computed>, not 0" in printed
    assert "the value of lib.TOKEN is os.environ.get('API_TOKEN'), not 'x'" in printed
    assert "the default of key is computed" in printed


def test_a_right_page_passes_and_a_released_baseline_still_excuses_a_wrong_one(tmp_path):
    site = project(tmp_path)
    right = [
        ("inline", 'os.environ.get("API_TOKEN")'),
        ("unset", "'fallback'"),
        ("number", PIN),
        ("named", "TOKEN"),
        ("dotted", "lib.TOKEN"),
        ("sourceless", repr(SECRET)),
        ("filled", f"{{'key': {SECRET!r}}}"),
    ]
    site.write("docs/right.rst", "\n".join(directive(*pair) for pair in right))
    site.write("docs/wrong.rst", directive("aliased", "None") + "\n" + directive("plain", "1"))
    entries = [
        {"path": "wrong.rst", "rule": "signature-mismatch", "subject": f"the signature of {said}"}
        for said in (
            f"lib.aliased is wrong: 'key' defaults to {SECRET!r}, not None",
            "lib.plain is wrong: 'key' defaults to 2, not 1",
        )
    ]
    baseline = {"format": "copyfrom-baseline", "version": 1, "findings": entries}
    file = site.write("docs/baseline.json", json.dumps(baseline))
    checked = site.check(env=ENV, baseline=str(file))
    assert sorted(checked.rules) == ["signature-mismatch", "stale-baseline"]
    assert all("lib.plain" in finding.message for finding in checked.findings)
    assert (checked.report.baselined, checked.report.claims_unverifiable) == (1, 0)
    site.cli("check", f"--baseline={file}", "--write-baseline", env=ENV)
    assert "lib.aliased(key=ALIAS!=None)" in site.read("docs/baseline.json")
