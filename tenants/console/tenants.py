"""The console's pages for tenants."""

from django.contrib import messages
from django.db import transaction
from django.db.models import Exists, OuterRef
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from tenants.audit import audit
from tenants.console.tenant_form import TenantForm
from tenants.models import Assignment, Invitation, Membership, Tenant
from tenants.people.invitations import invite
from tenants.people.memberships import withdraw
from tenants.scope import as_tenant
from tenants.sites.forms import AddressForm, posted
from tenants.sites.operator import operator_site
from tenants.sites.paging import searched
from tenants.sites.site import Link
from tenants.sites.visits import OPERATORS, visit_of


@operator_site.page("tenants/", "tenants", get=OPERATORS, link=Link(10, "Platform", "Tenants", "apartment"))
def tenants(request: HttpRequest) -> HttpResponse:
    rows = Tenant.objects.annotate(
        has_admin=Exists(Membership.objects.filter(tenant=OuterRef("id"), role="admin")),
        has_model=Exists(Assignment.objects.filter(tenant=OuterRef("id"), role="chat")),
    )
    return operator_site.show(
        request, "console/tenants.html", "Tenants", page=searched(request, rows, "slug")
    )


@operator_site.page("tenants/new/", "tenant_new", get=OPERATORS, post=OPERATORS)
@operator_site.page("tenants/<int:id>/", "tenant", get=OPERATORS, post=OPERATORS)
def edit(request: HttpRequest, id: int | None = None) -> HttpResponse:
    tenant = None if id is None else get_object_or_404(Tenant, id=id)
    form = TenantForm(posted(request), tenant)
    if form.is_valid():
        with form.showing_refusals():
            saved = form.save(visit_of(request).actor)
            if tenant:
                messages.success(request, f"{saved} was saved.")
                return redirect("operator:tenant", saved.id)
            messages.success(request, f"{saved} was added. Now invite its first admin.")
            return redirect("operator:tenant_admins", saved.id)
    title = tenant.slug if tenant else "New tenant"
    return operator_site.show(request, "console/tenant.html", title, form=form, tenant=tenant)


@operator_site.page("tenants/<int:id>/admins/", "tenant_admins", get=OPERATORS, post=OPERATORS)
def admins(request: HttpRequest, id: int) -> HttpResponse:
    tenant = get_object_or_404(Tenant, id=id)
    form, delivery = AddressForm(posted(request)), None
    if form.is_valid():
        with form.showing_refusals():
            with as_tenant(tenant.id):
                delivery = invite(request, form.cleaned_data["email"], "admin", by_operator=True)
            actor = visit_of(request).actor
            audit(actor=actor, action="Invited admin", subject=tenant.slug, after={"email": delivery.email})
            form = AddressForm()
    return operator_site.show(
        request,
        "console/tenant_admins.html",
        tenant.slug,
        tenant=tenant,
        form=form,
        delivery=delivery,
        admins=Membership.objects.filter(tenant=tenant, role="admin").select_related("person").order_by("id"),
        invitations=Invitation.objects.filter(tenant=tenant, role="admin").select_related("inviter"),
    )


@operator_site.page("tenants/invitations/<int:id>/withdraw/", "admin_invitation_withdraw", post=OPERATORS)
def withdraw_invitation(request: HttpRequest, id: int) -> HttpResponse:
    invitation, actor = get_object_or_404(Invitation, id=id), visit_of(request).actor
    with transaction.atomic():
        withdraw(invitation, actor=actor)
        before = {"email": invitation.email}
        audit(
            actor=actor, action="Withdrew admin's invitation", subject=invitation.tenant.slug, before=before
        )
    messages.success(request, f"The invitation of {invitation.email} no longer works.")
    return redirect("operator:tenant_admins", invitation.tenant_id)
