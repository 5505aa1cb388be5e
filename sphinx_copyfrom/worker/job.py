"""The life of a job's process: prepare the interpreter, import the package, do the work."""

from __future__ import annotations

import gc
import importlib
import json
import os
import socket
import sys
import tempfile
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from os import _exit

from .errors import describe_error
from .execution import execute, network
from .guard.working_copy import copy_of
from .guard.writes import guard
from .inspection import describe
from .processes import bytecode, copies
from .processes.folder import Folder
from .protocol import (
    Describe,
    Described,
    ImportFailed,
    Importing,
    Job,
    Milestone,
    PytestCommand,
    RunExample,
    Trace,
    Traced,
)
from .replaying.replay import replay
from .tracing.recording import recorder
from .tracing.traces import package_folders


def main(root: str) -> None:
    folder = Folder(root)
    with open(folder.job, encoding="utf-8") as file:
        job: Job = json.load(file)
    if job["work"]["kind"] == "fork-server":
        os.set_inheritable(job["work"]["socket"], False)
    sys.path[:0] = job["path"]
    sys.argv[:] = [folder.script]
    bytecode.distrust_stale_caches()
    copies.import_edited_copies()
    if not job["network"]:
        network.install_guard()
    with suppress(ImportError):
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    guard.install(os.path.dirname(root))
    bytecode.leave_to_supervisor(folder, guard.protects)
    if job["record"]:
        recorder.install(os.path.dirname(root), job)
        recorder.stand_ins[guard.home.path] = guard.home.real
    perform(job, folder)


def perform(job: Job, folder: Folder, forked: bool = False) -> None:
    """It ends the process."""
    with _then_exit():
        os.environ["TMPDIR"] = tempfile.tempdir = folder.tmp
        if os.name == "nt":
            os.environ["TEMP"] = os.environ["TMP"] = folder.tmp
        if forked:
            _work(job, folder, None)
        recorder.start()
        if not _import(job["modules"][:1], folder):
            return

        def work() -> None:
            _work(job, folder, recorder.take(importing=True))

        if job["pytest"]:
            _under_pytest(job["pytest"], folder, work)
        else:
            work()


@contextmanager
def _then_exit() -> Iterator[None]:
    status = 1
    try:
        yield
        status = 0
    except BaseException:
        traceback.print_exc()
    finally:
        _exit(status)  # neither wait for the library's threads nor run its exit handlers


def _under_pytest(command: PytestCommand, folder: Folder, work: Callable[[], object]) -> None:
    from .under_pytest import loading

    folder.record(Importing(event="importing", module="pytest"))
    try:
        loading.load(command, work)
    except BaseException as error:
        cause = describe_error(error)
        folder.record(ImportFailed(event="import-failed", error=cause, absent=False, similar=None))


def _work(job: Job, folder: Folder, trace: Trace | None) -> None:
    """`trace` is that of the import, unless a fork server has told it already."""
    (package, *submodules), work = job["modules"], job["work"]
    with _then_exit():
        if work["kind"] == "fork-server":
            from .processes import fork_server

            folder.restart_clock()  # a fork server has no time limit
            control = socket.socket(fileno=work["socket"])
            fork_server.serve(job, control, trace, partial(perform, forked=True))
            return
        if trace:
            folder.record(Traced(event="trace", trace=trace))
        guard.enforce(job["files"], package_folders(package), folder)
        _start_in_copy(job, folder)
        recorder.start()
        if not _import(submodules, folder):
            return
        folder.restart_clock()
        folder.record(Milestone(event="ready"))
        if work["kind"] == "run":
            _run(work, package, folder)
        elif work["kind"] == "replay":
            replay(work, package, folder)
        else:
            _describe(work, folder)


def _run(work: RunExample, package: str, folder: Folder) -> None:
    session = execute.Session(work, folder)
    run = partial(execute.run_example, work, package, session)
    if work["item"]:
        from .under_pytest.running import run_as_item

        run_as_item(work["item"], session, run)
    else:
        run()


def _start_in_copy(job: Job, folder: Folder) -> None:
    work, project = job["work"], job["files"]["copied"]
    example = work["example"] if work["kind"] == "replay" else work
    if project and example["kind"] == "run":
        copy = copy_of(project, os.path.dirname(folder.root))
        example["cwd"] = os.path.join(copy, job["files"]["start"])
        recorder.stand_ins[copy] = project


def _import(modules: list[str], folder: Folder) -> bool:
    for name in modules:
        if name in sys.modules:
            continue
        folder.record(Importing(event="importing", module=name))
        try:
            importlib.import_module(name)
        except BaseException as error:
            absent = isinstance(error, ModuleNotFoundError) and error.name == name
            similar = describe.similar_package(name) if absent else None
            cause = describe_error(error)
            folder.record(
                ImportFailed(event="import-failed", error=cause, absent=absent, similar=similar)
            )
            return False
    return True


def _describe(work: Describe, folder: Folder) -> None:
    recorder.stop_following_calls()
    gc.set_threshold(50_000)  # or parsing the library's files would be mostly collecting
    for question in work["questions"]:
        folder.restart_clock()
        folder.record(Described(event="described", answer=describe.describe(question)))
    if trace := recorder.take(importing=True):
        folder.record(Traced(event="trace", trace=trace))
