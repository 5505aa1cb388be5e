"""What the tests leave out on Windows, and why. `conftest.py` loads this plugin only there."""

import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

import pytest

# By reason, the tests that cannot run. A name covers all rows of a table, and `*` stands for any text.
LEFT_OUT = {
    "has a page called nul.rst, which is a device here": ["releases/test_v0_1_0.py"],
    "expects no package `Lib`, which is a folder of Python's own here": [
        "projects/test_settings.py::test_a_misspelt_package_does_not_turn_claims_off_in_silence"
    ],
    "types commands into a Unix shell": [
        "test_manual.py::test_a_page",
        "reports/test_reports.py::test_the_commands_of_a_recipe_work",
    ],
    "expects the layout of a Unix virtual environment": ["projects/test_settings.py::*bin/python*"],
    "runs thousands of examples, and Wine takes a second to start each": [
        "library/test_cache_property.py"
    ],
    "needs fork": [
        "examples/test_examples.py::test_passes[*-forked_child_exits]",
        "examples/test_examples.py::test_fails_at_the_docstrings_line[*-child_process]",
        "library/test_cache.py::test_calls_that_cannot_be_seen[*'fork'*]",
    ],
    "needs a socket server of execnet, which does not start under Wine": [
        "pytest_plugin/test_plugin.py::test_two_socket_workers"
    ],
    "needs two files whose names differ only in case": [
        "sources/test_encodings.py::test_settings[CopyFrom.toml-*]"
    ],
    "needs git": ["examples/test_examples.py::test_a_git_hooks_variables_do_not_reach_an_example"],
    "calls the C library of Unix": ["examples/test_examples.py::test_passes[*-output_from_c]"],
    "expects a crash to be a signal": [
        "examples/test_examples.py::test_fails_at_the_docstrings_line[*-segfault]",
        "worker/test_objects.py::test_import_errors[*SIGSEGV-*]",
        "worker/test_objects.py::test_imports_that_hang_and_lazy_attributes_that_crash",
    ],
}
TESTS = str(Path(__file__).parent)


def pytest_collection_modifyitems(items):
    for item in items:
        if hasattr(item, "callspec") and any(v == "fork" for v in item.callspec.params.values()):
            item.add_marker(pytest.mark.skip(reason="needs fork"))
    for reason, names in LEFT_OUT.items():
        pattern = "|".join(re.escape(name).replace(r"\*", ".*") for name in names)
        for item in items:
            if re.match(rf"tests/({pattern})($|::|\[)", item.nodeid):
                item.add_marker(pytest.mark.skip(reason=reason))


def pytest_sessionstart():
    skip_when_unsupported()
    default_to(Path.read_text, encoding="utf-8")
    default_to(Path.write_text, encoding="utf-8", newline="\n")


def default_to(method, **defaults):
    """Tests read and write text as on Linux. The product keeps Windows' defaults."""

    def call(path, *arguments, **options):
        if is_called_by_a_test() and len(arguments) == (method.__name__ == "write_text"):
            options = defaults | options
        return method(path, *arguments, **options)

    setattr(Path, method.__name__, call)


def skip_when_unsupported():
    """Skip a test when it asks for a symlink or for git, if this system lacks that."""
    has_symlinks, has_git = can_symlink(), shutil.which("git")

    def audit(event, arguments):
        if event == "os.symlink" and not has_symlinks and is_called_by_a_test():
            pytest.skip("needs symlinks")
        is_git = event == "subprocess.Popen" and arguments[1].startswith("git ")
        if is_git and not has_git and is_called_by_a_test():
            pytest.skip("needs git")

    sys.addaudithook(audit)


def can_symlink():
    """Windows wants a privilege for it. Wine reports success, and makes nothing."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            os.symlink("target", link := os.path.join(folder, "link"))
        except OSError:
            return False
        return os.path.islink(link)


def is_called_by_a_test():
    """Rather than by pytest or by the product, which must cope by themselves."""
    frame = sys._getframe(2)
    while (
        frame and frame.f_globals.get("__name__", "").partition(".")[0] in sys.stdlib_module_names
    ):
        frame = frame.f_back
    return frame is not None and frame.f_code.co_filename.startswith(TESTS)
