"""Run jobs in parallel, each in its own process, and leave nothing behind."""

import os
import re
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from pathlib import Path

from ..core.errors import CheckError
from ..core.project_folder import project_folders
from ..core.settings.schema import Settings
from ..examples.example import Example
from ..examples.imports import leading_imports
from ..examples.judging import judge
from ..worker.protocol import (
    Describe,
    Ending,
    FileRules,
    Flaky,
    Job,
    Milestone,
    PytestCommand,
    QuestionSpec,
    Recording,
    Replay,
    Reply,
    Traced,
    Work,
)
from .sharing import ImportTree
from .workers import ForkServer, Server, SpawningSupervisor, Supervisor, SupervisorLost

LEAST_IMPORT_SECONDS = 15.0
_SPARE_SERVERS = 4
_IN_HOME = re.compile(r"/home/\.")
_CONFIRMING_FORKS = 4  # a coin's toss then passes for a need of threads in 1 check of 128


class Pool:
    """Nothing starts until a job needs it. `executor` has a thread for each job at once.

    Jobs leave traces of the "files" that they use, or of their "calls" too, as `record` says.
    """

    def __init__(self, settings: Settings, root: Path, record: Recording | None = None) -> None:
        if settings.isolation == "fork" and not hasattr(os, "fork"):
            raise CheckError("this system cannot fork; set isolation to 'spawn' or 'auto'")
        self.settings = settings
        self._root, self._record, self._files = root, record, _file_rules(settings, root)
        self._import_timeout = max(settings.timeout, LEAST_IMPORT_SECONDS)
        self.executor = ThreadPoolExecutor(settings.jobs, "copyfrom")
        self._forks = settings.isolation == "fork" or (
            settings.isolation == "auto" and sys.platform == "linux"
        )
        self._lock = threading.Lock()
        self._closed = False
        self._servers: dict[tuple[str, bool], ForkServer] = {}  # by package, and use of pytest
        self._trees: dict[ForkServer, ImportTree] = {}
        self._idle: list[Supervisor] = []
        self._busy: set[Supervisor] = set()

    def cancel(self) -> None:
        """From any thread: end every job, and refuse new ones."""
        with self._lock:
            self._closed = True
            for supervisor in self._busy:
                supervisor.hang_up()
            for server in self._servers.values():
                server.hang_up()

    def close(self) -> None:
        self.cancel()
        self.executor.shutdown(cancel_futures=True)
        for server in self._servers.values():
            self._close_server(server)
        for supervisor in self._idle:
            supervisor.close()

    def _close_server(self, server: ForkServer) -> None:
        for branch in self._trees.pop(server, ()):
            branch.close()
        server.close()

    def preload(self, package: str, *, with_pytest: bool = False) -> None:
        """Start importing a package, without waiting for it."""
        if self._forks and len(self._servers) < _SPARE_SERVERS:
            with suppress(SupervisorLost), self._fork_server(package, with_pytest):
                pass

    def describe(
        self, modules: Sequence[str], questions: list[QuestionSpec], *, with_pytest: bool = False
    ) -> Reply:
        """The modules are imported first. The first of them is the package."""
        work = Describe(kind="describe", questions=questions)
        return self._perform(self._job(work, modules, self._import_timeout, with_pytest))

    def run(self, example: Example, *, observe: bool = False, share: bool = False) -> Reply:
        """With `share`, a fork server may have made the imports that the example begins with."""
        reply = self._run(example, observe, share)
        return self._run(example, observe, share) if _lost_a_race(reply) else reply

    def _run(self, example: Example, observe: bool, share: bool) -> Reply:
        settings = self.settings
        job = self._example_job(example, example.work(settings, observe))

        def failed(reply: Reply) -> bool:
            return judge(example, reply, settings).problem is not None

        def alone() -> Reply:
            return self._perform(job, fresh=example.solo, failed=failed, confirm=True)

        imports = self._shareable_imports(example) if share and not example.solo else ()
        shared = partial(self._in_a_branch, job, imports, example.watch_prints)
        if not (first := shared() if imports else None):
            return alone()
        # Whether imports are shared depends on the other examples, so that may fail nothing.
        return _second_try(first, shared, alone, failed) if failed(first) else first

    def _shareable_imports(self, example: Example) -> list[str]:
        """A module in the example's own folder is found only from there."""
        imports = leading_imports(example, self.settings.setup) if self._forks else []
        if example.folder is None:
            return imports
        folder = self._root / example.folder
        tops = (re.split("[.:]", step)[0] for step in imports)
        is_near = ((folder / top).exists() or (folder / f"{top}.py").exists() for top in tops)
        return imports[: next((n for n, near in enumerate(is_near) if near), None)]

    def replay(self, example: Example, work: Replay) -> Reply:
        def failed(reply: Reply) -> bool:
            return any(event["event"] == "step" and event["error"] for event in reply["events"])

        job = self._example_job(example, work)
        return self._perform(job, fresh=example.solo, failed=failed)

    def _example_job(self, example: Example, work: Work) -> Job:
        imported = "builtins" if example.prepares_its_import else example.package
        timeout = example.timeout or self.settings.timeout
        job = self._job(work, [imported], timeout, with_pytest=example.item is not None)
        if example.folder is not None:
            start = os.path.normpath(self._root / example.folder)
            job["files"] = _starting_in(start, self._files, not self.settings.working_copy)
        return job

    def _perform(
        self,
        job: Job,
        *,
        fresh: bool = False,
        failed: Callable[[Reply], bool] = lambda _: False,
        confirm: bool = False,
    ) -> Reply:
        """A fork lacks the import's threads, so a job that may have needed them is tried afresh.

        With `confirm`, a pass on that try counts only if the way of starting made the difference.
        """
        first, is_suspect = (None, False) if fresh else self._in_a_fork(job, failed)
        if first and not is_suspect:
            return first
        if not first or not confirm:
            return self._afresh(job)
        again = partial(self._in_a_fork, job, failed)
        return _second_try(first, lambda: again()[0], partial(self._afresh, job), failed)

    def _in_a_fork(self, job: Job, failed: Callable[[Reply], bool]) -> tuple[Reply | None, bool]:
        """The reply if a fork could be had, and whether the lack of threads may have spoilt it."""
        if self._forks:
            with suppress(SupervisorLost), self._server_of(job) as server:
                if failure := server.await_import():
                    return failure, False
                assert server.ready
                reply = self._send_to(server, job)
                died = reply["ending"]["event"] == "timeout" or bool(reply["ending"]["status"])
                if died and not any(event["event"] == "network" for event in reply["events"]):
                    return reply, server.ready["has_threads"]
                return reply, server.ready["has_python_threads"] and failed(reply)
        return None, False

    def _in_a_branch(self, job: Job, imports: Sequence[str], watch_prints: bool) -> Reply | None:
        """None if no server has made more of these imports than the package's own."""
        with suppress(SupervisorLost), self._server_of(job) as trunk:
            if not trunk.await_import():
                server = self._trees[trunk].server_for(imports, watch_prints)
                return None if server is trunk else self._send_to(server, job)
        return None

    def _send_to(self, server: Server, job: Job) -> Reply:
        assert server.ready
        reply = self._send(job, server.idle, server.fork_supervisor)
        # A job in a fresh interpreter would have traced the import itself.
        reply["events"].insert(0, Traced(event="trace", trace=server.ready["trace"]))
        return reply

    def _server_of(self, job: Job) -> AbstractContextManager[ForkServer]:
        return self._fork_server(job["modules"][0], with_pytest=bool(job["pytest"]))

    def _afresh(self, job: Job) -> Reply:
        try:
            return self._send(job, self._idle, lambda: SpawningSupervisor(self.settings))
        except SupervisorLost:
            ending = Ending(event="exit", status=None, limit=0, elapsed=0, stderr="")
            return Reply(events=[Milestone(event="ready")], ending=ending)

    def _job(
        self, work: Work, modules: Sequence[str], timeout: float | None, with_pytest: bool
    ) -> Job:
        folder, *arguments = self.settings.pytest or [""]
        return Job(
            work=work,
            modules=list(modules),
            timeout=timeout,
            import_timeout=self._import_timeout,
            path=list(self.settings.path),
            record=self._record,
            network=self.settings.network,
            files=self._files,
            pytest=PytestCommand(folder=folder, arguments=arguments) if with_pytest else None,
        )

    def _send(self, job: Job, idle: list[Supervisor], start: Callable[[], Supervisor]) -> Reply:
        with self._lock:
            self._refuse_if_closed()
            supervisor = idle.pop() if idle else None
        supervisor = supervisor or start()
        try:
            with self._lock:
                self._refuse_if_closed()
                self._busy.add(supervisor)
            supervisor.send(job)
            reply = supervisor.receive()
        except BaseException:
            supervisor.close()
            raise
        finally:
            with self._lock:
                self._busy.discard(supervisor)
        idle.append(supervisor)
        return reply

    @contextmanager
    def _fork_server(self, package: str, with_pytest: bool) -> Iterator[ForkServer]:
        with self._lock:
            self._refuse_if_closed()
            if (key := (package, with_pytest)) not in self._servers:
                unused = [name for name, server in self._servers.items() if not server.users]
                for name in unused[:-_SPARE_SERVERS]:
                    self._close_server(self._servers.pop(name))
                self._servers[key] = ForkServer(
                    self.settings, lambda work: self._job(work, [package], None, with_pytest)
                )
                self._trees[self._servers[key]] = ImportTree(self._servers[key])
            server = self._servers[key]
            server.users += 1
        try:
            yield server
        finally:
            with self._lock:
                server.users -= 1

    def _refuse_if_closed(self) -> None:
        if self._closed:
            raise SupervisorLost


