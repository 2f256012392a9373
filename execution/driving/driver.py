"""Drives one stream: holds its lease, keeps its outstanding work running, and commits each result."""

import asyncio
import math
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, Generic

from execution.conversations.machine import CONVERSATION
from execution.core.machine import Head, Machine, State
from execution.core.orders import Order
from execution.core.vocabulary import Claim, Claimed, Command, Release, Report, Work
from execution.driving.workbench import Tools, Workbench
from execution.kinds import conversation_of
from execution.log.journal import DATABASE_AWAY, Journal

Performer = Callable[[Any, Any, Workbench], Awaitable[Command]]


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
        """Returns once the stream is released. Raises `LeaseLost` if it is taken away."""
        machine, stream = self._head.machine, self._head.id
        outcome = await self._journal.submit(Order(machine, stream, [claim]), patience=math.inf)
        if not outcome.events or not isinstance(claimed := outcome.events[0], Claimed):
            return
        self._head = outcome.head
        bench = Workbench(tools, stream, conversation_of(self._head))
        try:
            while self._head.lease[:2] == (claimed.number, claimed.worker):
                self._match_tasks_to_log(bench)
                await self._stirred.wait()
                self._stirred.clear()
                results = self._results()
                commands, bench.unrecorded = [*bench.unrecorded, *results], []
                if self._winding_down and all(work.repeatable for work in self._tasks):
                    commands.append(Release())
                if commands or self._doubted or self._known_version > self._head.version:
                    self._doubted = False
                    self._head = await self._commit(commands, claimed.number)
        finally:
            for task in self._tasks.values():
                task.cancel()
            await self._tidy(bench)

    async def _tidy(self, bench: Workbench) -> None:
        if tasks := [*self._tasks.values(), *self._stopping]:
            await asyncio.wait(tasks)
        await bench.close()
        if bench.unrecorded:
            # The usage of abandoned calls. A plan's goes on its conversation, since the plan has ended.
            machine = CONVERSATION if bench.conversation != bench.stream else self._head.machine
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
        while True:
            try:
                return await self._perform(work, state, bench)
            except DATABASE_AWAY:
                # Work reads the database before it acts, so nothing has been sent yet.
                await asyncio.sleep(1)

    def _results(self) -> list[Command]:
        finished = [work for work, task in self._tasks.items() if task.done()]
        return [Report(work, self._tasks.pop(work).result()) for work in finished]

    async def _commit(self, commands: Sequence[Command], lease: int) -> Head[State]:
        order = Order(self._head.machine, self._head.id, commands, lease, winding_down=self._winding_down)
        return (await self._journal.submit(order, patience=math.inf)).head
