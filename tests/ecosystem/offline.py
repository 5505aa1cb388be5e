import socket
import sys


def require_no_network():
    if [name for _, name in socket.if_nameindex() if name.startswith(("eth", "en", "wl"))]:
        sys.exit("these are other people's examples; run them without a network, as nox does")
