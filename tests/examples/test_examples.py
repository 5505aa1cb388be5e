"""Each example is run for real, in both kinds of isolation."""

import sys

import pytest
from support import Site, function, with_example

TRACEBACK = "Traceback (most recent call last):\n    ...\n"
SQUARE = "import multiprocessing\ndef square(n):\n    return n * n\n"
THREAD = (
    "import threading, time\ndef f():\n    time.sleep(0.05); assert not 48\n"
    "t = threading.Thread(target=f)\n"
)

PASSING = {
    "script": "x = 1\nif x:\n    y = 2\n\n    z = 3\nelse:\n    y = 0\nassert y + z == 5",
    "real_main": ">>> import sys\n>>> __name__, vars(sys.modules['__main__']) is globals()\n"
    "('__main__', True)",
    "empty_folder": ">>> import os\n>>> os.listdir()\n[]\n>>> open('file', 'w').close()",
    "unwritten_output": ">>> print('anything')\n>>> 5",
    "last_output": ">>> print(1)\n>>> print(2)\n2",
    "output_further_down": ">>> print(1) or 5\n>>> x = 2\n1",
    "wrapped_message": f">>> int('x')\n{TRACEBACK}ValueError: invalid literal for int()\n  with base 10: 'x'",
    "all_output": ">>> 0\n0\n>>> print(1)\n>>> print(2)\n1\n2",
    "output_after_an_unshown_value": ">>> 0\n>>> print(1)\n>>> print(2)\n1\n2",
    "echo_in_compound": ">>> for n in range(2):\n...     n\n0\n1",
    "underscore": ">>> 6 * 7\n42\n>>> _ + 1\n43",
    "blankline": ">>> print('a\\n\\nb')\na\n<BLANKLINE>\nb",
    "real_blank_line": ">>> print('a\\n\\nb')\na\n\nb",
    "comment_paragraph": ">>> 1\n1\n\n# Not output.\n>>> 2\n2",
    "output_like_a_comment": ">>> print('# title')\n# title",
    "continued_with_prompt": ">>> if False:\n>>>     print(1)\n>>> else:\n>>>     print(2)\n2",
    "bracket_with_prompt": ">>> sum([1,\n>>> 2])\n3",
    "decorator": ">>> @staticmethod\n>>> def f(): pass\n>>> type(f).__name__\n'staticmethod'",
    "unprompted_string": ">>> text = '''a\n\nb'''\n>>> text\n'a\\n\\nb'",
    "dots_after_blank": ">>> def f():\n...     a = 1\n\n...     return a\n>>> f()\n1",
    "leading_wildcard": ">>> print('a\\nb\\nc')\n...\nc",
    "exception": f">>> int('x')\n{TRACEBACK}ValueError: invalid literal ...\n>>> 1\n1",
    "qualified_exception": f">>> import json; json.loads('')\n{TRACEBACK}JSONDecodeError: Exp...",
    "exception_detail": f">>> 1 / 0  # doctest: +IGNORE_EXCEPTION_DETAIL\n{TRACEBACK}"
    "ZeroDivisionError: other",
    "expected_syntax_error": f">>> print(1\n{TRACEBACK}SyntaxError: ...\n>>> 2\n2",
    "prompt_syntax_error": '>>> 1 +\n  File "<stdin>", line 1\n    1 +\nSyntaxError: invalid syntax',
    "expected_exit": f">>> raise SystemExit(2)\n{TRACEBACK}SystemExit: 2\n>>> 1\n1",
    "exit_at_the_end": "import sys\nif __name__ == '__main__':\n    sys.exit(0)",
    "exit_ends_main": "import sys\ndef main():\n    x = 1; sys.exit(0)\ndef other(): pass\nmain()",
    "skipped_need_not_compile": ">>> f(<data>  # doctest: +SKIP\n>>> 1\n1",
    "skip_region": ">>> # doctest: +SKIP('it's slow')\n>>> 1 / 0\n>>> # doctest: -SKIP\n>>> 1\n1",
    "skip_comparison": ">>> x = 1; print(x)\n>>> # doctest: +SKIP\n2\n>>> # doctest: -SKIP\n>>> x\n1",
    "unmet_comparison": ">>> print(1)\n>>> # doctest: +REQUIRES(env:COPYFROM_UNSET)\n2",
    "requires_met": ">>> # xdoctest: +REQUIRES(env: HAVE, module:json, env:HAVE==yes)\n>>> 1\n1",
    "requires_platform": f">>> # doctest: +REQUIRES({sys.platform}, module:wave)\n>>> 1\n1",
    "output_then_exception": f">>> print('a'); 1 / 0\na\n{TRACEBACK}ZeroDivisionError: ...",
    "forked_child_exits": ">>> import os, sys\n>>> if not os.fork(): sys.exit(3)\n"
    ">>> os.waitstatus_to_exitcode(os.wait()[1])\n3",
    "tolerance": ">>> 1.004  # doctest: +TOLERANCE(1e-2)\n1.0",
    "stdlib_flags": ">>> 1  # doctest: +ELLIPSIS, +NORMALIZE_WHITESPACE -REPORT_NDIFF\n1",
    "directive_in_string": ">>> '# doctest: +BOGUS'\n'# doctest: +BOGUS'",
    "future_import": ">>> from __future__ import annotations\n>>> def f(a: Later): pass",
    "no_future_leak": ">>> def f(a: int): pass\n>>> f.__annotations__\n{'a': <class 'int'>}",
    "shared_task": ">>> import asyncio\n>>> task = asyncio.create_task(asyncio.sleep(0.01, 7))\n"
    ">>> await asyncio.sleep(0)\n>>> await task\n7",
    "own_event_loop": ">>> import asyncio\n>>> asyncio.run(asyncio.sleep(0, 7))\n7",
    "getsource": ">>> import inspect\n>>> class A:\n...     def f(self): pass\n"
    ">>> print(inspect.getsource(A))\nclass A:\n    def f(self): pass",
    "pickle": ">>> import pickle\n>>> class A: pass\n>>> type(pickle.loads(pickle.dumps(A()))) is A\n"
    "True",
    "pool": SQUARE + "if __name__ == '__main__':\n    with multiprocessing.Pool(1) as pool:\n"
    "        assert pool.map(square, [3]) == [9]",
    "spawned_pool": SQUARE + "if __name__ == '__main__':\n"
    "    with multiprocessing.get_context('spawn').Pool(1) as pool:\n"
    "        assert pool.map(square, [3]) == [9]",
    "output_from_c": ">>> import ctypes\n>>> n = ctypes.CDLL(None).printf(b'from C')\nfrom C",
    "output_from_child": ">>> import os\n>>> status = os.system('echo child')\nchild",
    "stderr_is_not_output": ">>> import sys\n>>> print(1); print(2, file=sys.stderr)\n1",
    "closed_descriptors": ">>> import os\n>>> os.closerange(3, 256)\n>>> 1\n1",
    "mocked_open": ">>> import builtins, json\n>>> builtins.open = json.dumps = None\n>>> 1\n1",
    "did_you_mean": f">>> import os; os.pth\n{TRACEBACK}"
    "AttributeError: module 'os' has no attribute 'pth'. Did you mean: 'path'?",
    "wildcard_after_type": f">>> int('x')\n{TRACEBACK}ValueError...literal...",
    "ignore_want": ">>> 1  # xdoc: +IGNORE_WANT\n2",
    "xdoctest_spelling": ">>> # xdoctest: +REQUIRES(PY3, CPython):\n>>> 1  # xdoctest: +IGNORE_WHITESPACE\n1",
    "requires_flag": ">>> 1 / 0  # xdoctest: +REQUIRES(--show)\n>>> 1\n1",
    "exception_group": ">>> raise ExceptionGroup('two', [KeyError(1)])\n"
    "  + Exception Group Traceback (most recent call last):\n  | ExceptionGroup: two (1 sub-exception)\n"
    "  +-+---- 1 ----\n    | KeyError: 1\n    +----",
    "unguarded_spawned_pool": ">>> import multiprocessing\n"
    ">>> with multiprocessing.get_context('spawn').Pool(1) as pool: pool.map(abs, [-3])\n[3]",
    "from_setup": ">>> given\n5",
    "long_uncompared_output": ">>> print('x' * 3_000_000)\n>>> 1\n1",
}

