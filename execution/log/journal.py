"""The one way to write: decide, commit, and on a conflict read the newer events and decide again."""

import asyncio
import random
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from secrets import token_hex
from typing import Any, Generic, TypeVar
from uuid import UUID, uuid5
from weakref import WeakValueDictionary

import orjson
from django.db import InterfaceError, OperationalError

from execution.core.machine import Head, Machine, State
from execution.core.orders import Change, LeaseLost, NoRoom, Order, decide
from execution.core.vocabulary import Event
from execution.kinds import conversation_of, home_of, is_over, project_of, user_of
from execution.links import follow_ups
from execution.log import snapshots
from execution.log.catching_up import Newer, catch_up, found_events
from execution.log.commits import Append, Commit, Latest, NewEvent
from execution.log.committer import Committer
from execution.log.slots import needs_of, pool_at
from telemetry.metrics import CONFLICTS
from telemetry.traces import traceparent
from tenants.problems import NotFound, Unavailable
from tenants.scope import current_tenant

RECENT_STREAMS = 1000
DATABASE_AWAY = (Unavailable, OperationalError, InterfaceError)

T = TypeVar("T")
Listener = Callable[[Sequence[Change[Any]]], None]


async def patiently(attempt: Callable[[], Awaitable[T]]) -> T:
    """Try until the database is back."""
    while True:
        try:
            return await attempt()
        except DATABASE_AWAY:
            await asyncio.sleep(0.5)


@dataclass(slots=True)
class Outcome(Generic[State]):
    head: Head[State]
    events: Sequence[Event]


@dataclass(eq=False)
class _Slot:
    """This process's last sight of a stream. It may be stale: the expected version keeps that safe."""

    head: Head[Any]
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    #: Another process has written to it, and so most likely to the streams that it is linked to.
    shared: bool = False

    def saw(self, head: Head[Any]) -> None:
        if head.version > self.head.version:
            self.head = head

    async def catch_up(
        self, committer: Committer, head: Head[Any], **how: bool
    ) -> tuple[Head[Any], list[Newer]]:
        try:
            head, newer = await catch_up(committer, head, **how)
        except NotFound:
            # It has been erased, and what it said must not outlive it here.
            self.head = Head(head.machine, head.id)
            raise
        self.shared |= head.version > self.head.version
        self.saw(head)
        return head, newer


