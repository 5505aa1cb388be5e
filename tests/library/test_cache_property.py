"""A library is edited at random. After each edit, a cached check must equal one without."""

import os
import random
import sqlite3
from contextlib import closing
from dataclasses import replace
from unittest import mock

import pytest
from support import with_example

SEEDS = range(int(os.environ.get("COPYFROM_SEEDS", "1")))
STEPS = 24
FUNCTIONS = 6
# Each function of INPUTS, and the files or variables that it is given.
READERS = {
    "file_by_python": ["samples/by_python"],
    "file_by_c": ["samples/by_c", "build/by_c"],
    "file_by_child": ["samples/by_child", "samples/by_child.md"],
    "script": ["scripts/by_child.py"],
    "variable_by_python": ["KNOB_PYTHON"],
    "variable_by_c": ["KNOB_C"],
    "variable_by_child": ["KNOB_CHILD", "CI_JOB_ID"],
}
NAMES = [name for names in READERS.values() for name in names]
CALLS = [
    *(f"lib.core.f{number}()" for number in range(FUNCTIONS)),
    "lib.shapes.Leaf().size()",
    "lib.shapes.Leaf().area",
    "lib.core.plugin()",
    "lib.core.plugins()",
    "lib.core.data()",
    "lib.core.TABLE",
    "__import__('lib.late').late.value()",
    "lib.extras.found()",
    "lib.extras.HELP['decorated'].count('!')",
    "lib.extras.HELP['passed'].count('!')",
    "lib.extras.HELP['Described'].count('!')",
    "lib.extras.render().count('!')",
    "lib.extras.SIBLING",
    "lib.extras.size()",
    *(f"lib.inputs.{reader}({name!r})" for reader, names in READERS.items() for name in names),
    "lib.inputs.mode()",
    "lib.inputs.line()",
]
CORE = """
import functools, importlib, pathlib, pkgutil

def doubled(function):
    return functools.wraps(function)(lambda *a: function(*a) * {factor})

def plugin():
    try:
        return importlib.import_module("lib.plugin").VALUE
    except ImportError:
        return 0

def plugins():
    return len(list(pkgutil.iter_modules([str(pathlib.Path(__file__).parent)])))

def data():
    path = pathlib.Path(__file__).with_name("data.txt")
    return int(path.read_text()) if path.exists() else 0

def table():
    return {table}

TABLE, CONSTANT = table(), {constant}
"""
SHAPES = """
class Round:
    def size(self): return {round_size}
class Square:
    def size(self): return {square_size}
class Leaf({base}):
    sides = {sides}
    {override}
    @property
    def area(self): return self.sides * {area}
"""
# Nothing here reads a docstring or looks at a file in a way that names it to the tracer.
EXTRAS = """
import glob, operator, os, pydoc
HERE, HELP = os.path.dirname(__file__), {{}}
try:
    from plugs import fast as SIBLING
    SIBLING = 1
except ImportError:
    SIBLING = 0

def register(thing):
    HELP[thing.__name__] = operator.attrgetter("__" + "DOC".lower() + "__")(thing)

@register
def decorated():
    ">>> 'a{decorated}'"
def passed():
    ">>> 'a{passed}'"
class Described:
    ">>> 'a{described}'"
def rendered():
    ">>> 'a{rendered}'"
register(passed), register(Described)

def render():
    return pydoc.render_doc(rendered)
def found():
    return len(glob.glob(HERE + "/*/plugin.toml"))
def size():
    return sum(entry.stat().st_size for entry in os.scandir(HERE + "/plugins") if entry.name == "sized")
"""
INPUTS = """{shift}
import os, pathlib, sqlite3, subprocess, sys
ROOT = pathlib.Path(__file__).parents[2]

def child(*arguments):
    return int(subprocess.check_output([sys.executable, "-S", *arguments]))
def file_by_python(name):
    return int((ROOT / name).read_text())
def file_by_c(name):
    database = sqlite3.connect(":memory:")
    database.execute("ATTACH ? AS other", [str(ROOT / name)])
    return database.execute("PRAGMA other.user_version").fetchone()[0]
def file_by_child(name):
    return child("-c", f"print(open({{str(ROOT / name)!r}}).read())")
def script(name):
    return child("-c", f"import runpy; runpy.run_path({{str(ROOT / name)!r}})")
def variable_by_python(name):
    return int(os.environ[name])
def variable_by_c(name):
    import ctypes
    getenv = ctypes.CDLL("ucrtbase" if os.name == "nt" else None).getenv
    getenv.restype = ctypes.c_char_p
    return int(getenv(name.encode()))
def variable_by_child(name):
    return child("-c", f"import os; print(os.environ[{{name!r}}])")
def mode():
    return int(not next(os.scandir(ROOT / "modes")).stat().st_mode & 0o200)
def line():
    return sys._getframe().f_lineno - 29
"""
# Each knob's first value is the one at the start, for which the docstrings are right.
KNOBS = {
    **{f"body{number}": [1, 2] for number in range(FUNCTIONS)},
    **{f"default{number}": [0, 1] for number in range(0, FUNCTIONS, 3)},
    **{f"decorator{number}": ["", "@doubled"] for number in (1, 4)},
    **{name: [1, 2] for name in ("table", "constant", "round_size", "sides", "area", "late")},
    "factor": [1, 2],
    "square_size": [1, 3],
    "base": ["Round", "Square"],
    "override": ["", "def size(self): return 9"],
    "plugin": [None, "VALUE = 0", "VALUE = 1", "def ("],
    "data": ["0", "1", None],
    **{name: ["", "!"] for name in ("decorated", "passed", "described", "rendered", "sized")},
    "manifest": ["", None],
    "sibling": [None, ""],
    **{name: [0, 1] for name in (*NAMES, "mode")},
    "shift": ["", "\n"],
    "padding": ["", "\n\n# moved\n"],
}
EXPECTED = [2, 3, 2, 3, 2, 3, 1, 1, 0, 5, 0, 1, 1, 1, 0, 0, 0, 0, 0, 0] + [0] * (len(NAMES) + 2)


