"""What pytest-doctestplus and scipy-doctest skip and accept, where only a live object can tell."""

from __future__ import annotations

import importlib
from collections.abc import Mapping
from fnmatch import fnmatchcase
from typing import Any

from .conditions import is_installed

_CHECKERS = {
    "doctestplus": ("pytest_doctestplus.output_checker", "OutputChecker"),
    "scipy-doctest": ("scipy_doctest", "DTChecker"),
}


class Dialect:
    def __init__(self, tool: str) -> None:
        self._tool = tool
        self._checker: Any = None
        self._config: Any = None  # scipy-doctest's
        self._skipped: set[str] = set()
        if tool in _CHECKERS and is_installed(_CHECKERS[tool][0].partition(".")[0]):
            module, name = _CHECKERS[tool]
            self._checker = getattr(importlib.import_module(module), name)()

    def follow(self, test: Any, config: Any) -> None:
        """Take over the project's configuration, and the statements that it made the tool skip."""
        if self._tool == "scipy-doctest" and config:
            self._checker, self._config = config.CheckerKlass(config), config
            words = config.pseudocode
            sources = (example.source.strip() for example in test.examples)
            self._skipped = {source for source in sources if any(w in source for w in words)}

    def why_skipped(self, source: str) -> str:
        return "scipy-doctest calls it pseudocode" if source.strip() in self._skipped else ""

    def accepts(self, source: str, written: str, real: str, flags: list[str]) -> bool | None:
        """None if the tool's own checker is not installed."""
        if self._checker is None:
            return None
        import doctest

        bits = sum(doctest.OPTIONFLAGS_BY_NAME.get(flag, 0) for flag in set(flags))
        if config := self._config:
            if any(word in source for word in (*config.stopwords, *config.rndm_markers)):
                return True
            bits |= config.optionflags
        want, got = (t if t.endswith("\n") or not t else f"{t}\n" for t in (written, real))
        try:
            return bool(self._checker.check_output(want, got, bits))
        except Exception:
            return False


def why_module_skips(names: Mapping[str, Any], path: str) -> str:
    """Whether `__doctest_skip__` or `__doctest_requires__` of a module names this docstring."""
    parts = path.split(".")
    tails = (".".join(parts[at:]) for at in range(1, len(parts)) if parts[at] in names)
    name = "." if path == names.get("__name__") else next(tails, parts[-1])

    def matches(patterns: Any) -> bool:
        every = [patterns] if isinstance(patterns, str) else patterns
        return any(fnmatchcase(name, pattern) for pattern in every)

    if matches(names.get("__doctest_skip__", ())):
        return "its module's __doctest_skip__ names it"
    for patterns, needed in dict(names.get("__doctest_requires__", {})).items():
        if matches(patterns) and (absent := [one for one in needed if not is_installed(one)]):
            return f"requires {', '.join(absent)}"
    return ""
