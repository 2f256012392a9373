"""What readers see of a conversation: its summary and its messages."""

from execution.conversations.events import MessageReceived, Replied
from execution.conversations.shapes import Card, Message, Summary
from execution.conversations.state import Conversation


def view(chat: Conversation, id: str, version: int) -> Summary:
    return {
        "id": id,
        "agent": chat.agent,
        "user": chat.user,
        "locale": chat.locale,
        "project": chat.project,
        "last_seq": chat.messages,
        "open_plans": sorted({*chat.plans, *chat.guides}),
        "cards": open_cards(chat),
    }


def open_cards(chat: Conversation) -> list[Card]:
    return [chat.cards[kind].card for kind in sorted(chat.cards)]


def message(event: MessageReceived | Replied) -> Message:
    from_user = isinstance(event, MessageReceived)
    return {
        "seq": event.seq,
        "turn": event.turn,
        "role": "user" if from_user else "assistant",
        "text": event.text,
        "client_id": event.client_id if isinstance(event, MessageReceived) else None,
    }
