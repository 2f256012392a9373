"""A delivery's life in the database: claimed, tried, tried again later, and at last pruned."""

import random
from datetime import timedelta
from typing import NamedTuple

from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Now
from django.utils import timezone

from execution.core.vocabulary import ENGINE
from execution.models import Delivery
from realtime.webhooks.subscriptions import pause
from tenants.scope import across_tenants

ANSWER_SECONDS = 15
#: If a claim has no result after this long, its process is taken to have died.
CLAIM = timedelta(seconds=4 * ANSWER_SECONDS)
AT_ONCE = 8
HOUR = 3600
WAITS = (5, 60, 300, 1800, 2 * HOUR, 5 * HOUR, 10 * HOUR, 14 * HOUR, 20 * HOUR, 24 * HOUR)
KEPT = timedelta(days=30)
ATTEMPTS_KEPT = 20
PRUNED_AT_ONCE = 2000
GONE = 410


class Result(NamedTuple):
    status: int | None
    error: str | None = None
    retry_after: float | None = None


def _due() -> QuerySet[Delivery]:
    return Delivery.objects.filter(due_at__lte=Now(), webhook__paused=False, tenant__suspended=False)


def webhooks_with_work() -> list[tuple[int, int]]:
    """Each with its tenant."""
    with across_tenants():
        return list(_due().values_list("webhook", "tenant").distinct())


@transaction.atomic
def claim(webhook: int) -> list[Delivery]:
    """No other process gets these until the claim runs out."""
    due = _due().filter(webhook=webhook).order_by("due_at", "id")
    ids = list(due.select_for_update(skip_locked=True, of=["self"]).values_list("id", flat=True)[:AT_ONCE])
    claimed = Delivery.objects.filter(id__in=ids)
    claimed.update(due_at=Now() + CLAIM)
    return list(claimed.select_related("webhook", "tenant").order_by("id"))


@transaction.atomic
def record(claimed: Delivery, result: Result) -> None:
    if result.status == GONE:
        pause(claimed.webhook_id, actor=ENGINE)
    row = Delivery.objects.select_for_update().filter(id=claimed.id).first()
    if row is None:
        return
    attempt = {"at": timezone.now().isoformat(), "status": result.status, "error": result.error}
    row.attempts = [*row.attempts, attempt][-ATTEMPTS_KEPT:]
    # Otherwise it was replayed or claimed anew meanwhile, and that attempt decides.
    if row.due_at == claimed.due_at:
        row.failures += result.error is not None
        if result.error is None or row.failures > len(WAITS):
            row.state, row.due_at = "failed" if result.error else "delivered", None
        else:
            asked = min(result.retry_after or 0, WAITS[-1])
            seconds = max(WAITS[row.failures - 1] * random.uniform(1, 1.2), asked)
            row.due_at = Now() + timedelta(seconds=seconds)
    row.save(update_fields=["attempts", "failures", "state", "due_at"])


def prune_batch() -> bool:
    """Whether more may be left."""
    with across_tenants():
        old = Delivery.objects.filter(created_at__lt=timezone.now() - KEPT)
        ids = list(old.values_list("id", flat=True)[:PRUNED_AT_ONCE])
        if ids:
            Delivery.objects.filter(id__in=ids).delete()
    return len(ids) == PRUNED_AT_ONCE
