"""The inbox of approvals that wait for staff."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from execution.catalog.approvals import answer_approval, open_approvals
from execution.rest import runtime_of
from execution.timeline.plans import pretty
from tenants.problems import Malformed, WrongStage
from tenants.sites.admin import admin_site
from tenants.sites.paging import number_in
from tenants.sites.site import Link
from tenants.sites.visits import EDITORS, READERS, visit_of

PAGE = 20


@admin_site.page("approvals/", "approvals", get=READERS, link=Link(22, "Watch", "Approvals", "inbox"))
def approvals(request: HttpRequest) -> HttpResponse:
    start = number_in(request.GET.get("from"), 0, low=0, high=2**31)
    inbox = open_approvals(offset=start, limit=PAGE)
    if start and not inbox.approvals:
        return redirect("admin:approvals")
    return admin_site.show(
        request,
        "watching/approvals.html",
        "Approvals",
        approvals=[(approval, pretty(approval.payload)) for approval in inbox.approvals],
        total=inbox.total,
        earlier=str(max(start - PAGE, 0)) if start else None,
        later=start + PAGE if start + PAGE < inbox.total else None,
        may_answer=visit_of(request).role in EDITORS,
    )


@admin_site.page("approvals/<uuid:plan>/<int:number>/", "answer_approval", post=EDITORS)
def answer(request: HttpRequest, plan: UUID, number: int) -> HttpResponse:
    if (choice := request.POST.get("answer")) not in ("approve", "deny"):
        raise Malformed("Choose Approve or Deny.")
    runtime, granted = runtime_of(request), choice == "approve"
    try:
        runtime.wait_for(
            answer_approval(runtime.journal, plan, number, granted=granted, actor=visit_of(request).actor)
        )
    except WrongStage:
        messages.warning(
            request, "Your answer was not used: that request was answered, expired or withdrawn."
        )
    else:
        messages.success(
            request, "Approved. The step goes ahead." if granted else "Denied. The step is skipped."
        )
    return redirect("admin:approvals")
