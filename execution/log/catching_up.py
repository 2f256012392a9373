"""Brings a head up to date, through the committer's batched lookups."""

from typing import Any, NamedTuple

from execution.core.machine import Head, Machine, State
from execution.core.vocabulary import Event, Redacted
from execution.log import snapshots
from execution.log.commits import Found, Lookup
from execution.log.committer import Committer
from tenants.problems import NotFound
from tenants.scope import current_tenant


class Newer(NamedTuple):
    event: Event
    commit: str


async def catch_up(
    committer: Committer, head: Head[State], *, opening: bool = False, stored: bool = False
) -> tuple[Head[State], list[Newer]]:
    """The newest head, and the events read on the way. A stream that is `opening` may not exist yet.

    With `stored`, no events are read if the stream's stored state will do.
    """
    machine, stream = head.machine, head.id
    stored = stored and machine.stored_as is not None
    found = await committer.look_up(Lookup(current_tenant(), machine.kind, stream, head.version, stored))
    if found is None or found.version < head.version:
        if opening and not head.version:
            return head, []
        raise NotFound(machine.kind)
    if found.version == head.version:
        return head, []
    if stored:
        restored = snapshots.restore(machine, stream, found.version, found.state)
        return (restored, []) if restored.version else await catch_up(committer, head)
    newer = _events(machine, found)
    if head.version and any(isinstance(each.event, Redacted) for each in newer):
        anew, everything = await catch_up(committer, Head(machine, stream))
        return anew, everything[head.version :]
    return head.after(each.event for each in newer), newer


async def found_events(committer: Committer, machine: Machine[Any], stream: str, **which: Any) -> list[Event]:
    found = await committer.look_up(Lookup(current_tenant(), machine.kind, stream, **which))
    return [each.event for each in _events(machine, found)] if found else []


def _events(machine: Machine[Any], found: Found) -> list[Newer]:
    return [
        Newer(machine.event_types[type].model_validate(data), commit.replace("-", ""))
        for type, data, commit in found.events
    ]
