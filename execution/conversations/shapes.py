"""What a client is shown of a conversation."""

from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict

from execution.plans.shapes import PlanView
from planning.checklists.items import ItemType


class Message(TypedDict):
    seq: int
    turn: int
    role: Literal["user", "assistant"]
    text: str
    client_id: str | None


class Field(TypedDict):
    id: str
    label: str
    type: ItemType
    options: list[str]
    optional: bool


class Card(TypedDict):
    id: str
    kind: Literal["offer", "form", "approval"]
    title: str
    plan: str | None
    step: str | None
    fields: list[Field]
    actions: list[Literal["back", "leave"]]
    audience: NotRequired[Literal["user", "staff"]]
    #: Exactly what will be sent. Only staff see that of a card for staff.
    payload: NotRequired[dict[str, Any] | None]


class Transcript(TypedDict):
    messages: list[Message]
    plans: list[PlanView]
    cards: list[Card]


class Summary(TypedDict):
    id: str
    agent: str
    user: str | None
    locale: str | None
    project: str | None
    last_seq: int
    open_plans: list[str]
    cards: list[Card]
