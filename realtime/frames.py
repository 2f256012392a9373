"""The frames that the server sends on a websocket."""

from typing import Literal

from typing_extensions import TypedDict

from execution.conversations.shapes import Card, Message, Transcript
from execution.plans.shapes import PlanView
from execution.projects.shapes import NotebookView


class SnapshotFrame(Transcript):
    type: Literal["snapshot"]


class MessageFrame(TypedDict):
    type: Literal["message"]
    message: Message


class DeltaFrame(TypedDict):
    """A piece of a reply being written. Pieces count from 0, and a new 0 starts the reply over."""

    type: Literal["delta"]
    turn: int
    index: int
    text: str


class PlanFrame(TypedDict):
    type: Literal["plan"]
    plan: PlanView


class CardsFrame(TypedDict):
    type: Literal["cards"]
    cards: list[Card]


class NotebookFrame(TypedDict):
    type: Literal["notebook"]
    notebook: NotebookView


class ErrorFrame(TypedDict):
    type: Literal["error"]
    code: str
    detail: str
    client_id: str | None


ServerFrame = SnapshotFrame | MessageFrame | DeltaFrame | PlanFrame | CardsFrame | NotebookFrame | ErrorFrame
