"""A Celery worker beside one event loop, on which the engine drives every stream that it claims."""

import asyncio
import signal
import sys
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from anyio.from_thread import start_blocking_portal
from celery.signals import worker_shutting_down

from execution.driving.engine import Engine
from execution.driving.roster import Sighting
from execution.layers import default_layer
from execution.runtime import PERFORMERS, open_engine, open_runtime
from planloom.celery import DRIVE, QUEUES, app
from planloom.probes import serve_probes
from telemetry.logs import log_uncaught_errors
from telemetry.traces import tracing


@asynccontextmanager
async def _engine(
    queues: list[str], probes: tuple[str, int] | None
) -> AsyncIterator[tuple[Engine, asyncio.AbstractEventLoop]]:
    performers = {kind: PERFORMERS[kind] for queue in queues for kind in QUEUES[queue]}
    # The probes are closed last, so that a worker that is handing over still answers them.
    async with (
        AsyncExitStack() as outer,
        open_runtime(default_layer()) as runtime,
        open_engine(runtime, performers) as engine,
    ):
        if probes:
            await outer.enter_async_context(serve_probes(engine, *probes))
        yield engine, runtime.loop


def work(queues: list[str], *, probes: tuple[str, int] | None = None) -> None:
    log_uncaught_errors()
    # The engine claims work before Celery listens for signals. A SIGTERM in between must hand over too.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with (
        tracing("planloom-worker"),
        start_blocking_portal(backend_options={"use_uvloop": True}) as portal,
        portal.wrap_async_context_manager(_engine(queues, probes)) as (engine, loop),
    ):

        @app.task(name=DRIVE)
        def drive(streams: list[tuple[int, str, str, str]]) -> None:
            for tenant, kind, stream, trace in streams:
                loop.call_soon_threadsafe(engine.wake, Sighting(tenant, kind, stream, trace=trace))

        @worker_shutting_down.connect
        def hand_over(**details: object) -> None:
            # Now, not once Celery has stopped: with Redis away, that can take longer than a lease.
            loop.call_soon_threadsafe(engine.wind_down)

        app.Worker(
            hostname=f"{engine.worker[:8]}@planloom",
            queues=[f"planloom.{queue}" for queue in queues],
            pool="solo",
            concurrency=1,
            prefetch_multiplier=16,
            quiet=True,
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
        ).start()
