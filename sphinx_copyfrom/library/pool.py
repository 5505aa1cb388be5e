"""Run jobs in parallel, each in its own process, and leave nothing behind."""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

from ..model import CheckError
from ..settings import Settings
from ..worker.folder import Event, Job
from .lanes import Host, Lane, LaneLost, SpawningLane

LEAST_IMPORT_SECONDS = 15.0
_SPARE_HOSTS = 4


class Pool:
    """Nothing starts until a job needs it. `executor` has a thread for each job at once.

    Jobs leave traces of the "files" that they use, or of their "calls" too, as `record` says.
    """

    def __init__(self, settings: Settings, record: str | None = None) -> None:
        if settings.isolation == "fork" and not hasattr(os, "fork"):
            raise CheckError("this system cannot fork; set isolation to 'spawn' or 'auto'")
        self.settings = settings
        self._record = record
        self.import_timeout = max(settings.timeout, LEAST_IMPORT_SECONDS)
        self.executor = ThreadPoolExecutor(settings.jobs, "copyfrom")
        self._forks = settings.isolation == "fork" or (
            settings.isolation == "auto" and sys.platform == "linux"
        )
        self._lock = threading.Lock()
        self._closed = False
        self._hosts: dict[str, Host] = {}
        self._idle: list[Lane] = []
        self._busy: set[Lane] = set()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for lane in self._busy:
                lane.hang_up()
            for host in self._hosts.values():
                host.hang_up()
        self.executor.shutdown(cancel_futures=True)
        for host in self._hosts.values():
            host.close()
        for lane in self._idle:
            lane.close()

    def preload(self, package: str) -> None:
        """Start importing a package, without waiting for it."""
        if self._forks and len(self._hosts) < _SPARE_HOSTS:
            with suppress(LaneLost), self._host(package):
                pass

    def perform(
        self, job: Job, *, fresh: bool = False, failed: Callable[[list[Event]], bool] | None = None
    ) -> list[Event]:
        """The job's events. `job["modules"]` are imported first; the first is the package.

        A job that may have gone wrong only because it was forked runs again in a fresh
        interpreter. `failed` says whether it went wrong short of hanging or crashing.
        """
        job = self._complete(job)
        if self._forks and not fresh:
            with suppress(LaneLost), self._host(job["modules"][0]) as host:
                if failure := host.await_import():
                    return failure
                events = self._on_lane(job, host.idle, host.fork_lane)
                died = events[-1]["event"] == "timeout" or bool(events[-1].get("status"))
                if died and not any(event["event"] == "network" for event in events):
                    suspect = host.has_threads("any")
                else:
                    suspect = host.has_threads("python") and failed is not None and failed(events)
                if not suspect:
                    return host.import_events() + events
        try:
            return self._on_lane(job, self._idle, lambda: SpawningLane(self.settings))
        except LaneLost:
            return [{"event": "ready"}, {"event": "exit", "status": None, "stderr": ""}]

    def _complete(self, job: Job) -> Job:
        return {
            "path": self.settings.path,
            "record": self._record,
            "network": self.settings.network,
            "import_timeout": self.import_timeout,
            **job,
        }

    def _on_lane(self, job: Job, idle: list[Lane], start: Callable[[], Lane]) -> list[Event]:
        with self._lock:
            self._refuse_if_closed()
            lane = idle.pop() if idle else None
        lane = lane or start()
        try:
            with self._lock:
                self._refuse_if_closed()
                self._busy.add(lane)
            lane.send(job)
            events = lane.receive()
        except BaseException:
            lane.close()
            raise
        finally:
            with self._lock:
                self._busy.discard(lane)
        idle.append(lane)
        return events

    @contextmanager
    def _host(self, package: str) -> Iterator[Host]:
        with self._lock:
            self._refuse_if_closed()
            if package not in self._hosts:
                unused = [name for name, host in self._hosts.items() if not host.users]
                for name in unused[:-_SPARE_HOSTS]:
                    self._hosts.pop(name).close()
                self._hosts[package] = Host(self.settings, self._complete({"modules": [package]}))
            host = self._hosts[package]
            host.users += 1
        try:
            yield host
        finally:
            with self._lock:
                host.users -= 1

    def _refuse_if_closed(self) -> None:
        if self._closed:
            raise LaneLost
