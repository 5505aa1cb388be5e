"""Print a table and each difference, and exit 1 if a target is missed. `nox -s ecosystem` runs it."""

import importlib
import os
import random
import sys
import tempfile
from collections import defaultdict
from importlib.metadata import version
from pathlib import Path

import sphinx_copyfrom
from sphinx_copyfrom.examples.lines import has_prompts
from sphinx_copyfrom.sources.docstrings import find_blocks, name_for

from .corruptions import corrupted
from .offline import require_no_network
from .reference import cases, judged

LIBRARIES = {  # each with what its own test runner supplies
    "networkx": "import networkx as nx",
    "more_itertools": "",
    "toolz": "",
    "scipy.special": "",
    "statistics": "",
}
COPY = """
def _copy(name, module, text):
    function = lambda: None
    function.__doc__, function.__module__ = text, importlib.import_module(module).__name__
    return types.SimpleNamespace(**{name: function})
"""


def our_failures(texts, setup, folder):
    """Write a page for each docstring, check them all, and return the errors by docstring."""
    (folder / "docs").mkdir(parents=True)
    for number, (path, text) in enumerate(texts.items()):
        blocks = find_blocks(text)
        names = [name_for(blocks, block) for block in blocks if has_prompts(block.lines)]
        (folder / f"docs/{number}.rst").write_text(
            "".join(f"COPY-FROM: {path}:{n}\n\n" for n in names or [1])
        )
    report = sphinx_copyfrom.check(
        folder / "docs",
        setup=setup,
        path=[folder],
        cache_dir=False,
        doctest_flags=["NORMALIZE_WHITESPACE"],
    )
    failures, paths = defaultdict(list), list(texts)
    for finding in report.findings:
        if finding.severity == "error":
            failures[paths[int(Path(finding.path).stem)]].append(finding)
    ran = {
        entry.target.partition(":")[0] for entry in report.references if entry.verdict != "skipped"
    }
    return failures, ran


def survivors(agreed, setup, folder):
    """Corrupted copies go through the same pipeline, in a module that lends them the same names."""
    chance, texts, notes = random.Random(0), {}, {}
    source = ["import importlib, types", COPY]
    for case in agreed:
        name = case.path.rpartition(".")[2]
        for kind, text, change in corrupted(case, chance):
            holder = f"c{len(texts)}"
            source.append(f"{holder} = _copy({name!r}, {case.module!r}, {text!r})")
            texts[f"copies.{holder}.{name}"], notes[f"copies.{holder}.{name}"] = (
                text,
                f"{case.path}, {kind}: {change}",
            )
    folder.mkdir()
    (folder / "copies.py").write_text("\n".join(source))
    failures, _ = our_failures(texts, setup, folder)
    # Failing for some other reason would prove nothing.
    caught = {
        path for path, found in failures.items() if any(f.rule == "example-mismatch" for f in found)
    }
    return len(texts), [note for path, note in notes.items() if path not in caught]


def measure(package, scratch):
    setup = LIBRARIES[package]
    every = judged(cases(package), setup)
    failures, ran = our_failures({case.path: case.text for case in every}, setup, scratch / package)
    passing = [case for case in every if case.passes]
    disputed = [case for case in passing if case.path in failures or case.path not in ran]
    lenient = [
        case.path for case in every if not case.passes and case.path in ran - failures.keys()
    ]
    tried, survived = survivors(
        [case for case in every if case.path in ran - failures.keys()],
        setup,
        scratch / f"{package}-false",
    )
    for case in disputed:
        problems = [f"{f.message}\n{f.detail or ''}" for f in failures.get(case.path, ())]
        print(f"false failure: {case.path}: {''.join(problems) or 'skipped'}", file=sys.stderr)
    for note in survived:
        print(f"false pass: {note}", file=sys.stderr)
    if "--lenient" in sys.argv:
        print(*(f"only we pass: {path}" for path in lenient), sep="\n", file=sys.stderr)
    return len(every), len(passing), len(disputed), len(lenient), tried, len(survived)


require_no_network()
os.environ["MPLBACKEND"] = "Agg"
rows = {}
with tempfile.TemporaryDirectory() as scratch:
    for package in [name for name in LIBRARIES if name in sys.argv] or LIBRARIES:
        top = package.partition(".")[0]
        importlib.import_module(package)
        release = sys.version.split()[0] if top in sys.stdlib_module_names else version(top)
        rows[f"{package} {release}"] = measure(package, Path(scratch))
rows["All"] = total = [sum(column) for column in zip(*rows.values(), strict=True)]
print(
    "| Library | Docstrings | doctest passes | Of those, we fail | Only we pass | Corruptions | Survived |"
)
print("| --- |" + " --: |" * 6)
for name, row in rows.items():
    print(f"| {name} | {' | '.join(f'{number:,}' for number in row)} |")
sys.exit(1 if total[5] or total[2] >= 0.005 * total[1] else 0)
