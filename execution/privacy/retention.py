"""A tenant's retention period: conversations that have been idle for longer are erased."""

from datetime import timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from execution.log.journal import Journal
from execution.log.rewriting import lock_streams
from execution.models import Backlog, Entry, Stream
from execution.privacy.erasure import erase_conversations
from tenants.audit import audit
from tenants.models import Tenant
from tenants.problems import Problem
from tenants.scope import current_tenant
from tenants.threads import in_thread

MAX_DAYS = 36_500
BATCH = 200


class Unconfirmed(Problem):
    status, code = 409, "unconfirmed"

    def __init__(self, conversations: int) -> None:
        self.conversations = conversations
        super().__init__(
            f"This period would erase {conversations:,} of the conversations, for good. Confirm it to go on."
        )


def retention_days() -> int | None:
    return Tenant.objects.values_list("retention_days", flat=True).get(id=current_tenant())


def set_retention(days: int | None, *, confirmed: bool, actor: str) -> None:
    """Raises `Unconfirmed` for a shorter period that would erase anything now."""
    with transaction.atomic():
        tenant = Tenant.objects.filter(id=current_tenant())
        before = tenant.select_for_update(no_key=True).get().retention_days
        shorter = days is not None and (before is None or days < before)
        if days and shorter and not confirmed and (count := _idle_for(days).count()):
            raise Unconfirmed(count)
        tenant.update(retention_days=days)
        audit(
            actor=actor,
            action="Changed retention",
            subject="Conversations",
            before={"days": before or "for ever"},
            after={"days": days or "for ever"},
        )


async def apply_retention(journal: Journal) -> None:
    while await in_thread(_expired)():
        receipt = await erase_conversations(journal, _expired, "Past the retention period", actor="retention")
        if not receipt.conversations:
            return


def _idle_for(days: int) -> QuerySet[Entry]:
    return Entry.objects.filter(kind="conversation", active_at__lt=timezone.now() - timedelta(days=days))


def _expired() -> list[UUID]:
    if not (days := retention_days()):
        return []
    ids = list(_idle_for(days).order_by("active_at").values_list("stream", flat=True)[:BATCH])
    streams = Stream.objects.filter(conversation__in=ids)
    if transaction.get_connection().in_atomic_block:
        # From here on no message can arrive, and one that just did is in the backlog.
        lock_streams(id__in=ids)
    stirred = Q(holder__gt="") | Q(id__in=Backlog.objects.values("stream"))
    busy = set(streams.filter(stirred).values_list("conversation", flat=True))
    return [id for id in ids if id not in busy]
