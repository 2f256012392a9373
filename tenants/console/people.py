"""The console's pages for operators, and for giving anyone their account back."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from tenants.models import Membership, OperatorInvitation, Person
from tenants.people.credentials import reclaim, reset_path, with_two_factor
from tenants.people.invitations import invite_operator, link_for
from tenants.people.memberships import set_operator, withdraw
from tenants.problems import WrongStage
from tenants.sites.forms import AddressForm, posted
from tenants.sites.operator import operator_site
from tenants.sites.paging import searched
from tenants.sites.site import Link
from tenants.sites.visits import OPERATORS, visit_of


@operator_site.page(
    "operators/",
    "operators",
    get=OPERATORS,
    post=OPERATORS,
    link=Link(80, "Access", "Operators", "shield_person"),
)
def operators(request: HttpRequest) -> HttpResponse:
    form, delivery = AddressForm(posted(request)), None
    if form.is_valid():
        with form.showing_refusals():
            delivery = invite_operator(request, form.cleaned_data["email"])
            form = AddressForm()
    rows = Person.objects.filter(is_operator=True).annotate(two_factor=with_two_factor("id"))
    return operator_site.show(
        request,
        "console/operators.html",
        "Operators",
        form=form,
        delivery=delivery,
        page=searched(request, rows, "email"),
        invitations=OperatorInvitation.objects.select_related("inviter").order_by("email"),
    )


@operator_site.page("operators/<int:id>/remove/", "operator_remove", post=OPERATORS)
def remove(request: HttpRequest, id: int) -> HttpResponse:
    person, visit = get_object_or_404(Person, id=id, is_operator=True), visit_of(request)
    try:
        set_operator(person, False, actor=visit.actor)
    except WrongStage as refusal:
        messages.error(request, str(refusal))
        return redirect("operator:operators")
    messages.success(request, f"{person.email} is no longer an operator.")
    return redirect("home" if person == visit.person else "operator:operators")


@operator_site.page("operators/invitations/<int:id>/withdraw/", "invitation_withdraw", post=OPERATORS)
def withdraw_invitation(request: HttpRequest, id: int) -> HttpResponse:
    invitation = get_object_or_404(OperatorInvitation, id=id)
    withdraw(invitation, actor=visit_of(request).actor)
    messages.success(request, f"The invitation of {invitation.email} no longer works.")
    return redirect("operator:operators")


@operator_site.page("people/", "people", get=OPERATORS, link=Link(81, "Access", "People", "group"))
def people(request: HttpRequest) -> HttpResponse:
    page = searched(request, Person.objects.annotate(two_factor=with_two_factor("id")), "email")
    memberships = list(
        Membership.objects.filter(person__in=list(page)).select_related("tenant").order_by("id")
    )
    rows = [(person, [each for each in memberships if each.person_id == person.id]) for person in page]
    return operator_site.show(request, "console/people.html", "People", page=page, rows=rows)


@operator_site.page("people/<int:id>/restore/", "person_restore", post=OPERATORS)
def restore(request: HttpRequest, id: int) -> HttpResponse:
    person, visit = get_object_or_404(Person, id=id), visit_of(request)
    if person == visit.person:
        raise WrongStage("This would sign you out. Change your own password on your account page.")
    reclaim(person, actor=visit.actor)
    link = link_for(request, reset_path(person))
    return operator_site.show(request, "console/restored.html", person.email, person=person, link=link)
