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

from ..errors import describe_error
from ..processes.folder import Folder
from ..protocol import (
    SETUP,
    Event,
    Finished,
    Milestone,
    NetworkRefused,
    Planned,
    RunExample,
    Started,
    StatementSpec,
    Traced,
    Variable,
    VaryingPaths,
)
from ..tracing.recording import recorder
from . import network, variables
from .conditions import is_met
from .names import ImplicitNames
from .script import Script, Statement, has_more_after


def run_example(work: RunExample, package: str, folder: Folder) -> None:
    session = _Session(folder)
    if work["observe"]:
        names = variables.varying_paths(folder.root, package)
        session.record(VaryingPaths(event="paths", names=names))
        variables.seed()
        echoed = variables.keep_echoes()
    code = StatementSpec(line=0, source=work["setup"], skip=False, requires=[], may_raise=False)
    setup = session.script.add(SETUP, [(0, code)], echo=False)
    if work["setup"]:
        session.script.write(setup)
        if not session.run(setup, [], {}):
            return
    from_setup = dict(session.namespace)

    unmet = [condition for condition in work["conditions"] if not is_met(condition)]
    *earlier, example = [
        session.script.add(number, _runnable(block["statements"], unmet), block["echo"])
        for number, block in enumerate(work["blocks"])
    ]
    implicit = ImplicitNames(example, earlier, work, set(from_setup))
    folder.record(
        Planned(
            event="plan",
            unmet=unmet,
            from_blocks=implicit.from_blocks,
            from_module=implicit.from_module,
        )
    )
    session.script.write(setup + implicit.statements + example)
    session.namespace.update(implicit.values)
    if session.run(implicit.statements, example, from_setup):
        session.record(Milestone(event="done"))
        session.record(Traced(event="trace", trace=recorder.take()))
        if work["observe"]:
            given = {**from_setup, **implicit.values}
            for name, text in variables.left_behind({**session.namespace, **echoed}, given):
                session.record(Variable(event="variable", name=name, text=text))


def _runnable(statements: list[StatementSpec], unmet: list[str]) -> list[tuple[int, StatementSpec]]:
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

    def record(self, event: Event) -> None:
        if getpid() == self._pid:  # not from a process that the example forked
            self._folder.record(event)

    def _stop_for_network(self, host: str) -> None:
        # An exception would not do: libraries catch it and try again.
        self._folder.record(NetworkRefused(event="network", host=host))
        self.record(Traced(event="trace", trace=recorder.take()))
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
            self.record(Started(event="start", block=statement.block, index=statement.index))
            error, more = await self._run_one(statement)
            with suppress(Exception):
                sys.stdout.flush()
            at_the_end = may_exit and statement is statements[-1] and not more
            clean_exit = isinstance(error, SystemExit) and error.code in (0, None)
            if clean_exit and at_the_end and not statement.may_raise:
                error = None
            with recorder.paused():  # a traceback reads source files, which the example did not
                facts = None if error is None else self.script.place_frames(describe_error(error))
            exiting = isinstance(error, SystemExit)
            self.record(
                Finished(event="finish", error=facts, exiting=exiting, output="", cut=False)
            )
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
