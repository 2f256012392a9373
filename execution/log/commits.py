"""Commits and lookups, as the database receives them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, NamedTuple, Protocol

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
    #: None leaves the stored one as it is.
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


@dataclass(slots=True)
class Latest:
    """The newest events of these types, newest first, that belong to this turn or an earlier one."""

    count: int
    types: Sequence[str]
    turn: int


@dataclass(slots=True)
class Lookup:
    """Asks for a stream's events after a version, its state if newer, a keyed commit or its latest events."""

    tenant: int
    kind: str
    stream: str
    after: int = 0
    stored: bool = False
    keyed: str | None = None
    latest: Latest | None = None


class Found(NamedTuple):
    version: int
    state: dict[str, Any] | None
    #: Each one's type, data and commit.
    events: Sequence[tuple[str, dict[str, Any], str]]


class Store(Protocol):
    """The part of the log that differs between databases."""

    async def write(self, batch: Sequence[Commit]) -> tuple[int, list[Result]]:
        """Write each commit whole or not at all. Returns the configuration's stamp, and which were written.

        Raises `Unavailable` if the outcome is unknown. After any other error nothing was written.
        """

    async def read(self, batch: Sequence[Lookup]) -> tuple[int, list[Found | None]]:
        """The configuration's stamp, and each answer: None for a stream that the tenant does not have."""

    async def close(self) -> None: ...
