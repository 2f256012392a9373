"""The admin site's page of API keys."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from tenants.access.keys import issue_key, revoke_key
from tenants.access.origins import parse_origin
from tenants.models import ApiKey
from tenants.people.invitations import link_for
from tenants.sites.admin import admin_site
from tenants.sites.forms import SiteForm, Words, posted
from tenants.sites.paging import page_of
from tenants.sites.site import Link
from tenants.sites.visits import ADMINS, visit_of
from tenants.vocabulary import KeyRole

KEY_RIGHTS: dict[KeyRole, str] = {
    "client": "Public, for a web page. Starts anonymous chats",
    "server": "For your backend. Runs conversations",
    "developer": "Also submits plans and reads their logs",
    "admin": "Everything that the API offers",
}


class KeyForm(SiteForm):
    name = forms.CharField(max_length=64, help_text="Where it will be used.")
    role = forms.ChoiceField(choices=[(role, role.title()) for role in KEY_RIGHTS], initial="server")
    origins = Words(label="Allowed sites", help_text="For a client key, such as https://shop.example.")

    def clean_name(self) -> str:
        # This also stops a reload of the page from making a second key.
        if ApiKey.objects.filter(name=(name := " ".join(self.cleaned_data["name"].split()))).exists():
            raise forms.ValidationError("A key has this name already.")
        return name

    def clean_origins(self) -> list[str]:
        if self.cleaned_data["origins"] and self.cleaned_data.get("role") != "client":
            raise forms.ValidationError("Only a client key belongs in a web page.")
        try:
            return [parse_origin(text) for text in self.cleaned_data["origins"]]
        except ValueError as error:
            raise forms.ValidationError(str(error)) from None


@admin_site.page("keys/", "keys", get=ADMINS, post=ADMINS, link=Link(81, "Access", "API keys", "key"))
def keys(request: HttpRequest) -> HttpResponse:
    form, secret, widget = KeyForm(posted(request)), None, None
    if form.is_valid():
        if form.cleaned_data["role"] == "client":
            widget = {"script": link_for(request, "/widget.js"), "sites": form.cleaned_data["origins"]}
        secret, form = issue_key(**form.cleaned_data, actor=visit_of(request).actor), KeyForm()
    page = page_of(request, ApiKey.objects.order_by("-id"))
    return admin_site.show(
        request,
        "people/keys.html",
        "API keys",
        form=form,
        secret=secret,
        widget=widget,
        page=page,
        roles=KEY_RIGHTS,
    )


@admin_site.page("keys/<int:id>/revoke/", "key_revoke", post=ADMINS)
def revoke(request: HttpRequest, id: int) -> HttpResponse:
    key = get_object_or_404(ApiKey, id=id)
    revoke_key(key, actor=visit_of(request).actor)
    messages.success(request, f"The key that ends in {key.hint} no longer works.")
    return redirect("admin:keys")
