"""Refuse connections beyond loopback. This keeps builds hermetic; it is not a sandbox."""

from __future__ import annotations

import ipaddress
import socket
import sys
import threading
from collections.abc import Callable
from typing import Any

_SENDING = {"socket.connect", "socket.sendto", "socket.sendmsg"}
_LOOKING_UP = {"socket.getaddrinfo", "socket.gethostbyname"}
_LOOKING_BACK = {"socket.gethostbyaddr", "socket.getnameinfo"}
_WATCHED = frozenset(_SENDING | _LOOKING_UP | _LOOKING_BACK)
_INTERNET = (socket.AF_INET, socket.AF_INET6)

# Told the host before each refusal. A running example registers here to be skipped.
listeners: list[Callable[[str], object]] = []

_GRACE_SECONDS = 1.0
_MOST_REFUSALS = 20


class Refusals:
    """Lets a statement deal with a refused connection, but calls `stop` if it keeps trying."""

    def __init__(self, stop: Callable[[str], object]) -> None:
        self._stop = stop
        self._hosts: list[str] = []
        self._timer: threading.Timer | None = None

    def note(self, host: str) -> None:
        self._hosts.append(host)
        if len(self._hosts) > _MOST_REFUSALS:
            self._stop(host)
        if self._timer is None:  # a library may sleep for long between two tries
            self._timer = timer = threading.Timer(_GRACE_SECONDS, self._stop, [host])
            timer.daemon = True
            timer.start()

    def take(self) -> str:
        """The first host that was refused since the last call, if any."""
        hosts, timer, self._hosts, self._timer = self._hosts, self._timer, [], None
        if timer:
            timer.cancel()
        return hosts[0] if hosts else ""


def install_guard() -> None:
    sys.addaudithook(_audit)
    check_before_resolving(socket.socket)


def check_before_resolving(socket_class: type) -> None:
    """These methods resolve a host name before they raise their audit event, so ask first."""

    def guarded(method: Callable[..., Any]) -> Callable[..., Any]:
        def call(self: Any, *arguments: Any) -> Any:
            _audit("socket.connect", (self, arguments[-1] if arguments else None))
            return method(self, *arguments)

        return call

    for name in ("connect", "connect_ex", "sendto"):
        setattr(socket_class, name, guarded(getattr(socket_class, name)))


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in _WATCHED:
        return
    if event in _SENDING:
        family = getattr(arguments[0], "family", socket.AF_INET)
        if family not in _INTERNET or not isinstance(arguments[1], tuple):
            return
        host = arguments[1][0]
    else:
        host = arguments[0][0] if isinstance(arguments[0], tuple) else arguments[0]
    if isinstance(host, (bytes, bytearray)):
        host = host.decode("ascii", "replace")
    if host and not _allowed(str(host), event):
        for listener in listeners:
            listener(str(host))
        raise ConnectionRefusedError(f"copyfrom refused to reach {host}; set network = true")


def _allowed(host: str, event: str) -> bool:
    try:
        address = ipaddress.ip_address(host.partition("%")[0])
    except ValueError:
        name = host.lower().rstrip(".")
        if name == "localhost" or name.endswith(".localhost"):
            return True
        return event not in _SENDING and name == socket.gethostname().lower()
    address = getattr(address, "ipv4_mapped", None) or address
    # Looking up a numeric address asks nobody.
    return address.is_loopback or address.is_unspecified or event in _LOOKING_UP
