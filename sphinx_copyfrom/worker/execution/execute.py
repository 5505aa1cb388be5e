"""Run one example as `__main__`, and journal what each statement did. Judging is not done here."""

from __future__ import annotations
import __future__

import ast
import builtins
import inspect
import os
import signal
import sys
import types
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from importlib.machinery import ModuleSpec
from itertools import groupby
from os import getpid
from typing import Any

from ..errors import describe_error
from ..processes.folder import Folder
from ..protocol import (
    ASKED_TO_SKIP,
    SETUP,
    SKIPIF,
    Error,
    Event,
    Finished,
    LeftOut,
    Milestone,
    NetworkRefused,
    Planned,
    Printed,
    RunExample,
    Skipped,
    Started,
    StatementSpec,
    Traced,
    Variable,
    VaryingPaths,
    Warned,
    needs_the_network,
)
from ..tracing.recording import recorder
from . import network, serving, variables
from .conditions import Skipifs, is_installed, is_met
from .dialects import Dialect, why_module_skips
from .excuses import Excuses
from .figures import draw_figures
from .names import ImplicitNames, Usage, module_names
from .printing import Echoes, StdoutCopy, reporting_print
from .script import FOR_IPYTHON, SHOW, Rewrite, Script, Statement
from .threads import ThreadErrors
from .warning_watch import watch_warnings, with_warnings

_NO_IPYTHON = "IPython is not installed beside the library"


def run_example(work: RunExample, package: str, session: Session) -> None:
    folder = session.folder
    if work["path"] and (reason := why_module_skips(module_names(work["module"]), work["path"])):
        session.fail_to_start(import_module("unittest").SkipTest(reason))
        return
    if any(spec["cell"] in FOR_IPYTHON for spec in work["statements"]):
        if not is_installed("IPython"):
            session.fail_to_start(import_module("unittest").SkipTest(_NO_IPYTHON))
            return
        session.start_ipython()
    watch_warnings(folder.script, package, session.warned)
    if work["observe"]:
        names = variables.varying_paths(folder.root, package)
        session.record(VaryingPaths(event="paths", names=names))
        variables.seed()
        echoed = variables.keep_echoes()
    setup = session.script.add(SETUP, [(SETUP, work["setup"])])
    if work["setup"]["source"]:
        session.script.write(setup)
        if not session.run(setup, [], {}):
            session.record(Traced(event="trace", trace=recorder.take()))
            return
    from_setup = dict(session.namespace)
    session.skipifs = Skipifs(work["skipifs"], work["around_skipifs"], from_setup)

    unmet = [condition for condition in work["conditions"] if not is_met(condition)]
    example = session.script.add(0, _runnable(work["statements"], unmet))
    earlier: list[list[Statement]] = []
    if not work["keep_going"]:  # which names it must borrow is known only after its setup
        by_role = {role: [s for s in example if s.role == role] for role in ("setup", "earlier")}
        earlier = [list(own) for _, own in groupby(by_role["earlier"], lambda s: s.block)]
        example, setup = [s for s in example if s.role not in by_role], setup + by_role["setup"]
        if by_role["setup"]:
            session.script.write(setup)
            if not session.run(by_role["setup"], [], {}):
                session.record(Traced(event="trace", trace=recorder.take()))
                return
            from_setup = dict(session.namespace)
    implicit = ImplicitNames([] if work["keep_going"] else example, earlier, work, set(from_setup))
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
    session.lent.update(implicit.values)
    if is_done := session.run(implicit.statements, example, from_setup):
        session.record(Milestone(event="done"))
    session.record(Traced(event="trace", trace=recorder.take()))
    if is_done and work["observe"]:
        given = {**from_setup, **implicit.values}
        for name, text in variables.left_behind({**session.namespace, **echoed}, given):
            session.record(Variable(event="variable", name=name, text=text))


