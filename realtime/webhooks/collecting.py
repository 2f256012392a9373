"""Turns what plans have logged into deliveries, exactly once.

Each plan has a bookmark. The backlog tells of a plan when it opens and whenever nobody holds it, and its
bookmark stays watched for as long as it has work. So no event is passed over, and a step's commit writes
nothing for webhooks.
"""

import logging
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from uuid import UUID, uuid5

from django.db.models import Exists, OuterRef, Q

from execution.catalog.locking import catalog_locked
from execution.log.journal import DATABASE_AWAY
from execution.log.reading import read
from execution.models import Bookmark, Delivery, StoredEvent, Stream, Webhook
from execution.plans import events as e
from execution.plans.machine import PLAN
from realtime.webhooks.notices import notices
from tenants.models import Preview
from tenants.scope import across_tenants, as_tenant

logger = logging.getLogger(__name__)

# On SQLite a batch keeps commits waiting, so it is small.
BATCH = 50
APPROVALS = {e.ApprovalRequested.type, e.ApprovalAnswered.type}


def collect_batch(after: int = 0) -> int | None:
    """Read on in the next plans, of all tenants. Returns where to go on from, or None after the last."""
    with across_tenants():
        at_work = Stream.objects.filter(Q(holder__gt="") | Q(due_at__isnull=False))
        quiet = Exists(at_work.filter(id=OuterRef("stream"), version=OuterRef("version")))
        rows = Bookmark.objects.filter(watched=True, id__gt=after).exclude(quiet).order_by("id")
        found = list(rows.values_list("id", "tenant")[:BATCH])
    by_tenant: dict[int, list[int]] = defaultdict(list)
    for id, tenant in found:
        by_tenant[tenant].append(id)
    for tenant, ids in by_tenant.items():
        try:
            # The lock keeps out other collectors, erasure, the catalog's marking and changes to webhooks.
            with as_tenant(tenant), catalog_locked():
                _collect(ids)
        except DATABASE_AWAY:
            raise
        except Exception:
            logger.exception("Could not collect the webhooks of tenant %s. The others go on.", tenant)
    return found[-1][0] if len(found) == BATCH else None


def _collect(ids: Collection[int]) -> None:
    bookmarks = list(Bookmark.objects.filter(id__in=ids))
    webhooks = list(Webhook.objects.all())
    plans = Stream.objects.defer("state").in_bulk([bookmark.stream for bookmark in bookmarks])
    previews = Preview.objects.in_bulk([bookmark.conversation for bookmark in bookmarks])
    deliveries: list[Delivery] = []
    for bookmark in bookmarks:
        bookmark.watched = False
        if webhooks and (plan := plans.get(bookmark.stream)) and bookmark.conversation not in previews:
            if _has_news(plan, bookmark.version):
                deliveries += _deliveries(plan, bookmark.version, webhooks)
            bookmark.version, bookmark.watched = plan.version, bool(plan.holder or plan.due_at)
    Delivery.objects.bulk_create(deliveries)
    Bookmark.objects.bulk_update(bookmarks, ["version", "watched"])


def _has_news(plan: Stream, after: int) -> bool:
    """Spares a replay for each step of a team, and for each direct answer."""
    types = set(APPROVALS)
    if plan.view:
        types |= {e.StageChanged.type, *([e.StepSucceeded.type] if plan.view["kind"] == "guided" else [])}
    return StoredEvent.objects.filter(stream=plan, version__gt=after, type__in=types).exists()


def _deliveries(plan: Stream, after: int, webhooks: Sequence[Webhook]) -> Iterator[Delivery]:
    records = read(PLAN, str(plan.id), version__lte=plan.version)
    user = Stream.objects.filter(id=plan.conversation).values_list("user", flat=True).first()
    for notice in notices(str(plan.id), records, after=after, user=user or None):
        for webhook in webhooks:
            if notice.type in webhook.events and notice.timestamp >= webhook.created_at:
                yield Delivery(
                    webhook=webhook,
                    message=_message_id(plan.id, notice.data.version, webhook),
                    conversation=plan.conversation,
                    type=notice.type,
                    body=notice.model_dump(mode="json"),
                )


def _message_id(plan: UUID, version: int, webhook: Webhook) -> UUID:
    """Derived, so that a receiver knows what a restored backup sends again."""
    return uuid5(plan, f"{version}/{webhook.id}")
