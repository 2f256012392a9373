"""Serves a contender's jobs to the harness, on the loopback port that the command line names."""

import asyncio
import gc
import signal
import sys
import traceback
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager

from aiohttp import web


async def serve_jobs(*jobs: Callable[..., Awaitable[object]]) -> None:
    named = {job.__name__: job for job in jobs}

    async def answer(request: web.Request) -> web.Response:
        try:
            return web.json_response(await named[request.match_info["job"]](**await request.json()))
        except Exception:
            return web.Response(status=500, text=traceback.format_exc())

    app = web.Application()
    app.router.add_post("/{job}", answer)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
    await runner.setup()
    stopping = asyncio.Event()
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stopping.set)
    await web.TCPSite(runner, "127.0.0.1", int(sys.argv[1])).start()
    await stopping.wait()
    await runner.cleanup()


@contextmanager
def collector(tuned: bool) -> Iterator[None]:
    """Planloom's own tuning, to show how much of a ratio is owed to that alone."""
    usual = gc.get_threshold()
    if tuned:
        gc.freeze()
        gc.set_threshold(20_000)
    yield
    gc.set_threshold(*usual)
    gc.unfreeze()
