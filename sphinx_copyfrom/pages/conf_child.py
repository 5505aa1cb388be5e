"""Script: run a `conf.py` as Sphinx does, and write down what a check needs from it."""

import json
import os
import re
import sys
import traceback
from typing import Any

_OURS = re.compile(r"(sphinx_)?copy_?from_", re.IGNORECASE)  # with its likely slips
_KEYS = {
    "exclude_patterns",
    "extensions",
    "html_extra_path",
    "html_static_path",
    "include_patterns",
    "myst_disable_syntax",
    "myst_enable_extensions",
    "myst_fence_as_directive",
    "primary_domain",
    "source_encoding",
    "source_suffix",
    "suppress_warnings",
    "templates_path",
}


class _Tags(set[str]):
    """Sphinx's `tags`, without the cost of importing Sphinx."""

    has = set.__contains__
    remove = set.discard


def _plain(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return sorted(value, key=str) if isinstance(value, set | frozenset) else repr(value)


def _run(conf: str) -> dict[str, Any]:
    path, environment = list(sys.path), dict(os.environ)
    names: dict[str, Any] = {"__file__": conf, "tags": _Tags()}
    try:
        with open(conf, "rb") as file:
            source = file.read()
        if b"\0" in source:
            return {"error": "it holds NUL bytes, as UTF-16 does; save it as UTF-8", "line": 1}
        exec(compile(source, conf, "exec"), names)
    except BaseException as error:
        lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == conf]
        line = lines[-1] if lines else getattr(error, "lineno", None)
        return {"error": f"{type(error).__name__}: {error}", "line": line or 1}
    return {
        "names": {k: v for k, v in names.items() if k in _KEYS or _OURS.match(k)},
        "path": [os.fspath(entry) for entry in sys.path if entry not in path],
        "env": {k: v for k, v in os.environ.items() if environment.get(k) != v},
    }


if __name__ == "__main__":
    conf, answer = sys.argv[1:]
    text = json.dumps(_run(conf), default=_plain)
    with open(answer, "w", encoding="utf-8") as output:
        output.write(text)
    os._exit(0)  # without waiting for threads that conf.py started