# The code, the rule, words of the message, and the text of the line that the origin names.
FAILING = {
    "earlier_echo": (
        ">>> [61].pop()\n>>> [].sort() and 61\n61",
        "mismatch",
        "other output",
        "and 61",
    ),
    "echo_before_print": (
        ">>> 6 * 7\n>>> print(62)\n42\n62",
        "mismatch",
        "other output",
        "print(62)",
    ),
    "own_skipped": (
        ">>> class Skipped(Exception): pass\n>>> raise Skipped(63)",
        "failed",
        "Skipped",
        "ped(63)",
    ),
    "raises": (">>> 1\n1\n>>> 11 / 0", "failed", "ZeroDivisionError", "11 / 0"),
    "script_raises": ("for n in [1]:\n    a = 1\n    12 / 0", "failed", "ZeroDivision", "12 / 0"),
    "wrong": (">>> 13 + 1\n15", "mismatch", "other output", "13 + 1"),
    "no_output": (">>> a = 14\n14", "mismatch", "other output", "a = 14"),
    "stale_output": (">>> 15\n15\n>>> b = 15\n15", "mismatch", "other output", "b = 15"),
    "after_blank": (">>> print(16)\n\n61", "mismatch", "other output", "print(16)"),
    "dropped_code": (">>> if 1:\n...     pass\n\n...     17 / 0", "failed", "Zero", "17 / 0"),
    "before_prompt": ("18 / 0\n>>> 1\n1", "failed", "Zero", "18 / 0"),
    "wildcard_hides_no_error": (">>> 19 / 0\n...", "failed", "Zero", "19 / 0"),
    "other_type": (f">>> 20 / 0\n{TRACEBACK}ValueError: ...", "mismatch", "Zero", "20 / 0"),
    "other_text": (f">>> 21 / 0\n{TRACEBACK}ZeroDivisionError: no", "mismatch", "Zero", "21 / 0"),
    "type_suffix": (f">>> 22 / 0\n{TRACEBACK}DivisionError: ...", "mismatch", "Zero", "22 / 0"),
    "wrong_before_raising": (
        f">>> print(2301); 1 / 0\n1\n{TRACEBACK}ZeroDivisionError: ...",
        "mismatch",
        "before the exception",
        "2301",
    ),
    "deep": (">>> def f(): f()\n>>> f() or 2302", "failed", "RecursionError", "2302"),
    "mute_exception": (
        ">>> class Mute(Exception): __str__ = None\n>>> raise Mute(2303)",
        "failed",
        "Mute",
        "2303",
    ),
    "no_type": (f">>> 23 / 0\n{TRACEBACK}", "mismatch", "Zero", "23 / 0"),
    "not_raised": (
        f">>> c = 24\n{TRACEBACK}KeyError: 1",
        "mismatch",
        "not raise KeyError",
        "c = 24",
    ),
    "syntax": (">>> 1\n1\n>>> 25 +", "failed", "SyntaxError", "25 +"),
    # Python counts in the example's file, whose first line is the setup.
    "syntax_line": (">>> 1\n>>> 2\n>>> '45", "failed", "(detected at line 4)", "'45"),
    "unclosed_skip": (">>> f(  # doctest: +SKIP\n>>> 26 / 0", "failed", "Zero", "26 / 0"),
    "unknown": (">>> 1\n>>> 27  # doctest: +SKPI", "failed", "did you mean 'SKIP'", "+SKPI"),
    "bad_requires": (">>> # doctest: +REQUIRES(gpu)\n>>> 1", "failed", "env:NAME", "(gpu)"),
    "bad_timeout": (">>> # doctest: +TIMEOUT(soon)\n>>> 1", "failed", "a number", "(soon)"),
    "inline_skip_ends": (">>> 1  # doctest: +SKIP\n>>> 28 / 0", "failed", "Zero", "28 / 0"),
    "skip_under_statement": (">>> 1\n... # doctest: +SKIP\n>>> 29 / 0", "failed", "Zero", "29 / 0"),
    "skipped_comparison_runs": (">>> 30 / 0\n>>> # doctest: +SKIP\n1", "failed", "Zero", "30 / 0"),
    "requires_ends": (
        ">>> # doctest: +REQUIRES(module:nowhere)\n>>> 1\n"
        ">>> # doctest: -REQUIRES(module:nowhere)\n>>> 31 / 0",
        "failed",
        "Zero",
        "31 / 0",
    ),
    "input_": (">>> input('32')", "failed", "EOFError", "input('32')"),
    "exits": (">>> import sys\n>>> sys.exit(0)  # 33\n>>> 1 / 0", "failed", "left early", "# 33"),
    "exits_in_line": (">>> import sys; sys.exit(0); 34 / 0", "failed", "left early", "34 / 0"),
    "exits_in_suite": ("if 1:\n    exit(0)  # 35\n    1 / 0", "failed", "left early", "# 35"),
    "exits_in_function": (
        "def f():\n    exit(0)\n    1 / 0\nf()  # 46",
        "failed",
        "left early",
        "# 46",
    ),
    "exits_in_caller": (
        "def f(): exit(0)\ndef g(): f(); 1 / 0\ng()  # 47",
        "failed",
        "left early",
        "# 47",
    ),
    "thread": (f"{THREAD}t.start(); t.join()", "failed", "AssertionError", "assert not 48"),
    "unjoined_thread": (f"{THREAD.replace('48', '49')}t.start()", "failed", "Assert", "not 49"),
    "child_process": (
        "import multiprocessing as m\ndef f(): assert 0\np = m.get_context('fork').Process(target=f)\n"
        "p.start(); p.join()  # 50",
        "failed",
        "another process",
        "# 50",
    ),
    "lost_task": (
        ">>> import asyncio\n>>> async def f(): assert 0\n>>> _ = id(asyncio.create_task(f()))\n"
        ">>> await asyncio.sleep(0.051)",
        "failed",
        "a task",
        "0.051",
    ),
    "guarded": (">>> if __name__ == '__main__':\n...     53 / 0", "failed", "Zero", "53 / 0"),
    "indented": (">>> x = 1\n>>>     y = 52", "failed", "IndentationError", "y = 52"),
    "exits_badly": ("raise SystemExit(36)", "failed", "SystemExit: 36", "Exit(36)"),
    "hard_exit": (">>> import os\n>>> os._exit(0)  # 37\n>>> 1", "crashed", "status 0", "# 37"),
    "segfault": (">>> import ctypes\n>>> ctypes.string_at(38)", "crashed", "SIGSEGV", "at(38)"),
    "endless": (">>> # doctest: +TIMEOUT(1)\n>>> while 39: pass", "timeout", "1 s", "while 39"),
    "gigabyte": (">>> for n in range(1040): print('x' * 10**6)", "failed", "cut off", "1040"),
    "too_long": (">>> print('x' * 4_100_000)\nx...", "failed", "cut off", "4_100_000"),
    "interrupt": (">>> raise KeyboardInterrupt(42)", "failed", "KeyboardInterrupt", "rupt(42)"),
    "forged": (""">>> print('{"event": "done"}'); 43 / 0""", "failed", "Zero", "43 / 0"),
    "undefined": (">>> nowhere_44", "failed", "NameError", "nowhere_44"),
}

