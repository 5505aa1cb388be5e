"""Entry script: loads the worker under a private name, so nothing of ours need be installed."""

import os
import sys


def main() -> None:
    if sys.version_info < (3, 9):  # noqa: UP036
        sys.exit("this is Python " + sys.version.split()[0])
    here = os.path.dirname(os.path.abspath(__file__))
    # Our modules must not shadow the library's or the standard library's.
    sys.path[:] = [p for p in sys.path if os.path.realpath(p) != os.path.realpath(here)]

    import importlib.util

    name = "_copyfrom_worker"
    spec = importlib.util.spec_from_file_location(name, os.path.join(here, "__init__.py"))
    assert spec
    assert spec.loader
    sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[name])
    importlib.import_module(name + "." + sys.argv[1]).main(*sys.argv[2:])


if __name__ == "__main__":
    main()
