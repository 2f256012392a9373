"""Drives one stream: holds its lease, keeps its outstanding work running, and commits each result."""

import asyncio
import math
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, Generic

from execution.conversations.machine import CONVERSATION
from execution.core.machine import Head, Machine, State
from execution.core.orders import NoRoom, Order
from execution.core.vocabulary import Claim, Claimed, Command, Release, Report, Work
from execution.driving.workbench import Tools, Workbench
from execution.kinds import conversation_of
from execution.log.journal import DATABASE_AWAY, Journal, Outcome
from telemetry.logs import note
from telemetry.metrics import TAKEOVERS
from telemetry.traces import span
from tenants.gateway.routing import TenantSuspended

Performer = Callable[[Any, Any, Workbench], Awaitable[Command]]

ASK_AGAIN_SECONDS = 0.5


class Driver(Generic[State]):
    def __init__(self, journal: Journal, machine: Machine[State], stream: str, perform: Performer) -> None:
        self._journal = journal
        self._perform = perform
        self._head = Head(machine, stream)
        self._tasks: dict[Work, asyncio.Task[Command]] = {}
        self._stopping: set[asyncio.Task[Command]] = set()
        self._stirred = asyncio.Event()
        self._known_version = 0
        self._doubted = False
        self._winding_down = False

    def notice(self, version: int) -> None:
        """The stream has reached this version, perhaps by someone else's commit."""
        if version > max(self._known_version, self._head.version):
            self._known_version = version
            self._stirred.set()

    def doubt(self) -> None:
        """The database no longer shows this driver as the holder, so it must look for itself."""
        self._doubted = True
        self._stirred.set()

    def wind_down(self) -> None:
        """Hand the stream back as soon as nothing is under way that could not be repeated."""
        self._winding_down = True
        self._stirred.set()

    async def drive(self, claim: Claim, tools: Tools) -> None:
        """Returns once the stream is released.

        Raises `NoRoom` if its tenant has no slot for it, and `LeaseLost` if it is taken away.
        """
        # A takeover needs no slot, since the stream still has its last holder's.
        submit = self._submit if claim.replacing else partial(self._journal.submit, patience=math.inf)
        outcome = await submit(Order(self._head.machine, self._head.id, [claim]))
        if not outcome.events or not isinstance(claimed := outcome.events[0], Claimed):
            return
        self._head = outcome.head
        bench = Workbench(tools, self._head.id, conversation_of(self._head))
        if bench.conversation != bench.stream:
            note(conversation=bench.conversation)
        if claim.replacing:
            TAKEOVERS.inc()
        try:
            while self._holds(claimed):
                self._match_tasks_to_log(bench)
                if self._winding_down and self._may_leave():
                    self._stirred.set()
                await self._stirred.wait()
                self._stirred.clear()
                results = self._results()
                commands, bench.unrecorded = [*bench.unrecorded, *results], []
                if self._winding_down and self._may_leave():
                    commands.append(Release())
                if commands or self._doubted or self._known_version > self._head.version:
                    self._doubted = False
                    self._head = await self._commit(commands, claimed.number)
        finally:
            for task in self._tasks.values():
                task.cancel()
            await self._tidy(bench)

    def _holds(self, claimed: Claimed) -> bool:
        return self._head.lease[:2] == (claimed.number, claimed.worker)

    def _may_leave(self) -> bool:
        head = self._head
        if head.machine.resident:
            return not head.busy
        return all(work.repeatable for work in self._tasks) and not head.machine.worth_finishing(head.state)

    async def _tidy(self, bench: Workbench) -> None:
        if tasks := [*self._tasks.values(), *self._stopping]:
            await asyncio.wait(tasks)
        await bench.close()
        if bench.unrecorded:
            # The usage of abandoned calls. A plan's goes on its conversation, since the plan has ended.
            machine = CONVERSATION if bench.conversation != bench.stream else self._head.machine
            # Their billing rows are the record that counts, so a database that is away is not waited for.
            with suppress(*DATABASE_AWAY):
                await self._journal.submit(Order(machine, bench.conversation, bench.unrecorded))

    def _match_tasks_to_log(self, bench: Workbench) -> None:
        wanted = self._head.outstanding
        for work in self._tasks.keys() - wanted:
            (task := self._tasks.pop(work)).cancel()
            self._stopping.add(task)
            task.add_done_callback(self._stopping.discard)
        for work in wanted:
            if work not in self._tasks:
                task = self._tasks[work] = asyncio.create_task(self._carry_out(work, self._head.state, bench))
                task.add_done_callback(lambda _: self._stirred.set())

    async def _carry_out(self, work: Work, state: State, bench: Workbench) -> Command:
        with span(type(work).__name__) as traced:
            if traced and (step := getattr(work, "step", None)):
                traced.set_attributes({"planloom.step": step})
            while True:
                try:
                    return await self._perform(work, state, bench)
                except (*DATABASE_AWAY, TenantSuspended):
                    # Work raises these only before it has acted. After that it waits for the database itself.
                    await asyncio.sleep(1)

    def _results(self) -> list[Command]:
        finished = [work for work, task in self._tasks.items() if task.done()]
        return [Report(work, self._tasks.pop(work).result()) for work in finished]

    async def _commit(self, commands: Sequence[Command], lease: int) -> Head[State]:
        machine = self._head.machine
        leaving = self._winding_down and not (machine.resident and self._head.busy)
        return (await self._submit(Order(machine, self._head.id, commands, lease, winding_down=leaving))).head

    async def _submit(self, order: Order[State]) -> Outcome[State]:
        try:
            return await self._journal.submit(order, patience=math.inf)
        except NoRoom:
            # Results are recorded all the same. If the stream is still held after that, ask again later.
            asyncio.get_running_loop().call_later(ASK_AGAIN_SECONDS, self.doubt)
            return await self._journal.submit(replace(order, winding_down=True), patience=math.inf)