SKIPPED = {
    "all_skipped": (">>> # doctest: +SKIP('needs data')\n>>> 1 / 0", "needs data"),
    "bare_skip": (">>> 1 / 0  # doctest: +SKIP", "marked SKIP"),
    "skip_in_words": (">>> 1 / 0  # doctest: +SKIP too slow", "too slow"),
    "unmet": (">>> # doctest: +REQUIRES(env:HAVE, env:GPU_X)\n>>> 1 / 0", "requires env:GPU_X"),
    "no_module": (">>> # doctest: +REQUIRES(module:no.such)\n>>> 1 / 0", "requires module:no.such"),
    "other_python": (">>> # doctest: +REQUIRES(pypy)\n>>> 1 / 0", "requires pypy"),
    "asks": (">>> import unittest\n>>> raise unittest.SkipTest('no disk')\n>>> 1 / 0", "no disk"),
    "only_comments": (">>> # nothing", "the block holds no statement"),
    "by_setting": (">>> 1 / 0", "not today"),
}


@pytest.fixture(scope="module", params=["fork", pytest.param("spawn", marks=pytest.mark.slow)])
def table(request, tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("table"))
    site.examples(**PASSING, **{name: case[0] for name, case in (FAILING | SKIPPED).items()})
    site.settings("setup = 'given = 5'\nenv.HAVE = 'yes'\nskip.'lib.by_s*' = 'not today'")
    return site, site.check(isolation=request.param)


