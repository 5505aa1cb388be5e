"""Commands on one page that holds many faults, at two sizes."""

import textwrap

from .timing import module, row, table

SMALL, LARGE = 250, 1_000
CODE = ">>> import lib\n>>> value = lib.f{n}()\n>>> print(value)\nNone"
ENTRIES = {
    "`fix` of stray markers": ("fix", "Text {n}.\n\nCOPY-FROM: lib.f{n}.\n\n"),
    "`migrate` of copies": (
        "migrate",
        ".. py:function:: lib.f{n}()\n\n.. code-block:: pycon\n\n"
        + textwrap.indent(CODE, "   ")
        + "\n\n",
    ),
    "`check` of missing targets": ("check", "COPY-FROM: lib.g{n}\n\n"),
}


def seconds(folder, command, entry, count):
    docstring = textwrap.indent(f'"""\n{CODE}\n"""\n', "    ")
    functions = (f"def f{n}():\n{docstring.format(n=n)}" for n in range(count))
    (folder / "lib.py").write_text("".join(functions))
    (folder / "copyfrom.toml").write_text('path = ["."]\npackages = ["lib"]')
    (folder / "conf.py").write_text('extensions = ["sphinx_copyfrom"]')
    (folder / "page.rst").write_text("".join(entry.format(n=n) for n in range(count)))
    run = module("sphinx_copyfrom", command, folder, "--no-cache")
    done = f"{count:,} unresolved" if command == "check" else f"{count:,} edits"
    assert done in run.output, run.output[-2000:]
    return run.seconds


def measure(scratch):
    table(f"One page with {LARGE:,} faults")
    (folder := scratch / "long").mkdir()
    for name, (command, entry) in ENTRIES.items():
        small, large = (seconds(folder, command, entry, count) for count in (SMALL, LARGE))
        row(name, large, f"{large / small:.1f}× the time of {SMALL}")
