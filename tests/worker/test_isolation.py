import contextlib
import os
import signal
import socket
import subprocess
import sys
import tempfile
import uuid

import pytest
from support import find_python, processes_with, wait_until, with_example

from sphinx_copyfrom.worker.execution import network

linux = pytest.mark.skipif(sys.platform != "linux", reason="inspects Linux processes")
forks = pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
both = pytest.mark.parametrize("isolation", [pytest.param("fork", marks=forks), "spawn"])


@both
def test_no_example_notices_another(site, isolation):
    look = ">>> import lib, os, numpy\n>>> lib.mode, os.listdir(), numpy.array([0.125])\n"
    look += "('eager', [], array([0.125]))\n"
    meddle = ">>> lib.mode = 'static'; open('x', 'w').close(); os.chdir('/')\n"
    meddle += ">>> numpy.set_printoptions(precision=1)\n"
    site.examples(
        "import numpy\nmode = 'eager'\n", **{f"f{n}": f"{look}{meddle}>>> {n}" for n in range(3)}
    )
    assert site.check(isolation=isolation, jobs=1).verdicts == ["passed"] * 3


def test_only_the_examples_own_package_is_loaded(site):
    site.write("src/other.py", with_example("g", ">>> import sys\n>>> 'lib' in sys.modules\nFalse"))
    site.write("src/lib/sub.py", with_example("h", ">>> 1"))
    site.examples(f=">>> import sys\n>>> {'other', 'lib.sub', 'sphinx'} & set(sys.modules)\nset()")
    site.page("lib.f", "lib.sub.h", "other.g")
    assert site.check().verdicts == ["passed"] * 3
    assert "lib" not in sys.modules


def test_many_packages(site):
    for n in range(8):
        site.write(f"src/p{n}.py", with_example("f", f">>> {n}\n{n}"))
    site.page(*(f"p{n}.f" for n in range(8)))
    assert site.check().verdicts == ["passed"] * 8


def test_forks_draw_different_random_numbers(site, log):
    draw = f">>> import numpy\n>>> print(numpy.random.rand(), file=open({str(log)!r}, 'a'))\n"
    site.examples("import numpy.random\n", f=draw + ">>> 1", g=draw + ">>> 2")
    site.check()
    assert len(set(log.read_text().split())) == 2


@forks
def test_solo_gets_a_fresh_interpreter(site):
    same = ">>> import lib, os\n>>> lib.pid == os.getpid()\n"
    site.examples(
        "import os\npid = os.getpid()\n", f=same + "False", g=f"{same}True\n>>> # doctest: +SOLO"
    )
    assert site.check().verdicts == ["passed", "passed"]


@both
def test_jobs_run_at_once(site, log, isolation):
    def meet(mine, other):
        return (
            f"import os, time\nos.mkdir({str(log.parent / mine)!r})\n"
            f"while not os.path.exists({str(log.parent / other)!r}):\n    time.sleep(0.01)"
        )

    site.examples(f=meet("a", "b"), g=meet("b", "a"))
    assert site.check(jobs=2, isolation=isolation).verdicts == ["passed", "passed"]


@pytest.mark.parametrize("wait", ["result()", "result(timeout=1)"])
def test_a_library_with_threads_is_tried_again_afresh(site, wait):
    prelude = "import concurrent.futures\npool = concurrent.futures.ThreadPoolExecutor(1)\n"
    prelude += "pool.submit(int).result()\n"
    site.examples(prelude, f=f">>> import lib\n>>> lib.pool.submit(int).{wait}\n0", g=">>> 1\n2")
    assert site.check(timeout=3).verdicts == ["passed", "failed"]


@forks
def test_a_library_that_ignores_child_signals(site):
    site.examples("import signal\nsignal.signal(signal.SIGCHLD, signal.SIG_IGN)\n", f=">>> 1\n1")
    assert site.check().verdicts == ["passed"]


@pytest.fixture
def scratch():
    """A temporary folder with a path so short that a check uses it, unlike `tmp_path`."""
    with tempfile.TemporaryDirectory() as folder:
        yield folder


@both
def test_an_example_that_kills_its_watcher_spares_the_others(site, scratch, isolation):
    site.examples(f="import os\nos.kill(os.getppid(), 9)\nos._exit(0)", g=">>> 1\n1")
    checked = site.check(isolation=isolation, jobs=1, env={"TMPDIR": scratch})
    assert checked.verdicts == ["crashed", "passed"]


