"""Runs this process's drivers, and sweeps the database for work that no nudge announced."""

import asyncio
import logging
import math
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, Literal
from uuid import uuid4

from django.db import Error as DatabaseError
from django.db import connection

from execution.core.orders import Change, LeaseLost, NoRoom, Order
from execution.core.vocabulary import Claim, Ring
from execution.driving import roster
from execution.driving.driver import Driver, Performer
from execution.driving.roster import Sighting, Sweep
from execution.driving.workbench import Tools
from execution.kinds import MACHINES, is_over
from execution.log.journal import DATABASE_AWAY, Journal, patiently
from execution.log.slots import pool_of
from telemetry.logs import about
from telemetry.metrics import DRIVERS
from telemetry.traces import span, traceparent
from tenants.problems import NotFound
from tenants.scope import as_tenant, current_tenant
from tenants.threads import in_thread

logger = logging.getLogger(__name__)

SWEEP_SECONDS = 0.4
#: A slot that work is waiting for is refilled by an early sweep. Slots freed within this time share one.
REFILL_SECONDS = 0.05
TIDY_SECONDS = 3


def due_in(changes: Sequence[Change[Any]]) -> list[Sighting]:
    heads = (change.head for change in changes if change.head.due)
    return [Sighting(current_tenant(), head.machine.kind, head.id, trace=traceparent()) for head in heads]


def _leave_the_pool() -> None:
    options = {name: value for name, value in connection.settings_dict["OPTIONS"].items() if name != "pool"}
    connection.settings_dict = {**connection.settings_dict, "OPTIONS": options}


