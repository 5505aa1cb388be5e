"""Tell an example that is wrong from one that cannot run here."""

import re
from collections.abc import Collection

from ..core.findings import Finding
from ..worker.protocol import Error

VARIES = "print something else in each run"
_BAD_CALL = re.compile(r"\(\) (got|missing|takes)|object is not callable")
_SKETCH = re.compile(r"\.\.\.|<\w")
_CAUSES = {
    "NameError": "use a name that the page never defines or imports",
    "ModuleNotFoundError": "import a module that is not installed",
    "FileNotFoundError": "need a file that is not there",
    "EOFError": "wait for input",
    "SyntaxError": "are sketches that do not compile",
    "SystemExit": "exit the program",
}
_LACKING = ("ModuleNotFoundError", "FileNotFoundError", "EOFError")


def why_it_cannot_run(finding: Finding, packages: Collection[str]) -> str | None:
    """The cause, as a predicate. None if the finding is a fault: a wrong output, name or call."""
    if finding.rule == "example-timeout":
        return "do not finish"
    if finding.rule == "example-crashed":
        return "crash"
    if not (failure := finding.failure):
        return None
    if failure.is_old or failure.is_sequel:
        return (
            "are about old versions" if failure.is_old else "depend on code that does not run here"
        )
    error = failure.error
    if not error or _is_a_fault(error, packages):
        return None
    if failure.is_cell:  # it ran in a build, so only what this machine lacks can excuse it
        return _CAUSES[error["type"]] if error["type"] in _LACKING else None
    return _CAUSES.get(error["type"], "raise some other error")


def _is_a_fault(error: Error, packages: Collection[str]) -> bool:
    kind, message = error["type"], error["message"]
    is_raised_by_the_example = all(frame["block"] is not None for frame in error["frames"])
    if kind == "SyntaxError":
        return not any(_SKETCH.search(frame["text"] or "") for frame in error["frames"])
    if kind == "ModuleNotFoundError":
        return (
            is_raised_by_the_example
            and "." in error["owner"]
            and error["owner"].partition(".")[0] in packages
        )
    if kind == "AttributeError":
        return is_raised_by_the_example and error["owner"] not in ("__main__", "builtins")
    is_wrong_use = kind in ("AssertionError", "ImportError") or _BAD_CALL.search(message)
    return is_raised_by_the_example and bool(is_wrong_use)
