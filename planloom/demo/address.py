"""Where the demo listens, and the address that a browser reaches it by."""

import errno
import socket
from contextlib import suppress

from planloom.demo.errors import SetupError

DEFAULT_PORT = 8000


def choose_port(host: str, wanted: int | None) -> int:
    """Return the wanted port if it is free. With none wanted, return the default or else any free one."""
    if wanted is None:
        with suppress(SetupError):
            return choose_port(host, DEFAULT_PORT)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        with socket.create_server((host, wanted or 0), family=family) as listener:
            return int(listener.getsockname()[1])
    except (OSError, OverflowError) as error:
        if isinstance(error, OSError) and error.errno == errno.EADDRINUSE:
            raise SetupError(f"port {wanted} is in use. Choose another --port, or leave it out.") from error
        raise SetupError(f"cannot listen on {host} ({error}). Check --host and --port.") from error


def origin(host: str, port: int) -> str:
    host = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
