"""How time grows with awkward input. Four times as much should take about four times as long."""

import gc
import signal
import time
from pathlib import Path

from sphinx_copyfrom.checks.signatures.parsing import parse_signature
from sphinx_copyfrom.core.settings.schema import Settings
from sphinx_copyfrom.examples.display import show
from sphinx_copyfrom.examples.example import Example
from sphinx_copyfrom.examples.exceptions import expected_error
from sphinx_copyfrom.examples.matching import compare
from sphinx_copyfrom.examples.rules import Rules
from sphinx_copyfrom.examples.statements import parse
from sphinx_copyfrom.projects.conf import WITHOUT_SPHINX
from sphinx_copyfrom.projects.discovery import Project
from sphinx_copyfrom.sources.docstrings import find_blocks, name_to_write
from sphinx_copyfrom.sources.parsing import read_page
from sphinx_copyfrom.worker.execution.script import Script

from .timing import row, table

MARKER, SIGNATURE = "COPY-FROM: lib.f", ".. py:function:: lib.f(x)\n\n"
PAGES = {  # what is repeated, between a start and an end
    "references": ("", f"{MARKER}\n\n", "", 1000),
    "references in one paragraph": ("", f"{MARKER}\n", "", 500),
    "stray markers": ("", f"See {MARKER}\n\n", "", 500),
    "markers in a comment or as text": ("", ".. copy-from: lib.f\n\n", "", 500),
    "comments": ("", f".. copyfrom: ignore[missing-target] why\n\n{MARKER}\n\n", "", 500),
    "signatures": ("", SIGNATURE, "", 500),
    "titles": (".. py:class:: lib.C\n\n", "f(x)\n----\n\nArgs\n^^^^\n\n- x: it\n\n", "", 250),
    "bullets": (f"{SIGNATURE}Args:\n\n", "- **x** it\n", "", 500),
    "code blocks": ("", ">>> import lib\n>>> lib.f()\n\n", "", 500),
    "spaces in a marker": ("COPY-FROM: lib.f", " ", "!", 20_000),
    "dots in a marker": ("COPY-FROM: ", "a.", " !", 20_000),
    "letters in a marker": ("COPY-FROM: ! ", "a", "", 20_000),
    "brackets in a title": ("# lib.f", "[(`<", "", 2_000),
    "letters in a title": ("# ", "a", "", 20_000),
}
DOCSTRINGS = {
    "statements": ("", ">>> x = 1\n1\n", "", 2000),
    "blocks": ("", ".. code-block:: python\n\n   x\n\n", "", 500),
    "open brackets": ("", ">>> f(\n", "", 1000),
    "open fences": ("", "text\n\n~~~ `\n", "", 1000),
    "open fences with no language": ("", "text\n\n~~~ {\n", "", 1000),
    "blank lines": (">>> if x:\n", "\n", "...     y", 5000),
    "directives": (">>> x", "  # doctest: +ELLIPSIS", "", 1000),
    "spaces": (".. code-block::", " ", "x y\n>>> 1", 20_000),
    "traceback lines": (">>> x\n", "  File x\n", "", 2000),
}
OUTPUTS = {  # written and real, for a given size
    "numbers": lambda n: ("1.0 " * n, "1.00000000001  " * n),
    "wildcards": lambda n: ("1.0 ... " * n, "1.00000000001 x " * n),
    "a repetitive run after a wildcard": lambda n: (f"... {'1 ' * n}2 ...", "1  " * 2 * n),
    "quotes": lambda n: ("x", '"' + '\\"' * n),
}
SIGNATURES = {
    "parameters": "a{}=1, ",
    "slashes": "a{}, /, ",
    "spaces": " ",
    "colons": "a: ",
    "quotes": "\\'",
    "brackets": "[",
}


def seconds(work):
    def too_long(*_):
        raise TimeoutError

    gc.collect()  # or a case pays for the garbage of the one before
    signal.signal(signal.SIGALRM, too_long)
    signal.alarm(20)
    started = time.process_time()
    try:
        work()
    except TimeoutError:
        return float("inf")
    finally:
        signal.alarm(0)
    return time.process_time() - started


def best_of_three(work):
    return min(seconds(work) for _ in range(3))


def read_docstring(text):
    blocks = find_blocks(text)
    for block in blocks[-3:]:
        name_to_write(blocks, block), show(block)
        statements = parse(block.lines).statements
        specs = Example("lib", "lib", statements).work(Settings(), False)["statements"]
        Script("example.py").add(0, list(enumerate(specs)))
        [expected_error(statement.expected) for statement in statements]
    parse(text.split("\n"))


def cases(scratch):
    def page(text, suffix):
        file = Path(scratch, f"page.{suffix}")
        file.write_text(text)
        return lambda: read_page(Project(scratch, WITHOUT_SPHINX), file, whole=True)

    for name, (start, unit, end, n) in PAGES.items():
        for suffix in ("rst", "md"):
            yield (
                f"A .{suffix} page: {name}",
                (page(start + unit * k + end, suffix) for k in (n, 4 * n)),
            )
    for name, (start, unit, end, n) in DOCSTRINGS.items():
        texts = [start + unit * k + end for k in (n, 4 * n)]
        yield f"A docstring: {name}", [lambda text=text: read_docstring(text) for text in texts]
    for name, make in OUTPUTS.items():
        yield (
            f"Output: {name}",
            [lambda p=p: compare(*p, Rules()) for p in map(make, (10_000, 40_000))],
        )
    for name, unit in SIGNATURES.items():
        texts = [
            "(a" + "".join(map(unit.format, range(k // len(unit)))) + "!)" for k in (4500, 18_000)
        ]
        yield f"A signature: {name}", [lambda text=text: parse_signature(text) for text in texts]


def measure(scratch):
    table("Four times the input")
    results = [(name, *map(best_of_three, works)) for name, works in cases(scratch)]
    # Below a tenth of a second, a ratio is noise.
    slow = [(large / small, large, name) for name, small, large in results if large > 0.1]
    for ratio, large, name in sorted(slow, reverse=True)[:3]:
        row(name, large, f"{ratio:.1f}× the time; among the three worst of {len(results)} shapes")
    return results