def _runnable(statements: list[StatementSpec], unmet: list[str]) -> list[tuple[int, StatementSpec]]:
    return [
        (index, spec)
        for index, spec in enumerate(statements)
        if not spec["skip"] and not set(spec["requires"]).intersection(unmet)
    ]


class Session:
    def __init__(self, work: RunExample, folder: Folder, rewrite: Rewrite | None = None) -> None:
        self.script = Script(folder.script, rewrite)
        self.executed: list[ast.stmt] = []  # but not those that raised
        self.lent: set[str] = set()  # the names that it took from its module
        self.folder, self._keep_going = folder, work["keep_going"]
        self._pid, self._prompt_name = getpid(), work["prompt_name"]
        self._threads = ThreadErrors(folder.script)
        self._skips: dict[str, bool] = {}
        self.skipifs: Skipifs | None = None
        self.namespace = self._make_namespace(work)
        self._excuses = Excuses(self.namespace)
        self.rewrite_print: Callable[[str], str] = str  # as a test of pytest-examples may ask
        self.dialect = Dialect(work["tool"])
        may_serve = any(spec["may_serve"] for spec in work["statements"])
        self._servers = serving.ServerWatch() if may_serve else None
        self._skipping = (0, "")  # up to which line a request to skip reaches, and its reason
        sys.argv[:] = [folder.script]
        sys.displayhook = self._echoes = Echoes()
        os.chdir(work["cwd"] or folder.cwd)
        has_cells = any(spec["cell"] for spec in work["statements"])
        sys.path.insert(0, os.getcwd() if has_cells else folder.cwd)
        self._shell: Any = None
        self._lacking_output = ""  # why the statement did not get what a program prints
        if "numpy.random" in sys.modules:  # or every fork would draw the same numbers
            sys.modules["numpy.random"].seed()
        self._refusals = network.Refusals(self._stop_for_network)
        is_patient = self._keep_going and not rewrite  # a replay is about one call alone
        network.listeners.append(self._note_refusal if is_patient else self._stop_for_network)
        if work["watch_prints"] and not isinstance(sys.stdout, StdoutCopy):
            sys.stdout = StdoutCopy(sys.stdout)  # a fork server that shares imports has done so
        self._stdout = sys.stdout if isinstance(sys.stdout, StdoutCopy) else None
        if work["watch_prints"] and any(not s["echo"] for s in work["statements"]):
            self.namespace["print"] = reporting_print(folder.script, self._printed)
        if any(spec["shown_values"] for spec in work["statements"]):
            self.namespace[SHOW] = self._show

    def start_ipython(self) -> None:
        from .notebook_shell import start

        self._shell = start(os.path.join(self.folder.tmp, "ipython"))
        self.script.transform = self._shell.transform_cell

    def _make_namespace(self, work: RunExample) -> dict[str, Any]:
        main = types.ModuleType("__main__")
        vars(main).update(__file__=self.folder.script, __builtins__=builtins)
        if not any("__main__" in spec["source"] for spec in work["statements"]):
            # With no guard in the script, a spawned process must not import it and run it again.
            main.__spec__ = ModuleSpec("__main__", None)
        sys.modules["__main__"] = main
        if "__mp_main__" in sys.modules:  # multiprocessing's alias, from before this module
            sys.modules["__mp_main__"] = main
        if work["with_module_names"]:  # as doctest does
            names = dict(module_names(work["module"]))
            if names.get("annotations") is __future__.annotations:
                self.script.future_flags = __future__.annotations.compiler_flag
            self.lent.update(names)
            return names
        if not work["name"]:
            return {name: value for name, value in vars(main).items() if name != "__name__"}
        main.__name__ = work["name"]
        sys.modules.setdefault(work["name"], main)
        return vars(main)

    def _printed(self, script_line: int, text: str, is_verbatim: bool) -> None:
        block, line = self.script.place(script_line)
        if block != SETUP:
            self.record(
                Printed(
                    event="print", line=line, text=self.rewrite_print(text), is_verbatim=is_verbatim
                )
            )

    def _show(self, value: object) -> object:
        if value is not None:
            self._printed(sys._getframe(1).f_lineno, repr(value), False)
        return value

    def warned(self, script_line: int, text: str, deprecated: list[str] | None) -> None:
        block, line = self.script.place(max(script_line, 1))
        if block != SETUP:
            self.record(Warned(event="warning", line=line, text=text, deprecated=deprecated))

    def fail_to_start(self, error: BaseException) -> None:
        """A fixture raised, or asked for the example to be skipped."""
        self.record(Started(event="start", index=SETUP))
        self._record_finish(error, describe_error(error), [], "")
        self.record(Traced(event="trace", trace=recorder.take()))

    def record(self, event: Event) -> None:
        if getpid() == self._pid:  # not from a process that the example forked
            self.folder.record(event)

    def _note_refusal(self, host: str) -> None:
        if getpid() != self._pid:
            self._stop_for_network(host)
        self.folder.restart_clock()  # waiting for the network is no timeout
        self._refusals.note(host)

    def _stop_for_network(self, host: str) -> None:
        # An exception would not do: libraries catch it and try again.
        self.folder.record(NetworkRefused(event="network", host=host))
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
        last = next((s for s in reversed(statements) if s.role != "cleanup"), None)
        for statement in statements:
            if self._keep_going:  # a page may be long, so the time limit is for each statement
                self.folder.restart_clock()
            self.record(Started(event="start", index=statement.index))
            if excuse := self._why_left_out(statement):
                self.record(Skipped(event="skip", excuse=excuse))
                continue
            try:
                if self._is_skipped(statement.skip_if):
                    self.record(Skipped(event="skip", excuse=""))
                    continue
            except Exception as bad_condition:
                error: BaseException | None = bad_condition
                more = True
            else:
                if self._servers:
                    self._servers.is_on = statement.may_serve
                with self._lent_name(statement), with_warnings(statement.warnings):
                    error, more = await self._run_one(statement)
            if statement.cell:
                error = self._end_cell(statement, error)
                if self._note_escapes(statement) and error is None and _is_all_magic(statement):
                    self._lacking_output = ""
                    self.record(Skipped(event="skip", excuse=""))
                    continue
            if may_exit and statement is last:
                self._threads.wait()
            with suppress(Exception):
                sys.stdout.flush()
            at_the_end = may_exit and (statement is last or statement.is_whole) and not more
            clean_exit = isinstance(error, SystemExit) and error.code in (0, None)
            if clean_exit and at_the_end and not (statement.may_raise or statement.is_single):
                error = None
            error = self._threads.take() if error is None else error
            if self._servers and self._servers.take():
                self._excuses.lose(statement, serving.REASON)
                self.record(Skipped(event="skip", excuse=serving.REASON))
                continue
            facts = self._finish(statement, error)
            if error is not None and not statement.may_raise:
                if getpid() != self._pid:
                    _end_fork(error)
                if facts and facts["skips"] and not (statement.skip_reach and self._keep_going):
                    return True
                if not self._keep_going or statement.role == "setup":
                    return False
        return True

    def _end_cell(self, statement: Statement, error: BaseException | None) -> BaseException | None:
        if statement.cell != "ipython":
            try:
                draw_figures(close=statement.cell != "context")
            except Exception as while_drawing:
                error = error or while_drawing
        if not (shell := self._shell):
            return error
        shell.execution_count += 1
        return shell.take_error() or error

    def _note_escapes(self, statement: Statement) -> bool:
        """Whether it had a shell escape. What that leaves undone may excuse a later failure."""
        if not (shell := self._shell) or not (reason := shell.left_out):
            return False
        self.record(LeftOut(event="left-out", reason=reason))
        for sequel in shell.sequels:
            self._excuses.expect(sequel, f"it raised {sequel.__name__}, after a shell escape")
        self._lacking_output = reason if shell.has_made_up_a_value else ""
        shell.left_out, shell.has_made_up_a_value = "", False
        return True

    @contextmanager
    def _lent_name(self, statement: Statement) -> Iterator[None]:
        lends = self._prompt_name and statement.echo and "__name__" not in self.namespace
        if lends:
            self.namespace["__name__"] = self._prompt_name
        yield
        if lends:
            self.namespace.pop("__name__", None)

    def _is_skipped(self, condition: str) -> bool:
        """A condition may cover many statements, and is decided at the first of them."""
        if condition and condition not in self._skips:
            self._skips[condition] = bool(eval(condition, {**self.namespace, SKIPIF: self.skipifs}))
        return self._skips.get(condition, False)

    def _why_left_out(self, statement: Statement) -> str:
        if statement.refused_host:
            reason = needs_the_network(statement.refused_host)
            self._excuses.lose(statement, reason, FileNotFoundError)
            return reason
        if reason := self.dialect.why_skipped(statement.source):
            self._excuses.lose(statement, reason)
            return reason
        end, reason = self._skipping
        if statement.line >= end:
            return ""
        self._excuses.lose(statement, reason)
        return reason

    def _excuse(
        self, statement: Statement, error: BaseException | None, facts: Error | None
    ) -> str:
        host, lacking, self._lacking_output = self._refusals.take(), self._lacking_output, ""
        if facts and facts["skips"] and not statement.may_raise:
            if not (statement.skip_reach and self._keep_going):
                return ""
            reason = facts["message"] or ASKED_TO_SKIP
            self._skipping = statement.skip_reach, reason
            self._excuses.lose(statement, reason, ImportError)
            return reason
        inherited = self._excuses.inherited(statement, error)
        if not (reason := needs_the_network(host) if host else lacking):
            return inherited
        if error is None:
            self._excuses.doubt(statement, reason)
        else:
            self._excuses.lose(statement, reason, FileNotFoundError)  # it may have been a download
        return reason

    def _finish(self, statement: Statement, error: BaseException | None) -> Error | None:
        facts = None if error is None else self.script.place_frames(describe_error(error))
        unbound = sorted(Usage([statement]).bound - self.namespace.keys()) if facts else []
        excuse = self._excuse(statement, error, facts)
        self._record_finish(error, facts, unbound, excuse, statement)
        return facts

    def _record_finish(
        self,
        error: BaseException | None,
        facts: Error | None,
        unbound: list[str],
        excuse: str,
        statement: Statement | None = None,
    ) -> None:
        stdout, accepted = self._stdout.take() if self._stdout else None, None
        if statement and statement.expected is not None and stdout is not None and not error:
            source, flags = statement.source, statement.flags
            accepted = self.dialect.accepts(source, statement.expected, stdout, flags)
        self.record(
            Finished(
                event="finish",
                error=facts,
                exiting=isinstance(error, SystemExit),
                unbound=unbound,
                stdout=stdout,
                echo=self._echoes.take(),
                excuse=excuse,
                accepted=accepted,
                output="",
                cut=False,
            )
        )

    async def _run_one(self, statement: Statement) -> tuple[BaseException | None, bool]:
        """What it raised, and whether part of it was left to run."""
        for position, (node, code) in enumerate(statement.pieces, 1):
            self.executed.append(node)
            try:
                result = eval(code, self.namespace)
                if _awaits(code):
                    await result
            except BaseException as error:
                self.executed.pop()
                inside = isinstance(error, SystemExit) and self.script.was_cut_short(error)
                return error, inside or position < len(statement.pieces)
        return statement.syntax_error, False


def _is_all_magic(statement: Statement) -> bool:
    return all(ast.unparse(node).startswith("get_ipython()") for node, _ in statement.pieces)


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
