"""The pages on which admins export and erase users' data, and set how long it is kept."""

from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect

from execution.models import Upload
from execution.privacy.erasure import erase
from execution.privacy.export import export
from execution.privacy.retention import MAX_DAYS, Unconfirmed, set_retention
from execution.privacy.subjects import OneConversation, OneUser, Subject
from execution.rest import runtime_of
from tenants.models import AuditEntry
from tenants.problems import Malformed, NotFound
from tenants.sites.admin import admin_site
from tenants.sites.forms import SiteForm
from tenants.sites.site import Link
from tenants.sites.visits import ADMINS, visit_of

TITLE = "Users' data"


class UserForm(SiteForm):
    user = forms.CharField(max_length=200, help_text="Exactly as your backend names them.")


class RetentionForm(SiteForm):
    days = forms.IntegerField(
        label="Days to keep an idle conversation",
        required=False,
        min_value=1,
        max_value=MAX_DAYS,
        help_text="Empty keeps them for ever, which is the default.",
    )


@admin_site.page("data/", "data", get=ADMINS, post=ADMINS, link=Link(25, "Watch", TITLE, "shield_person"))
def data(request: HttpRequest) -> HttpResponse:
    visit = visit_of(request)
    form = RetentionForm(request.POST or None, initial={"days": visit.tenant.retention_days})
    # A form without the field is no request to keep everything for ever.
    if "days" in request.POST and form.is_valid():
        days = form.cleaned_data["days"]
        try:
            set_retention(days, confirmed="confirm" in request.POST, actor=visit.actor)
        except Unconfirmed as loss:
            return admin_site.show(
                request, "watching/shorten.html", "Shorten the period?", days=days, count=loss.conversations
            )
        messages.success(request, "The retention period is saved.")
        return redirect("admin:data")
    status = 400 if request.method == "POST" else 200
    return admin_site.show(request, "watching/data.html", TITLE, status=status, form=form, lookup=UserForm())


@admin_site.page("data/user/", "user_data", post=ADMINS)
def user_data(request: HttpRequest) -> HttpResponseBase:
    """By POST alone, so that no log or browser history keeps the id of someone who asked to be forgotten."""
    if not (form := UserForm(request.POST)).is_valid():
        raise Malformed("Name a user, in at most 200 characters.")
    return _act_on(request, OneUser(form.cleaned_data["user"]))


@admin_site.page("data/conversations/<uuid:id>/", "conversation_data", get=ADMINS, post=ADMINS)
def conversation_data(request: HttpRequest, id: UUID) -> HttpResponseBase:
    if not (subject := OneConversation(id)).conversations().exists():
        raise NotFound("conversation")
    return _act_on(request, subject)


def _act_on(request: HttpRequest, subject: Subject) -> HttpResponseBase:
    action, actor = request.POST.get("action"), visit_of(request).actor
    if action == "export":
        return export(subject, actor=actor)
    if action == "erase" and "confirm" in request.POST:
        runtime = runtime_of(request)
        receipt = runtime.wait_for(erase(runtime.journal, subject, actor=actor))
        messages.success(request, f"Erased. The audit trail has this as “{receipt.reference}”.")
        return redirect("admin:data")
    conversations = subject.conversations()
    return admin_site.show(
        request,
        "watching/subject.html",
        "Export or erase",
        status=400 if action else 200,
        unconfirmed=action == "erase",
        subject=subject,
        count=conversations.count(),
        files=Upload.objects.filter(conversation__in=conversations.values("id")).count(),
        in_projects=conversations.filter(project__isnull=False).exists(),
        history=AuditEntry.objects.filter(subject=subject.reference).order_by("-id")[:10],
    )
