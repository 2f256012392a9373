"""Reads the current tenant's streams."""

from datetime import datetime
from typing import Any, NamedTuple

from execution.core.machine import Head, Machine, State
from execution.core.vocabulary import Event
from execution.kinds import MACHINES
from execution.log import snapshots
from execution.models import StoredEvent, Stream
from tenants.problems import NotFound


class Record(NamedTuple):
    event: Event
    at: datetime
    commit: str


def read(machine: Machine[Any], stream: str, *, after: int = 0, **only: object) -> list[Record]:
    rows = StoredEvent.objects.filter(stream_id=stream, version__gt=after, **only).order_by("version")
    return [
        Record(machine.event_types[type].model_validate(data), at, commit.hex)
        for type, data, at, commit in rows.values_list("type", "data", "at", "commit")
    ]


def load(machine: Machine[State], stream: str) -> Head[State]:
    head = Head(machine, stream)
    if machine.stored_as:
        for version, stored in Stream.objects.filter(id=stream).values_list("version", "state"):
            head = snapshots.restore(machine, stream, version, stored)
    if not head.version:
        head = head.after(record.event for record in read(machine, stream))
    if not head.version:
        raise NotFound(machine.kind)
    return head


def view_of(row: Stream) -> Any:
    """The row's view, brought up to date if the stream has since made progress."""
    machine = MACHINES[row.kind]
    if machine.progress and row.view and row.view["version"] < row.version:
        return load(machine, str(row.id)).view()
    return row.view
