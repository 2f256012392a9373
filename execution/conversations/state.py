"""A conversation's state, and how each event changes it. It holds no message, so its size stays flat."""

from dataclasses import dataclass, field, replace
from typing import Any

from execution.conversations import events as e


@dataclass(frozen=True, slots=True)
class Conversation:
    agent: str
    user: str | None
    locale: str | None
    facts: dict[str, Any]
    messages: int = 0
    turns: int = 0
    #: Turns that have a message, but no plan or reply yet. The first is routed next.
    waiting: tuple[int, ...] = ()
    routing: bool = False
    routing_attempts: int = 0
    #: The plans that have not ended, with their turns.
    plans: dict[str, int] = field(default_factory=dict)


def create(started: e.ConversationStarted) -> Conversation:
    return Conversation(started.agent, started.user, started.locale, started.facts)


def evolve(chat: Conversation, event: e.ConversationEvent) -> Conversation:
    match event:
        case e.MessageReceived():
            return replace(chat, messages=event.seq, turns=event.turn, waiting=(*chat.waiting, event.turn))
        case e.RoutingStarted():
            return replace(chat, routing=True, routing_attempts=chat.routing_attempts + 1)
        case e.RoutingFailed() | e.Routed():
            return replace(chat, routing=False)
        case e.PlanAnnounced(turn=turn):
            plans = {**chat.plans, event.plan: turn}
            return replace(_taken_up(chat, turn), turns=max(chat.turns, turn), plans=plans)
        case e.Replied():
            plans = {plan: turn for plan, turn in chat.plans.items() if turn != event.turn}
            return replace(_taken_up(chat, event.turn), messages=event.seq, plans=plans)
        case e.ConversationStarted():
            raise ValueError("A conversation is started only once.")


def _taken_up(chat: Conversation, turn: int) -> Conversation:
    if chat.waiting[:1] != (turn,):
        return chat
    return replace(chat, waiting=chat.waiting[1:], routing=False, routing_attempts=0)
