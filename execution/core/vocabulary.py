"""Events, commands and work: the three things that state machines deal in."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import ClassVar

from pydantic import BaseModel

from tenants.gateway.calls import Usage

ENGINE = "engine"


class Event(BaseModel, frozen=True):
    """Something that happened. `type` is its name in the log, and never changes."""

    type: ClassVar[str]


@dataclass(frozen=True)
class Command:
    actor: str = field(default=ENGINE, kw_only=True)


@dataclass(frozen=True)
class Timed(Command):
    """A command whose rules depend on when it was given."""

    at: datetime = field(default_factory=lambda: datetime.now(UTC), kw_only=True)


@dataclass(frozen=True)
class Work:
    """Something that the log says has begun, and that a driver must carry out."""

    repeatable: bool = field(default=True, kw_only=True)
    #: It only keeps something warm, and so takes none of its tenant's slots.
    idle: ClassVar[bool] = False


class Claimed(Event, frozen=True):
    type = "claimed"
    worker: str
    number: int


class Released(Event, frozen=True):
    type = "released"


class Redacted(Event, frozen=True):
    """An erased person's name and words were taken out of earlier events, so no older head holds good."""

    type = "redacted"


class ModelCalled(Event, Usage, frozen=True):
    type = "model_called"


@dataclass(frozen=True)
class Claim(Command):
    worker: str
    replacing: str | None = None


@dataclass(frozen=True)
class Release(Command):
    pass


@dataclass(frozen=True)
class Report(Command):
    """The result of some work. It is dropped if that work has been called off meanwhile."""

    work: Work
    result: Command


@dataclass(frozen=True)
class RecordUsage(Command):
    usage: Usage


@dataclass(frozen=True)
class Interrupt(Command):
    """Whoever began the outstanding work is gone, and its results will never come."""


@dataclass(frozen=True)
class Ring(Timed):
    """The time that the stream set its alarm for may have come."""


@dataclass(frozen=True)
class GiveUp(Command):
    """Too many drivers in a row have died on this stream."""
