"""What a kind of stream must define, and the state of one stream at one version."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeVar, get_args

from execution.core.vocabulary import Claimed, Event, ModelCalled, Redacted, Released, Work

State = TypeVar("State")


@dataclass(frozen=True, kw_only=True, eq=False)
class Machine(Generic[State]):
    kind: str
    #: The union of this kind's event classes.
    events: Any
    #: The state that the first event gives.
    create: Callable[[Any], State]
    #: The events that a first command causes.
    open: Callable[[Any], Sequence[Event]]
    evolve: Callable[[State, Any], State]
    #: The events that a command causes. Raises a `Problem` to refuse it.
    decide: Callable[[State, Any], Sequence[Event]]
    #: The next events that follow from the state alone, whoever is committing.
    settle: Callable[[State], Sequence[Event]]
    #: The events that begin whatever work is ready. Only the lease holder commits these.
    begin: Callable[[State], Sequence[Event]]
    outstanding: Callable[[State], Sequence[Work]]
    #: What is stored for readers, from the state, the stream's id and its version.
    view: Callable[[State, str, int], Mapping[str, Any] | None]
    #: Events that only move a progress bar. While the stream is held, they alone do not rewrite its view.
    progress: tuple[type[Event], ...] = ()
    #: When something is next to happen by itself, such as a deadline. Waiting for it holds no lease.
    alarm: Callable[[State], datetime | None] = lambda state: None
    #: The state's class, for streams that grow without bound: their state is stored, not replayed.
    stored_as: Any = None
    #: Whether calling off the work under way would cost more than time, even though it can be repeated.
    worth_finishing: Callable[[State], bool] = lambda state: False
    #: Whether its work builds on what is in the holder's memory. A holder that is stopping then carries on.
    resident: bool = False

    @cached_property
    def event_types(self) -> dict[str, type[Event]]:
        return {
            event.type: event for event in (*get_args(self.events), Claimed, Released, ModelCalled, Redacted)
        }


class Lease(NamedTuple):
    number: int = 0
    holder: str | None = None
    #: Takeovers since the stream was last released in good order.
    lapses: int = 0


NEVER_CLAIMED = Lease()


@dataclass(slots=True)
class Head(Generic[State]):
    """A stream after `version` events. At version 0 it does not exist yet, and has no state."""

    machine: Machine[State]
    id: str
    version: int = 0
    lease: Lease = NEVER_CLAIMED
    state: State = None  # type: ignore[assignment]
    _work: Sequence[Work] | None = field(default=None, compare=False, repr=False)

    def after(self, events: Iterable[Event]) -> "Head[State]":
        machine, version, lease, state = self.machine, self.version, self.lease, self.state
        for event in events:
            match event:
                case Claimed():
                    lease = Lease(event.number, event.worker, lease.lapses + (lease.holder is not None))
                case Released():
                    lease = Lease(lease.number)
                case ModelCalled() | Redacted():
                    pass
                case _:
                    state = machine.evolve(state, event) if version else machine.create(event)
            version += 1
        return Head(machine, self.id, version, lease, state)

    @property
    def outstanding(self) -> Sequence[Work]:
        if self._work is None:
            self._work = self.machine.outstanding(self.state)
        return self._work

    @property
    def busy(self) -> bool:
        """Whether it takes one of its tenant's slots."""
        return self.lease.holder is not None and not all(work.idle for work in self.outstanding)

    @property
    def due(self) -> bool:
        """Whether there is work, and nobody to do it."""
        if self.lease.holder is not None:
            return False
        return bool(self.outstanding or self.machine.begin(self.state))

    def view(self) -> Mapping[str, Any] | None:
        return self.machine.view(self.state, self.id, self.version)
