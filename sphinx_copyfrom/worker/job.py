"""The life of a job's process: prepare the interpreter, import the package, do the work."""

from __future__ import annotations

import importlib
import json
import os
import sys
import tempfile
import traceback
from contextlib import suppress
from os import _exit
from typing import NoReturn

from . import bytecode, describe, execute, network
from .errors import describe_error
from .folder import Folder, Job
from .recording import recorder


def main(root: str) -> NoReturn:
    folder = Folder(root)
    with open(folder.job, encoding="utf-8") as file:
        job = json.load(file)
    if "socket" in job:
        os.set_inheritable(job["socket"], False)
    sys.path[:0] = job["path"]
    sys.argv[:] = [folder.script]
    bytecode.distrust_stale_caches()
    if not job["network"]:
        network.install_guard()
    with suppress(ImportError):
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if job["record"]:
        recorder.install(os.path.dirname(root), job["modules"][0], job["record"] == "calls")
    perform(job, folder)


def perform(job: Job, folder: Folder, forked: bool = False) -> NoReturn:
    status = 1
    try:
        os.environ["TMPDIR"] = tempfile.tempdir = folder.tmp
        package, *submodules = job["modules"]
        trace = None
        if not forked:
            recorder.start()
            if not _import([package], folder):
                _exit(0)
            trace = recorder.take(importing=True)
        if job["kind"] == "host":
            from . import host

            folder.restart_clock()  # a host has no time limit
            host.serve(job, trace, lambda job, folder: perform(job, folder, forked=True))
        else:
            if trace:
                folder.record("trace", trace=trace)
            recorder.start()
            if _import(submodules, folder):
                folder.restart_clock()
                folder.record("ready")
                _work(job, folder)
        status = 0
    except BaseException:
        traceback.print_exc()
    finally:
        _exit(status)  # neither wait for the library's threads nor run its exit handlers


def _import(modules: list[str], folder: Folder) -> bool:
    for name in modules:
        if name in sys.modules:
            continue
        folder.record("importing", module=name)
        try:
            importlib.import_module(name)
        except BaseException as error:
            absent = isinstance(error, ModuleNotFoundError) and error.name == name
            similar = describe.similar_package(name) if absent else None
            folder.record(
                "import-failed", error=describe_error(error), absent=absent, similar=similar
            )
            return False
    return True


def _work(job: Job, folder: Folder) -> None:
    if job["kind"] == "run":
        execute.run_example(job, folder)
        return
    for path in job["paths"]:
        folder.restart_clock()
        folder.record("described", **describe.describe(path, job["question"]))
    if trace := recorder.take(importing=True):
        folder.record("trace", trace=trace)