@pytest.mark.parametrize("name", PASSING)
def test_passes(table, name):
    assert table[1].about(name) == []
    assert table[1].reference(name).verdict == "passed"


@pytest.mark.parametrize("name", FAILING)
def test_fails_at_the_docstrings_line(table, name):
    site, checked = table
    _, kind, words, text = FAILING[name]
    finding = checked.finding(name)
    assert finding.rule == f"example-{kind}"
    assert checked.reference(name).verdict == kind.replace("mismatch", "failed")
    assert words in finding.message
    assert finding.origin.line == site.line_of(text)


@pytest.mark.parametrize("name", SKIPPED)
def test_skips_with_a_reason(table, name):
    reference = table[1].reference(name)
    assert (reference.verdict, reference.reason) == ("skipped", SKIPPED[name][1])


def test_statements_are_counted(table):
    reference = table[1].reference("skip_region")
    assert (reference.statements_run, reference.statements_skipped) == (1, 1)


def test_a_run_of_only_skips_warns(site):
    site.examples(f=">>> 1  # doctest: +SKIP")
    assert "every example was skipped" in site.check().report.warnings[0]


def test_traceback_has_true_lines_of_docstring_and_library(site):
    site.library(with_example("f", ">>> import lib\n>>> lib.f()", body="raise KeyError('no')"))
    site.page("lib.f")
    path = site.root / "src/lib/__init__.py"
    assert site.check().finding("f").detail.split("\n")[1:] == [
        f"  {path}:{site.line_of('>>> lib.f()')}",
        "    lib.f()",
        f"  {path}:{site.line_of('raise KeyError')}, in f",
        "    raise KeyError('no')",
        "KeyError: 'no'",
    ]


