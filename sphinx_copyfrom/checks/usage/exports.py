"""The packages' own names, which pages often use without showing the import."""

import sys
from collections import defaultdict
from importlib import import_module

from ..base import Context
from ..changes import history_of

# A page that lacks its imports may just as well mean the `Path` or the `Queue` of these.
_OFTEN_IMPORTED = """
    asyncio builtins collections collections.abc concurrent.futures contextlib dataclasses datetime
    decimal enum fractions functools http
    io itertools logging pathlib queue string tempfile threading typing uuid
"""


def exports_of(_: None, context: Context) -> dict[str, str]:
    """For each name that just one of the packages offers, or just one module defines, its path."""
    paths = defaultdict(list)
    for package in sorted(context.packages):
        for name in context.library.exported_by(package):
            paths[name].append(f"{package}.{name}")
    for name, modules in history_of(context).vocabulary.defined.items():
        is_class = name[0].isupper() and name.isalnum() and not name.isupper()
        if is_class and name not in paths:
            paths[name] = [f"{module}.{name}" for module in modules if "._" not in module]
    for module in _OFTEN_IMPORTED.split() if paths else ():
        for name in dir(import_module(module)):
            # A single word in lower case is only ever taken for a module, as in `fields.Int`.
            if not (name.islower() and name.isalpha()):
                paths.pop(name, None)
    for name in sys.stdlib_module_names.intersection(paths):
        del paths[name]
    return {name: paths[name][0] for name in sorted(paths) if len(paths[name]) == 1}