LITTER = """
import subprocess, sys, tempfile
sleep = [sys.executable, '-c', 'import time; time.sleep(300)']
subprocess.Popen(sleep)
subprocess.Popen(sleep, start_new_session=True)
tempfile.mkdtemp()
open('litter', 'w').close()
"""


class Marked:
    """An environment by which the processes and files of one check can be found."""

    def __init__(self, scratch):
        self.mark, self.scratch = uuid.uuid4().hex, scratch
        self.env = {"TEST_MARK": self.mark, "TMPDIR": scratch}

    def left_behind(self):
        return processes_with(self.mark) + os.listdir(self.scratch)


@linux
@both
def test_nothing_is_left_behind(site, scratch, isolation):
    site.examples(f=LITTER, g=LITTER + "# doctest: +TIMEOUT(1)\nwhile True: pass", h=">>> 1\n1")
    marked = Marked(scratch)
    report = site.json("docs", "--isolation", isolation, env=marked.env)
    assert [r["verdict"] for r in report["references"]] == ["passed", "timeout", "passed"]
    assert marked.left_behind() == []


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["passed", "timeout", "killed"])
def test_a_process_that_an_example_starts_ends_with_it(site, scratch, ending):
    """Seen through a socket that the process holds, so it needs no /proc."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(60)
        hold = f"import socket; s = socket.create_connection({server.getsockname()}); print(flush=True); s.recv(1)"
        site.examples(
            f="import os, subprocess, sys\nopen('locked', 'w').close()\nos.chmod('locked', 0o400)\n"
            f"subprocess.Popen([sys.executable, '-c', {hold!r}], stdout=-1).stdout.readline()\n"
            + ("" if ending == "passed" else "import time; time.sleep(300)")
        )
        limit = "8" if ending == "timeout" else "300"
        command = [sys.executable, "-m", "sphinx_copyfrom", "check", site.docs, "--timeout", limit]
        env = {**os.environ, "TMPDIR": scratch}
        with (
            subprocess.Popen([*command, "--isolation=spawn"], env=env) as check,
            server.accept()[0] as held,
        ):
            assert os.listdir(scratch) or ending == "passed"
            if ending == "killed":
                check.kill()
            held.settimeout(60)
            with contextlib.suppress(ConnectionResetError):
                assert held.recv(1) == b""
    assert (check.returncode == 0) == (ending == "passed")
    wait_until(lambda: not os.listdir(scratch))


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="needs Unix sockets")
@both
@pytest.mark.parametrize("length", [28, 57])  # the longest that is used, and that of macOS
def test_a_socket_fits_in_the_temporary_folder(site, scratch, isolation, length):
    os.makedirs(folder := f"{scratch}/x".ljust(length, "x"))
    site.examples(
        f="import multiprocessing, tempfile\nif __name__ == '__main__':\n"
        "    assert multiprocessing.Manager().list([1])[0] == 1\n"
        "    assert len(tempfile.gettempdir() + '/pymp-12345678/listener-12345678') < 104"
    )
    assert site.check(isolation=isolation, env={"TMPDIR": folder}).verdicts == ["passed"]


@linux
@both
@pytest.mark.parametrize("stage", ["import", "example"])
@pytest.mark.parametrize("how", ["SIGINT", "SIGKILL"])
@pytest.mark.slow
def test_an_interrupted_or_killed_check_leaves_nothing(site, scratch, log, isolation, stage, how):
    started = log
    hang = f"{LITTER}open({str(started)!r}, 'w').close()\nwhile True: pass\n"
    site.examples(hang if stage == "import" else "", f=hang)
    marked = Marked(scratch)
    with subprocess.Popen(
        [sys.executable, "-m", "sphinx_copyfrom", "check", site.docs, "--isolation", isolation],
        env={**os.environ, **marked.env},
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        wait_until(started.exists)
        assert len(processes_with(marked.mark)) >= 4
        os.killpg(process.pid, signal.Signals[how])
        errors = process.communicate(timeout=30)[1]
    if how == "SIGINT":
        assert (process.returncode, errors) == (130, b"copyfrom: interrupted\n")
        assert marked.left_behind() == []
    wait_until(lambda: not marked.left_behind())


def simulated(event, arguments):
    """An example that raises an audit event and connects to nothing."""
    return (
        f"import socket, sys\ntry:\n    sys.audit({event!r}, {arguments})\n"
        "except OSError:\n    pass\n1 / 0"
    )


@both
def test_the_network_guard_skips_at_once(site, isolation):
    site.examples(
        connect=simulated("socket.connect", "socket.socket(), ('192.0.2.1', 80)"),
        send=simulated("socket.sendto", "socket.socket(), ('192.0.2.1', 53)"),
        look_up=simulated("socket.getaddrinfo", "'docs.invalid', 80, 0, 0, 0"),
        own_name=simulated("socket.gethostbyname", "socket.gethostname()"),
        failed_first=">>> 1\n2\n>>> import sys; sys.audit('socket.gethostbyname', 'docs.invalid')",
    )
    checked = site.check(isolation=isolation)
    assert checked.verdicts == ["skipped", "skipped", "skipped", "failed", "failed"]
    assert checked.reference("look_up").reason == "needs the network (docs.invalid)"
    assert site.check(isolation=isolation, network=True).verdicts == ["failed"] * 5


DOWNLOADS = """
    import sys, time
    def fetch():
        sys.audit("socket.getaddrinfo", "data.invalid", 443, 0, 0, 0)
    def quietly(fallback):
        try:
            fetch()
        except OSError:
            return fallback
    def stubbornly(pause):
        while True:
            try:
                return fetch()
            except BaseException:
                time.sleep(pause)
