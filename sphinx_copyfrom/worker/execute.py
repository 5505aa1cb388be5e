"""Run one example as `__main__`, and journal what each statement did. Judging is not done here."""

from __future__ import annotations

import builtins
import inspect
import os
import signal
import sys
import traceback
import types
from collections.abc import Coroutine
from contextlib import suppress
from os import getpid
from typing import Any

from . import network, variables
from .conditions import is_met
from .errors import describe_error
from .folder import Folder, Job
from .names import Borrowing
from .recording import recorder
from .script import SETUP, Script, Statement, has_more_after


def run_example(job: Job, folder: Folder) -> None:
    session = _Session(folder)
    if job.get("observe"):
        session.record("places", places=variables.places(folder.root, job["modules"][0]))
        variables.seed()
        echoed = variables.keep_echoes()
    setup = session.script.add(SETUP, [(0, {"line": 0, "source": job["setup"]})], echo=False)
    if job["setup"]:
        session.script.write(setup)
        if not session.run(setup, [], {}):
            return
    from_setup = dict(session.namespace)

    unmet = [condition for condition in job["conditions"] if not is_met(condition)]
    *earlier, example = [
        session.script.add(number, _runnable(block["statements"], unmet), block["echo"])
        for number, block in enumerate(job["blocks"])
    ]
    borrowing = Borrowing(example, earlier, job, set(from_setup))
    folder.record("plan", unmet=unmet, blocks=borrowing.from_blocks, module=borrowing.from_module)
    session.script.write(setup + borrowing.statements + example)
    session.namespace.update(borrowing.values)
    if session.run(borrowing.statements, example, from_setup):
        session.record("done")
        session.record("trace", trace=recorder.take())
        if job.get("observe"):
            given = {**from_setup, **borrowing.values}
            for name, text in variables.left({**session.namespace, **echoed}, given):
                session.record("variable", name=name, text=text)


def _runnable(statements: list[Any], unmet: list[str]) -> list[tuple[int, Any]]:
    return [
        (index, spec)
        for index, spec in enumerate(statements)
        if not spec["skip"] and not set(spec["requires"]).intersection(unmet)
    ]


class _Session:
    def __init__(self, folder: Folder) -> None:
        self.script = Script(folder.script)
        self._folder = folder
        self._pid = getpid()
        module = types.ModuleType("__main__")
        self.namespace = vars(module)
        self.namespace.update(__file__=folder.script, __builtins__=builtins)
        sys.modules["__main__"] = module
        if "__mp_main__" in sys.modules:  # multiprocessing's alias, from before this module
            sys.modules["__mp_main__"] = module
        sys.argv[:] = [folder.script]
        sys.displayhook = sys.__displayhook__
        os.chdir(folder.cwd)
        sys.path.insert(0, folder.cwd)
        if "numpy.random" in sys.modules:  # or every fork would draw the same numbers
            sys.modules["numpy.random"].seed()
        network.listeners.append(self._stop_for_network)

    def record(self, event: str, **facts: Any) -> None:
        if getpid() == self._pid:  # not from a process that the example forked
            self._folder.record(event, **facts)

    def _stop_for_network(self, host: str) -> None:
        # An exception would not do: libraries catch it and try again.
        self._folder.record("network", host=host)
        self.record("trace", trace=recorder.take())
        if getpid() != self._pid:
            os.kill(self._pid, signal.SIGKILL)
        os._exit(0)

    def run(self, before: list[Statement], own: list[Statement], kept: dict[str, Any]) -> bool:
        """Whether every statement ran. What `before` does to the names in `kept` is undone."""

        async def both() -> bool:
            if not await self._run_all(before, may_exit=False):
                return False
            self.namespace.update(kept)
            return await self._run_all(own, may_exit=True)

        if any(_awaits(code) for statement in before + own for _, code in statement.pieces):
            import asyncio

            # One task runs them all, so they share its loop and its context variables.
            return asyncio.new_event_loop().run_until_complete(both())
        return _run_without_loop(both())

    async def _run_all(self, statements: list[Statement], may_exit: bool) -> bool:
        for statement in statements:
            self.record("start", block=statement.block, index=statement.index)
            error, more = await self._run_one(statement)
            with suppress(Exception):
                sys.stdout.flush()
            at_the_end = may_exit and statement is statements[-1] and not more
            clean_exit = isinstance(error, SystemExit) and error.code in (0, None)
            if clean_exit and at_the_end and not statement.may_raise:
                error = None
            with recorder.paused():  # a traceback reads source files, which the example did not
                facts = None if error is None else self.script.place_frames(describe_error(error))
            self.record("finish", error=facts, exiting=isinstance(error, SystemExit))
            if error is not None and not statement.may_raise:
                if getpid() != self._pid:
                    _end_fork(error)
                return False
        return True

    async def _run_one(self, statement: Statement) -> tuple[BaseException | None, bool]:
        """What it raised, and whether part of it was left to run."""
        for position, (node, code) in enumerate(statement.pieces, 1):
            try:
                result = eval(code, self.namespace)
                if _awaits(code):
                    await result
            except BaseException as error:
                lines = [n for f, n in traceback.walk_tb(error.__traceback__) if f.f_code is code]
                inside = bool(lines) and has_more_after(node, lines[0])
                return error, inside or position < len(statement.pieces)
        return statement.syntax_error, False


def _awaits(code: types.CodeType) -> bool:
    return bool(code.co_flags & inspect.CO_COROUTINE)


def _run_without_loop(work: Coroutine[Any, Any, bool]) -> bool:
    try:
        work.send(None)
    except StopIteration as stop:
        return bool(stop.value)
    raise AssertionError("suspended without an await")


def _end_fork(error: BaseException) -> None:
    """Leave a process that the example forked with the status that a script would give."""
    code = error.code if isinstance(error, SystemExit) else 1
    os._exit(code if isinstance(code, int) else int(code is not None))
