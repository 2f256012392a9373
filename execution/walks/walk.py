"""The part of a plan's state that only a guided plan has."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from execution.walks import events as e
from execution.walks.ticks import Collected, Tick

Key = tuple[str, str]


@dataclass(frozen=True, slots=True)
class Turn:
    number: int
    has_message: bool
    unheard: bool
    asks: bool = False
    remarks: tuple[str, ...] = ()
    sequel: e.Sequel = "speak"


@dataclass(frozen=True, slots=True)
class Visit:
    """The user's stay at the current step."""

    step: str
    held: bool
    #: The user came back to it in order to change something.
    revisit: bool = False
    #: Whether a reply has addressed the step. Until then, no message can be an answer to it.
    voiced: bool = False
    confirmed: e.Means | None = None
    criterion: Literal["open", "met", "unmet"] = "open"


@dataclass(frozen=True, slots=True)
class Walk:
    turn: Turn | None = None
    #: Between turns nothing moves. A plan that starts with its conversation may move before the first.
    resting: bool = False
    call: e.Call | None = None
    calls: int = 0
    visit: Visit | None = None
    ticks: Mapping[Key, Tick] = field(default_factory=dict)
    skipped: frozenset[Key] = frozenset()
    challenge: e.TickChallenged | None = None
    #: The guided steps that are done, in the order walked.
    trail: tuple[str, ...] = ()
    #: The members' steps that finished in this turn.
    fresh: tuple[str, ...] = ()
    subplan: str | None = None
    parents_farewell: str | None = None
    #: What each expanded step's sub-plan collected.
    gathered: Mapping[str, tuple[Collected, ...]] = field(default_factory=dict)