"""


@pytest.mark.parametrize("call", ["fetch()", "quietly(None)", "stubbornly(0)", "stubbornly(600)"])
def test_a_page_goes_on_without_what_needed_the_network(site, call):
    needs = f">>> import lib\n>>> data = lib.{call}\n>>> rows = []\n>>> rows.append(data[0])\n"
    needs += ">>> rows\n[1]\n"
    site.library(DOWNLOADS)
    site.write("docs/right.rst", f"{needs}>>> 1\n1")
    site.write("docs/wrong.rst", f">>> 1\n2\n{needs}>>> lib.absent\n>>> data = 3\n>>> data\n4")
    for checked in (site.check(like="doctest"), site.check(like="doctest")):
        assert [(f.path[-9:], f.line) for f in checked.findings] == [
            ("wrong.rst", n) for n in (1, 9, 11)
        ]
        right, wrong = checked.report.references
        assert (right.verdict, right.reason) == ("skipped", "needs the network (data.invalid)")
        assert right.statements_skipped == (2 if "quietly" in call else 3)
        assert wrong.verdict == "failed"


def test_a_lookup_that_the_library_survives_excuses_no_later_statement(site):
    site.library(DOWNLOADS)
    site.write(
        "docs/a.rst", ">>> import lib\n>>> lib.quietly(1)\n1\n>>> n = lib.quietly(1)\n>>> n\n2"
    )
    checked = site.check(like="doctest")
    assert [finding.line for finding in checked.findings] == [5]
    assert checked.report.references[0].statements_skipped == 0


def test_loopback_works_and_proxies_are_bypassed(site):
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        site.examples(
            f=f">>> import os, socket\n>>> socket.create_connection(('localhost', {port})).close()\n"
            ">>> os.environ['no_proxy']\n'*'"
        )
        assert site.check().verdicts == ["passed"]


def test_a_host_name_is_refused_before_it_is_resolved():
    class Socket:
        def connect(self, address):
            return address

        connect_ex = sendto = connect

    network.check_before_resolving(Socket)
    assert Socket().connect(("localhost", 80)) == ("localhost", 80)
    with pytest.raises(ConnectionRefusedError, match=r"docs\.invalid"):
        Socket().connect(("docs.invalid", 80))


@both
@pytest.mark.parametrize("version", ["3.9", "3.13"])
def test_another_interpreter(site, version, isolation):
    python = find_python(version) or pytest.skip(f"no Python {version}")
    site.examples(
        "value = 1\n",
        f=f">>> import sys, asyncio\n>>> await asyncio.sleep(0, '%d.%d' % sys.version_info[:2])\n'{version}'",
        g=">>> value\n1\n>>> 1 + 1\n3",
        h=">>> type Pair = tuple[int, int]",
    )
    checked = site.check(python=python, isolation=isolation)
    assert checked.verdicts == ["passed", "failed", "failed" if version == "3.9" else "passed"]
    assert checked.about("g")[0].origin.line == site.line_of("1 + 1")
