"""What each value of `like` stands for: ordinary settings, which the user's own override."""

_PROMPTS = ["doctest", "prompts", "text"]
PRESETS: dict[str, dict[str, object]] = {
    "sphinx-doctest": {
        "run-inline": True,
        "run-autodoc": True,
        "run-blocks": ["doctest", "testcode"],
        "strict-prompts": True,
        "doctest-flags": ["DONT_ACCEPT_TRUE_FOR_1", "ELLIPSIS", "IGNORE_EXCEPTION_DETAIL"],
        "module-name": "",
    },
    "doctest": {
        "run-inline": True,
        "run-docstrings": True,
        "run-blocks": _PROMPTS,
        "strict-prompts": True,
        "share-names": "page",
    },
    "sybil": {
        "run-inline": True,
        "run-blocks": [*_PROMPTS, "scripts"],
        "script-languages": ["python"],
        "strict-prompts": True,
        "share-names": "file",
        "module-name": "",
        "prompt-module-name": "__test__",
    },
    "pytest-examples": {
        "run-inline": True,
        "source-docstrings": True,
        "run-blocks": ["scripts"],
        "share-names": "block",
        "output-comments": True,
    },
}
