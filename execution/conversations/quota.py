"""Counts a new conversation against its tenant's month."""

from contextlib import AbstractContextManager, nullcontext
from datetime import datetime

from execution.models import Stream
from tenants.access.admission import Peer
from tenants.access.callers import Caller
from tenants.limits.quota import one_conversation
from tenants.limits.rate import spend_start
from tenants.models import Preview


def within_quota(caller: Caller, peer: Peer) -> AbstractContextManager[None]:
    """Start the conversation inside, unless it is a preview."""
    if (limit := caller.standing.monthly_conversations) is None:
        return nullcontext()
    if caller.anonymous:
        spend_start(tenant=caller.tenant, visitor=peer.visitor)
    return one_conversation(limit, started_since=_started_since)


def _started_since(moment: datetime) -> int:
    rows = Stream.objects.filter(kind="conversation", created_at__gte=moment)
    return rows.exclude(id__in=Preview.objects.values("conversation")).count()
