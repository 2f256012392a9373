"""Reads a conversation's messages and plans from the log."""

from typing import NamedTuple

from django.db.models import Q

from execution.conversations.events import MessageReceived, Replied
from execution.conversations.shapes import Transcript
from execution.conversations.view import message
from execution.log.reading import view_of
from execution.models import StoredEvent, Stream
from tenants.gateway.calls import Line

MESSAGES: dict[str, type[MessageReceived | Replied]] = {
    each.type: each for each in (MessageReceived, Replied)
}
TURNS_REMEMBERED = 4
# In bytes, which follow tokens far more closely than characters do.
MESSAGE_BYTES = 2000
HISTORY_BYTES = 6000


def transcript(conversation: Stream, *, after: int = 0) -> Transcript:
    id = str(conversation.id)
    unseen = max((conversation.view or {})["last_seq"] - after, 0)
    messages = _latest(id, unseen, version__lte=conversation.version)
    # Plans are read last, so that a reply is never shown beside a plan that still seems to be running.
    own = Q(conversation=id) | Q(project=conversation.project) if conversation.project else Q(conversation=id)
    rows = Stream.objects.filter(own, kind="plan", view__isnull=False).order_by("created_at")
    return {
        "messages": [message(each) for each in reversed(messages)],
        "plans": [view_of(row) for row in rows.only("kind", "version", "view")],
        "cards": (conversation.view or {})["cards"],
    }


class Recalled(NamedTuple):
    request: str = ""
    history: tuple[Line, ...] = ()
    last_reply: str = ""
    message: MessageReceived | None = None


def recall(conversation: str, turn: int) -> Recalled:
    """A turn's own message, and a bounded part of what was said in the turns before it."""
    messages = _latest(conversation, 2 * TURNS_REMEMBERED + 1, data__turn__lte=turn)
    asked = {each.turn: each for each in messages if isinstance(each, MessageReceived)}
    answered = {each.turn: each.text for each in messages if isinstance(each, Replied)}
    if turn not in asked and len(messages) > 2 * TURNS_REMEMBERED:
        # It queued, and the replies to earlier turns came after it.
        queued = _latest(conversation, 1, data__turn=turn, type=MessageReceived.type)
        asked |= {each.turn: each for each in queued if isinstance(each, MessageReceived)}
    history: list[Line] = []
    for earlier in sorted(asked.keys() & answered.keys() - {turn}, reverse=True):
        exchange = [
            Line("user", _clipped(asked[earlier].text)),
            Line("assistant", _clipped(answered[earlier])),
        ]
        if sum(len(line.text.encode()) for line in (*exchange, *history)) > HISTORY_BYTES:
            break
        history[:0] = exchange
    own = asked.get(turn)
    return Recalled(own.text if own else "", tuple(history), next(iter(answered.values()), ""), own)


def _clipped(text: str) -> str:
    return text.encode()[:MESSAGE_BYTES].decode(errors="ignore")


def _latest(conversation: str, count: int, **only: object) -> list[MessageReceived | Replied]:
    rows = StoredEvent.objects.filter(stream_id=conversation, type__in=MESSAGES, **only).order_by("-version")
    return [MESSAGES[type].model_validate(data) for type, data in rows.values_list("type", "data")[:count]]
