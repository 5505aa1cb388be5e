"""Print where top-level packages lie, without importing them."""

import json
import sys
from contextlib import suppress
from importlib.util import find_spec


def main(question: str) -> None:
    path, packages = json.loads(question)
    sys.path[:0] = path
    places = {}
    for package in packages:
        with suppress(ImportError, ValueError):
            if spec := find_spec(package):
                files = [spec.origin] if spec.has_location else []
                places[package] = list(spec.submodule_search_locations or files)
    print("\n" + json.dumps(places))