class Engine:
    def __init__(
        self,
        journal: Journal,
        tools: Tools,
        performers: Mapping[str, Performer],
        *,
        lease_seconds: float,
        max_claims: int,
    ) -> None:
        self.worker = uuid4().hex
        self._journal = journal
        self._tools = tools
        self._performers = performers
        self._lease_seconds = lease_seconds
        self._max_claims = max_claims
        self._drivers: dict[str, tuple[Driver[Any], asyncio.Task[None]]] = {}
        self._wanted_again: dict[str, Sighting] = {}
        self._ringing: dict[str, asyncio.Task[None]] = {}
        self._stopping = False
        self._crowded: set[str] = set()
        self._refill = asyncio.Event()
        # One thread with a connection of its own, which a busy or recovering pool cannot keep from beating.
        self._thread = ThreadPoolExecutor(1, "heartbeat", initializer=_leave_the_pool)
        self._beaten_at = -math.inf
        self._trusted_from = -math.inf
        journal.listeners.append(self._committed)
        DRIVERS.set_function(lambda: len(self._drivers))

    @property
    def status(self) -> Literal["ok", "stopping", "no_database"]:
        if self._stopping:
            return "stopping"
        return "ok" if time.monotonic() - self._beaten_at < self._lease_seconds else "no_database"

    def wake(self, seen: Sighting) -> None:
        """A hint that a stream may need driving. A wrong or repeated one is harmless."""
        # Where work is queueing, the sweep hands out the slots, oldest first.
        if seen.stream in self._drivers or pool_of(seen.tenant, seen.kind) not in self._crowded:
            self._take_up(seen)

    def _take_up(self, seen: Sighting) -> None:
        if seen.stream in self._drivers:
            self._drivers[seen.stream][0].notice(seen.version)
            if not seen.holder:
                self._wanted_again[seen.stream] = seen
        elif seen.kind in self._performers and not self._stopping and len(self._drivers) < self._max_claims:
            driver = Driver(self._journal, MACHINES[seen.kind], seen.stream, self._performers[seen.kind])
            self._drivers[seen.stream] = driver, asyncio.create_task(self._drive(driver, seen))

    async def start(self) -> None:
        await patiently(lambda: self._aside(self._beat))

    async def run(self) -> None:
        while True:
            try:
                unseen = {stream: driver for stream, (driver, _) in self._drivers.items()}
                self._refill.clear()
                found, self._crowded = await self._aside(self._sweep)
                for seen in found:
                    if seen.holder == self.worker:
                        unseen.pop(seen.stream, None)
                    self._take_up(seen)
                # Another process has ended these streams, or taken them over. Their work must stop.
                for driver in unseen.values():
                    driver.doubt()
                for seen in await self._aside(roster.alarms):
                    if seen.stream not in self._ringing:
                        self._ringing[seen.stream] = asyncio.create_task(self._ring(seen))
            except DatabaseError as error:
                logger.warning("Could not sweep: %r", error)
            except Exception:
                logger.exception("The sweep failed.")
            with suppress(TimeoutError):
                async with asyncio.timeout(min(SWEEP_SECONDS, self._lease_seconds / 5)):
                    await self._refill.wait()
                    await asyncio.sleep(REFILL_SECONDS)

    def wind_down(self) -> None:
        """Claim nothing more, and release each stream as soon as that is safe."""
        self._stopping = True
        for driver, _ in self._drivers.values():
            driver.wind_down()

    async def hand_over(self, grace: float) -> None:
        """Wind down, allowing `grace` seconds for calls that must not be repeated."""
        self.wind_down()
        tasks = [task for _, task in self._drivers.values()]
        if tasks:
            await asyncio.wait(tasks, timeout=grace)
        if unfinished := [task for task in tasks if task.cancel()]:
            logger.warning("Stopping with the work of %d streams unfinished.", len(unfinished))
            await asyncio.wait(unfinished, timeout=TIDY_SECONDS)

    async def close(self) -> None:
        try:
            await self._aside(lambda: roster.leave(self.worker))
        except DatabaseError as error:
            logger.warning("Could not sign off, so any leases left will lapse instead: %r", error)
        await self._aside(lambda: connection.close())
        self._thread.shutdown()

    def _committed(self, changes: Sequence[Change[Any]]) -> None:
        for change in changes:
            if (running := self._drivers.get(change.head.id)) and running[1] is not asyncio.current_task():
                running[0].notice(change.head.version)
            if is_over(change.head):
                # Or another driver would replay it, only to find nothing to do.
                self._wanted_again.pop(change.head.id, None)
        for seen in due_in(changes):
            self.wake(seen)

    async def _drive(self, driver: Driver[Any], seen: Sighting) -> None:
        pool = pool_of(seen.tenant, seen.kind)
        with as_tenant(seen.tenant), about(**{seen.kind: seen.stream}):
            try:
                ids: dict[str, str | int] = {
                    "planloom.tenant": seen.tenant,
                    f"planloom.{seen.kind}": seen.stream,
                }
                with span(f"drive {seen.kind}", ids, kind="CONSUMER", parent=seen.trace):
                    try:
                        await driver.drive(Claim(self.worker, replacing=seen.holder or None), self._tools)
                    except NoRoom:
                        self._crowded.add(pool)
            except LeaseLost:
                logger.info("Another worker has taken over.")
            except Exception:
                # Erasure takes a stream's rows from under its work, which can then fail in any way.
                if not await _is_erased(seen.stream):
                    # The stream stays held, so the sweep takes it over again, a capped number of times.
                    logger.exception("The driver failed.")
                    # A fault that recurs before any claim is committed would be retried at every sweep.
                    await asyncio.sleep(min(self._lease_seconds, 2))
            finally:
                del self._drivers[seen.stream]
        if pool in self._crowded:
            self._refill.set()
        if again := self._wanted_again.pop(seen.stream, None):
            self.wake(again)

    async def _ring(self, seen: Sighting) -> None:
        with as_tenant(seen.tenant), about(**{seen.kind: seen.stream}):
            try:
                with suppress(NotFound):
                    await self._journal.submit(Order(MACHINES[seen.kind], seen.stream, [Ring()]))
            except DATABASE_AWAY as error:
                logger.warning("Could not ring an alarm, and the next sweep will try again: %r", error)
            except Exception:
                logger.exception("An alarm failed, and the next sweep will try again.")
            finally:
                del self._ringing[seen.stream]

    async def _aside(self, job: Callable[[], Any]) -> Any:
        try:
            return await asyncio.wrap_future(self._thread.submit(job))
        except DatabaseError:
            self._thread.submit(lambda: connection.close())
            raise

    def _beat(self) -> None:
        started = time.monotonic()
        roster.beat(self.worker, self._lease_seconds)
        if self._lease_seconds / 2 < time.monotonic() - self._beaten_at < math.inf:
            # Whatever silenced this worker, such as a database restart, may have silenced the others too.
            # They get time to beat again before their streams count as abandoned.
            self._trusted_from = time.monotonic() + self._lease_seconds / 2
        self._beaten_at = started

    def _sweep(self) -> Sweep:
        if time.monotonic() - self._beaten_at >= self._lease_seconds / 5:
            self._beat()
        room = 0 if self._stopping else max(self._max_claims - len(self._drivers), 0)
        return roster.sweep(
            self.worker,
            kinds=list(self._performers),
            room=room,
            take_over=time.monotonic() >= self._trusted_from,
        )


async def _is_erased(stream: str) -> bool:
    try:
        return not await in_thread(roster.exists)(stream)
    except DatabaseError:
        return False