class Journal:
    def __init__(self, committer: Committer) -> None:
        self._committer = committer
        self._slots: WeakValueDictionary[tuple[int, str, str], _Slot] = WeakValueDictionary()
        self._recent: OrderedDict[_Slot, None] = OrderedDict()
        #: Told of each commit that this process makes, once it is durable.
        self.listeners: list[Listener] = []

    async def submit(
        self, order: Order[State], *, key: str | None = None, patience: float = 5
    ) -> Outcome[State]:
        """Commit an order exactly once, waiting up to `patience` seconds for a database that is away.

        Orders with the same `key` on one stream are the same order, however much later it is repeated.
        Raises `NoRoom` for a driver's order that would begin work which its tenant may not begin now.
        """
        commit = token_hex(16) if key is None else uuid5(UUID(order.stream), key).hex
        slot = self._slot(order.machine, order.stream)
        clock = asyncio.get_running_loop().time
        deadline, tries, fresh = clock() + patience, 0, False
        # The lock only spares this process conflicts with itself. Versions keep the log right.
        async with slot.lock:
            head = slot.head
            while True:
                try:
                    if tries or not (head.version or order.opens):
                        head, newer = await slot.catch_up(
                            self._committer,
                            head,
                            opening=order.opens,
                            stored=not (head.version or order.opens),
                        )
                        fresh = True
                        # Our own commit among these means that it was written, and only its answer was lost.
                        if done := [record.event for record in newer if record.commit == commit]:
                            return Outcome(head, done)
                    # After the head is fixed, not before: a twin that lands later then causes a conflict.
                    if key is not None and (
                        twin := await found_events(self._committer, order.machine, order.stream, keyed=commit)
                    ):
                        return Outcome(head, twin)
                    if outcome := await self._try(head, order, commit, keyed=key is not None, fresh=fresh):
                        return outcome
                    pause = 0.002 * min(tries, 25)
                except DATABASE_AWAY:
                    if clock() > deadline:
                        raise
                    pause = 0.05 * min(tries, 20)
                tries += 1
                await asyncio.sleep(random.uniform(0, pause))

    async def head(self, machine: Machine[State], stream: str, *, fresh: bool = True) -> Head[State]:
        """The stream as it is now or, if not `fresh`, as this process last saw it."""
        slot = self._slot(machine, stream)
        if fresh or not slot.head.version:
            await slot.catch_up(self._committer, slot.head, stored=True)
        return slot.head

    async def latest(self, machine: Machine[Any], stream: str, which: Latest) -> list[Event]:
        return await found_events(self._committer, machine, stream, latest=which)

    async def _try(
        self, head: Head[State], order: Order[State], commit: str, *, keyed: bool, fresh: bool
    ) -> Outcome[State] | None:
        locks: list[asyncio.Lock] = []
        try:
            # Writing checks a version, but refusing, failing and doing nothing need fresh heads.
            try:
                changes = await self._decide_all(head, order, locks, fresh=fresh)
            except (Exception, LeaseLost):
                if fresh:
                    raise
                return None
            written = [change for change in changes if change.events]
            if len(written) < len(changes) and not fresh:
                return None
            if written:
                tenant = current_tenant()
                appends = [_append(tenant, change) for change in written]
                whole = Commit(commit, keyed, tenant, datetime.now(UTC), appends, traceparent())
                result = await self._committer.commit(whole)
                if result == "no_room":
                    raise NoRoom
                if result == "conflict":
                    CONFLICTS.inc()
                    return None
                self._announce(written)
            return Outcome(changes[0].head, changes[0].events)
        finally:
            for lock in locks:
                lock.release()

    async def _decide_all(
        self, head: Head[Any], first: Order[Any], locks: list[asyncio.Lock], *, fresh: bool
    ) -> list[Change[Any]]:
        """Decide an order, and the orders on other streams that follow from it."""
        changes = {head.id: decide(head, first)}
        orders = follow_ups(first, changes[head.id])
        for order in orders:
            if order.stream not in changes:
                if order.stream == home_of(head):
                    # Many plans may end at once. Waits only go from a plan to its home: no cycle.
                    await (lock := self._slot(order.machine, order.stream).lock).acquire()
                    locks.append(lock)
                blank = Head(order.machine, order.stream)
                # Reading first costs far less than a commit that conflicts.
                fresh |= self._slot(head.machine, head.id).shared
                try:
                    other = (
                        blank if order.opens else await self.head(order.machine, order.stream, fresh=fresh)
                    )
                except NotFound:
                    # It was erased, and a project outlives its people's plans and chats.
                    continue
                changes[order.stream] = Change(other)
            change = decide(changes[order.stream].head, order)
            changes[order.stream].extend(change)
            orders.extend(follow_ups(order, change))
        return list(changes.values())

    def _announce(self, written: Sequence[Change[Any]]) -> None:
        for change in written:
            (slot := self._slot(change.head.machine, change.head.id)).saw(change.head)
            if is_over(change.head):
                # Nothing more will be written to it, and its outputs may be large.
                del self._recent[slot]
        for listener in self.listeners:
            listener(written)

    def _slot(self, machine: Machine[Any], stream: str) -> _Slot:
        key = (current_tenant(), machine.kind, stream)
        if (slot := self._slots.get(key)) is None:
            slot = self._slots[key] = _Slot(Head(machine, stream))
        self._recent[slot] = None
        self._recent.move_to_end(slot)
        if len(self._recent) > RECENT_STREAMS:
            self._recent.popitem(last=False)
        return slot


def _append(tenant: int, change: Change[Any]) -> Append:
    head, expected = change.head, change.before.version
    state = snapshots.dump(head)
    return Append(
        stream=head.id,
        kind=head.machine.kind,
        conversation=conversation_of(head),
        project=project_of(head),
        user=user_of(head),
        expected=expected,
        version=head.version,
        events=[
            NewEvent(
                version, event.type, actor, orjson.Fragment(event.__pydantic_serializer__.to_json(event))
            )
            for version, (event, actor) in enumerate(
                zip(change.events, change.actors, strict=True), expected + 1
            )
        ],
        view=None if change.is_progress or change.view is None else orjson.Fragment(change.view),
        state=None if state is None else orjson.Fragment(state),
        holder=head.lease.holder or "",
        due=head.due,
        alarm=head.machine.alarm(head.state),
        pool=pool_at(tenant, head),
        needs=needs_of(change),
    )
