"""The admin site's page of people and invitations."""

from typing import cast, get_args

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from tenants.models import Invitation, Membership
from tenants.people.credentials import with_two_factor
from tenants.people.invitations import invite
from tenants.people.memberships import set_role, withdraw
from tenants.people.roles import ROLE_RIGHTS, PersonRole
from tenants.problems import Malformed, WrongStage
from tenants.sites.admin import admin_site
from tenants.sites.forms import AddressForm, posted
from tenants.sites.paging import page_of
from tenants.sites.site import Link
from tenants.sites.visits import ADMINS, visit_of


class InvitationForm(AddressForm):
    role = forms.ChoiceField(choices=[(role, role.title()) for role in ROLE_RIGHTS], initial="viewer")


@admin_site.page("people/", "people", get=ADMINS, post=ADMINS, link=Link(80, "Access", "People", "group"))
def people(request: HttpRequest) -> HttpResponse:
    form, delivery = InvitationForm(posted(request)), None
    if form.is_valid():
        with form.showing_refusals():
            delivery = invite(request, **form.cleaned_data)
            form = InvitationForm()
    memberships = Membership.objects.select_related("person").order_by("person__email")
    return admin_site.show(
        request,
        "people/people.html",
        "People",
        form=form,
        delivery=delivery,
        roles=ROLE_RIGHTS,
        page=page_of(request, memberships.annotate(two_factor=with_two_factor("person"))),
        invitations=Invitation.objects.select_related("inviter").order_by("email"),
    )


@admin_site.page("people/<int:id>/role/", "person_role", post=ADMINS)
def change_role(request: HttpRequest, id: int) -> HttpResponse:
    if (role := request.POST.get("role")) not in get_args(PersonRole):
        raise Malformed("Choose a role.")
    return _set(request, id, cast(PersonRole, role))


@admin_site.page("people/<int:id>/remove/", "person_remove", post=ADMINS)
def remove(request: HttpRequest, id: int) -> HttpResponse:
    return _set(request, id, None)


@admin_site.page("people/invitations/<int:id>/withdraw/", "invitation_withdraw", post=ADMINS)
def withdraw_invitation(request: HttpRequest, id: int) -> HttpResponse:
    invitation = get_object_or_404(Invitation, id=id)
    withdraw(invitation, actor=visit_of(request).actor)
    messages.success(request, f"The invitation of {invitation.email} no longer works.")
    return redirect("admin:people")


def _set(request: HttpRequest, id: int, role: PersonRole | None) -> HttpResponse:
    visit, person = visit_of(request), get_object_or_404(Membership, id=id).person
    leaves_this_page = person == visit.person and role != "admin"
    try:
        set_role(person, role, actor=visit.actor)
    except WrongStage as refusal:
        messages.error(request, str(refusal))
        return redirect("admin:people")
    if leaves_this_page:
        return redirect("home")
    messages.success(
        request, f"{person.email} {f'now has the role {role.title()}' if role else 'was removed'}."
    )
    return redirect("admin:people")
