"""What the live server and the server of previews share: the socket, and serving files safely."""

import errno
import mimetypes
import os
import signal
import socket
import stat
import sys
import webbrowser
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from threading import Thread
from typing import BinaryIO
from urllib.parse import quote

import uvicorn
from starlette.applications import Starlette
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response, StreamingResponse

from ..core.errors import CheckError

_ADDRESS = "127.0.0.1"
_HEADERS = {"Cache-Control": "no-cache", "X-Content-Type-Options": "nosniff"}
_CHUNK = 1 << 20


@dataclass(frozen=True)
class ServerOptions:
    port: int
    hosts: Sequence[str] = ()  # extra names to accept in the Host header, for a proxy
    open_browser: bool = False


@contextmanager
def listening(options: ServerOptions) -> Iterator[socket.socket]:
    with socket.socket() as listener:
        if os.name == "posix":
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        try:
            listener.bind((_ADDRESS, options.port))
            listener.listen()
        except OSError as error:
            cause = "is in use" if error.errno == errno.EADDRINUSE else f"is refused ({error})"
            hint = "choose another with --port, or --port 0 for any free one"
            raise CheckError(f"port {options.port} {cause}; {hint}") from None
        yield listener


def run(
    app: Starlette,
    listener: socket.socket,
    options: ServerOptions,
    description: str,
    on_shutdown: Callable[[], object] = lambda: None,
) -> None:
    """Serve until Ctrl-C. `on_shutdown` must end any endless response, such as an event stream."""

    class Server(uvicorn.Server):
        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            on_shutdown()
            await super().shutdown(sockets)

    # Rejecting other Host headers prevents DNS rebinding attacks.
    hosts = [_ADDRESS, "localhost", *options.hosts]
    guarded = TrustedHostMiddleware(app, hosts, www_redirect=False)
    config = uvicorn.Config(guarded, log_level="error", ws="none", timeout_graceful_shutdown=2)
    address = f"http://{_ADDRESS}:{listener.getsockname()[1]}/"
    print(f"Serving {description} at {address} (Ctrl-C stops it)", flush=True)
    if options.open_browser:
        Thread(target=webbrowser.open, args=(address,), daemon=True).start()
    # uvicorn re-raises the signal after it stops. Exit normally, so that callers can clean up.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: sys.exit(0))
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))
    Server(config).run([listener])


def requested_name(request: Request) -> str:
    name: str = request.path_params["name"]
    return f"{name}index.html" if name.endswith("/") or not name else name


def inside(root: Path, name: str) -> Path | None:
    """The path of `name`, unless it is hidden or leads out of `root`, by a link or otherwise."""
    if "\0" in name or "\\" in name or any(part.startswith(".") for part in name.split("/")):
        return None
    if Path(name).anchor:  # to resolve //host/share, Windows would log in to that host
        return None
    path = Path(os.path.realpath(root / name))
    return path if path.is_relative_to(os.path.realpath(root)) else None


def open_file(root: Path, name: str) -> BinaryIO | None:
    """Open a regular file under `root`. It stays readable even if a rebuild replaces it."""
    path = inside(root, name)
    try:
        return path.open("rb") if path and stat.S_ISREG(path.stat().st_mode) else None
    except OSError:
        return None


def version_of(status: os.stat_result) -> str:
    return f"{status.st_ino:x}-{status.st_mtime_ns:x}-{status.st_size:x}"


def file_response(request: Request, file: BinaryIO, name: str) -> Response:
    status = os.fstat(file.fileno())
    headers = {**_HEADERS, "ETag": f'"{version_of(status)}"'}
    kind = mimetypes.guess_type(name)[0] or "application/octet-stream"

    def chunks() -> Iterator[bytes]:
        with file:
            yield from iter(lambda: file.read(_CHUNK), b"")

    if request.headers.get("If-None-Match") == headers["ETag"]:
        file.close()
        return Response(status_code=304, headers=headers)
    if status.st_size <= _CHUNK:
        return Response(b"".join(chunks()), headers=headers, media_type=kind)
    headers["Content-Length"] = str(status.st_size)
    return StreamingResponse(chunks(), headers=headers, media_type=kind)


def html_response(page: str | bytes, status: int = 200) -> Response:
    body = page.encode(errors="backslashreplace") if isinstance(page, str) else page
    return HTMLResponse(body, status, _HEADERS)


def folder_redirect(root: Path, name: str) -> Response | None:
    """Relative links work only if a folder's address ends in a slash."""
    path = inside(root, name)
    if path is None or not os.path.isdir(path):
        return None
    return RedirectResponse(f"./{quote(name.rpartition('/')[2])}/")
