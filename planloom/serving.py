"""Runs the web server until it is told to stop."""

import asyncio
import fcntl
import signal
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext

import uvicorn
from django.conf import settings

from execution.driving.roster import forget_all_workers
from planloom.asgi import create_application
from planloom.bodies import MAX_BODY_BYTES
from planloom.connections import Http, Websocket
from planloom.home import home
from planloom.migrating import require_database

GRACE_SECONDS = 10


class _Server(uvicorn.Server):
    on_ready: Callable[[], None] | None = None

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        if self.started and self.on_ready:
            self.on_ready()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # An answer that streams for longer says why it ends, just before uvicorn would cut it off.
        asyncio.get_running_loop().call_later(GRACE_SECONDS - 1, self.lifespan.state["last_call"].set)
        await super().shutdown(sockets)

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        # Uvicorn raises the signal again once it has stopped, which would skip our caller's clean-up.
        before = {each: signal.signal(each, self.handle_exit) for each in (signal.SIGINT, signal.SIGTERM)}
        try:
            yield
        finally:
            for each, handler in before.items():
                signal.signal(each, handler)


def serve(*, host: str, port: int, on_ready: Callable[[], None] | None = None) -> None:
    require_database(serving=True)
    config = uvicorn.Config(
        create_application(),
        host=host,
        port=port,
        http=Http,
        ws=Websocket,
        interface="asgi3",
        lifespan="on",
        log_config=None,
        access_log=False,
        server_header=False,
        ws_max_size=MAX_BODY_BYTES,
        ws_ping_interval=settings.CLIENT_SECONDS,
        ws_ping_timeout=settings.CLIENT_SECONDS,
        # Compression doubles the memory of an idle socket.
        ws_per_message_deflate=False,
        timeout_graceful_shutdown=GRACE_SECONDS,
    )
    server = _Server(config)
    server.on_ready = on_ready
    with nullcontext() if settings.PRODUCTION else _sharing_home():
        server.run()


@contextmanager
def _sharing_home() -> Iterator[None]:
    """A server that finds no other in its home takes over a dead one's work without waiting for a lease."""
    with (home() / "serving.lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            pass
        else:
            forget_all_workers()
        fcntl.flock(lock, fcntl.LOCK_SH)
        yield
