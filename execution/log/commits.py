"""A commit, as the database receives it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol

from orjson import Fragment


@dataclass(slots=True)
class NewEvent:
    version: int
    type: str
    actor: str
    data: Fragment


@dataclass(slots=True)
class Append:
    """Events for one stream, and its row as it is after them. Expecting version 0 creates the stream."""

    stream: str
    kind: str
    conversation: str
    user: str
    expected: int
    version: int
    events: Sequence[NewEvent]
    view: Fragment | None
    state: Fragment | None
    holder: str
    due: bool
    project: str | None = None
    alarm: datetime | None = None


@dataclass(slots=True)
class Commit:
    id: str
    keyed: bool
    tenant: int
    at: datetime
    appends: Sequence[Append]


class Writer(Protocol):
    """The part of the store that differs between databases."""

    async def write(self, batch: Sequence[Commit]) -> list[bool]:
        """Write each commit whole or, on a conflict, not at all, and say which.

        Raises `Unavailable` if the outcome is unknown. After any other error nothing was written.
        """

    async def close(self) -> None: ...
