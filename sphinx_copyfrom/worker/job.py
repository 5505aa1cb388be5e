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
    perform(job, folder)


def perform(job: Job, folder: Folder) -> NoReturn:
    status = 1
    try:
        os.environ["TMPDIR"] = tempfile.tempdir = folder.tmp
        if _import(job["modules"], folder):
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
    elif job["kind"] == "describe":
        for path in job["paths"]:
            folder.restart_clock()
            folder.record("described", **describe.describe(path))
    else:
        from . import host

        host.serve(job, perform)
