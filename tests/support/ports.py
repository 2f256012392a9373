"""Ports that stay free until a test's server takes them."""

import socket
import threading
from collections.abc import Iterator
from contextlib import suppress

# The kernel hands out ports from 32768 up, so none of these is taken by chance while a server starts.
FIRST, LAST, BLOCK = 20_000, 32_000, 200


def _unused() -> Iterator[int]:
    """Binding a block's first UDP port keeps other test runs out of that block until this process ends."""
    claims = []
    for first in range(FIRST, LAST, BLOCK):
        claims.append(socket.socket(type=socket.SOCK_DGRAM))
        with suppress(OSError):
            claims[-1].bind(("127.0.0.1", first))
            yield from filter(_is_free, range(first, first + BLOCK))


def _is_free(port: int) -> bool:
    with suppress(OSError), socket.create_server(("127.0.0.1", port)):
        return True
    return False


_ports = _unused()
_lock = threading.Lock()


def free_port() -> int:
    """Never the same one twice, so it also serves as an address where nothing answers."""
    with _lock:
        return next(_ports)
