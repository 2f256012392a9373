"""Decides an order: checks its lease, applies its commands, and adds all that follows from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Generic

import orjson

from execution.core.machine import Head, Machine, State
from execution.core.vocabulary import (
    ENGINE,
    Claim,
    Claimed,
    Command,
    Event,
    GiveUp,
    Interrupt,
    ModelCalled,
    RecordUsage,
    Release,
    Released,
    Report,
)

MAX_LAPSES = 5


class LeaseLost(BaseException):
    """Another driver has the stream. Not an `Exception`, so that no broad `except` can swallow it."""


class NoRoom(Exception):
    """The order would begin work, and its tenant is suspended or has no free slot. Nothing was written."""


@dataclass(slots=True)
class Order(Generic[State]):
    """Commands for one stream, to be committed together."""

    machine: Machine[State]
    stream: str
    commands: Sequence[Command]
    #: The number of the lease that a driver holds. None from anyone else.
    lease: int | None = None
    #: Whether this order creates the stream.
    opens: bool = False
    #: A driver that is shutting down, or has been given no room, records results but begins nothing.
    winding_down: bool = False


class Change(Generic[State]):
    """The events that an order adds to a stream, each with its actor."""

    def __init__(self, before: Head[State]) -> None:
        self.before = self.head = before
        self.events: list[Event] = []
        self.actors: list[str] = []
        self.begins = False

    def add(self, events: Sequence[Event], actor: str = ENGINE) -> bool:
        if events:
            self.events += events
            self.actors += [actor] * len(events)
            self.head = self.head.after(events)
        return bool(events)

    def extend(self, later: "Change[State]") -> None:
        self.events += later.events
        self.actors += later.actors
        self.head = later.head
        self.begins |= later.begins

    @cached_property
    def is_progress(self) -> bool:
        head = self.head
        return head.lease.holder is not None and all(
            type(each) in head.machine.progress for each in self.events
        )

    @cached_property
    def view(self) -> bytes | None:
        """The view after the last event, serialised once for both the store and the sockets."""
        view = self.head.view()
        return None if view is None else orjson.dumps(view)


def decide(head: Head[State], order: Order[State]) -> Change[State]:
    if order.lease is not None and (order.lease != head.lease.number or head.lease.holder is None):
        raise LeaseLost(head.id)
    machine, change = head.machine, Change(head)
    for command in order.commands:
        _apply(change, command)
        while change.add(machine.settle(change.head.state)):
            pass

    lease = change.head.lease
    by_holder = lease.holder is not None and (order.lease is not None or lease.number > head.lease.number)
    # Only the holder may begin work: a step recorded as started by a process that will never send it
    # would later be mistaken for one whose outcome is unknown.
    if by_holder and not order.winding_down:
        change.begins = change.add(machine.begin(change.head.state))
    if lease.holder is not None and not change.head.outstanding:
        change.add([Released()])
    return change


def _apply(change: Change[State], command: Command) -> None:
    head = change.head
    machine = head.machine
    match command:
        case Report(work, result):
            if work in head.outstanding:
                change.add(machine.decide(head.state, result), result.actor)
        case Claim():
            if not head.due and (head.lease.holder is None or head.lease.holder != command.replacing):
                return
            change.add([Claimed(worker=command.worker, number=head.lease.number + 1)])
            change.add(machine.decide(head.state, Interrupt()))
            if change.head.lease.lapses > MAX_LAPSES:
                change.add(machine.decide(change.head.state, GiveUp()))
        case Release():
            change.add([*machine.decide(head.state, Interrupt()), Released()])
        case RecordUsage(usage):
            change.add([ModelCalled(**vars(usage))], f"model:{usage.role}")
        case _:
            events = machine.decide(head.state, command) if head.version else machine.open(command)
            change.add(events, command.actor)
