"""Which defaults and values are right, which are wrong, and which cannot be compared."""

import subprocess
import sys
from pathlib import Path

import pytest
from support import Site, find_python, library_python

RIGHT, WRONG, UNKNOWN = "checked", "signature-mismatch", "unverifiable"
PRELUDE = """
    import collections, datetime, enum, json, math, os, types
    LIMIT, OTHER = 10, 11
    SHORT, LONG = datetime.timedelta(1), datetime.timedelta(2)
    class Mode(enum.Enum):
        FAST = 1
        SLOW = 2
    WAIT = int({"WAIT": "5"}.get("WAIT", "30"))
    class Unset: pass
    class Lazy:
        client = None
    NAME, TABLE, client, thing = "a b", {"a": 1}, None, object()
    def extra(**options): pass
    def replaced(x=1): pass
    replaced.__defaults__ = (2,)
"""
# The library's default, and what pages say of it.
DEFAULTS = {
    "False": {"False": RIGHT, "0": WRONG, "None": WRONG, "'False'": WRONG, "...": UNKNOWN},
    "True": {"1": WRONG, "1.0": WRONG},
    "1": {"True": WRONG, "1.0": RIGHT, "'1'": WRONG, "-1": WRONG, "(1,)": WRONG, "pick()": UNKNOWN, "lib.GONE": UNKNOWN},
    "-0.0": {"0.0": WRONG, "-0.0": RIGHT},
    "0.1 + 0.2": {"0.3": RIGHT, "0.30001": WRONG},
    "2**63 - 1": {"2**63": WRONG, "9223372036854775807": RIGHT},
    "1j": {"1j": RIGHT, "-1j": WRONG, "1": WRONG},
    "''": {"' '": WRONG, '""': RIGHT, "b''": WRONG, "None": WRONG},
    "',  '": {"', '": WRONG, '",  "': RIGHT, "(\n   ',  ')": RIGHT},
    "b'a'": {"'a'": WRONG, 'b"a"': RIGHT, "b'b'": WRONG},
    "float('inf')": {"-inf": WRONG, "inf": RIGHT, "-math.inf": WRONG, "np.inf": RIGHT, "float('-inf')": WRONG},
    "-math.inf": {"inf": WRONG, "-np.inf": RIGHT, "math.inf": WRONG},
    "float('nan')": {"math.nan": RIGHT, "0": WRONG},
    "{'a': 1, 'b': 2}": {"{'b': 2, 'a': 1}": RIGHT, "dict(a=1, b=2)": RIGHT, "{'a': 1, 'b': 3}": WRONG, "{'a': True, 'b': 2}": WRONG, "None": WRONG, "{}": WRONG},
    "{'key': len}": {"None": WRONG, "{}": WRONG, '{"key":len}': RIGHT, "{'key': abs}": UNKNOWN},
    "None": {"{}": WRONG, "{'key': len}": WRONG, "(int, str)": WRONG, "len": WRONG, "lambda: 0": UNKNOWN},
    "{1, 2}": {"{2, 1}": RIGHT, "{1, 3}": WRONG, "[1, 2]": WRONG},
    "frozenset()": {"set()": RIGHT, "{}": WRONG},
    "(1, 2)": {"[1, 2]": RIGHT, "(2, 1)": WRONG, "(1, 2, 3)": WRONG, "(True, 2)": WRONG},
    "[0] * 200": {"[0]*200": RIGHT, "[1] * 200": WRONG},
    "collections.OrderedDict(a=1)": {"{'a': 1}": RIGHT, "{'a': 2}": WRONG},
    "types.MappingProxyType({})": {"{}": RIGHT, "None": WRONG},
    "LIMIT": {"10": RIGHT, "lib.LIMIT": RIGHT, "OTHER": WRONG},
    "len('abc')": {"3": RIGHT, "4": WRONG, 'len("abc")': RIGHT},
    "os.environ.get('PATH', 'none')": {"'none'": UNKNOWN, "'PATH'": WRONG},
    "WAIT": {"30": UNKNOWN, "31": WRONG},
    "'a' if os.sep else 'b'": {"'a'": RIGHT, "'b'": UNKNOWN, "'c'": WRONG},
    "Mode.FAST": {"'fast'": RIGHT, "1": RIGHT, "True": WRONG, "Mode.FSAT": WRONG},
    "len": {"len": RIGHT, "abs": WRONG, "None": WRONG},
    "json.JSONEncoder": {"JSONEncoder": RIGHT, "json.JSONDecoder": WRONG, "None": WRONG},
    "Unset": {"Unset": RIGHT, "None": UNKNOWN},
    "object()": {"object()": RIGHT, "None": UNKNOWN},
    "SHORT": {"SHORT": RIGHT, "LONG": WRONG, "datetime.timedelta(days=1)": RIGHT, "86400": UNKNOWN},
    "...": {"...": RIGHT},
}  # fmt: skip
CLAIMS = {
    f"function:: lib.f{number}(x={written})": verdict
    for number, verdicts in enumerate(DEFAULTS.values())
    for written, verdict in verdicts.items()
} | {
    "function:: lib.replaced(x=1)": WRONG,
    "function:: lib.replaced(x=2)": RIGHT,
    "function:: lib.extra(colour='red')": UNKNOWN,
    "data:: lib.LIMIT\n   :value: 10": RIGHT,
    "data:: lib.LIMIT\n   :value: 11": WRONG,
    "data:: lib.NAME\n   :value: a b": RIGHT,
    "data:: lib.NAME\n   :value: 'ab'": WRONG,
    "data:: lib.TABLE\n   :value: {'a': 2}": WRONG,
    "data:: lib.thing\n   :value: 1": UNKNOWN,
    "data:: lib.client\n   :value: 1": UNKNOWN,
    "data:: lib.client": RIGHT,
    "method:: lib.client.get(url)": UNKNOWN,
    "attribute:: lib.client.pool.size": UNKNOWN,
    "method:: lib.Lazy.client.get(url)": UNKNOWN,
    "method:: lib.LIMIT.get(url)": "missing-object",
}


