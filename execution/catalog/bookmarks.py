"""Passes the backlog's news of plans on to webhooks."""

from collections.abc import Collection
from uuid import UUID

from execution.models import Bookmark, Stream, Webhook


def mark_for_webhooks(streams: Collection[UUID]) -> None:
    """In the transaction that takes these streams off the backlog. With no webhook, it is one query."""
    if Webhook.objects.exists():
        plans = Stream.objects.filter(id__in=streams, kind="plan").values_list("id", "conversation")
        Bookmark.objects.bulk_create(
            (Bookmark(stream=plan, conversation=conversation) for plan, conversation in plans),
            update_conflicts=True,
            unique_fields=["stream", "tenant"],
            update_fields=["watched"],
        )
