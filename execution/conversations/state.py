"""A conversation's state, and how each event changes it. It holds no history, so its size stays flat."""

from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Any

from execution.conversations import events as e
from execution.conversations.shapes import Card

SILENCE = timedelta(hours=24)


@dataclass(frozen=True, slots=True)
class OpenCard:
    card: Card
    subject: str | None


@dataclass(frozen=True, slots=True)
class Conversation:
    agent: str
    user: str | None
    locale: str | None
    facts: dict[str, Any]
    project: str | None
    messages: int = 0
    turns: int = 0
    #: Turns that have a message, but no plan or reply yet. The first is taken up next.
    waiting: tuple[int, ...] = ()
    routing: bool = False
    routing_attempts: int = 0
    #: The plans that owe a reply, with their turns.
    plans: dict[str, int] = field(default_factory=dict)
    #: The guided plans under way. A sub-plan comes after its parent, and the last one has the floor.
    guides: tuple[str, ...] = ()
    #: Whether any of its plans has waited in review, so that a message may be a verdict.
    reviews: bool = False
    #: The team's plans that are reviewed and have not ended. They outlast their turns.
    reviewed: tuple[str, ...] = ()
    #: By slot.
    cards: dict[str, OpenCard] = field(default_factory=dict)
    cards_opened: int = 0
    #: Whether it is still to be decided if the open form's step gets an offer.
    expandable: bool = False
    #: Turns that the judge is to weigh.
    judged: tuple[int, ...] = ()
    #: Set by a decline, and pushed back by all that the user does before it comes.
    silent_until: datetime | None = None


def create(started: e.ConversationStarted) -> Conversation:
    return Conversation(started.agent, started.user, started.locale, started.facts, started.project)


def evolve(chat: Conversation, event: e.ConversationEvent) -> Conversation:
    match event:
        case e.MessageReceived():
            waiting = (*chat.waiting, event.turn)
            return replace(_active(chat, event.at), messages=event.seq, turns=event.turn, waiting=waiting)
        case e.RoutingStarted():
            return replace(chat, routing=True, routing_attempts=chat.routing_attempts + 1)
        case e.RoutingFailed() | e.Routed():
            return replace(chat, routing=False)
        case e.PlanAnnounced():
            guides = (*chat.guides, event.plan) if event.guided else chat.guides
            judged = (*chat.judged, event.turn) if event.judged else chat.judged
            return replace(
                _owed_by(chat, event.turn, event.plan),
                guides=guides,
                judged=judged,
                reviews=chat.reviews or event.reviewed,
                reviewed=(*chat.reviewed, event.plan) if event.reviewed else chat.reviewed,
            )
        case e.TurnHandedOver():
            return _owed_by(chat, event.turn, event.plan)
        case e.Replied():
            return replace(_owed_by(chat, event.turn, None), messages=event.seq)
        case e.GuideEnded():
            return replace(chat, guides=tuple(plan for plan in chat.guides if plan != event.plan))
        case e.ReviewedPlanEnded():
            return replace(chat, reviewed=tuple(plan for plan in chat.reviewed if plan != event.plan))
        case e.CardOpened(card=card):
            cards = {**chat.cards, event.slot: OpenCard(card, event.subject)}
            expandable = event.subject is not None if event.slot == "form" else chat.expandable
            return replace(chat, cards=cards, cards_opened=chat.cards_opened + 1, expandable=expandable)
        case e.CardClosed():
            cards = {slot: card for slot, card in chat.cards.items() if slot != event.slot}
            return replace(chat, cards=cards, expandable=chat.expandable and "form" in cards)
        case e.CardAnswered():
            return (
                replace(chat, silent_until=event.at + SILENCE) if event.declined else _active(chat, event.at)
            )
        case e.Judged():
            return replace(chat, judged=tuple(turn for turn in chat.judged if turn != event.turn))
        case e.ExpansionWeighed():
            return replace(chat, expandable=False)
        case e.ConversationStarted():
            raise ValueError("A conversation is started only once.")


def _active(chat: Conversation, at: datetime) -> Conversation:
    if chat.silent_until is None:
        return chat
    return replace(chat, silent_until=at + SILENCE if at < chat.silent_until else None)


def _owed_by(chat: Conversation, turn: int, plan: str | None) -> Conversation:
    if chat.waiting[:1] == (turn,):
        chat = replace(chat, waiting=chat.waiting[1:], routing=False, routing_attempts=0)
    plans = {other: owed for other, owed in chat.plans.items() if owed != turn}
    return replace(chat, turns=max(chat.turns, turn), plans={**plans, plan: turn} if plan and turn else plans)