def test_broken_setup_is_blamed(site):
    site.examples(f=">>> 1\n1")
    finding = site.check(setup="import nowhere").finding("f")
    assert (finding.rule, finding.help) == ("example-failed", "correct the setup setting")


def test_non_ascii_output_in_the_c_locale(site):
    site.examples(good=">>> print('梯度 é')\n梯度 é", bad=">>> print('梯度')\n梯子")
    env = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    report = site.json("docs", env=env)
    assert [reference["verdict"] for reference in report["references"]] == ["passed", "failed"]
    assert "+ 梯度" in report["findings"][0]["detail"]
    assert "Traceback" not in site.cli("check", "docs", env=env).stderr


def test_optimize_variable_does_not_drop_assertions(site):
    site.examples(f="assert False")
    assert site.check(env={"PYTHONOPTIMIZE": "1"}).rules == ["example-failed"]


def blocks(*codes):
    return "\n".join(f"```python\n{code}\n```\n" for code in codes)


def test_names_come_from_setup_then_earlier_blocks_then_the_module(site):
    own = ">>> a, b, c, max(1, 2)\n('setup', 'block', 'module', 2)"
    site.library(
        "a = b = c = 'module'\nmax = None\n",
        function("g", blocks("a = b = 'block'", own)),
    )
    site.page("lib.g:2")
    checked = site.check(setup="a = 'setup'")
    finding = checked.finding("g:2")
    assert checked.verdicts == ["passed"]
    assert (finding.rule, finding.severity) == ("implicit-name", "note")
    assert finding.message.endswith("takes b from an earlier block and c from lib")


def test_only_the_earlier_blocks_that_matter_run(site):
    steps = ["n = 1", "items = [n]", "1 / 0", "items.append(2)", ">>> items\n[1, 2]", ">>> 3\n3"]
    site.library(function("f", blocks(*steps)))
    site.page("lib.f:5", "lib.f:6")
    checked = site.check()
    assert checked.verdicts == ["passed", "passed"]
    assert checked.rules == ["implicit-name"]


def test_a_broken_earlier_block_is_named(site):
    site.library(function("f", blocks("x = 1 / 0", ">>> x\n1")))
    site.page("lib.f:2")
    finding = site.check().about("f:2")[0]
    assert finding.message.startswith("an earlier block")
    assert finding.origin.line == site.line_of("1 / 0")


def test_defined_names_raise_no_note(site):
    code = ">>> from lib import *\n>>> def f(): return later, value\n>>> later = 1\n>>> f()\n(1, 2)"
    site.examples("value = later = 2\n", g=code)
    assert site.check().findings == ()


def test_an_object_named_like_a_builtin_is_the_one_tested(site):
    site.library(with_example("abs", ">>> abs(-1)\n1", body="return -1"))
    site.page("lib.abs")
    assert site.check().verdicts == ["failed"]


