"""What can be asked of a guided plan, and the work that it asks of its driver."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from execution.core.vocabulary import Command, Work
from execution.walks.events import Call
from execution.walks.ticks import Collected, Tick

Control = Literal["skip", "back", "leave"]


@dataclass(frozen=True)
class OpenTurn(Command):
    turn: int


@dataclass(frozen=True, kw_only=True)
class Hear(Command):
    """What a message was found to hold."""

    control: Control | None = None
    #: Its answer to an open challenge.
    agrees: bool | None = None
    #: By step and item. A value that is already ticked just so is left out.
    found: Mapping[tuple[str, str], Tick] = field(default_factory=dict)
    doubts: tuple[str, ...] = ()
    asks: bool = False
    states: bool = False
    assents: bool = False
    #: The key of a sentence to say, instead of the model's reply, if nothing else comes of the message.
    otherwise: Literal["outside_remit", "controls", "cannot_read"] | None = None


@dataclass(frozen=True, kw_only=True)
class FillForm(Command):
    #: A new turn for the reply, or None if one is open.
    turn: int | None
    step: str
    ticks: Mapping[str, Tick]
    control: Control | None


@dataclass(frozen=True)
class CheckCriterion(Command):
    met: bool | None


@dataclass(frozen=True)
class Say(Command):
    text: str | None


@dataclass(frozen=True)
class Pause(Command):
    subplan: str


@dataclass(frozen=True, kw_only=True)
class Resume(Command):
    turn: int
    runs: int | None
    said: str
    collected: tuple[Collected, ...]


WalkCommand = OpenTurn | Hear | FillForm | CheckCriterion | Say | Pause | Resume


@dataclass(frozen=True)
class Consult(Work):
    call: Call
    number: int