def _file_rules(settings: Settings, root: Path) -> FileRules:
    folders = project_folders(root, settings.path)
    rules = FileRules(
        protected=folders,
        writable=settings.working_dir,
        copied=None,
        start="",
        copies_only_start=False,
    )
    return _starting_in(settings.working_copy, rules, False) if settings.working_copy else rules


def _starting_in(start: str, rules: FileRules, copies_only_start: bool) -> FileRules:
    """The copy holds all of that folder's project, so that `..` works too."""
    copied = next(filter(Path(start).is_relative_to, rules["protected"]), start)
    inside = os.path.relpath(start, copied)
    return {**rules, "copied": copied, "start": inside, "copies_only_start": copies_only_start}


def _lost_a_race(reply: Reply) -> bool:
    """Examples share a stand-in home, so two may both find a cache folder missing, and make it."""
    errors = (event["error"] for event in reply["events"] if event["event"] == "finish")
    return any(
        error["type"] == "FileExistsError" and _IN_HOME.search(error["message"])
        for error in filter(None, errors)
    )


def _second_try(
    first: Reply,
    first_way: Callable[[], Reply | None],
    second_way: Callable[[], Reply],
    failed: Callable[[Reply], bool],
) -> Reply:
    """After a failure. A pass counts only if the way of starting made the difference."""
    if failed(second := second_way()):
        return second
    hung = first["ending"]["event"] == "timeout"
    for _ in range(1 if hung else _CONFIRMING_FORKS):  # each hang costs the whole time limit
        if (again := first_way()) and not failed(again):
            return _as_flaky(first)
    return _as_flaky(first) if failed(second_way()) else second


def _as_flaky(reply: Reply) -> Reply:
    return Reply(events=[*reply["events"], Flaky(event="flaky")], ending=reply["ending"])