def test_another_language_is_shown_and_not_run(site):
    site.library(function("f", ".. code-block:: bash\n   :name: sh\n\n   exit 1"))
    site.page("lib.f:sh")
    reference = site.check().reference("f:sh")
    assert (reference.code, reference.language, reference.verdict) == ("exit 1", "bash", "skipped")


def test_doctest_directive_options_apply(site):
    site.library(function("f", ".. doctest::\n   :options: -ELLIPSIS\n\n   >>> 12\n   1..."))
    site.page("lib.f")
    assert site.check().rules == ["example-mismatch"]


@pytest.mark.skipif(sys.platform != "linux", reason="measures a Linux process")
@pytest.mark.slow
def test_a_gigabyte_of_output_takes_bounded_memory(site):
    site.examples(f=">>> for n in range(1000): print('x' * 10**6)\nx")
    limit = "import resource; resource.setrlimit(resource.RLIMIT_DATA, (400 * 10**6,) * 2)\n"
    site.write("capped.py", limit + "from sphinx_copyfrom.cli import main; main()")
    assert "cut off" in site.run("capped", "check", "docs").stdout


def test_code_that_lost_its_indent_is_not_dropped(site):
    site.library(
        function("f", "Example:\n    .. code-block:: python\n\n        x = 1\n    assert x == 2")
    )
    site.page("lib.f")
    assert "IndentationError" in site.check().finding("f").message  # as for a reader who pastes it


def test_help_names_the_likely_cause(site):
    site.library(
        with_example("escape", "x = 1\n# on \\n and more\nassert x == 2").replace('r"""', '"""'),
        with_example("comment", ">>> x = 1\n# add one"),
        with_example("logged", ">>> import logging; logging.warning('hi')\nhi"),
        function("blank", ">>> print('a\\n\\nb')\na\n\nb"),
        with_example(
            "unit",
            "import unittest\nclass T(unittest.TestCase):\n    def test(self): self.fail('why')\nunittest.main()",
        ),
    )
    hints = {"escape": 'r"""', "comment": ">>>", "logged": "standard error", "blank": "<BLANKLINE>"}
    site.page(*(f"lib.{name}" for name in [*hints, "unit"]))
    checked = site.check()
    for name, words in hints.items():
        assert words in checked.finding(name).help
    assert "AssertionError: why" in checked.finding("unit").detail


def test_what_passes_only_inside_its_module_gets_a_note(site):
    site.write("src/lib/other.py", "X = 1")
    site.examples(
        "from __future__ import annotations\nclass P:\n    def __repr__(self): return 'P()'\n",
        in_module=">>> class A: pass\n>>> A\n<class 'lib.A'>",
        in_main=">>> class A: pass\n>>> A\n<class '__main__.A'>",
        relative=">>> from .other import X\n>>> X\n1",
        file=">>> __file__.endswith('__init__.py')\nTrue",
        evaluated=">>> eval('P()')\nP()",
        future=">>> def f(a: Later): pass",
        wrong=">>> class A: pass\n>>> A\n<class 'other.A'>",
    )
    for checked in (site.check(), site.check()):
        assert checked.verdicts == ["passed"] * 6 + ["failed"]
        noted = [f.subject for f in checked.findings if f.rule == "implicit-name"]
        assert noted == ["lib.in_module", "lib.relative", "lib.file", "lib.evaluated", "lib.future"]
        assert "pasted into a script, it raised ImportError" in checked.finding("relative").message
    assert checked.reference("relative").cached


def test_a_variable_that_is_set_before_the_import_has_its_effect(site):
    code = ">>> import os; os.environ['MODE'] = 'fast'\n>>> import lib; lib.MODE\n"
    prelude = "import os\nMODE = os.environ.get('MODE', 'slow')\n"
    site.examples(prelude, right=f"{code}'fast'", wrong=f">>> def f(): pass\n{code}'slow'")
    assert site.check().verdicts == ["passed", "failed"]


def test_a_git_hooks_variables_do_not_reach_an_example(site, monkeypatch):
    site.examples(f="import os\nassert os.system('git init -q .') == 0 and os.path.isdir('.git')")
    monkeypatch.setenv("GIT_DIR", str(site.root / "real.git"))
    assert site.check().verdicts == ["passed"]
    assert not (site.root / "real.git").exists()
