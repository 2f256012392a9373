"""Everything that can happen in a conversation."""

from typing import Any

from execution.core.vocabulary import Event
from planning.decisions.route import Routing


class ConversationStarted(Event, frozen=True):
    type = "conversation_started"
    agent: str
    user: str | None
    locale: str | None
    facts: dict[str, Any]


class MessageReceived(Event, frozen=True):
    type = "message_received"
    seq: int
    turn: int
    text: str
    client_id: str | None


class RoutingStarted(Event, frozen=True):
    type = "routing_started"
    turn: int


class RoutingFailed(Event, frozen=True):
    type = "routing_failed"
    turn: int
    error: str


class Routed(Event, Routing, frozen=True):
    type = "routed"
    turn: int


class PlanAnnounced(Event, frozen=True):
    type = "plan_announced"
    turn: int
    plan: str


class Replied(Event, frozen=True):
    """Ends a turn. Each turn has exactly one."""

    type = "replied"
    seq: int
    turn: int
    text: str


ConversationEvent = (
    ConversationStarted | MessageReceived | RoutingStarted | RoutingFailed | Routed | PlanAnnounced | Replied
)
