"""What admins do with webhooks, on the admin site and by API alike. All of it is audited."""

import hashlib
from typing import Annotated
from uuid import uuid4

from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Now
from django.utils import timezone
from pydantic import AfterValidator, Field
from yarl import URL

from execution.catalog.locking import catalog_locked
from execution.models import Delivery, Webhook
from realtime.webhooks.notices import TOPICS, Tested, Topic, Trial
from tenants.audit import Values, audit
from tenants.fields import Closed, WebAddress
from tenants.problems import Fault, Invalid, NotFound, WrongStage

MAX_WEBHOOKS = 10


def _in_order(topics: tuple[Topic, ...]) -> tuple[Topic, ...]:
    return tuple(topic for topic in TOPICS if topic in topics)


class Subscription(Closed):
    url: WebAddress
    events: Annotated[tuple[Topic, ...], Field(min_length=1), AfterValidator(_in_order)] = tuple(TOPICS)
    paused: bool = Field(False, description="Its deliveries wait until it is resumed.")


def find_webhook(id: int) -> Webhook:
    if (webhook := Webhook.objects.filter(id=id).first()) is None:
        raise NotFound("webhook")
    return webhook


def find_delivery(webhook: Webhook, id: int) -> Delivery:
    if (delivery := Delivery.objects.filter(webhook=webhook, id=id).first()) is None:
        raise NotFound("delivery")
    return delivery


def host_of(webhook: Webhook) -> str:
    return URL(webhook.url).host_port_subcomponent or ""


def save_webhook(wanted: Subscription, id: int | None = None, *, actor: str) -> Webhook:
    with catalog_locked():
        webhook = Webhook() if id is None else find_webhook(id)
        others = Webhook.objects.all() if id is None else Webhook.objects.exclude(id=id)
        if others.filter(url=wanted.url).exists():
            raise Invalid([Fault("taken", "url", "Another webhook has this address.")])
        if others.count() >= MAX_WEBHOOKS:
            raise Invalid([Fault("too_many", "", f"A tenant can have {MAX_WEBHOOKS} webhooks. Delete one.")])
        before = None if id is None else _for_audit(webhook)
        webhook.url, webhook.events, webhook.paused = wanted.url, list(wanted.events), wanted.paused
        webhook.save()
        action = "Changed webhook" if before else "Added webhook"
        audit(actor=actor, action=action, subject=_name(webhook), before=before, after=_for_audit(webhook))
    return webhook


def delete_webhook(id: int, *, actor: str) -> None:
    with catalog_locked():
        webhook = find_webhook(id)
        audit(actor=actor, action="Deleted webhook", subject=_name(webhook), before=_for_audit(webhook))
        webhook.delete()


def pause(id: int, *, actor: str) -> None:
    if Webhook.objects.filter(id=id, paused=False).update(paused=True):
        audit(actor=actor, action="Paused webhook, as its receiver is gone", subject=_name(find_webhook(id)))


@transaction.atomic
def send_test(webhook: Webhook, *, actor: str) -> Delivery:
    if webhook.paused:
        raise WrongStage("This webhook is paused. Resume it first.")
    notice = Tested(timestamp=timezone.now(), data=Trial(webhook=webhook.id))
    audit(actor=actor, action="Tested webhook", subject=_name(webhook))
    return Delivery.objects.create(
        webhook=webhook, message=uuid4(), type=notice.type, body=notice.model_dump(mode="json")
    )


def replay(webhook: Webhook, delivery: int, *, actor: str) -> Delivery:
    """With the same `webhook-id` and body, and a fresh round of retries."""
    _requeue(webhook, Delivery.objects.filter(id=find_delivery(webhook, delivery).id), actor)
    return find_delivery(webhook, delivery)


def replay_failed(webhook: Webhook, *, actor: str) -> int:
    return _requeue(webhook, Delivery.objects.filter(webhook=webhook, state="failed"), actor)


@transaction.atomic
def _requeue(webhook: Webhook, deliveries: QuerySet[Delivery], actor: str) -> int:
    if count := deliveries.update(state="pending", failures=0, due_at=Now()):
        audit(actor=actor, action="Replayed deliveries", subject=_name(webhook), after={"deliveries": count})
    return count


def _name(webhook: Webhook) -> str:
    return f"Webhook {webhook.id}, to {host_of(webhook)}"


def _for_audit(webhook: Webhook) -> Values:
    """The rest of an address is often a secret."""
    digest = hashlib.sha256(webhook.url.encode()).hexdigest()[:8]
    return {"url": f"{host_of(webhook)}, digest {digest}", "events": webhook.events, "paused": webhook.paused}
