"""Refuse connections beyond loopback. This keeps builds hermetic; it is not a sandbox."""

from __future__ import annotations

import ipaddress
import socket
import sys
from collections.abc import Callable
from typing import Any

_SENDING = {"socket.connect", "socket.sendto", "socket.sendmsg"}
_LOOKING_UP = {"socket.getaddrinfo", "socket.gethostbyname"}
_LOOKING_BACK = {"socket.gethostbyaddr", "socket.getnameinfo"}
_WATCHED = frozenset(_SENDING | _LOOKING_UP | _LOOKING_BACK)
_INTERNET = (socket.AF_INET, socket.AF_INET6)

# Told the host before each refusal. A running example registers here to be skipped.
listeners: list[Callable[[str], object]] = []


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
