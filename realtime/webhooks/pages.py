"""The admin site's pages for webhooks, their deliveries and the signing secret."""

from typing import get_args

from django import forms
from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils import timezone

from execution.models import Delivery, Webhook
from execution.timeline.plans import pretty
from realtime.webhooks import subscriptions
from realtime.webhooks.attempts import KEPT
from realtime.webhooks.notices import TOPICS
from realtime.webhooks.rest import SavedDelivery, State
from realtime.webhooks.subscriptions import Subscription, find_webhook, host_of
from tenants.outbound.signing import OVERLAP, NoSigningSecret, reveal_signing_secret, rotate_signing_secret
from tenants.problems import Malformed, parse
from tenants.sites.admin import admin_site
from tenants.sites.forms import SiteForm, posted
from tenants.sites.paging import page_of
from tenants.sites.site import Link
from tenants.sites.visits import ADMINS, visit_of

ONE = "webhooks/<int:id>/"


class WebhookForm(SiteForm):
    url = forms.CharField(
        label="Address",
        max_length=2000,
        widget=forms.URLInput({"placeholder": "https://example.com/planloom"}),
    )
    events = forms.MultipleChoiceField(
        label="Tell it when",
        choices=list(TOPICS.items()),
        initial=list(TOPICS),
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Choose at least one."},
    )

    def saved(self, request: HttpRequest, id: int | None = None) -> Webhook | None:
        if self.is_valid():
            with self.showing_refusals():
                wanted = parse(Subscription, self.cleaned_data)
                return subscriptions.save_webhook(wanted, id, actor=visit_of(request).actor)
        return None


class ChangeForm(WebhookForm):
    paused = forms.BooleanField(required=False, help_text="Its deliveries wait until you resume it.")


@admin_site.page(
    "webhooks/", "webhooks", get=ADMINS, post=ADMINS, link=Link(82, "Access", "Webhooks", "webhook")
)
def webhooks(request: HttpRequest) -> HttpResponse:
    form = WebhookForm(posted(request))
    if webhook := form.saved(request):
        messages.success(request, "Added. Send a test to see that it arrives.")
        return redirect("admin:webhook", webhook.id)
    return _overview(request, form)


@admin_site.page("webhooks/secret/", "signing_secret", post=ADMINS)
def secret(request: HttpRequest) -> HttpResponse:
    visit, action = visit_of(request), request.POST.get("action")
    if action in ("rotate", "replace"):
        rotate_signing_secret(visit.tenant, overlap=OVERLAP * (action == "rotate"), actor=visit.actor)
        # Not shown in this answer, since reloading it would rotate again and drop the old one early.
        messages.success(request, "There is a new secret. Show it, and give it to your receivers.")
        return redirect("admin:webhooks")
    if action != "show":
        raise Malformed("Choose Show, Rotate or Replace.")
    try:
        shown = reveal_signing_secret(visit.tenant, actor=visit.actor)
    except NoSigningSecret:
        messages.error(request, "The secret cannot be read, as the server's own has changed. Replace it.")
        return redirect("admin:webhooks")
    return _overview(request, WebhookForm(), shown)


@admin_site.page(ONE, "webhook", get=ADMINS, post=ADMINS)
def webhook(request: HttpRequest, id: int) -> HttpResponse:
    row = find_webhook(id)
    form = ChangeForm(posted(request), initial={"url": row.url, "events": row.events, "paused": row.paused})
    if form.saved(request, id):
        messages.success(request, "Saved.")
        return redirect("admin:webhook", id)
    deliveries = Delivery.objects.filter(webhook=row).defer("body").order_by("-id")
    state = state if (state := request.GET.get("state")) in get_args(State) else None
    shown = deliveries.filter(state=state) if state else deliveries
    return admin_site.show(
        request,
        "webhooks/webhook.html",
        f"Webhook to {host_of(row)}",
        webhook=row,
        form=form,
        state=state,
        states=get_args(State),
        page=page_of(request, shown),
        failed=deliveries.filter(state="failed").count(),
        days=KEPT.days,
    )


@admin_site.page(f"{ONE}test/", "webhook_test", post=ADMINS)
def test(request: HttpRequest, id: int) -> HttpResponse:
    sent = subscriptions.send_test(find_webhook(id), actor=visit_of(request).actor)
    return redirect("admin:delivery", id, sent.id)


@admin_site.page(f"{ONE}replay/", "webhook_replay", post=ADMINS)
def replay_failed(request: HttpRequest, id: int) -> HttpResponse:
    count = subscriptions.replay_failed(find_webhook(id), actor=visit_of(request).actor)
    messages.success(request, f"{count:,} will be sent again.")
    return redirect("admin:webhook", id)


@admin_site.page(f"{ONE}delete/", "webhook_delete", post=ADMINS)
def delete(request: HttpRequest, id: int) -> HttpResponse:
    subscriptions.delete_webhook(id, actor=visit_of(request).actor)
    messages.success(request, "The webhook and its deliveries are deleted.")
    return redirect("admin:webhooks")


@admin_site.page(f"{ONE}deliveries/<int:number>/", "delivery", get=ADMINS, post=ADMINS)
def delivery(request: HttpRequest, id: int, number: int) -> HttpResponse:
    row = find_webhook(id)
    if request.method == "POST":
        subscriptions.replay(row, number, actor=visit_of(request).actor)
        return redirect("admin:delivery", id, number)
    found = subscriptions.find_delivery(row, number)
    imminent = found.due_at and not (found.failures or row.paused or visit_of(request).tenant.suspended)
    response = admin_site.show(
        request,
        "webhooks/delivery.html",
        f"Delivery of {found.type}",
        delivery=found,
        attempts=SavedDelivery.model_validate(found).attempts,
        body=pretty(found.body),
        webhook=row,
        back=(host_of(row), reverse("admin:webhook", args=[id])),
    )
    if imminent:
        response["Refresh"] = "2"
    return response


def _overview(request: HttpRequest, form: WebhookForm, secret: str | None = None) -> HttpResponse:
    unsent = Delivery.objects.filter(state__in=("pending", "failed")).values_list("webhook", "state")
    counts = {(id, state): count for id, state, count in unsent.annotate(Count("id"))}
    rows = [
        (row, host_of(row), counts.get((row.id, "pending"), 0), counts.get((row.id, "failed"), 0))
        for row in Webhook.objects.order_by("id")
    ]
    until = visit_of(request).tenant.old_signing_secret_until
    return admin_site.show(
        request,
        "webhooks/webhooks.html",
        "Signing secret" if secret else "Webhooks",
        webhooks=rows,
        form=form,
        secret=secret,
        overlap_until=until if until and until > timezone.now() else None,
    )
