"""Finds a stream for a caller, under one rule of who may see what."""

from execution.conversations.machine import CONVERSATION
from execution.conversations.state import Conversation
from execution.core.machine import Head
from execution.log.journal import Journal
from execution.models import Stream
from tenants.access.callers import BACKENDS, STAFF, Caller
from tenants.problems import NotFound


def find_stream(caller: Caller, kind: str, id: str) -> Stream:
    """Someone else's looks the same as one that does not exist."""
    row = Stream.objects.filter(id=id, kind=kind).defer("state").first()
    if row is None:
        raise NotFound(kind)
    # A plan without a view is the one behind a direct answer.
    if row.view is None and caller.role not in STAFF:
        raise NotFound(kind)
    _require_sight(caller, kind, str(row.conversation), str(row.project) if row.project else None)
    return row


async def find_conversation(journal: Journal, caller: Caller, id: str) -> Head[Conversation]:
    """Cheaper than its row, and leaves the journal ready to write to it."""
    head = await journal.head(CONVERSATION, id)
    _require_sight(caller, "conversation", id, head.state.project)
    return head


def _require_sight(caller: Caller, kind: str, conversation: str, project: str | None) -> None:
    if caller.role == "person":
        sees = project is not None
    else:
        shared = kind != "conversation" and project is not None and project == caller.project
        sees = caller.role in BACKENDS or shared or conversation == caller.conversation
    if not sees:
        raise NotFound(kind)
