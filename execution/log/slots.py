"""Which of a tenant's slots a stream counts towards.

A tenant has `max_concurrent` slots for plans and notebooks, and as many again for routing messages. A stream
takes one only while a driver has work under way for it. No work waits for other work, so none can deadlock.
"""

from typing import Any, Literal

from execution.core.machine import Head
from execution.core.orders import Change


def pool_of(tenant: int, kind: str) -> str:
    return f"{tenant}:routing" if kind == "conversation" else f"{tenant}:plans"


def pool_at(tenant: int, head: Head[Any]) -> str:
    """Empty for a stream that is held only to keep its kernel."""
    return pool_of(tenant, head.machine.kind) if head.lease.holder is None or head.busy else ""


def needs_of(change: Change[Any]) -> Literal["leave", "slot"] | None:
    if not change.before.busy and change.head.busy:
        return "slot"
    return "leave" if change.begins else None
