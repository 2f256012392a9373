"""A commit, as the database receives it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, Protocol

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
    #: The slots that it counts towards while it has a holder.
    pool: str = ""
    #: Work is begun, which needs a tenant that is not suspended and, if it is a first, a free slot.
    needs: Literal["leave", "slot"] | None = None


@dataclass(slots=True)
class Commit:
    id: str
    keyed: bool
    tenant: int
    at: datetime
    appends: Sequence[Append]
    #: The span that whoever drives its due streams continues.
    trace: str = ""


Result = Literal["written", "conflict", "no_room"]


class Writer(Protocol):
    """The part of the store that differs between databases."""

    async def write(self, batch: Sequence[Commit]) -> list[Result]:
        """Write each commit whole or not at all, and say which.

        Raises `Unavailable` if the outcome is unknown. After any other error nothing was written.
        """

    async def close(self) -> None: ...
