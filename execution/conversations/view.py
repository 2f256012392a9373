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
        "open_plans": sorted({*chat.plans, *chat.guides, *chat.reviewed}),
        "cards": open_cards(chat),
    }


def open_cards(chat: Conversation, *, for_staff: bool = False) -> list[Card]:
    cards = sorted(
        (each.card for each in chat.cards.values()), key=lambda card: int(card["id"].rpartition("-")[2])
    )
    return [
        {**card, "payload": None} if card.get("audience") == "staff" and not for_staff else card
        for card in cards
    ]


def message(event: MessageReceived | Replied) -> Message:
    from_user = isinstance(event, MessageReceived)
    return {
        "seq": event.seq,
        "turn": event.turn,
        "role": "user" if from_user else "assistant",
        "text": event.text,
        "client_id": event.client_id if isinstance(event, MessageReceived) else None,
    }
