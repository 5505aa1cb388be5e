"""The rules that an example can break."""

from ...core.findings import Rule

EXAMPLE_FAILED = Rule(
    name="example-failed",
    summary="The example raised, did not compile, or left early.",
    bad=">>> int('x')",
    good=">>> int('7')",
    file="docstring",
)
EXAMPLE_MISMATCH = Rule(
    name="example-mismatch",
    summary="The example's output is not what the docstring shows.",
    bad=">>> 1 + 1\n3",
    good=">>> 1 + 1\n2",
    file="docstring",
)
EXAMPLE_TIMEOUT = Rule(
    name="example-timeout",
    summary="The example ran past its time limit.",
    bad=">>> import time; time.sleep(2)  # doctest: +TIMEOUT(1)",
    good=">>> import time; time.sleep(2)  # doctest: +TIMEOUT(60)",
    file="docstring",
)
EXAMPLE_CRASHED = Rule(
    name="example-crashed",
    summary="The example's process died.",
    bad=">>> import os; os.abort()",
    good=">>> import os",
    file="docstring",
)
IMPLICIT_NAME = Rule(
    name="implicit-name",
    severity="note",
    summary="The example takes a name from an earlier block or from its module, "
    "or passes only inside that module.",
    bad=">>> scale(3)",
    good=">>> from lib import scale\n>>> scale(3)",
    file="docstring",
)
FORGIVEN_DIFFERENCE = Rule(
    name="forgiven-difference",
    severity="note",
    summary="The example differs from what is written, in a way that your old tool let pass. "
    "Here `doctest-flags` holds `IGNORE_EXCEPTION_DETAIL`.",
    bad=">>> raise KeyError('a')\nTraceback (most recent call last):\nKeyError: 'b'",
    good=">>> raise KeyError('a')\nTraceback (most recent call last):\nKeyError: 'a'",
    file="docstring",
)
EXAMPLE_WARNING = Rule(
    name="example-warning",
    severity="warning",
    summary="The example made Python warn, as of a coroutine that is never awaited.",
    bad=">>> import asyncio\n>>> async def main():\n...     asyncio.sleep(0)\n"
    ">>> asyncio.run(main())",
    good=">>> import asyncio\n>>> async def main():\n...     await asyncio.sleep(0)\n"
    ">>> asyncio.run(main())",
    file="docstring",
)
DEPRECATED_USE = Rule(
    name="deprecated-use",
    severity="warning",
    summary="The docs use something that the library has deprecated.",
    bad=".. code-block:: python\n\n   y = lib.double(3)",
    good=".. code-block:: python\n\n   y = lib.scale(3)",
)
FLAKY_EXAMPLE = Rule(
    name="flaky-example",
    severity="warning",
    summary="The same example both passed and failed, with nothing changed.",
    bad=">>> import random\n>>> random.random() < 0.5\nTrue",
    good=">>> import random; random.seed(1)\n>>> random.random() < 0.5\nTrue",
    file="docstring",
)
NOTES = {rule.name: rule for rule in (EXAMPLE_WARNING, DEPRECATED_USE, FORGIVEN_DIFFERENCE)}
FAILURES = {r.name: r for r in (EXAMPLE_FAILED, EXAMPLE_MISMATCH, EXAMPLE_TIMEOUT, EXAMPLE_CRASHED)}