def check(root, library, claims, **settings):
    """Each claim has a page of its own, or those about one object would be overloads."""
    site = Site(root)
    site.library(*library)
    for number, claim in enumerate(claims):
        site.write(f"docs/{number}.rst", f".. py:{claim}")
    report = site.check(claims=True, packages=["lib"], cache_dir=False, **settings).report
    return {claims[int(Path(f.path).stem)]: f.rule for f in report.findings}, report


@pytest.mark.slow
@pytest.mark.parametrize("comparable", [True, False])
def test_defaults_and_values(tmp_path, comparable):
    functions = [f"def f{number}(x={text}): pass\n" for number, text in enumerate(DEFAULTS)]
    claims = [claim for claim, verdict in CLAIMS.items() if (verdict != UNKNOWN) == comparable]
    found, report = check(tmp_path, [PRELUDE, *functions], claims)
    assert found == {c: CLAIMS[c] for c in claims if CLAIMS[c] not in (RIGHT, UNKNOWN)}
    counts = (len(claims), 0) if comparable else (0, len(claims))
    assert (report.claims_checked, report.claims_unverifiable) == counts


ANNOTATED = """
    import dataclasses, functools, os, typing

    if typing.TYPE_CHECKING:
        from decimal import Decimal

    def price(amount: Decimal, digits: int = 2) -> Decimal: pass
    def odd(path: os.NoSuchType, rows: Decimal[1:2] | None = None): pass
    rounded = functools.partial(price, digits=0)

    @functools.wraps(price)
    def logged(*args, **kwargs): pass

    @typing.overload
    def parse(text: str) -> Decimal: ...
    @typing.overload
    def parse(number: Decimal, base: int) -> Decimal: ...
    def parse(*args, **kwargs): pass

    class Cart:
        total: Decimal
        def __init__(self, tax: Decimal = 0): pass
        def add(self, item: Decimal): pass

    class Basket(Cart): pass

    @dataclasses.dataclass
    class Item:
        cost: Decimal
        count: int = 1

    class Row(typing.NamedTuple):
        cost: Decimal = 5
"""
ABOUT_ANNOTATED = {
    "function:: lib.price(amount, digits=2)": RIGHT,
    "function:: lib.price(amount, digits=3)": WRONG,
    "function:: lib.odd(file, rows=None)": WRONG,
    "function:: lib.rounded(amount, digits=2)": WRONG,
    "function:: lib.logged(value, digits=2)": WRONG,
    "class:: lib.Cart(tax=0)": RIGHT,
    "class:: lib.Cart(tax=1)": WRONG,
    "method:: lib.Cart.add(thing)": WRONG,
    "attribute:: lib.Cart.total": UNKNOWN,
    "attribute:: lib.Basket.total": UNKNOWN,
    "attribute:: lib.Cart.sum": "missing-object",
    "class:: lib.Item(cost, count=1)": RIGHT,
    "class:: lib.Item(cost, count=2)": WRONG,
    "attribute:: lib.Item.cost": UNKNOWN,
    "class:: lib.Row(cost=6)": WRONG,
}


def test_annotations_are_never_evaluated(tmp_path):
    """They are lazy since Python 3.14. Where there is none, the future import stands in."""
    python = library_python() or find_python("3.14") or sys.executable
    code = "import sys; print(*sys.version_info[:2])"
    version = tuple(map(int, subprocess.check_output([python, "-c", code]).split()))
    future = "" if version >= (3, 14) else "from __future__ import annotations\n"
    claims = dict(ABOUT_ANNOTATED)
    if version >= (3, 11):  # which keeps overloads
        claims["function:: lib.parse(number, radix)"] = WRONG
    found, report = check(tmp_path, [future, ANNOTATED], list(claims), python=python)
    assert found == {c: verdict for c, verdict in claims.items() if verdict not in (RIGHT, UNKNOWN)}
    assert report.claims_unverifiable == list(claims.values()).count(UNKNOWN)
