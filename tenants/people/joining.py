"""The page at which an invitation is accepted."""

from typing import cast

from allauth.account.forms import SetPasswordForm
from allauth.account.utils import perform_login
from django import forms
from django.contrib.auth import update_session_auth_hash
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from tenants.models import Invitation, Person
from tenants.people.invitations import AnyInvitation, accept, find_invitation, needs_password, needs_sign_in
from tenants.problems import Forbidden, NotFound
from tenants.sites.admin import CHOSEN, choose_tenant


class JoiningForm(SetPasswordForm):  # type: ignore[misc]
    name = forms.CharField(
        label="Your name",
        required=False,
        max_length=64,
        help_text="Optional. Colleagues see it instead of your address.",
        widget=forms.TextInput({"autocomplete": "name"}),
    )
    field_order = ("name",)

    def clean_name(self) -> str:
        return " ".join(self.cleaned_data["name"].split())

    def clean_password1(self) -> str:
        if self.user.password and self.user.check_password(self.cleaned_data["password1"]):
            raise forms.ValidationError("This is the password that you have now. Choose another.")
        return str(self.cleaned_data["password1"])


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def join(request: HttpRequest, token: str) -> HttpResponse:
    try:
        return _join(request, find_invitation(token))
    except NotFound:
        return render(request, "people/invitation_gone.html", status=404)
    except Forbidden:
        # The account came into being while the form was on its way.
        return redirect(request.path)


def _join(request: HttpRequest, invitation: AnyInvitation) -> HttpResponse:
    owner = Person.objects.filter(email=invitation.email).first()
    visitor = request.user if isinstance(request.user, Person) else None
    form = None
    if visitor and visitor != owner:
        step = "sign_out"
    elif not visitor and needs_sign_in(invitation, owner):
        step = "sign_in"
    else:
        step = "accept"
        if needs_password(owner):
            person = owner or Person(email=invitation.email)
            posted = request.POST if request.method == "POST" else None
            form = JoiningForm(data=posted, user=person, initial={"name": person.name})
        if request.method == "POST" and (form is None or form.is_valid()):
            chosen = form.cleaned_data if form else {}
            joined = accept(
                invitation, signed_in=visitor, name=chosen.get("name", ""), password=chosen.get("password1")
            )
            return _enter(request, joined, invitation)
    context = {"invitation": invitation, "step": step, "form": form, "has_account": owner is not None}
    return render(request, "people/invitation.html", context)


def _enter(request: HttpRequest, person: Person, invitation: AnyInvitation) -> HttpResponse:
    address = "/operator/"
    if isinstance(invitation, Invitation) and invitation.role == "analyst":
        address = f"/workspace/#tenant={invitation.tenant.slug}"
    elif isinstance(invitation, Invitation):
        address = "/admin/"
        choose_tenant(request, invitation.tenant_id, replacing=CHOSEN in request.session)
    if request.user.is_authenticated:
        request.user = person
        update_session_auth_hash(request, person)
        return redirect(address)
    return cast(HttpResponse, perform_login(request, person, redirect_url=address))
