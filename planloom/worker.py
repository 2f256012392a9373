"""A Celery worker beside one event loop, on which the engine drives every stream that it claims."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from anyio.from_thread import start_blocking_portal
from celery.signals import worker_shutting_down
from channels.layers import channel_layers

from execution.driving.engine import Engine
from execution.driving.roster import Sighting
from execution.runtime import PERFORMERS, open_engine, open_runtime
from planloom.celery import DRIVE, QUEUES, app


@asynccontextmanager
async def _engine(queues: list[str]) -> AsyncIterator[tuple[Engine, asyncio.AbstractEventLoop]]:
    layer = channel_layers["default"]
    performers = {kind: PERFORMERS[kind] for queue in queues for kind in QUEUES[queue]}
    async with open_runtime(layer) as runtime, open_engine(runtime, performers) as engine:
        yield engine, runtime.loop


def work(queues: list[str]) -> None:
    with (
        start_blocking_portal(backend_options={"use_uvloop": True}) as portal,
        portal.wrap_async_context_manager(_engine(queues)) as (engine, loop),
    ):

        @app.task(name=DRIVE)
        def drive(tenant: int, kind: str, stream: str) -> None:
            loop.call_soon_threadsafe(engine.wake, Sighting(tenant, kind, stream))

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
