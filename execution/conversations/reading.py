"""Reads a conversation's messages and plans from the log."""

from django.db.models import Q

from execution.conversations.events import MessageReceived, Replied
from execution.conversations.shapes import Transcript
from execution.conversations.view import message
from execution.log.reading import view_of
from execution.models import StoredEvent, Stream

MESSAGES: dict[str, type[MessageReceived | Replied]] = {
    each.type: each for each in (MessageReceived, Replied)
}


def transcript(conversation: Stream, *, after: int = 0) -> Transcript:
    id = str(conversation.id)
    unseen = max((conversation.view or {})["last_seq"] - after, 0)
    said = StoredEvent.objects.filter(stream_id=id, type__in=MESSAGES, version__lte=conversation.version)
    newest = said.order_by("-version").values_list("type", "data")[:unseen]
    messages = [MESSAGES[type].model_validate(data) for type, data in newest]
    # Plans are read last, so that a reply is never shown beside a plan that still seems to be running.
    own = Q(conversation=id) | Q(project=conversation.project) if conversation.project else Q(conversation=id)
    rows = Stream.objects.filter(own, kind="plan", view__isnull=False).order_by("created_at")
    return {
        "messages": [message(each) for each in reversed(messages)],
        "plans": [view_of(row) for row in rows.only("kind", "version", "view")],
        "cards": (conversation.view or {})["cards"],
    }
