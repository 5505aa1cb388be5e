"""The ordinary settings that each value of `like` brings. The user's own override them."""

SPHINX_FLAGS = ("DONT_ACCEPT_TRUE_FOR_1", "ELLIPSIS", "IGNORE_EXCEPTION_DETAIL")
_PROMPTS = ["doctest", "prompts", "text"]
_DOCTEST: dict[str, object] = {
    "run-inline": True,
    "run-docstrings": True,
    "run-blocks": _PROMPTS,
    "strict-prompts": True,
    "share-names": "page",
}
PRESETS: dict[str, dict[str, object]] = {
    "sphinx-doctest": {
        "run-inline": True,
        "run-autodoc": True,
        "run-blocks": ["doctest", "testcode"],
        "strict-prompts": True,
        "doctest-flags": SPHINX_FLAGS,
        "module-name": "",
    },
    "doctest": _DOCTEST,
    "doctestplus": {**_DOCTEST, "doctest-flags": ("ELLIPSIS", "NORMALIZE_WHITESPACE")},
    "scipy-doctest": {
        **_DOCTEST,
        "doctest-flags": ("ELLIPSIS", "IGNORE_EXCEPTION_DETAIL", "NORMALIZE_WHITESPACE"),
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
    "markdown": {
        "run-inline": True,
        "run-blocks": ["scripts", "testcode"],
        "script-languages": ["py", "python", "python3"],
        "share-names": "block",
    },
}
