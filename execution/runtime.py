"""Assembles what one process needs in order to write to the log and, if it is to, drive streams."""

import asyncio
import gc
import logging
import sys
from collections.abc import AsyncIterator, Callable, Coroutine, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from django.conf import settings
from django.db import close_old_connections

from execution.conversations import work as conversations
from execution.core.orders import Change
from execution.driving.driver import Performer
from execution.driving.engine import Engine, due_in
from execution.driving.roster import Sighting
from execution.driving.workbench import Tools
from execution.layers import Layer
from execution.log.committer import Committer, new_store
from execution.log.journal import Journal, patiently
from execution.news import Publisher
from execution.observing import observe
from execution.plans import work as plans
from execution.projects import work as projects
from tenants.configuration import Configuration
from tenants.gateway.gateway import Gateway
from tenants.gateway.providers import import_libraries
from tenants.outbound.guard import Outbound
from tenants.threads import in_thread

logger = logging.getLogger(__name__)

T = TypeVar("T")

PERFORMERS: Mapping[str, Performer] = {
    "conversation": conversations.perform,
    "plan": plans.perform,
    "project": projects.perform,
}


@dataclass(frozen=True)
class Runtime:
    journal: Journal
    publisher: Publisher
    loop: asyncio.AbstractEventLoop
    configuration: Configuration
    #: For work, which can rely on the commit that began it.
    configuration_of_work: Configuration

    def wait_for(self, work: Coroutine[Any, Any, T]) -> T:
        """Run `work` on the event loop, from a request's thread and in its tenant's scope."""
        # If waiting requests kept their connections, they could hold all that the work itself needs.
        close_old_connections()
        return asyncio.run_coroutine_threadsafe(work, self.loop).result()

    def nudge_through(self, nudge: Callable[[Sighting], None]) -> None:
        """For a process that drives nothing itself."""

        def listen(changes: Sequence[Change[Any]]) -> None:
            for seen in due_in(changes):
                nudge(seen)

        self.journal.listeners.append(listen)


def _report_failure(task: asyncio.Task[None]) -> None:
    if not task.cancelled() and (error := task.exception()):
        logger.critical("A background task has died.", exc_info=error)


@asynccontextmanager
async def in_background(work: Coroutine[Any, Any, None]) -> AsyncIterator[None]:
    task = asyncio.create_task(work)
    task.add_done_callback(_report_failure)
    try:
        yield
    finally:
        # Once is not enough: a library's timeout that fires at the same moment can swallow the cancellation.
        while task.cancel():
            await asyncio.wait([task], timeout=1)


def tune_interpreter() -> None:
    """For a server, once it has imported what it needs."""
    # Libraries are millions of lasting objects, and a collection that walks them stalls the loop for 0.3 s.
    gc.freeze()
    # Nearly all that a step allocates is freed by the next one, with no collection at all.
    gc.set_threshold(20_000)
    # Beside a busy thread the loop waits this long after each system call, and the default is 5 ms.
    sys.setswitchinterval(0.0005)


@asynccontextmanager
async def open_runtime(layer: Layer) -> AsyncIterator[Runtime]:
    committer, publisher = Committer(new_store()), Publisher(layer)
    journal = Journal(committer)
    journal.listeners.append(publisher.committed)
    if settings.METRICS_TOKEN or logger.isEnabledFor(logging.INFO):
        journal.listeners.append(observe)
    async with in_background(committer.run()), in_background(publisher.run()):
        remembered = Configuration(committer.stamp), Configuration(committer.recent_stamp)
        yield Runtime(journal, publisher, asyncio.get_running_loop(), *remembered)
        await publisher.flush()


@asynccontextmanager
async def open_engine(
    runtime: Runtime, performers: Mapping[str, Performer] = PERFORMERS
) -> AsyncIterator[Engine]:
    tools = Tools(Gateway(runtime.configuration_of_work), Outbound(), runtime.publisher, runtime.journal)
    engine = Engine(
        runtime.journal,
        tools,
        performers,
        lease_seconds=settings.LEASE_SECONDS,
        max_claims=settings.MAX_CLAIMS,
    )
    async with AsyncExitStack() as stack:
        for part in (engine, tools.gateway, tools.outbound):
            stack.push_async_callback(part.close)
        await patiently(in_thread(import_libraries))
        tune_interpreter()
        await engine.start()
        await stack.enter_async_context(in_background(engine.run()))
        stack.push_async_callback(engine.hand_over, settings.HANDOVER_SECONDS)
        yield engine