@pytest.fixture(autouse=True)
def own_environment():
    with mock.patch.dict(os.environ):
        yield


def write_inputs(site, knobs):
    for name in NAMES:
        if "/" not in name:
            os.environ[name] = str(knobs[name])
        elif name.endswith("by_c"):
            with closing(sqlite3.connect(site.write(name, ""))) as database:
                database.execute(f"PRAGMA user_version = {knobs[name]}")
        else:
            site.write(name, f"print({knobs[name]})" if name.endswith(".py") else str(knobs[name]))
    key = site.root / "modes/key"
    (key if key.exists() else site.write(key, "")).chmod(0o400 if knobs["mode"] else 0o600)


def write_library(site, knobs):
    write_inputs(site, knobs)
    core = knobs["padding"] + CORE.format(**knobs)
    for n in range(FUNCTIONS):
        rest = f"f{n - 1}()" if n % 2 else "CONSTANT"
        core += f"\n{knobs.get(f'decorator{n}', '')}\ndef f{n}(a={knobs.get(f'default{n}', 0)}):\n"
        core += f"    return a + {knobs[f'body{n}']} + {rest}\n"
    files = {
        "core.py": core,
        "shapes.py": knobs["padding"] + SHAPES.format(**knobs),
        "late.py": f"def value(): return {knobs['late']}",
        "plugin.py": knobs["plugin"],
        "data.txt": knobs["data"],
        "extras.py": EXTRAS.format(**knobs),
        "inputs.py": INPUTS.format(**knobs),
        "plugins/plugin.toml": knobs["manifest"],
        "plugins/sized": knobs["sized"],
        "../plugs/other.py": "",
        "../plugs/fast.py": knobs["sibling"],
    }
    for name, text in files.items():
        path = site.root / "src/lib" / name
        if text is None:
            path.unlink(missing_ok=True)
        elif not path.exists() or path.read_text() != text:
            path.parent.mkdir(exist_ok=True)
            path.write_text(text)
            os.utime(path, (1, 1))  # so that time and size give nothing away


def start(site):
    pairs = enumerate(zip(CALLS, EXPECTED, strict=True))
    examples = [with_example(f"e{n}", f">>> import lib\n>>> {c}\n{e}") for n, (c, e) in pairs]
    site.library("from . import core, extras, inputs, shapes\n", *examples)
    site.page(*(f"lib.e{number}" for number in range(len(CALLS))), "lib.plugin.VALUE")
    knobs = {name: values[0] for name, values in KNOBS.items()}
    write_library(site, knobs)
    assert site.check().verdicts == ["passed"] * len(CALLS) + [None]
    return knobs


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.slow
def test_a_cached_check_equals_one_without(site, seed):
    generator = random.Random(seed)
    knobs = start(site)
    reused = failed = 0
    for step in range(STEPS):
        turned = [name for name in KNOBS if knobs[name] != KNOBS[name][0]]
        # Turning some back keeps most examples passing, and only a pass can go stale.
        name = generator.choice(turned if len(turned) > 3 else list(KNOBS))
        knobs[name] = generator.choice([value for value in KNOBS[name] if value != knobs[name]])
        write_library(site, knobs)
        cached, fresh = site.check().report, site.check(cache_dir=False).report
        assert cached.findings == fresh.findings, (step, name)
        assert [replace(r, cached=None, seconds=None) for r in cached.references] == [
            replace(r, cached=None, seconds=None) for r in fresh.references
        ], (step, name)
        reused += sum(bool(reference.cached) for reference in cached.references)
        failed += sum(reference.verdict == "failed" for reference in cached.references)
    assert reused > STEPS
    assert failed > 0


@pytest.mark.slow
def test_each_kind_of_hidden_use_is_seen(site):
    knobs = start(site)
    in_package = ("decorated", "passed", "described", "rendered", "sized", "manifest", "sibling")
    failed = []
    for name in (*in_package, *NAMES, "mode", "shift"):
        write_library(site, knobs | {name: KNOBS[name][1]})  # which turns the last one back
        verdicts = site.check().verdicts
        assert verdicts.count("failed") == 1, name
        failed.append(verdicts.index("failed"))
    assert len(set(failed)) == len(failed)
    write_library(site, knobs)
    assert "failed" not in site.check().verdicts
