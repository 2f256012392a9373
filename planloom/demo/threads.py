"""Serves an ASGI application from a thread of this process."""

import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import uvicorn

STOP_SECONDS = 5


@contextmanager
def serving_in_thread(build: Callable[[], object], listener: socket.socket) -> Iterator[None]:
    """Return at once. The thread builds the application, and early clients wait in the listener's queue."""
    config = uvicorn.Config(
        build, factory=True, ws="none", log_config=None, access_log=False, timeout_graceful_shutdown=1
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    with listener:
        thread.start()
        try:
            yield
        finally:
            server.should_exit = True
            thread.join(STOP_SECONDS)
