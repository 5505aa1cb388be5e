"""The example reads a file's time, which the cache cannot see, so the test decides each toss."""

import os
import sys

import pytest


@pytest.fixture
def toss(site):
    coin = site.write("coin", "")
    site.examples(f=f">>> import os; os.stat({str(coin)!r}).st_mtime\n1.0")

    def check(passes, **settings):
        os.utime(coin, (1, 1 if passes else 2))
        checked = site.check(**settings)
        return checked.verdicts[0], checked.reference("f").cached, "flaky-example" in checked.rules

    return check


def test_a_pass_after_a_failure_warns_and_is_not_kept(toss, site):
    assert [toss(passes) for passes in (False, False, True, True, False)] == [
        ("failed", False, False),
        ("failed", False, False),
        ("passed", False, True),
        ("passed", False, True),
        ("failed", False, True),
    ]
    site.examples(f=">>> 1\n1")
    assert [toss(True) for _ in range(2)] == [("passed", False, False), ("passed", True, False)]


def test_repeating_drops_a_kept_pass(toss):
    assert [toss(True), toss(False)] == [("passed", False, False), ("passed", True, False)]
    assert toss(False, repeat=2) == ("failed", False, True)
    assert toss(False)[0] == "failed"


def test_enough_passes_clear_the_warning(toss):
    toss(False)
    assert [toss(True, repeat=20)[2], toss(True)[2]] == [True, False]


def test_repeat_finds_a_flaky_page_without_a_cache(site):
    site.write("docs/a.rst", ">>> import os; os.urandom(1) < b'\\x80'\nTrue")
    report = site.json("docs", "--run-inline", "--no-cache", "--repeat=40")
    assert [f["rule"] for f in report["findings"]] == ["example-mismatch", "flaky-example"]


SERVER = """
    import threading
    server = threading.Thread(target=threading.Event().wait, daemon=True)
    server.start()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
@pytest.mark.parametrize("passes", ["runs > 1", "runs % 2 == 0", "runs == 2"])
def test_a_fresh_interpreter_hides_no_failure_that_threads_do_not_explain(site, log, passes):
    count = f">>> with open({str(log)!r}, 'a') as file: runs = file.tell() + file.write('.')"
    site.examples(
        SERVER,
        counts=f"{count}\n>>> {passes}\nTrue",
        needs_it=">>> import lib\n>>> lib.server.is_alive()\nTrue",
    )
    checked = site.check(isolation="fork")
    assert checked.verdicts == ["failed", "passed"]
    assert checked.rules == ["example-mismatch", "flaky-example"]
