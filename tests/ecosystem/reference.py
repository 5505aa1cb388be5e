"""What stdlib doctest makes of a library's docstrings, each in a process of its own."""

import doctest
import importlib
import inspect
import multiprocessing
import os
import pkgutil
import signal
import tempfile
from contextlib import redirect_stderr, suppress
from dataclasses import dataclass, field

LENIENT = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


@dataclass
class Case:
    """`compared` holds each example that doctest compared, with what it printed."""

    path: str
    module: str
    text: str
    passes: bool = False
    compared: list = field(default_factory=list)


def cases(package):
    """Each distinct docstring with a prompt, under the first name that it has."""
    root, found = importlib.import_module(package), {}
    names = [m.name for m in pkgutil.walk_packages(getattr(root, "__path__", []), f"{package}.")]
    modules = [root]
    for name in names:
        if not {"tests", "conftest", "_precompute"} & set(name.split(".")):
            with suppress(ImportError):
                modules.append(importlib.import_module(name))

    def visit(path, thing, home, depth):
        module = getattr(thing, "__module__", None) or home
        if not f"{module}.".startswith(f"{package}.") and not (depth == 1 and home == package):
            return
        text = inspect.getdoc(thing) or ""
        if ">>>" in text and (callable(thing) or inspect.isdatadescriptor(thing)):
            found.setdefault(text, Case(path, module, text))
        for name in vars(thing) if inspect.isclass(thing) and depth == 1 else ():
            visit(f"{path}.{name}", getattr(thing, name, None), module, 2)

    for module in modules:
        for name, thing in list(vars(module).items()):
            if module is not root or name in getattr(root, "__all__", [name]):
                visit(f"{module.__name__}.{name}", thing, module.__name__, 1)
    if ">>>" in (text := inspect.getdoc(root) or ""):
        found[text] = Case(package, package, text)
    return list(found.values())


def judged(every, setup):
    with multiprocessing.get_context("fork").Pool(maxtasksperchild=1) as pool:
        return pool.starmap(_judge, [(case, setup) for case in every], chunksize=1)


def _judge(case, setup):
    class Runner(doctest.DocTestRunner):
        def report_success(self, out, test, example, got):
            if example.want.strip():
                case.compared.append((example, got))

        report_failure = report_success

    def too_long(*_):
        raise TimeoutError

    signal.signal(signal.SIGALRM, too_long)
    signal.alarm(60)
    names = dict(vars(importlib.import_module(case.module)))
    exec(setup, names)
    with tempfile.TemporaryDirectory() as folder, open(os.devnull, "w") as unread:
        os.chdir(folder)
        with suppress(ValueError), redirect_stderr(unread):  # it cannot parse some
            test = doctest.DocTestParser().get_doctest(case.text, names, case.path, None, 0)
            result = Runner(verbose=False, optionflags=LENIENT).run(test, out=unread.write)
            case.passes = bool(result.attempted) and not result.failed
    return case
