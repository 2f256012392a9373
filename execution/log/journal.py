"""The one way to write: decide, commit, and on a conflict read the newer events and decide again."""

import asyncio
import random
from collections import OrderedDict
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Generic
from uuid import UUID, uuid4, uuid5
from weakref import WeakValueDictionary

import orjson
from django.db import InterfaceError, OperationalError

from execution.core.machine import Head, Machine, State
from execution.core.orders import Change, LeaseLost, Order, decide
from execution.core.vocabulary import Event
from execution.kinds import conversation_of, follow_up, user_of
from execution.log import snapshots
from execution.log.commits import Append, Commit, NewEvent
from execution.log.committer import Committer
from execution.log.reading import load, read
from tenants.problems import Problem, Unavailable
from tenants.scope import current_tenant
from tenants.threads import in_thread

RECENT_STREAMS = 1000
DATABASE_AWAY = (Unavailable, OperationalError, InterfaceError)

Listener = Callable[[Sequence[Change[Any]]], None]


@dataclass(frozen=True, slots=True)
class Outcome(Generic[State]):
    head: Head[State]
    events: Sequence[Event]
    #: The other stream of a commit that changed two, unless the commit's own answer was lost.
    linked: Head[Any] | None = None


@dataclass(eq=False)
class _Slot:
    """This process's last sight of a stream. It may be stale: the expected version keeps that safe."""

    head: Head[Any]
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


class Journal:
    def __init__(self, committer: Committer) -> None:
        self._committer = committer
        self._slots: WeakValueDictionary[tuple[int, str], _Slot] = WeakValueDictionary()
        self._recent: OrderedDict[_Slot, None] = OrderedDict()
        #: Told of each commit that this process makes, once it is durable.
        self.listeners: list[Listener] = []

    async def submit(
        self, order: Order[State], *, key: str | None = None, patience: float = 5
    ) -> Outcome[State]:
        """Commit an order exactly once, waiting up to `patience` seconds for a database that is away.

        Orders with the same `key` on one stream are the same order, however much later it is repeated.
        """
        commit = str(uuid4() if key is None else uuid5(UUID(order.stream), key))
        slot = self._slot(order.machine, order.stream)
        clock = asyncio.get_running_loop().time
        deadline, tries, fresh = clock() + patience, 0, False
        async with slot.lock:
            while True:
                try:
                    if tries or not (slot.head.version or order.opens):
                        # Finding our own commit here means that it was written and only its answer was lost.
                        if done := await self._catch_up(slot, commit, opening=order.opens):
                            return Outcome(slot.head, done)
                        fresh = True
                    # After the head is fixed, not before: a twin that lands later then causes a conflict.
                    if key is not None and (
                        twin := await in_thread(read)(order.machine, order.stream, commit=commit, keyed=True)
                    ):
                        return Outcome(slot.head, [record.event for record in twin])
                    if outcome := await self._try(slot, order, commit, keyed=key is not None, fresh=fresh):
                        return outcome
                    pause = 0.002 * min(tries, 25)
                except DATABASE_AWAY:
                    if clock() > deadline:
                        raise
                    pause = 0.05 * min(tries, 20)
                tries += 1
                await asyncio.sleep(random.uniform(0, pause))

    async def head(self, machine: Machine[State], stream: str) -> Head[State]:
        """The stream as it is now."""
        slot = self._slot(machine, stream)
        async with slot.lock:
            await self._catch_up(slot)
            return slot.head

    async def _try(
        self, slot: _Slot, order: Order[State], commit: str, *, keyed: bool, fresh: bool
    ) -> Outcome[State] | None:
        # Writing checks the version, but refusing and doing nothing do not, so those need a fresh head.
        try:
            change = decide(slot.head, order)
        except (Problem, LeaseLost):
            if fresh:
                raise
            return None
        if not change.events:
            return Outcome(slot.head, ()) if fresh else None

        changes = {slot: change}
        async with AsyncExitStack() as locks:
            if linked := follow_up(order, change):
                other = self._slot(linked.machine, linked.stream)
                if linked.opens:
                    head = Head(linked.machine, linked.stream)
                else:
                    # Locks are only ever taken from plan to conversation, so they cannot form a cycle.
                    await locks.enter_async_context(other.lock)
                    if fresh or not other.head.version:
                        await self._catch_up(other)
                    head = other.head
                changes[other] = decide(head, linked)
            appends = [_append(each) for each in changes.values()]
            if not await self._committer.commit(
                Commit(commit, keyed, current_tenant(), datetime.now(UTC), appends)
            ):
                return None
            for written, each in changes.items():
                written.head = each.head
        for listener in self.listeners:
            listener(list(changes.values()))
        return Outcome(change.head, change.events, changes[other].head if linked else None)

    async def _catch_up(self, slot: _Slot, commit: str = "", *, opening: bool = False) -> list[Event]:
        """Bring the slot up to date, and return the newer events that belong to `commit`."""
        head = slot.head
        if not head.version and not opening:
            slot.head = await in_thread(load)(head.machine, head.id)
            return []
        records = await in_thread(read)(head.machine, head.id, after=head.version)
        slot.head = head.after(record.event for record in records)
        return [record.event for record in records if record.commit == commit]

    def _slot(self, machine: Machine[Any], stream: str) -> _Slot:
        key = (current_tenant(), stream)
        if (slot := self._slots.get(key)) is None:
            slot = self._slots[key] = _Slot(Head(machine, stream))
        self._recent[slot] = None
        self._recent.move_to_end(slot)
        if len(self._recent) > RECENT_STREAMS:
            self._recent.popitem(last=False)
        return slot


def _append(change: Change[Any]) -> Append:
    head, expected = change.head, change.before.version
    state = snapshots.dump(head)
    return Append(
        stream=head.id,
        kind=head.machine.kind,
        conversation=conversation_of(head),
        user=user_of(head),
        expected=expected,
        version=head.version,
        events=[
            NewEvent(version, event.type, actor, orjson.Fragment(event.model_dump_json()))
            for version, (event, actor) in enumerate(
                zip(change.events, change.actors, strict=True), expected + 1
            )
        ],
        view=None if change.view is None else orjson.Fragment(change.view),
        state=None if state is None else orjson.Fragment(state),
        holder=head.lease.holder or "",
        due=head.due,
    )
