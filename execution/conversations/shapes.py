"""What a client is shown of a conversation."""

from typing import Literal

from typing_extensions import TypedDict

from execution.plans.shapes import PlanView


class Message(TypedDict):
    seq: int
    turn: int
    role: Literal["user", "assistant"]
    text: str
    client_id: str | None


class Transcript(TypedDict):
    messages: list[Message]
    plans: list[PlanView]
    cards: list[dict[str, object]]


class Summary(TypedDict):
    id: str
    agent: str
    user: str | None
    locale: str | None
    last_seq: int
    open_plans: list[str]
