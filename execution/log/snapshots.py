"""A stream's state as stored beside its row, so that loading it needs no replay."""

from functools import cache
from typing import Any

import orjson
from pydantic import TypeAdapter

from execution.core.machine import Head, Lease, Machine, State

# Raise this when a stored state's shape or meaning changes. Older ones are then replayed from events.
FORMAT = 1


def dump(head: Head[Any]) -> bytes | None:
    if head.machine.stored_as is None:
        return None
    state = orjson.Fragment(_adapter(head.machine).dump_json(head.state))
    return orjson.dumps({"format": FORMAT, "lease": tuple(head.lease), "state": state})


def restore(machine: Machine[State], id: str, version: int, stored: dict[str, Any] | None) -> Head[State]:
    """The head at `version` or, if nothing usable is stored, at version 0."""
    if stored is None or stored["format"] != FORMAT:
        return Head(machine, id)
    return Head(
        machine, id, version, Lease(*stored["lease"]), _adapter(machine).validate_python(stored["state"])
    )


@cache
def _adapter(machine: Machine[Any]) -> TypeAdapter[Any]:
    return TypeAdapter(machine.stored_as)
