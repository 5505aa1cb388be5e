"""The process that keeps one project open. It has the project's folder as its working folder."""

import asyncio
import os
import queue
import subprocess
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

from ..core.errors import CheckError
from ..core.processes import our_command, pack, portable_environment, take_standard_streams, unpack
from ..core.wording import how_it_ended
from .homes import Home
from .project import OpenProject

P = ParamSpec("P")
T = TypeVar("T")
_SECONDS_TO_CLOSE = 2


class ProjectProcess:
    """Answers calls in the order in which they are made."""

    def __init__(self, home: Home, runs_code: bool) -> None:
        self._thread = ThreadPoolExecutor(1)
        self._process = subprocess.Popen(
            our_command(__name__),
            cwd=home.folder,
            env=portable_environment(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        assert self._process.stdout
        self._replies = unpack(self._process.stdout)
        self._send((home, runs_code))

    @property
    def has_ended(self) -> bool:
        return self._process.poll() is not None

    def call(
        self, function: Callable[Concatenate[OpenProject, P], T], *rest: P.args, **named: P.kwargs
    ) -> asyncio.Future[T]:
        """The result may be a `CheckError`."""
        answer = self._thread.submit(self._answer, (function, rest, named))
        return cast(asyncio.Future[T], asyncio.wrap_future(answer))

    def tell(self, function: Callable[[OpenProject, T], None], news: T) -> None:
        """Unlike a call, this cannot be cancelled."""
        self._thread.submit(self._answer, (function, (news,), {}))

    def close(self) -> None:
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.close()
        self._process.wait()
        self._thread.shutdown(cancel_futures=True)

    def _send(self, message: object) -> None:
        assert self._process.stdin
        with suppress(OSError, ValueError):  # then no reply comes, which is reported
            self._process.stdin.write(pack(message))
            self._process.stdin.flush()

    def _answer(self, request: object) -> object:
        self._send(request)
        for reply in self._replies:
            if isinstance(reply, CheckError):
                raise reply
            return reply
        ending = how_it_ended(self._process.wait())
        raise CheckError(f"the process that checks this project {ending}; an edit starts another")


def serve() -> None:
    requests, replies = take_standard_streams()
    waiting: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def listen() -> None:
        for request in unpack(requests):
            waiting.put(request)
        waiting.put(None)
        threading.Timer(_SECONDS_TO_CLOSE, os._exit, [1]).start()  # an import may hang

    threading.Thread(target=listen, daemon=True).start()
    project = OpenProject(*waiting.get())
    for function, rest, named in iter(waiting.get, None):
        try:
            reply = function(project, *rest, **named)
        except (CheckError, OSError) as error:
            reply = CheckError(str(error))
        except Exception as error:
            traceback.print_exc()
            reply = CheckError(f"copyfrom failed with {error!r}; the server's log has more")
        with suppress(OSError):
            replies.write(pack(reply))
            replies.flush()
    project.close()
    os._exit(0)
