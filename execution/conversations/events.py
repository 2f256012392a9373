"""Everything that can happen in a conversation."""

from datetime import datetime
from typing import Any

from pydantic import BaseModel

from execution.conversations.shapes import Card
from execution.core.vocabulary import Event
from planning.decisions.judge import Scores
from planning.decisions.route import Routing


class ConversationStarted(Event, frozen=True):
    type = "conversation_started"
    agent: str
    user: str | None
    locale: str | None
    facts: dict[str, Any]
    project: str | None = None


class Reviewing(BaseModel, frozen=True):
    plan: str
    revision: int


class MessageReceived(Event, frozen=True):
    type = "message_received"
    seq: int
    turn: int
    text: str
    client_id: str | None
    at: datetime
    #: The Plan toggle, and the plan in review that the message is a reply to.
    plan: bool = False
    reviewing: Reviewing | None = None
    unattended: bool = False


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
    #: 0 for a storyline that starts with the conversation.
    turn: int
    plan: str
    guided: bool = False
    #: Whether the judge weighs this turn once it has its reply.
    judged: bool = False
    reviewed: bool = False


class TurnHandedOver(Event, frozen=True):
    """A guided plan that is under way will reply to this turn."""

    type = "turn_handed_over"
    turn: int
    plan: str
    has_message: bool


class Replied(Event, frozen=True):
    """Ends a turn. Each turn has exactly one."""

    type = "replied"
    seq: int
    turn: int
    text: str


class GuideEnded(Event, frozen=True):
    type = "guide_ended"
    plan: str


class ReviewedPlanEnded(Event, frozen=True):
    """No reply marks this end, since the plan's turn had its reply when the review began."""

    type = "reviewed_plan_ended"
    plan: str


class CardOpened(Event, frozen=True):
    """It replaces the card in its slot: "form", "offer", or one for each approval."""

    type = "card_opened"
    slot: str
    card: Card
    #: What a plan would be drafted for: an offer's subject, or that of a form's expandable step.
    subject: str | None = None


class CardClosed(Event, frozen=True):
    type = "card_closed"
    slot: str


class CardAnswered(Event, frozen=True):
    type = "card_answered"
    card: str
    declined: bool
    at: datetime


class Judged(Event, frozen=True):
    type = "judged"
    turn: int
    #: None if the judge was not asked after all, or its answer was unreadable.
    scores: Scores | None


class ExpansionWeighed(Event, frozen=True):
    type = "expansion_weighed"


ConversationEvent = (
    ConversationStarted
    | MessageReceived
    | RoutingStarted
    | RoutingFailed
    | Routed
    | PlanAnnounced
    | TurnHandedOver
    | Replied
    | GuideEnded
    | ReviewedPlanEnded
    | CardOpened
    | CardClosed
    | CardAnswered
    | Judged
    | ExpansionWeighed
)
